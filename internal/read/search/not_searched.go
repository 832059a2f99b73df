package search

import (
	"errors"
	"slices"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A Reason is why a search did not look at all of a file or folder. Callers see these words.
type Reason string

// The reasons.
const (
	Document   Reason = "document"    // the search was not asked to look inside documents
	Picture    Reason = "picture"     // nor at the words in pictures
	SourceOnly Reason = "source_only" // nor to decode mail, RTF and HTML
	Archive    Reason = "archive"
	Binary     Reason = "binary"
	Encrypted  Reason = "encrypted"
	NeedsOCR   Reason = "needs_ocr" // it is a scan or has scanned pages, and their text was not recognised
	Incomplete Reason = "incomplete"
	TooLarge   Reason = "too_large"
	Pending    Reason = "pending" // time ran out while its text was being extracted
	Denied     Reason = "denied"  // an attachment; denied files are not counted, as they are not to be seen
	Link       Reason = "link"
	NoSize     Reason = "no_size" // one of a service's own kinds of file, for which it gives none
	Unreadable Reason = Reason(workspace.Unreadable)
	Ignored    Reason = Reason(workspace.Ignored)
	Excluded   Reason = Reason(workspace.Excluded)

	OnlineOnly           Reason = Reason(workspace.OnlineOnly)
	OnlineOnlyFolder     Reason = Reason(workspace.OnlineOnlyFolder)
	OnlineOnlyIgnoreFile Reason = Reason(workspace.OnlineOnlyIgnoreFile)
)

// ReasonFor returns the reason to give for a file that failed to be read.
func ReasonFor(err error) Reason {
	switch {
	case errors.Is(err, extract.ErrUnfinished):
		return Pending
	case errors.Is(err, tree.ErrOnlineOnly):
		return OnlineOnly
	case errors.Is(err, text.ErrBinary):
		return Binary
	case errors.Is(err, extract.ErrNoProgram):
		return NeedsOCR
	case errors.Is(err, extract.ErrNotDocument):
		return Archive
	case errors.Is(err, tree.ErrTooLarge), fault.Is(err, fault.LimitExceeded):
		return TooLarge
	case fault.Is(err, fault.Encrypted):
		return Encrypted
	case fault.Is(err, fault.AccessDenied):
		return Denied
	}
	return Unreadable
}

// ReasonForGaps returns the reason to give for a document whose text may lack some of its words, or "".
func ReasonForGaps(outline extract.Outline) Reason {
	switch {
	case outline.Pending:
		return Pending
	case outline.Unrecognized > 0:
		return NeedsOCR
	case outline.Incomplete:
		return Incomplete
	}
	return ""
}

// An Omission is all that a search passed over for one reason.
type Omission struct {
	Reason   Reason   `json:"reason"`
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

// maxExamples is how many paths an Omission names.
const maxExamples = 3

// NotSearched is all that a search passed over, in the order in which the reasons were first met.
type NotSearched []Omission

// Add counts one file or folder.
func (n *NotSearched) Add(reason Reason, path string) {
	n.Merge(NotSearched{{Reason: reason, Count: 1, Examples: []string{path}}})
}

// Merge adds all that other counts.
func (n *NotSearched) Merge(other NotSearched) {
	for _, omission := range other {
		i := n.index(omission.Reason)
		if i < 0 {
			*n = append(*n, omission)
			continue
		}
		kept := &(*n)[i]
		kept.Count += omission.Count
		room := maxExamples - len(kept.Examples)
		kept.Examples = append(kept.Examples, omission.Examples[:min(room, len(omission.Examples))]...)
	}
}

// Count returns how many things were passed over for a reason.
func (n NotSearched) Count(reason Reason) int {
	if i := n.index(reason); i >= 0 {
		return n[i].Count
	}
	return 0
}

// Online returns only what was passed over for being online only.
func (n NotSearched) Online() NotSearched {
	return slices.DeleteFunc(slices.Clone(n), func(omission Omission) bool {
		return !slices.Contains([]Reason{OnlineOnly, OnlineOnlyFolder, OnlineOnlyIgnoreFile}, omission.Reason)
	})
}

// AddOmitted counts what a walk has left out. It can serve as a workspace.Scope's PassedOver.
func (n *NotSearched) AddOmitted(path string, why workspace.Omission) { n.Add(Reason(why), path) }

// NeedsDocuments reports whether a search with documents would look at more.
func (n NotSearched) NeedsDocuments() bool {
	return n.Count(Document)+n.Count(Picture)+n.Count(SourceOnly) > 0
}

func (n NotSearched) index(reason Reason) int {
	return slices.IndexFunc(n, func(omission Omission) bool { return omission.Reason == reason })
}

// rename counts under another reason all that was counted under one.
func (n *NotSearched) rename(from, to Reason) {
	if i := n.index(from); i >= 0 {
		omission := (*n)[i]
		omission.Reason = to
		*n = slices.Delete(*n, i, i+1)
		n.Merge(NotSearched{omission})
	}
}
