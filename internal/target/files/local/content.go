package local

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"math"
	"os"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// writeContent makes a write, an edit or a revert. It stages the new file, keeps the old one if
// there is one, and then puts the new one in place with one rename.
func (b *backend) writeContent(ctx context.Context, step files.Step, at dirEntry) error {
	staged := staging(step, at)
	if err := b.stage(ctx, step, at, staged); err != nil {
		return err
	}
	if step.Creates() {
		return rename(staged, at)
	}

	// The old file is kept as a hard link if that is possible, and otherwise as a copy.
	slot, err := b.slot(step.Keep)
	if err != nil {
		return err
	}
	if link(at, slot) == nil {
		err = slot.dir.sync()
	} else {
		err = copier{}.copyInto(at, partialOf(slot), slot)
	}
	if err != nil {
		return err
	}

	// An editor may have saved the file just now, and then what was kept is not what would be replaced.
	if err := checkExpect(at, step.Expect); err != nil {
		return err
	}
	if err := replace(staged, at); err != nil {
		return err
	}
	return b.emptySlot(step.From, at)
}

// stage creates at staged the file that a step will put at at.
func (b *backend) stage(ctx context.Context, step files.Step, at, staged dirEntry) error {
	if step.Reverts() {
		slot, err := b.slot(step.From)
		if err != nil || link(slot, staged) == nil {
			return err
		}
		return copier{}.copyItem(slot, staged, "")
	}
	if step.Creates() {
		if b.takeStagedAhead(step) {
			return nil
		}
		return writeFile(staged, modeOfNew(step), fillFor(ctx, step, staged), nil)
	}

	old, err := at.dir.openFile(at.name)
	if err != nil {
		return err
	}
	defer old.Close()
	mode := old.Info().Mode
	if step.Op == files.Edit {
		if step.Content, err = applyEdit(old, step); err != nil {
			return err
		}
	}
	if step.Executable {
		mode |= mode & 0o444 >> 2 // whoever may read it may run it
	}
	return writeFile(staged, 0, fillFor(ctx, step, staged), &attributes{from: old, mode: mode})
}

func modeOfNew(step files.Step) fs.FileMode {
	mode := fs.FileMode(0o666)
	if step.Executable || step.MakesFolder() {
		mode = 0o777
	}
	if step.Private {
		mode &= 0o700
	}
	return mode
}

// fillFor returns what writes a step's Content or Data to the new file at staged.
func fillFor(ctx context.Context, step files.Step, staged dirEntry) func(*os.File) error {
	if step.Data == nil {
		return fillWith(step.Content)
	}
	return func(file *os.File) error {
		data, err := step.Data.Open(ctx)
		if err != nil {
			return err
		}
		defer data.Close()
		// os.File's own ReadFrom would ignore the buffer, and allocate one of the same size for every file.
		buffer := make([]byte, min(data.Info().Size+1, 256<<10))
		if _, err := io.CopyBuffer(struct{ io.Writer }{file}, data, buffer); err != nil {
			return err
		}
		if err := staged.quarantine(step.Quarantine); err != nil {
			return err
		}
		return setTimeOfOpen(file, staged, step.Data.Modified)
	}
}

// applyEdit returns the old file's content with the step's splice made.
func applyEdit(old tree.Reader, step files.Step) ([]byte, error) {
	content, err := tree.ReadFile(old, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if sum, _ := tree.Hash(bytes.NewReader(content)); sum != step.Expect.Hash {
		return nil, files.ErrChanged
	}
	return step.Splice.Apply(content), nil
}
