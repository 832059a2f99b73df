package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"remit/internal/plan"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// measure counts the files and bytes in the item that a step acts on. It also checks everything
// beneath the item against the rules, both where it is and where the step would put it.
func (c *checker) measure(ctx context.Context, step *Step, item *node) (Contents, error) {
	m := measurer{checker: c, to: c.destinationOf(step), step: step}
	m.keptByCopy = step.Removes() && c.sim.keepsByCopy(ctx, step.Path)
	m.Folder = item.info.Kind == tree.Folder
	var err error
	if m.destinationMount, err = m.to.sim.mountFor(ctx, step.Destination()); err != nil {
		return Contents{}, err
	}

	err = m.visit(ctx, item, step.Path, c.finalPath(*step))
	m.ReadOnly = m.Folder && item.info.Mode != 0 && item.info.Mode&0o200 == 0
	if m.measuresRoom() {
		m.Extra = m.room - m.Bytes
	}
	if m.keptByCopy && m.leavesHardLinks() {
		step.warn("it has a hard link that is not trashed with it, so an undo may bring it back as a separate file")
	}
	return m.Contents, err
}

// measureKept measures the kept item that a step brings back, and rejects the step if that is gone
// or damaged.
func (c *checker) measureKept(ctx context.Context, step *Step) error {
	item, err := keptItem(ctx, c, *step, nil)
	if err != nil {
		return err
	}
	if err := c.tree.Admit(ctx, step.Path, item.info.Kind.Enterable()); err != nil {
		return err
	}
	if c.sim.disk != nil {
		err := c.sim.disk.CheckKept(*step)
		if errors.Is(err, ErrKeptDamaged) {
			// The error is not quoted, since it may name a file in a denied folder.
			return reject(plan.Changed,
				"The kept copy of %q is damaged, or a program has written to it since, so it is not brought back. "+
					"You can copy it out of kept/%s in Remit's home, and `remit doctor` says what is wrong.",
				step.Path, step.From)
		}
		if err != nil {
			return err
		}
	}
	step.Contents, err = c.measure(ctx, step, item)
	return err
}

// A measurer walks the item of one step, and adds up its Contents.
type measurer struct {
	*checker
	Contents
	to               *checker // of the workspace in which the step leaves its item
	step             *Step
	destinationMount volume.Mount // where the step leaves its item
	keptByCopy       bool         // the item is copied to Remit's home, and then removed

	room      int64          // the bytes that keeping the item takes, denied items included
	namesLeft map[string]int // for each file with hard links, by id: how many names were not visited
}

// measuresRoom reports whether the step puts its item in Remit's home.
func (m *measurer) measuresRoom() bool { return m.step.Keeps() && m.sim.disk != nil }

// visit measures an item and all beneath it. from is its path before the step, and to its path
// after.
func (m *measurer) visit(ctx context.Context, n *node, from, to string) error {
	info, err := n.stat(ctx)
	if err != nil {
		return err
	}
	if info.OnlineOnly {
		if err := m.checkOnlineItem(from, to); err != nil {
			return err
		}
	}
	if err := m.addKept(n, info, from); err != nil {
		return err
	}

	// On a disk without modes every file shows as executable.
	writesFiles := m.step.Copies() || m.step.Restores() || m.step.Replaces()
	if writesFiles && info.Executable() && !m.destinationMount.NoModes && !m.isTransfer(m.step) {
		m.step.requireReview(writesExecutable)
	}
	if m.step.Copies() {
		m.copied++
	}
	if m.step.Copies() || m.step.ByCopy {
		if err := cmp.Or(m.checkCopyable(ctx, n, info, from), m.checkRemovable(n, info, from)); err != nil {
			return err
		}
	}

	if info.Kind != tree.Folder {
		if from == m.step.Path || !tree.IsJunk(tree.Entry{Name: tree.Name(from), Kind: info.Kind}) {
			m.Files++
			m.Bytes += info.Size
		}
		return nil
	}
	return m.eachChild(ctx, n, func(name string, child *node) error {
		return m.visitChild(ctx, child, tree.Join(from, name), tree.Join(to, name))
	})
}

// eachChild calls visit for each item in a folder, in the order of their names.
func (m *measurer) eachChild(ctx context.Context, folder *node, visit func(name string, child *node) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := folder.list(ctx); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(folder.children)) {
		if err := visit(name, folder.children[name]); err != nil {
			return err
		}
	}
	return nil
}

