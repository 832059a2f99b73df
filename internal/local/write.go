package local

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"remit/internal/plan"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// Each step takes effect by one rename or mkdir. Whatever comes before that
// only prepares, under a staging name or in a slot, and whatever comes after
// only clears up. So a step has run or it has not, and Ran can tell which.

func (b *backend) Overlap() int { return 1 }

func (b *backend) Do(step plan.Step) error {
	at, err := b.source.spot(step.Path)
	if err != nil {
		return err
	}
	if step.Op != plan.Copy {
		b.source.dirty[tree.Parent(step.Path)] = true
	}
	if err := holds(at, step.Expect); err != nil {
		return err
	}
	if step.Expect.Kind == tree.Folder {
		defer b.release()
	}
	switch step.Op {
	case plan.CreateFolder:
		return at.dir.mkdir(at.name, 0o777)
	case plan.Move, plan.Rename:
		return b.move(step, at)
	case plan.Copy:
		return b.copy(step, at)
	case plan.Write, plan.Edit, plan.Revert:
		return b.put(step, at)
	case plan.Trash, plan.RemoveFolder:
		return b.trash(step, at)
	case plan.Restore:
		return b.restore(step, at)
	}
	return fmt.Errorf("a local folder has no step %q", step.Op)
}

// holds checks a step's assumptions once more, at the last moment.
func holds(at spot, expect plan.Expect) error {
	if expect == (plan.Expect{}) {
		return nil
	}
	info, err := at.stat()
	if err != nil {
		return err
	}
	if !expect.Fits(info) {
		return workspace.ErrChanged
	}
	if expect.Hash == "" {
		return nil
	}
	sum, err := at.hash()
	if err == nil && sum != expect.Hash {
		return workspace.ErrChanged
	}
	return err
}

func (s spot) hash() (string, error) { return tree.HashFile(tree.NewCursor(s.dir), s.name) }

func (s spot) stamp() (string, error) {
	cursor := tree.NewCursor(s.dir)
	defer cursor.Release()
	return tree.Stamp(cursor, s.name)
}

// staging returns where a step prepares its item, beside at.
func staging(step plan.Step, at spot) spot {
	return at.beside(tree.StagingName(strings.ReplaceAll(step.Keep+step.From, "/", "-")))
}

func (b *backend) move(step plan.Step, from spot) error {
	to, err := b.target.changing(step.To)
	if err != nil {
		return err
	}
	err = rename(from, to)
	if errors.Is(err, fs.ErrExist) && respells(step) {
		// The name is taken only by the item itself, in its old spelling.
		if taken, listErr := b.listed(step.To); listErr == nil && !taken {
			return replace(from, from.beside(to.name))
		}
	}
	return err
}

func (b *backend) copy(step plan.Step, from spot) error {
	to, err := b.target.changing(step.To)
	if err != nil {
		return err
	}
	return copyInto(from, staging(step, to), to)
}

// copyInto makes a whole, durable copy of from at staged, and only then names it to.
func copyInto(from, staged, to spot) error {
	before, err := from.stamp()
	if err != nil {
		return err
	}
	if err := copyItem(from, staged); err != nil {
		return err
	}
	if after, err := from.stamp(); err != nil || after != before {
		return errors.Join(workspace.ErrChanged, err)
	}
	if err := rename(staged, to); err != nil {
		return err
	}
	return to.dir.sync()
}

// put gives a file new content: staged, then the old file kept, then one rename.
func (b *backend) put(step plan.Step, at spot) error {
	staged := staging(step, at)
	if err := b.stage(step, at, staged); err != nil {
		return err
	}
	if step.Creates() {
		return rename(staged, at)
	}
	slot, err := b.slot(step.Keep)
	if err != nil {
		return err
	}
	if link(at, slot) == nil {
		err = slot.dir.sync()
	} else {
		err = copyInto(at, partial(slot), slot)
	}
	if err != nil {
		return err
	}
	// What was kept is what is about to be replaced, unless an editor has just saved.
	if err := holds(at, step.Expect); err != nil {
		return err
	}
	if err := replace(staged, at); err != nil {
		return err
	}
	return b.consume(step.From, at)
}

func (b *backend) stage(step plan.Step, at, staged spot) error {
	if step.Op == plan.Revert {
		slot, err := b.slot(step.From)
		if err != nil || link(slot, staged) == nil {
			return err
		}
		return copyItem(slot, staged)
	}
	if step.Creates() {
		mode := fs.FileMode(0o666)
		if step.Executable {
			mode = 0o777
		}
		return writeFile(staged, mode, bytes.NewReader(step.Content), nil)
	}
	old, err := at.dir.Open(at.name)
	if err != nil {
		return err
	}
	defer old.Close()
	content, mode := step.Content, old.Info().Mode
	if step.Op == plan.Edit {
		if content, err = spliced(old, step); err != nil {
			return err
		}
	}
	if step.Executable {
		mode |= mode & 0o444 >> 2 // whoever may read it may run it
	}
	return writeFile(staged, 0o600, bytes.NewReader(content), &attributes{from: old, mode: mode})
}

func spliced(old tree.Reader, step plan.Step) ([]byte, error) {
	content, err := tree.ReadFile(old, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if sum, _ := tree.Hash(bytes.NewReader(content)); sum != step.Expect.Hash {
		return nil, workspace.ErrChanged
	}
	return step.Splice.Apply(content), nil
}

// partial is where a copy into slot grows until it is whole.
func partial(slot spot) spot { return slot.beside(slot.name + ".part") }

func (b *backend) trash(step plan.Step, at spot) error {
	if step.Op == plan.RemoveFolder {
		entries, err := b.target.List(step.Path)
		if err != nil {
			return err
		}
		if !tree.Empty(entries) {
			return workspace.ErrChanged
		}
		b.target.Release()
	}
	slot, err := b.slot(step.Keep)
	if err != nil {
		return err
	}
	if err := rename(at, slot); !crossesVolumes(err) {
		return err
	}
	if err := copyInto(at, partial(slot), slot); err != nil {
		return err
	}
	staged := staging(step, at)
	if err := rename(at, staged); err != nil {
		return err
	}
	return removeAll(staged)
}

func (b *backend) restore(step plan.Step, at spot) error {
	slot, err := b.slot(step.From)
	if err != nil {
		return err
	}
	if err := rename(slot, at); !crossesVolumes(err) {
		return err
	}
	if err := copyInto(slot, staging(step, at), at); err != nil {
		return err
	}
	return b.consume(step.From, at)
}

// consume empties the slot called name, if any, once its item is durably back at at.
func (b *backend) consume(name string, at spot) error {
	if name == "" {
		return nil
	}
	if err := at.dir.sync(); err != nil {
		return err
	}
	slot, err := b.slot(name)
	if err != nil {
		return err
	}
	if err := rename(slot, partial(slot)); err != nil {
		return err
	}
	return removeAll(partial(slot))
}
