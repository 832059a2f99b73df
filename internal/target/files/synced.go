package files

import (
	"context"
	"errors"
	"fmt"

	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/text/glob"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file checks steps in folders that a cloud service syncs, where an item may be online only.

// syncRoot returns the synced tree that a folder is in, or would be in.
func (c *checker) syncRoot(folder string) volume.SyncRoot {
	root, known := c.sim.syncRoots[folder]
	if !known {
		root = c.tree.backend.SyncRoot(folder)
		c.sim.syncRoots[folder] = root
	}
	return root
}

// warnIfSynced warns of a step that takes something away from the person's other devices too.
func (c *checker) warnIfSynced(step *Step, item *node) {
	if item == nil || item.planned || step.RemovesEmptyFolder() || !step.Keeps() && !step.Moves() {
		return
	}
	folder := step.Path
	if item.info.Kind != tree.Folder {
		folder = tree.Parent(folder)
	}
	switch root := c.syncRoot(folder); {
	case root == volume.SyncRoot{}:
	case step.Removes():
		step.warn(fmt.Sprintf("it is synced by %s, so it will go from your other devices too", root.Service))
	case step.Replaces():
		step.warn(fmt.Sprintf("it is synced by %s, so it will change on your other devices too", root.Service))
	case root != c.destinationOf(step).syncRoot(tree.Parent(step.To)):
		step.warn(fmt.Sprintf(
			"it leaves the folder that %s syncs, so it will go from your other devices", root.Service))
	}
}

// contentNeed says why the step needs the content of the item that it takes from one path to another, or
// returns "". A move within one synced tree needs none, since the service moves what it holds.
func (m *measurer) contentNeed(from, to string) string {
	switch {
	case m.step.Keeps():
		return "there would be nothing to keep for an undo"
	case m.step.Copies():
		return "copying would download it"
	case !m.step.Moves():
		return ""
	}
	root := m.syncRoot(tree.Parent(from))
	mayLeave := root == volume.SyncRoot{} && m.step.crosses() // the tree's top is not known
	if m.step.ByCopy || mayLeave || root != m.to.syncRoot(tree.Parent(to)) {
		return "moving it out of its synced folder would download or lose it"
	}
	return ""
}

// checkOnlineItem rejects a step that may not take an online-only item from one path to another.
func (m *measurer) checkOnlineItem(from, to string) error {
	need := m.contentNeed(from, to)
	if need == "" && tree.Name(from) != tree.Name(to) && volume.ICloudStubFor(tree.Name(from)) != "" {
		need = "under another name iCloud would not know it"
	}
	if need == "" {
		return nil
	}
	return reject(plan.OnlineOnly, "%q is online only, so %s. Have the person download it first, with %s.",
		from, need, tree.HowToDownload)
}

// checkDeniedIsHere is checkOnlineItem for a denied item and all beneath it. It names nothing inside the item.
func (m *measurer) checkDeniedIsHere(ctx context.Context, from, to string) error {
	need := m.contentNeed(from, to)
	if need == "" {
		return nil
	}
	found, err := tree.FindOnlineOnly(ctx, m.sim, from)
	if found == "" {
		return err
	}
	return reject(plan.OnlineOnly,
		"%q, or something in it, is online only, so %s. Have the person download it first, with %s.",
		from, need, tree.HowToDownload)
}

// passesOverStub reports whether a file is iCloud's stub for another, which no glob selects. It counts the stub if
// the glob matches the other's name or, as matches says, its own.
func (m *matcher) passesOverStub(ctx context.Context, path string, matches bool) bool {
	name := volume.ICloudStubFor(tree.Name(path))
	if name == "" {
		return false
	}
	if info, err := m.sim.Stat(ctx, path); err != nil || !info.OnlineOnly {
		return false
	}
	meant := tree.Join(tree.Parent(path), name)
	if (matches || m.selection.Takes(m.start, glob.Fold(meant))) && m.tree.Admit(ctx, path, false) == nil {
		m.online = append(m.online, path)
	}
	return true
}

// noteOnline notes the items that an operation's glob passed over because it would have had to download
// something. noun is what to call one.
func (d *drafter) noteOnline(op resolvedOperation, noun string, paths []string) {
	if len(paths) > 0 {
		d.addNote("%s passed over %s, such as %s. To take those in, first choose %s.",
			nameOperation(op.index), text.Count(len(paths), noun), text.Escape(paths[0]), tree.HowToDownload)
	}
}

// listNamed is list for a folder that a caller has named, or that a caller's path leads through. If that is online
// only, the names in it are downloaded.
func (n *node) listNamed(ctx context.Context) error {
	err := n.list(ctx)
	if err == nil {
		return nil
	}
	cursor, isLive := n.src.(*tree.Cursor)
	if !isLive || !errors.Is(err, tree.ErrOnlineOnly) {
		return err
	}
	if _, err := cursor.Folder(ctx, n.srcPath); err != nil {
		return err
	}
	return n.list(ctx)
}