// visitChild applies the rules to an item inside the step's folder, and then measures it. A denied
// item may go along with its folder only if it stays denied.
func (m *measurer) visitChild(ctx context.Context, n *node, from, to string) error {
	folder := n.info.Kind.Enterable()
	deniedHere := m.tree.Admit(ctx, from, folder) != nil
	deniedThere := m.to.tree.Admit(ctx, to, folder) != nil
	copying := m.step.Copies()
	switch {
	case deniedHere && copying:
		return reject(plan.AccessDenied,
			"%q is denied, so the folder that holds it cannot be copied. Copy the other items.", from)
	case deniedHere && m.step.crosses() && m.step.Undoes == 0:
		return reject(plan.AccessDenied,
			"%q is denied, so the folder that holds it cannot leave its workspace. Move the other items.", from)
	case deniedHere && !deniedThere:
		return reject(plan.AccessDenied,
			"%q is denied, and would not be at %q. Move the other items instead.", from, to)
	case deniedThere && !deniedHere:
		return reject(plan.AccessDenied, "%q would land at %q, which is denied. Choose another destination.", from, to)
	case deniedHere:
		m.Denied++
		if err := m.checkDeniedIsHere(ctx, from, to); err != nil {
			return err
		}
		return m.addKeptDenied(ctx, n, from)
	case (copying || m.step.ByCopy) && n.info.Kind == tree.Other:
		return reject(plan.InvalidOperation,
			"%q is a pipe, socket or device, which cannot be copied. Name the other items instead.", from)
	case copying || m.step.crosses():
		if err := m.to.tree.Permit(to); err != nil {
			return err
		}
	}
	if !copying {
		m.step.requireReview(m.tree.ReviewReason(from))
	}
	m.step.requireReview(m.to.tree.ReviewReason(to))
	return m.visit(ctx, n, from, to)
}

// addKept adds one item to the room that the step needs in Remit's home, and checks that it can be
// kept there. A rejection names it as shownAs.
func (m *measurer) addKept(n *node, info tree.Info, shownAs string) error {
	if !m.measuresRoom() {
		return nil
	}
	if info.Kind != tree.Folder && m.isFirstName(info) {
		m.room += info.Size - info.Holes
	}
	if !m.keptByCopy || n.planned {
		return nil
	}
	losesOwner, err := m.sim.disk.CheckKeepByCopy(n.srcPath)
	if err != nil {
		return reject(plan.AccessDenied,
			"Remit's trash is on another disk, so %q must be copied there and then removed. "+
				"But %q, or something in it, %v. Change that first, or trash the other items.",
			m.step.Path, shownAs, err)
	}
	if losesOwner && !m.destinationMount.NoModes {
		m.step.warn("it is or holds another user's item, which an undo would bring back as yours")
	}
	return nil
}

// isFirstName counts one of a file's hard links as visited, and reports whether it is the first.
func (m *measurer) isFirstName(info tree.Info) bool {
	if info.Links < 2 || info.ID == "" {
		return true
	}
	if m.namesLeft == nil {
		m.namesLeft = map[string]int{}
	}
	_, met := m.namesLeft[info.ID]
	if !met {
		m.namesLeft[info.ID] = info.Links
	}
	m.namesLeft[info.ID]--
	return !met
}

// leavesHardLinks reports whether a visited file has a hard link outside the step's item.
func (m *measurer) leavesHardLinks() bool {
	for _, left := range m.namesLeft {
		if left > 0 {
			return true
		}
	}
	return false
}

// addKeptDenied is addKept for a denied item and all beneath it, such as a repository's .git. It
// opens no file, and no rejection names anything inside the item.
func (m *measurer) addKeptDenied(ctx context.Context, n *node, shownAs string) error {
	if !m.measuresRoom() {
		return nil
	}
	info, err := n.stat(ctx)
	if err == nil {
		err = m.addKept(n, info, shownAs)
	}
	if err == nil && info.Kind == tree.Folder {
		err = m.eachChild(ctx, n, func(_ string, child *node) error { return m.addKeptDenied(ctx, child, shownAs) })
	}
	if errors.Is(err, fs.ErrPermission) && !m.keptByCopy {
		return nil // a rename needs no permission to look inside
	}
	return err
}
