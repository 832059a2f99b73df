package drive

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"remit/internal/engine"
	"remit/internal/google"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
	"remit/internal/workspace"
)

// Kind returns the kind of workspace that is a folder on Drive. route gives the way to Drive
// under some settings. grantedPerFile, which may be nil, says whether their sign-in has only the scope drive.file.
func Kind(
	route func(policy.Google) google.Drive, grantedPerFile func(policy.Google) bool, state store.Reader,
) engine.Kind {
	opener := &opener{route: route, grantedPerFile: grantedPerFile, state: state, listings: NewListingCache()}
	kind := files.Kind(workspace.Kind{
		Name:           policy.Drive,
		OpenTree:       opener.open,
		LoggedPath:     loggedPath,
		ItemIDs:        true,
		Select:         selectFolder,
		VisibilityNote: opener.visibilityNote,
	})
	kind.ExpiryReason = google.ExpiryReason
	return kind
}

// selectFolder implements workspace.Kind's Select.
func selectFolder(selection *workspace.Selection, asked policy.Declaration) {
	if asked.Drive == "" {
		return
	}
	id, _ := policy.GoogleID(asked.Drive)
	id = cmp.Or(id, asked.Drive) // text that is no id or URL matches no workspace
	if !selection.AddMatching(func(w policy.Workspace) bool { return w.Drive == id }) {
		selection.NoteUndeclared("drive", policy.Drive, "add", "--drive", id)
	}
}

// visibilityNote implements workspace.Kind's VisibilityNote.
func (o *opener) visibilityNote(
	p *policy.Policy, declared policy.Workspace, command func(args ...string) string,
) string {
	const hides = "Under the scope drive.file, Remit sees only files that it made or that a person picked: " +
		"one that was uploaded or moved here stays invisible. "
	guide := "`" + command("add", "--drive", declared.Drive) + "`"
	switch account := p.GoogleAccount(declared.Account); {
	case account.PerFile():
		return hides + "A person can pick files, or let Remit see them all, with " + guide
	case o.grantedPerFile != nil && o.grantedPerFile(account):
		return hides + "A wider scope is declared, but the sign-in does not give it. A person can allow it with " + guide
	}
	return ""
}

// An opener opens the workspaces that are on Drive. They share its cache of listings.
type opener struct {
	route          func(policy.Google) google.Drive
	grantedPerFile func(policy.Google) bool
	state          store.Reader
	listings       *ListingCache
}

func (o *opener) open(ctx context.Context, set workspace.Set, declared policy.Workspace) (*workspace.Workspace, error) {
	folder, err := o.folder(set, declared)
	if err != nil {
		return nil, err
	}
	backend, err := Open(ctx, folder, set.Resume)
	switch {
	case errors.Is(err, google.ErrIneligible):
		return nil, workspace.Unavailable(declared.ID, "is a folder that Google keeps from AI tools. Choose another.")
	case errors.Is(err, fs.ErrNotExist):
		return nil, workspace.Unavailable(declared.ID, "has no Drive folder that Remit can see. "+
			"Under the scope drive.file, that is so until a person picks the folder or widens the scope. "+
			"`remit add --drive "+declared.Drive+"` leads them through it.")
	case err != nil:
		return nil, err
	}
	return set.GovernByID(ctx, declared, backend)
}

// folder gathers what a backend needs to open a workspace. If the call resumes a listing, it first
// drops the cached ones that a plan may have made stale.
func (o *opener) folder(set workspace.Set, declared policy.Workspace) (Folder, error) {
	account := set.Policy.GoogleAccount(declared.Account)
	folder := Folder{Route: o.route(account), Account: account, ID: declared.Drive, Listings: o.listings}
	for _, w := range set.Policy.OfKind(policy.Drive) { // the others may lie inside it
		folder.Route.UseResourceKey(w.Drive, w.ResourceKey)
	}

	grants, err := o.state.Grants()
	if err != nil {
		return Folder{}, err
	}
	for _, grant := range grants {
		if grant.Workspace == declared.ID && grant.Root == declared.Drive && grant.Account == declared.Account {
			folder.Route.UseResourceKey(grant.Item, grant.ResourceKey)
			folder.Grants = append(folder.Grants, grant.Item)
		}
	}
	if set.Resume == "" {
		return folder, nil
	}
	changed, err := o.lastRun()
	folder.Listings.DropBefore(changed)
	return folder, err
}

// lastRun returns the latest time at which any process of this home may have changed Drive.
func (o *opener) lastRun() (last time.Time, err error) {
	proposals, err := o.state.Proposals("")
	for _, p := range proposals {
		switch {
		case p.Runs == 0 || !reachesDrive(p):
		case p.Status == store.Applying:
			return time.Now(), nil
		case p.UpdatedAt.After(last):
			last = p.UpdatedAt
		}
	}
	return last, err
}

// reachesDrive reports whether any of a plan's workspaces is on Drive. An upload's own workspace is a local one.
func reachesDrive(p store.Proposal) bool {
	onDrive := func(w store.RecordedWorkspace) bool { return strings.HasPrefix(w.Identity, string(policy.Drive)+":") }
	return onDrive(store.RecordedWorkspace{Identity: p.Identity}) || slices.ContainsFunc(p.Others, onDrive)
}
