package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"remit/internal/tree"
)

// HostPath returns where a resolved path lies on this machine. It is only for
// starting a program there, which no rule of the workspace then binds, and not
// for a workspace that is OnDrive.
func (w *Workspace) HostPath(path string) string {
	return filepath.Join(w.rules.root, filepath.FromSlash(path))
}

// Admit judges a path by its names alone, for one that need not exist now, such
// as a path in a repository's history.
func (w *Workspace) Admit(path string, folder bool) error {
	return tree.AdmitAll(w.rules, path, folder)
}

// The most entries of a root, and folders among them, that MayHoldRepository looks at.
const glanceEntries, glanceFolders = 10_000, 1000

// MayHoldRepository reports whether the root, or a folder directly in it, looks
// like the top of a Git work tree. Every start asks this, so a root that is too
// large to tell at a glance counts as one that does.
func (w *Workspace) MayHoldRepository() bool {
	isTop := func(folder string) bool {
		if _, err := os.Lstat(filepath.Join(w.rules.root, folder, ".git")); err != nil {
			return false // as for most, and far sooner than the cursor could tell
		}
		_, err := w.cursor.Stat(tree.Join(folder, ".git"))
		return err == nil && w.Admit(folder, true) == nil
	}
	listing, err := os.Open(w.rules.root)
	if err != nil {
		return false
	}
	defer listing.Close()
	folders := []string{tree.Root}
	for seen := 0; seen <= glanceEntries && len(folders) <= 1+glanceFolders; {
		entries, err := listing.ReadDir(256)
		if err != nil { // the end, or what cannot be listed and so offers nothing
			return slices.ContainsFunc(folders, isTop)
		}
		for _, entry := range entries {
			if seen++; entry.IsDir() {
				folders = append(folders, entry.Name())
			}
		}
	}
	return true
}
