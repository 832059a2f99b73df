package workspace

import (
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

// HasRepository reports whether the root, or a folder directly in it, looks like
// the top of a Git work tree.
func (w *Workspace) HasRepository() bool {
	isTop := func(folder string) bool {
		_, err := w.cursor.Stat(tree.Join(folder, ".git"))
		return err == nil
	}
	if isTop(tree.Root) {
		return true
	}
	entries, _ := w.cursor.List(tree.Root) // what cannot be listed offers nothing
	return slices.ContainsFunc(entries, func(entry tree.Entry) bool {
		return entry.Kind == tree.Folder && w.rules.Admit(entry.Name, true) == nil && isTop(entry.Name)
	})
}
