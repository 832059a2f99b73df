package organize

import (
	"context"
	"time"
)

// A File is all that an engine may know of one file. Every field is untrusted.
type File struct {
	Name     string
	MimeType string // of a remote file, whose name need not have an extension
	Size     int64
	Modified time.Time
	Sample   string // the start of its text, masked and bounded; empty if it has none

	hidden bool // by an attribute
}

// A Job is a folder to be organised.
type Job struct {
	Files        []File   // directly in it
	Folders      []string // already at the destination, as relative paths, to be reused
	Instructions string
}

// An Arrangement is an engine's answer. It can only name folders and assign the
// job's files to them, and is compiled to operations that are validated like any.
type Arrangement struct {
	Folders []string // for each of the job's files a relative path, or "" to leave it
	Notes   []string // Remit's own remarks, never a model's words
}

// A Label is what an engine makes of one file.
type Label struct {
	Category   string
	Topics     []string
	Confidence float64 // from 0 to 1
	Rationale  string
}

// A sorter is what the configuration calls the organizer's engine. It decides where files belong. Both
// methods are safe to repeat and for concurrent use. If ctx ends they fail with fault.Timeout, and a
// repeat carries on from what was done.
type sorter interface {
	Arrange(ctx context.Context, job Job) (Arrangement, error)
	// Classify returns one label for each file.
	Classify(ctx context.Context, files []File) ([]Label, error)
}
