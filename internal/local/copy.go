package local

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"remit/internal/tree"
)

// attributes is what a new file takes from an old one, besides its content.
type attributes struct {
	from     tree.Reader // for the owner and extended attributes
	mode     fs.FileMode
	modified time.Time // zero for now
}

// writeFile creates a durable file that must not exist yet. Until it is whole
// it has the given mode, so it is never more readable than its original.
func writeFile(at spot, mode fs.FileMode, content io.Reader, like *attributes) (err error) {
	file, err := at.dir.create(at.name, mode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	if like != nil {
		if err := inherit(file, like.from, like.mode); err != nil {
			return err
		}
		if err := at.dir.setTime(at.name, like.modified); err != nil {
			return err
		}
	}
	return file.Sync()
}

// copyItem copies a file, a link or a whole folder, with modes and times.
func copyItem(from, to spot) error {
	info, err := from.stat()
	if err != nil {
		return err
	}
	switch info.Kind {
	case tree.File:
		file, err := from.dir.Open(from.name)
		if err != nil {
			return err
		}
		defer file.Close()
		return writeFile(to, 0o600, file, &attributes{file, info.Mode, info.ModTime})
	case tree.Link:
		target, err := from.dir.Readlink(from.name)
		if err != nil {
			return err
		}
		if err := to.dir.symlink(target, to.name); err != nil {
			return err
		}
	case tree.Folder:
		if err := copyFolder(from, to, info.Mode); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%q is a pipe, socket or device, which cannot be copied", from.name)
	}
	return to.dir.setTime(to.name, info.ModTime)
}

func copyFolder(from, to spot, mode fs.FileMode) error {
	source, err := from.dir.enter(from.name)
	if err != nil {
		return err
	}
	defer source.Close()
	entries, err := source.List(tree.All)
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
		if err := copyItem(spot{source, entry.Name}, spot{target, entry.Name}); err != nil {
			return err
		}
	}
	if err := target.inherit(source, mode); err != nil {
		return err
	}
	return target.sync()
}

// removeAll destroys an item, if it is there, and all beneath it. It is only
// for what Remit staged, what has a whole copy elsewhere, and pruning.
func removeAll(at spot) error {
	info, err := at.stat()
	if absent(err) {
		return nil
	}
	if err == nil && info.Kind == tree.Folder {
		err = empty(at)
	}
	if err != nil {
		return err
	}
	return at.dir.remove(at.name, info.Kind)
}

func empty(at spot) error {
	folder, err := at.dir.enter(at.name)
	if err != nil {
		return err
	}
	defer folder.Close()
	folder.makeWritable()
	entries, err := folder.List(tree.All)
	for _, entry := range entries {
		err = errors.Join(err, removeAll(spot{folder, entry.Name}))
	}
	return err
}
