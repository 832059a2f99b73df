// Package policy owns what the operator allows: the configuration file, the pin
// that notices when it changes, the deny and protected rules, and the names of
// tools and toolsets. It reads and writes only its own files in Remit's home,
// and never opens anything inside a workspace.
package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"remit/internal/fault"
	"remit/internal/text/glob"
)

// Policy is a valid configuration with its defaults filled in. It is shared
// between calls and must not be modified.
type Policy struct {
	Workspaces []Workspace // sorted by ID
	Tasks      map[string]Task
	Toolsets   []string
	Approval   Approval
	Organizer  Organizer
	OCR        OCR
	Google     Google // the default account
	MLflow     MLflow
	Limits     Limits
	HTTP       HTTP
	People     map[string]Person // by subject
	// GoogleAccounts has the further accounts, by name.
	GoogleAccounts map[string]Google
	// Digest is a SHA-256, in hex, of the configuration's values as the pin records them. It changes when
	// any value does, and not with comments, the order of keys or layout. It is "" in the Default policy.
	Digest string
}

// OfKind returns the workspaces of one kind.
func (p *Policy) OfKind(kind Kind) []Workspace {
	return slices.DeleteFunc(slices.Clone(p.Workspaces), func(w Workspace) bool { return w.Kind != kind })
}

// Workspace returns the workspace called id.
func (p *Policy) Workspace(id string) (Workspace, error) {
	ids := make([]string, len(p.Workspaces))
	for i, w := range p.Workspaces {
		if w.ID == id {
			return w, nil
		}
		ids[i] = w.ID
	}
	return Workspace{}, fault.New(fault.UnknownWorkspace,
		"There is no workspace %.100q. Those declared are: %s.", id, cmp.Or(strings.Join(ids, ", "), "none"))
}

// Kind is what holds a workspace's content.
type Kind string

// The kinds of workspace.
const (
	Local  Kind = "local"
	Drive  Kind = "drive"
	Sheets Kind = "sheets"
	Mail   Kind = "mail"
)

// Writes says who approves a workspace's changes.
type Writes string

// The write modes.
const (
	WritesOff    Writes = "off"    // nobody: the workspace is read-only
	WritesReview Writes = "review" // a person
	WritesAuto   Writes = "auto"   // the pinned policy, except for protected paths
)

var (
	writeModes = []string{string(WritesOff), string(WritesReview), string(WritesAuto)}
	operations = []string{
		"create_folder", "move", "rename", "move_matching", "copy", "write", "edit", "trash",
		"set_cells", "extract", "archive", "make_pdf", "mark", "draft",
	}
	// remoteDefaultOps is what a workspace that is not Local allows if its operator lists no `ops`.
	remoteDefaultOps = []string{"create_folder", "rename", "move"}
	// mailOps is all that a Mail workspace has, and its default. None of them sends or destroys anything.
	mailOps = []string{"create_folder", "move", "trash", "extract", "mark", "draft"}
)

// AllSheets stands, in a workspace's Sheets, for every spreadsheet.
const AllSheets = "all"

// Workspace is one declared folder, Drive folder, group of spreadsheets or mail account.
type Workspace struct {
	ID          string
	Kind        Kind
	Path        string   // absolute and clean, with links unresolved
	Drive       string   // the root folder's id
	ResourceKey string   // without which Drive hides a folder that is shared by an older link
	Sheets      []string // spreadsheet ids, or AllSheets
	IMAP        IMAP
	// Account names the sign-in through which a workspace that is not Local is reached. Its plans are
	// encrypted under that account's key, and erased when a person signs out of it.
	Account     string
	Description string
	Writes      Writes
	Deny        Deny
	Exclude     glob.Set
	Tasks       []string
	// SeparateApprover forbids a plan's author to approve it.
	SeparateApprover bool
	Bundle           bool // a server that a bundle started serves it, even if its arguments do not name it

	// These are the allow lists. Each is nil if the operator gave none.
	tools []string // names of tools and toolsets
	ops   []string
}

// Place returns what the workspace serves: a path, a Drive folder's id, a list of spreadsheets' ids, or
// a user at a mail server.
func (w Workspace) Place() string {
	return cmp.Or(w.Path, w.Drive, strings.Join(w.Sheets, ", "), w.IMAP.String())
}

