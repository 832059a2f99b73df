package local

import (
	"crypto/rand"
	"errors"
	"slices"

	"remit/internal/glob"
	"remit/internal/plan"
	"remit/internal/tree"
)

// A probe looks at what is really there, and remembers the first failure to.
type probe struct{ err error }

// at describes the item at path, and is zero if there is none.
func (p *probe) at(src tree.Source, path string) tree.Info {
	info, err := src.Stat(path)
	p.note(err)
	return info
}

func (p *probe) read(read func(tree.Source, string) (string, error), src tree.Source, path string) string {
	value, err := read(src, path)
	p.note(err)
	if err != nil {
		return ""
	}
	return value
}

func (p *probe) note(err error) {
	if p.err == nil && !absent(err) {
		p.err = err
	}
}

func (b *backend) Ran(step plan.Step) (bool, error) {
	defer b.release()
	if respells(step) {
		return b.listed(step.To)
	}
	var p probe
	ran := b.ran(&p, step)
	return ran, p.err
}

func (b *backend) ran(p *probe, step plan.Step) bool {
	live := b.source.Cursor
	target := p.at(live, step.Target())
	there := target.Kind != ""
	staged := func() bool {
		return p.at(live, tree.Join(tree.Parent(step.Target()), staging(step, spot{}).name)).Kind != ""
	}
	kept := func(slot string) bool { return p.at(b.Kept(), slot).Kind != "" }
	switch {
	case step.Op == plan.CreateFolder:
		return target.Kind == tree.Folder
	case step.Op == plan.Move || step.Op == plan.Rename:
		return there && (target.ID == step.Expect.ID || p.at(live, step.Path).Kind == "")
	case step.Op == plan.Copy:
		return there && !staged() && p.read(tree.Stamp, live, step.To) == p.read(tree.Stamp, live, step.Path)
	case step.Removes():
		return kept(step.Keep) && (!there || step.Expect.ID != "" && target.ID != step.Expect.ID)
	case step.Op == plan.Restore:
		return !kept(step.From) || there && !staged() && p.read(tree.Stamp, live, step.Path) == p.read(tree.Stamp, b.Kept(), step.From)
	case step.Replaces():
		return kept(step.Keep) && !staged() && (step.Hash == step.Expect.Hash || p.read(tree.HashFile, live, step.Path) != step.Expect.Hash)
	}
	return there && !staged() && p.read(tree.HashFile, live, step.Path) == step.Hash
}

// respells reports whether a step changes only a name's case or Unicode form,
// so that on some file systems both names find the item.
func respells(step plan.Step) bool {
	return (step.Op == plan.Move || step.Op == plan.Rename) && tree.Parent(step.Path) == tree.Parent(step.To) &&
		glob.Fold(step.Path) == glob.Fold(step.To)
}

// listed reports whether path's folder has an entry of exactly that name.
func (b *backend) listed(path string) (bool, error) {
	entries, err := b.target.List(tree.Parent(path))
	if absent(err) {
		return false, nil
	}
	return slices.ContainsFunc(entries, func(entry tree.Entry) bool { return entry.Name == tree.Name(path) }), err
}

func (b *backend) Tidy(step plan.Step, ran bool) error {
	defer b.release()
	if step.Keep+step.From == "" {
		return nil
	}
	// The slots go first, since Ran reads a staged file as "not yet".
	spare := step.From
	if !ran {
		spare = step.Keep
	}
	for _, name := range []string{step.Keep, step.From} {
		if err := b.tidySlot(name, name == spare); err != nil {
			return err
		}
	}
	at, err := b.source.changing(step.Target())
	if absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return removeAll(staging(step, at))
}

// tidySlot removes a half-made copy. A whole one that should not be there is set
// aside rather than destroyed, in case the evidence misled.
func (b *backend) tidySlot(name string, spare bool) error {
	if name == "" {
		return nil
	}
	slot, err := b.slot(name)
	if err != nil {
		return err
	}
	if spare {
		if err = rename(slot, slot.beside(slot.name+".spare-"+rand.Text())); absent(err) {
			err = nil
		}
	}
	return errors.Join(err, removeAll(partial(slot)))
}
