package local

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"remit/internal/tree"
)

// removeAll destroys an item, if it is there, and all beneath it. It is only
// for what Remit staged, what has a whole copy elsewhere, and pruning.
func removeAll(at dirEntry) error {
	info, err := at.stat()
	if isAbsent(err) {
		return nil
	}
	if err == nil && info.Kind == tree.Folder {
		err = removeContents(at)
	}
	if err != nil {
		return err
	}
	// On FUSE and NFS a removed file stays in its folder, under a hidden name, until it is closed. The disk can learn
	// a moment late even of a close that has already happened.
	err = at.dir.remove(at.name, info.Kind)
	for pause := 2 * time.Millisecond; pause < 600*time.Millisecond && errors.Is(err, fs.ErrExist); pause *= 2 {
		time.Sleep(pause)
		err = at.dir.remove(at.name, info.Kind)
	}
	return err
}

// removeContents removes as much as it can, and returns the first failure.
func removeContents(at dirEntry) error {
	folder, err := at.enterOnSameMount()
	if err != nil {
		return err
	}
	defer folder.Close()
	folder.makeWritable()
	entries, first := folder.entries(tree.All)
	for _, entry := range entries {
		if err := removeAll(folder.entry(entry.Name)); first == nil {
			first = err
		}
	}
	return first
}

var errMounted = errors.New("another disk or folder is mounted there")

// enterOnSameMount opens a folder unless something is mounted on it. Every copy and
// every removal descends by this, so neither reaches into another disk.
func (e dirEntry) enterOnSameMount() (*dir, error) {
	folder, err := e.dir.enter(e.name)
	if err != nil {
		return nil, err
	}
	outer, outerErr := e.dir.mountNumber()
	inner, innerErr := folder.mountNumber()
	if err = errors.Join(outerErr, innerErr); err == nil && inner != outer {
		err = fmt.Errorf("%q is left alone: %w", e.name, errMounted)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// isEmpty reports whether an entry is a file with no bytes or a folder with no entries.
func isEmpty(at dirEntry) (bool, error) {
	info, err := at.stat()
	if err != nil || info.Kind != tree.Folder {
		return info.Kind == tree.File && info.Size == 0, err
	}
	entries, err := listFolder(at)
	return err == nil && len(entries) == 0, err
}

// removePlaceholder removes the empty item with which a rename claimed a name. It
// leaves anything that has content.
func removePlaceholder(at dirEntry) error {
	empty, err := isEmpty(at)
	if isAbsent(err) {
		return nil
	}
	if !empty {
		return err
	}
	info, err := at.stat()
	if err != nil {
		return err
	}
	return at.dir.remove(at.name, info.Kind)
}