// Identity returns what a plan records of a workspace, given its real path or a service's id for it. It includes
// any account but the default, so that a plan runs only under the account that it was made for.
func (w Workspace) Identity(place string) string {
	if w.Account != DefaultAccount && w.Kind != Mail { // a mail workspace's place already names its account
		place += "@" + w.Account
	}
	return string(w.Kind) + ":" + place
}

// AllowsTool reports whether the operator lets a tool act on the workspace.
func (w Workspace) AllowsTool(tool Tool) bool {
	return w.tools == nil || slices.Contains(w.tools, tool.Name) || slices.Contains(w.tools, tool.Toolset)
}

// AllowsOp reports whether a plan for the workspace may use the named operation.
func (w Workspace) AllowsOp(op string) bool {
	switch {
	case w.ops != nil:
		return slices.Contains(w.ops, op)
	case w.Kind == Local:
		return slices.Contains(operations, op)
	case w.Kind == Mail:
		return slices.Contains(mailOps, op)
	}
	return slices.Contains(remoteDefaultOps, op)
}

// Task is a fixed command that a workspace may enable.
type Task struct {
	Command     []string
	Timeout     time.Duration
	Cwd         string // as written; whoever runs the task keeps it inside the workspace
	Description string
	Env         map[string]string
	Sandbox     *Sandbox // nil if the task runs unconfined
}

// Sandbox is what a confined task may reach beyond its workspace.
type Sandbox struct {
	Read, Write []string // absolute paths
	Network     bool
}

// Approval holds the rules for a person's approvals.
type Approval struct {
	TTL            time.Duration
	RequirePasskey bool
	OpenBrowser    bool // a server may open the person's browser on the review page, signed in
	InClient       bool // a plan may be approved in a client's MCP App, unless RequirePasskey is set
}

// AllowsInClient reports whether a plan may be approved in a client's MCP App. A team's may not, since only
// a sign-in on the page says who approves. p may be nil.
func (p *Policy) AllowsInClient() bool {
	return p != nil && p.Approval.InClient && !p.Approval.RequirePasskey && !p.ServesTeam()
}

// Organizer chooses what sorts files into folders.
type Organizer struct {
	Engine, Model, Effort string
	Categories            []Category // sorted by folder
}

// OCR says how the text of scans and pictures is recognised.
type OCR struct {
	Languages []string // by tesseract's names, with the main one first; never empty
}

// MLflow says where snapshots are logged. An empty field leaves the choice to
// MLflow's own environment variables.
type MLflow struct {
	URI, Experiment string
}

// Limits bounds every call.
type Limits struct {
	PageBytes         int // never above MaxOutputBytes
	MaxOutputBytes    int
	MaxRequestBytes   int
	MaxSteps          int
	GitLastCommits    int
	MaxImageBytes     int
	MaxMembers        int
	MaxWriteBytes     int64
	MaxBlobBytes      int64 // the new content that all pending plans together may hold in the home
	MaxFileSizeBytes  int64 // 0 for no limit
	MaxDocumentBytes  int64
	MaxPixels         int64
	MaxInflatedBytes  int64
	WorkerMemoryBytes int64
	CallTimeout       time.Duration
}

const maxGitCommits = 200

// DefaultLimits returns the limits of a configuration that sets none.
func DefaultLimits() Limits {
	const kb, mb, gb = 1 << 10, 1 << 20, 1 << 30
	return Limits{
		PageBytes:         32 * kb,
		MaxOutputBytes:    256 * kb,
		MaxRequestBytes:   16 * mb,
		MaxSteps:          100_000,
		GitLastCommits:    maxGitCommits,
		MaxImageBytes:     700 * kb,
		MaxMembers:        200_000,
		MaxWriteBytes:     10 * mb,
		MaxBlobBytes:      20 * gb,
		MaxDocumentBytes:  256 * mb,
		MaxPixels:         120_000_000,
		MaxInflatedBytes:  512 * mb,
		WorkerMemoryBytes: 1 * gb,
		CallTimeout:       25 * time.Second,
	}
}
