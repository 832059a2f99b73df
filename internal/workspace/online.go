package workspace

import (
	"context"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file holds what a workspace does about items whose content a sync service has left online.

// Download is Open for a file that the caller has named. If that is online only it is downloaded, within ctx.
func (w *Workspace) Download(ctx context.Context, path string) (tree.Reader, tree.Place, error) {
	return w.open(ctx, path, w.cursor.Download)
}

// HoldsOnlineOnly reports whether anything at or beneath a resolved path is online only, denied items included.
// It is for a program that is about to read there, and looks only in a tree that is known to be synced.
func (w *Workspace) HoldsOnlineOnly(ctx context.Context, path string) (bool, error) {
	if w.backend.SyncRoot(path) == (volume.SyncRoot{}) {
		return false, nil
	}
	found, err := tree.FindOnlineOnly(ctx, w.cursor, path)
	return found != "", err
}

// undecidedReason is why an item is denied that would be admitted if its content showed it to be harmless.
const undecidedReason = "it is named like a private key and is online only, " +
	"so it cannot be told from a Keynote presentation until it is downloaded"

// isUndecided reports whether an item, which lies directly in dir, is denied only for being online only.
func isUndecided(ctx context.Context, denied denial, dir tree.Dir, name string) bool {
	if denied.unless != policy.Keynote {
		return false
	}
	info, err := dir.Stat(ctx, name)
	return err == nil && info.OnlineOnly
}

// explainDenial returns err, which denies a caller's path, or a better error if the item is only undecided.
func (w *Workspace) explainDenial(ctx context.Context, given string, err error) error {
	path, locateErr := w.rules.Locate(ctx, given)
	if locateErr != nil || w.Features().Remote || w.Admit(ctx, tree.Parent(path), true) != nil {
		return err
	}
	dir, openErr := w.cursor.Folder(ctx, tree.Parent(path))
	if openErr != nil || !isUndecided(ctx, w.rules.judgeByName(path, w.rules.fold(path), false), dir, tree.Name(path)) {
		return err
	}
	return fault.New(fault.AccessDenied, "%q is off limits for now: %s. Have the person choose %s.",
		path, undecidedReason, tree.HowToDownload)
}

// selectsStubbedFile reports whether the item at path is iCloud's stub for a file that the walk would visit.
func (l *lister) selectsStubbedFile(path string) bool {
	name := volume.ICloudStubFor(tree.Name(path))
	if name == "" {
		return false
	}
	path = tree.Join(tree.Parent(path), name)
	folded := l.rules.fold(path)
	if !l.scope.Select.Takes(l.start, folded) || l.outOfScope(folded, false) {
		return false
	}
	denied := l.rules.judgeByName(path, folded, false)
	return denied.code == "" || denied.unless == policy.Keynote
}
