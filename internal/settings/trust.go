package settings

import (
	"slices"

	"remit/internal/app"
	"remit/internal/policy"
	"remit/internal/tree/volume"
)

// A RootChange says that a workspace's path leads to another folder, or onto another disk, than the pinned one.
type RootChange struct {
	Workspace string
	Disk      bool // Was and Now are disks, not paths
	Was, Now  string
}

func (r RootChange) difference() policy.Change {
	key := "where " + r.Workspace + " leads"
	if r.Disk {
		key = "the disk of " + r.Workspace + " (if it is only unplugged, say no and plug it in)"
	}
	return policy.Change{Key: key, Was: r.Was, Now: r.Now}
}

// Trust prepares to pin the configuration as it stands, and its folders where they are now. If they are pinned
// already, the Change has no differences.
func Trust(home *app.App) (*Change, error) {
	loaded, err := home.Config.Load()
	if err != nil {
		return nil, err
	}
	roots := home.Folders.CurrentRoots(loaded.Policy.Workspaces)
	change := &Change{
		Values: loaded.Changes,
		Roots:  compareRoots(loaded, roots),
		Policy: loaded.Policy,
		home:   home,
		roots:  roots,
		commit: func() error { return home.Config.Trust(loaded, roots) },
	}
	change.Subject = keysOf(change.Differences())
	return change, nil
}

// compareRoots lists how the workspaces' present roots differ from the pinned ones. For a folder that
// is missing now it puts the pinned root into roots, so that the folder must come back to the same
// place.
func compareRoots(loaded *policy.Loaded, roots map[string]policy.Root) (changes []RootChange) {
	for _, declared := range loaded.Policy.Workspaces {
		id := declared.ID
		was := loaded.Root(id)
		now := roots[id]
		repointed := slices.ContainsFunc(loaded.Changes, func(c policy.Change) bool {
			return c.Key == "workspaces."+id+".path"
		})
		pinnedDisk := loaded.Disks[now.Path] // which may have been pinned under another id
		switch {
		case now.Path == "" && was.Path != "" && !repointed:
			roots[id] = was
		case now.Path != "" && was.Path != "" && was.Path != now.Path:
			changes = append(changes, RootChange{Workspace: id, Was: was.Path, Now: now.Path})
		case now.Path == "" || pinnedDisk == (volume.ID{}):
		case now.Disk == (volume.ID{}):
			roots[id] = policy.Root{Path: now.Path, Disk: pinnedDisk}
		case !pinnedDisk.Same(now.Disk):
			changes = append(changes,
				RootChange{Workspace: id, Disk: true, Was: pinnedDisk.String(), Now: now.Disk.String()})
		}
	}
	return changes
}
