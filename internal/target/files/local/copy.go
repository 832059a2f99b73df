package local

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// attributes is what a new file takes from an old one, besides its content.
type attributes struct {
	from     tree.Reader // for the owner and extended attributes
	mode     fs.FileMode
	modified time.Time // zero for now
}

// writeFile creates a durable file that must not exist yet. It has the given mode if like is nil.
// Otherwise it is never more readable than its original, and takes the attributes like once it is whole.
func writeFile(at dirEntry, mode fs.FileMode, fill func(*os.File) error, like *attributes) (err error) {
	var file *os.File
	if like == nil {
		file, err = at.dir.create(at.name, mode)
	} else {
		file, err = createLike(at, like.from)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := fill(file); err != nil {
		return err
	}
	if like != nil {
		if err := inherit(file, like.from, like.mode); err != nil {
			return err
		}
		if err := setTimeOfOpen(file, at, like.modified); err != nil {
			return err
		}
	}
	return file.Sync()
}

func fillWith(content []byte) func(*os.File) error {
	return func(file *os.File) error {
		_, err := file.Write(content)
		return err
	}
}

// A byteRange is a part of a file, from start up to end.
type byteRange struct{ start, end int64 }

// fillFrom copies a file's content, and leaves its holes as holes.
func fillFrom(from tree.Reader) func(*os.File) error {
	return func(file *os.File) error {
		if from.Info().Holes == 0 {
			_, err := io.Copy(file, from)
			return err
		}
		ranges, err := dataRanges(from)
		if err != nil {
			return err
		}
		for _, r := range ranges {
			data := io.NewSectionReader(from, r.start, r.end-r.start)
			if _, err := io.Copy(io.NewOffsetWriter(file, r.start), data); err != nil {
				return err
			}
		}
		return file.Truncate(from.Info().Size)
	}
}

// A copier copies one item. The zero value makes a separate file for every name. One from
// hardLinks.copier makes hard links between the copies of files that were hard links.
type copier struct {
	links hardLinks
	item  *copiedItem
	// beforeNaming, if set, is called once the copy is whole under its staging name. Its error stops the copy there.
	beforeNaming func() error
}

// copyInto makes a whole, durable copy of from at staged, and only then renames it to to. It fails
// with files.ErrChanged if the original changes meanwhile.
func (c copier) copyInto(from, staged, to dirEntry) error {
	before, err := from.fingerprint()
	if err != nil {
		return err
	}
	c.item.setName(staged.name)
	if err := c.copyItem(from, staged, ""); err != nil {
		return err
	}
	if after, err := from.fingerprint(); err != nil || after != before {
		return errors.Join(files.ErrChanged, err)
	}
	if c.beforeNaming != nil {
		if err := c.beforeNaming(); err != nil {
			return err
		}
	}
	if err := rename(staged, to); err != nil {
		return err
	}
	c.item.setName(to.name)
	return to.dir.sync()
}

// copyItem copies a file, a link or a whole folder, with modes and times. The path
// inner leads from the top of the copy to to, and is empty or starts with "/".
func (c copier) copyItem(from, to dirEntry, inner string) error {
	info, err := from.stat()
	if err != nil {
		return err
	}
	switch info.Kind {
	case tree.File:
		return c.copyFile(from, to, inner, info)
	case tree.Link:
		if err := from.dir.checkLinkCopyable(from.name); err != nil {
			return fmt.Errorf("%q %w", from.name, err)
		}
		target, err := from.dir.readlink(from.name)
		if err != nil {
			return err
		}
		if err := to.dir.symlink(target, to.name); err != nil {
			return err
		}
	case tree.Folder:
		if err := c.copyFolder(from, to, inner, info.Mode); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%q is a pipe, socket or device, which cannot be copied", from.name)
	}
	return to.dir.setTime(to.name, info.ModTime)
}

func (c copier) copyFile(from, to dirEntry, inner string, info tree.Info) error {
	if joined, err := c.links.join(info, to); joined || err != nil {
		return err
	}
	file, err := from.dir.openFile(from.name)
	if err != nil {
		return err
	}
	defer file.Close()
	like := &attributes{from: file, mode: info.Mode, modified: info.ModTime}
	if err := writeFile(to, 0, fillFrom(file), like); err != nil {
		return err
	}
	return c.links.remember(info, to, c.item, inner)
}

func (c copier) copyFolder(from, to dirEntry, inner string, mode fs.FileMode) error {
	source, err := from.enterOnSameMount()
	if err != nil {
		return err
	}
	defer source.Close()
	entries, err := source.entries(tree.All)
	if err != nil {
		return err
	}

	if err := to.dir.mkdir(to.name, 0o700); err != nil {
		return err
	}
	target, err := to.dir.enter(to.name)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, entry := range entries {
		if err := c.copyItem(source.entry(entry.Name), target.entry(entry.Name), inner+"/"+entry.Name); err != nil {
			return err
		}
	}
	if err := target.inherit(source, mode); err != nil {
		return err
	}
	return target.sync()
}

func (b *backend) copy(step files.Step, from dirEntry) error {
	to, err := b.receiver(step).destination.entryToChange(step.To)
	if err != nil {
		return err
	}
	return copier{}.copyInto(from, staging(step, to), to)
}
