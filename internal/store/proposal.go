package store

import "time"

// Status is where a proposal stands.
type Status string

// The statuses.
const (
	Pending      Status = "pending"
	Applying     Status = "applying"
	Applied      Status = "applied"
	Failed       Status = "failed"
	Interrupted  Status = "interrupted"
	Rejected     Status = "rejected"
	Undone       Status = "undone"
	PartlyUndone Status = "partly_undone"
	Expired      Status = "expired"
)

// Statuses lists them all.
var Statuses = []Status{Pending, Applying, Applied, Failed, Interrupted, Rejected, Undone, PartlyUndone, Expired}

// A Proposal is a stored plan without its steps.
type Proposal struct {
	ID        string
	Workspace string
	Identity  string // of the folder or other target that the plan was made for
	Location  string // JSON: the disk and the folder of a local plan, which outlast its path
	Kind      string
	Status    Status
	CreatedAt time.Time
	UpdatedAt time.Time

	PlanHash      string
	PrunedHash    string // the hash of the steps that a prune has left, or ""
	StepCount     int
	Totals        map[string]int // steps by operation
	RejectedCount int
	KeptBytes     int64 // the room that the plan takes in the home once it has run

	Notes        []string // Remit's own remarks
	Warnings     []string // the first of the steps' warnings
	Note         string   // the assistant's own words
	ReviewReason string   // why only a person can approve it, if so
	Failure      string   // why its run failed, if it did

	// An idempotency key belongs to the principal that gave it, and to one request.
	IdempotencyKey string
	Principal      string
	RequestDigest  string

	Undoes  string // the id of the proposal that this one reverses, or ""
	ChainID string // the id of the first proposal in its chain of undo and redo. Its column is "origin"

	Others []RecordedWorkspace // the further workspaces of a plan that spans several

	Routine string // JSON: the routine that stands once it has been applied, or ""
	RunOf   string // for a later run of a routine, the id of the proposal that saved it

	LockName string // the locks that its runs hold, one to a line
	Runs     int    // how many runs have begun

	// Local says that the plan's workspaces are on this machine. Any other plan is stored
	// encrypted, and is erased when it expires.
	Local    bool
	Accounts Accounts // of a plan that is not Local
	// Locked means that Notes, Warnings, Note, ReviewReason and Failure are encrypted and could
	// not be read. Notes then says why, and ReviewReason is never empty.
	Locked bool
}

// A RecordedWorkspace is what a proposal stores about a workspace that it was made for. Since then
// the workspace may have been given another id, and its folder another path.
type RecordedWorkspace struct {
	Workspace string `json:"workspace"`
	Identity  string `json:"identity"`
	Location  string `json:"location,omitempty"`
}

// WorkspaceIDs returns the ids that the plan's workspaces had when it was made, with its own first.
func (p Proposal) WorkspaceIDs() []string {
	ids := []string{p.Workspace}
	for _, other := range p.Others {
		ids = append(ids, other.Workspace)
	}
	return ids
}

// Pruned reports whether the plan's undo data and text have been destroyed.
func (p Proposal) Pruned() bool { return p.PrunedHash != "" }
