package home

import (
	"path/filepath"
	"slices"

	"remit/internal/policy"
	"remit/internal/workspace"
)

var widening = []policy.Writes{policy.WritesOff, policy.WritesReview, policy.WritesAuto}

// Narrow returns the part of set that a server's arguments ask for. They can
// only take away: what they name beyond the policy is listed as undeclared.
func (h *Home) Narrow(set workspace.Set, asked policy.Declaration) workspace.Set {
	served := slices.Clone(set.Served)
	if !asked.Empty() {
		served = nil
		want := func(id string, kind policy.Kind, add []string, is func(policy.Workspace) bool) {
			if !slices.ContainsFunc(set.Served, is) {
				note := "It is not in the configuration, so it is not served. A person can declare it by running: " + h.Command(add...)
				set.Undeclared = append(set.Undeclared, workspace.Undeclared{ID: id, Kind: kind, Note: note})
			}
			for _, declared := range set.Served {
				if is(declared) && !slices.ContainsFunc(served, func(w policy.Workspace) bool { return w.ID == declared.ID }) {
					served = append(served, declared)
				}
			}
		}
		for _, dir := range asked.Dirs {
			want(filepath.Base(dir), policy.Local, []string{"add", dir}, func(w policy.Workspace) bool { return sameFolder(w.Path, dir) })
		}
		if asked.Drive != "" {
			want("drive", policy.Drive, []string{"add", "--drive", asked.Drive}, func(w policy.Workspace) bool { return w.Drive == asked.Drive })
		}
		for _, id := range asked.Sheets {
			want("sheets", policy.Sheets, []string{"add", "--sheets", id}, func(w policy.Workspace) bool { return slices.Contains(w.Sheets, id) })
		}
	}
	for i := range served {
		if asked.Writes != "" && slices.Index(widening, asked.Writes) < slices.Index(widening, served[i].Writes) {
			served[i].Writes = asked.Writes
		}
	}
	set.Served = served
	return set
}

func sameFolder(a, b string) bool {
	if a == "" || a == b {
		return a == b
	}
	a, errA := filepath.EvalSymlinks(a)
	b, errB := filepath.EvalSymlinks(b)
	return errA == nil && errB == nil && a == b
}
