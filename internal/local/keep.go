package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Keep is the folder in Remit's home that holds undo data, in one subfolder
// for each proposal.
type Keep string

// Usage returns how many files, and bytes in them, each proposal has kept.
func (k Keep) Usage() (map[string]Usage, error) {
	folders, err := os.ReadDir(string(k))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := map[string]Usage{}
	for _, folder := range folders {
		var usage Usage
		// What cannot be examined goes uncounted, which must not stop a prune.
		_ = filepath.WalkDir(filepath.Join(string(k), folder.Name()), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				if info, err := entry.Info(); err == nil {
					usage.Files++
					usage.Bytes += info.Size()
				}
			}
			return nil
		})
		all[folder.Name()] = usage
	}
	return all, nil
}

// Usage measures kept data.
type Usage struct {
	Files int
	Bytes int64
}

// Destroy removes all that a proposal kept, for good.
func (k Keep) Destroy(proposal string) error {
	b := backend{keepPath: string(k)}
	if err := b.openKeep(); err != nil {
		return err
	}
	defer b.keep.root.Close()
	return removeAll(spot{b.keep.root, proposal})
}
