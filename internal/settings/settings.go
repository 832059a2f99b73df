// Package settings changes and trusts the configuration for a person. The commands and the review page both use
// it: they prepare a Change, show it, get consent in their own way, and commit it. Nothing on the assistant's side
// may import it.
package settings

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/policy"
	"remit/internal/workspace"
)

// A Change is a change to what is pinned. It is prepared, and nothing has been written yet.
type Change struct {
	Subject string // what the audit row names
	// Values has every value that Commit would pin, earlier edits of the file included.
	Values []policy.Change
	Roots  []RootChange       // the folders that Commit would pin anew, although their paths are unchanged
	Added  []policy.Workspace // in the order declared
	Notes  []string           // what else follows from it, in sentences
	Policy *policy.Policy     // as it would then be

	home   *app.App
	roots  map[string]policy.Root // where the folders that Commit would pin lead now
	commit func() error
}

// fromEdit returns the Change that writes and pins an edit of the file.
func fromEdit(home *app.App, edit *policy.Edit) *Change {
	return &Change{
		Subject: keysOf(edit.Changes),
		Values:  edit.Changes,
		Policy:  edit.Policy,
		home:    home,
		commit:  edit.Commit,
	}
}

// Commit writes and pins the change. An edit that was made to the file since it was prepared is never pinned.
func (c *Change) Commit() error { return c.commit() }

// Differences returns the values and the roots that would change, as one list.
func (c *Change) Differences() []policy.Change {
	all := slices.Clone(c.Values)
	for _, root := range c.Roots {
		all = append(all, root.difference())
	}
	return all
}

// Digest identifies what the change would pin, and how that differs from the present pin. Whoever shows a change
// and commits it later prepares it again, and compares the two digests.
func (c *Change) Digest() string {
	all := fmt.Appendf(nil, "%s %q %#v", c.Policy.Digest, c.Differences(), c.roots) // a map prints in order
	return fmt.Sprintf("%x", sha256.Sum256(all))
}

// RootOf returns where the path of a workspace that is being added leads, or "" if it is no local folder.
func (c *Change) RootOf(added policy.Workspace) string { return c.roots[added.ID].Path }

// StoppedRoutines returns the names of the routines that would not run after the change.
func (c *Change) StoppedRoutines() (names []string, err error) {
	routines, err := c.home.Session(workspace.Set{Policy: c.Policy}, &audit.Entry{}).Routines()
	for _, routine := range routines {
		if routine.Stopped != "" {
			names = append(names, routine.Name)
		}
	}
	return names, err
}

// SetWrites prepares to change a workspace's write mode.
func SetWrites(home *app.App, id string, writes policy.Writes) (*Change, error) {
	edit, err := home.Config.SetWrites(id, writes)
	if err != nil {
		return nil, err
	}
	return fromEdit(home, edit), nil
}

// ServeInBundle prepares to have a bundle's server serve a workspace that its arguments do not name.
func ServeInBundle(home *app.App, id string) (*Change, error) {
	edit, err := home.Config.SetBundle(id, true)
	if err != nil {
		return nil, err
	}
	return fromEdit(home, edit), nil
}

// SetApproval prepares to turn one of the switches under approval on or off.
func SetApproval(home *app.App, key string, on bool) (*Change, error) {
	edit, err := home.Config.SetApproval(key, on)
	if err != nil {
		return nil, err
	}
	return fromEdit(home, edit), nil
}

// keysOf lists the keys of some changes in order, each once.
func keysOf(changes []policy.Change) string {
	keys := map[string]bool{}
	for _, change := range changes {
		keys[change.Key] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(keys)), ", ")
}
