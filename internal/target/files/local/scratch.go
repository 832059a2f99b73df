package local

import (
	"errors"

	"remit/internal/tree"
)

// A Scratch is a folder of Remit's own at the top of a root. It has a staging name, so no tool can see into it, and
// it cannot be made to stand for anything of a person's.
type Scratch struct {
	Root string // which leads through no link
	Tag  string // one name's worth of text, which tells it from others
}

// Name returns the folder's name.
func (s Scratch) Name() string { return tree.StagingName(s.Tag) }

// Make makes the folder, for this user alone. It fails if the name is taken.
func (s Scratch) Make() error {
	return s.withEntry(func(at dirEntry) error { return at.dir.mkdir(at.name, 0o700) })
}

// Remove destroys the folder, if it is there, and all in it. It follows no link, and goes past no mount.
func (s Scratch) Remove() error {
	return s.withEntry(func(at dirEntry) error {
		if err := removeAll(at); err != nil {
			return err
		}
		return at.dir.sync()
	})
}

// FreeBytes returns how much more this user can store on the root's disk.
func (s Scratch) FreeBytes() (free int64, err error) {
	err = s.withEntry(func(at dirEntry) error {
		free, err = at.dir.free()
		return err
	})
	return free, err
}

func (s Scratch) withEntry(use func(dirEntry) error) error {
	root, err := openRoot(s.Root)
	if err != nil {
		return err
	}
	return errors.Join(use(root.entry(s.Name())), root.Close())
}
