package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// Each step takes effect by one rename or mkdir. Whatever comes before that only prepares,
// under a hidden staging name or in a slot of the undo data, and whatever comes after only
// cleans up. So a step has run or it has not, and Probe can tell which.

func (b *backend) Concurrency() int { return 1 }

// Do implements files.Backend.
func (b *backend) Do(ctx context.Context, step files.Step) error {
	if step.Expect.Kind == tree.Folder {
		defer b.releaseBoth(step)
	}
	at, err := b.prepare(step)
	if errors.Is(err, fs.ErrNotExist) {
		return files.ErrChanged
	}
	if err != nil {
		return fault.Mark(err, engine.ErrNoEffect) // nothing has been touched
	}

	err = b.makeStep(ctx, step, at)
	if err == nil {
		return b.recordKept(step)
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, files.ErrChanged) {
		// The engine calls no Cleanup after these errors, since that could take someone else's
		// empty file for a placeholder. So what was staged is removed here.
		if stuck := b.clearStaging(step, false); stuck != nil {
			return fmt.Errorf("%s, and clearing up failed: %w", fault.Sentence(fault.Cause(err)), stuck)
		}
	}
	return err
}

// prepare opens the folder of a step's item, and checks the step's assumptions once
// more, at the last moment.
//
// It leaves nothing open beneath a folder that the step will move, since Windows would then refuse to.
func (b *backend) prepare(step files.Step) (dirEntry, error) {
	if err := b.receiver(step).checkDisk(step); err != nil {
		return dirEntry{}, err
	}
	if step.From != "" {
		if err := b.checkKept(step, readEverything); err != nil {
			return dirEntry{}, err
		}
		b.slots().Release()
	}
	if step.Expect.Kind == tree.Folder {
		b.releaseBoth(step)
	}
	at, err := b.source.entry(step.Path)
	if err != nil {
		return dirEntry{}, err
	}
	if !step.Copies() {
		b.source.dirty[tree.Parent(step.Path)] = true
	}
	return at, checkExpect(at, step.Expect)
}

func (b *backend) makeStep(ctx context.Context, step files.Step, at dirEntry) error {
	switch step.Op {
	case files.CreateFolder:
		if err := at.dir.mkdir(at.name, modeOfNew(step)); err != nil {
			return err
		}
		return at.quarantine(step.Quarantine)
	case files.Move, files.Rename:
		return b.move(step, at)
	case files.Copy:
		return b.copy(step, at)
	case files.Write, files.Edit, files.Revert:
		return b.writeContent(ctx, step, at)
	case files.Trash, files.RemoveFolder:
		return b.trash(step, at)
	case files.Restore:
		return b.restore(step, at)
	}
	return fmt.Errorf("a local folder has no step %q", step.Op)
}

// checkExpect returns files.ErrChanged unless an item is as a step expects.
func checkExpect(at dirEntry, expect files.Expect) error {
	if expect == (files.Expect{}) {
		return nil
	}
	info, err := at.stat()
	if err != nil {
		return err
	}
	if !expect.Fits(info) {
		return files.ErrChanged
	}
	if expect.Hash == "" {
		return nil
	}
	sum, err := at.hash()
	if err == nil && sum != expect.Hash {
		return files.ErrChanged
	}
	return err
}

// staging returns the hidden entry, in the same folder as at, in which a step prepares its item.
func staging(step files.Step, at dirEntry) dirEntry { return at.sibling(stagingName(step)) }

func stagingName(step files.Step) string {
	return tree.StagingName(strings.ReplaceAll(step.Keep+step.From, "/", "-"))
}
