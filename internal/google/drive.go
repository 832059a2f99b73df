package google

import (
	"context"
	"fmt"
	"time"
)

// The media types that make a Drive item something other than a stored file.
const (
	NativePrefix = "application/vnd.google-apps."
	Folder       = NativePrefix + "folder"
	Shortcut     = NativePrefix + "shortcut"
	Document     = NativePrefix + "document"
	Spreadsheet  = NativePrefix + "spreadsheet"
	Presentation = NativePrefix + "presentation"
	Drawing      = NativePrefix + "drawing"
)

// A File is a Drive item, as far as a route describes it.
type File struct {
	ID, Name, MimeType string
	Parent             string // empty if it has none, or none that can be seen
	Size               int64
	MD5, SHA256        string // of a stored file, where Google has them
	Modified           time.Time
	Trashed            bool
	Target             string // of a shortcut
	SharedDrive        string
	ResourceKey        string
	ETag               string // a precondition for writes, on a route that has them
	Unlistable         bool   // a folder whose children are withheld
	Undownloadable     bool
}

// A Search looks through all that the credential can see, trashed items apart.
type Search struct {
	Text        string // words that start words of the name, or with FullText occur anywhere
	FullText    bool
	SharedDrive string // look only there
	PageSize    int
	PageToken   string
}

// Traits is what differs between the routes for whoever uses them.
type Traits struct {
	Ranges      bool // Download can fetch part of a file
	Checksums   bool // stored files are described with theirs
	InsertsRows bool // an append can be told to insert its rows
	DailyQuota  int  // free requests a day, or 0 if that need not be counted
}

// Cost says what a plan and its undo will take of the daily quota, if there is one.
func (t Traits) Cost(plan, undo int) string {
	if t.DailyQuota == 0 {
		return ""
	}
	cost := fmt.Sprintf("This takes about %d of the %d requests a day that Google gives free, and its undo about %d.", plan, t.DailyQuota, undo)
	if plan+undo > t.DailyQuota {
		cost += " If they run out, the plan stops, and can be finished on another day."
	}
	return cost
}

// Drive is a route to Google Drive. It applies no rules. Every method retries
// what is worth retrying and is safe for concurrent use, and every error is one
// that Fail made or the context's own. A write that fails with ErrLater may
// have taken effect; after any other failure it has not. No method deletes,
// overwrites or shares.
type Drive interface {
	Invoker
	// Get fails with ErrNotFound for an item that is missing or cannot be seen.
	Get(ctx context.Context, id string) (File, error)
	// Children returns all that is directly in up to MaxParents folders of one
	// drive, each item once and none that is trashed.
	Children(ctx context.Context, folders []File) ([]File, error)
	// Named returns those children of a folder that have exactly this name.
	Named(ctx context.Context, folder File, name string) ([]File, error)
	// Search returns one page, which may be empty, and the token of the next if there is one.
	Search(ctx context.Context, search Search) (files []File, next string, err error)
	// Download returns length bytes of a stored file from offset, or fewer at its end.
	Download(ctx context.Context, file File, offset, length int64) ([]byte, error)
	// Export returns a Google-native file as mimeType.
	Export(ctx context.Context, file File, mimeType string) ([]byte, error)

	// Create makes one item, however often it has to ask: a folder if mimeType is
	// Folder, and otherwise a file of content. A parent with no ID is My Drive.
	Create(ctx context.Context, parent File, name, mimeType string, content []byte) (File, error)
	// Copy makes one copy of a file, however often it has to ask.
	Copy(ctx context.Context, file, parent File, name string) (File, error)
	// Move gives an item a parent and a name, either of which may be the one that
	// it has. It fails with ErrStale if it finds the item no longer as described.
	Move(ctx context.Context, file File, parent, name string) (File, error)
}

// MaxParents is how many folders one listing may cover.
const MaxParents = 50
