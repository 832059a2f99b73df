package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"remit/internal/tree"
)

// HostPath returns where a resolved path lies on this machine. It is only for
// starting a program there, which no rule of the workspace then binds, and not
// for a workspace that is remote.
func (w *Workspace) HostPath(path string) string {
	return filepath.Join(w.rules.root, filepath.FromSlash(tree.UnescapeBytes(path)))
}

// Admit judges a path by its names alone, for one that need not exist now, such
// as a path in a repository's history.
func (w *Workspace) Admit(ctx context.Context, path string, folder bool) error {
	return tree.AdmitAll(ctx, w.rules, path, folder)
}

// MayHoldRepository examines at most so many of a root's entries, and so many folders among them.
const maxProbedEntries, maxProbedFolders = 10_000, 1000

// MayHoldRepository reports whether the root, or a folder directly in it, looks
// like the top of a Git work tree. Every start asks this, so a root that is too
// large to examine quickly counts as one that does.
func (w *Workspace) MayHoldRepository(ctx context.Context) bool {
	isTop := func(folder string) bool {
		if w.Admit(ctx, folder, true) != nil {
			return false
		}
		// Looking inside an online-only folder would download its names.
		if info, err := w.cursor.Stat(ctx, folder); err != nil || info.OnlineOnly && folder != tree.Root {
			return false
		}
		_, err := w.cursor.Stat(ctx, tree.Join(folder, ".git"))
		return err == nil
	}
	if isTop(tree.Root) {
		return true
	}
	entries, _ := w.backend.Root().List(ctx, maxProbedEntries+1) // a root that cannot be listed shows no repository
	var folders []string
	for _, entry := range entries {
		if entry.Kind == tree.Folder {
			folders = append(folders, entry.Name)
		}
	}
	return len(entries) > maxProbedEntries || len(folders) > maxProbedFolders || slices.ContainsFunc(folders, isTop)
}
