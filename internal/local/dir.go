package local

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"remit/internal/tree"
)

// Enter implements tree.Dir.
func (d *dir) Enter(name string) (tree.Dir, error) {
	child, err := d.enter(name)
	if err != nil {
		return nil, err
	}
	return child, nil
}

func entriesOf(folder *os.File, enough int) ([]tree.Entry, error) {
	found, err := folder.ReadDir(enough)
	if errors.Is(err, io.EOF) { // an empty folder
		err = nil
	}
	entries := make([]tree.Entry, len(found))
	for i, entry := range found {
		entries[i] = tree.Entry{Name: entry.Name(), Kind: kindOf(entry.Type())}
	}
	return entries, err
}

func kindOf(mode fs.FileMode) tree.Kind {
	switch mode.Type() {
	case 0:
		return tree.File
	case fs.ModeDir:
		return tree.Folder
	case fs.ModeSymlink:
		return tree.Link
	}
	return tree.Other
}
