package files

import (
	"context"
	"maps"
	"path"
	"slices"

	"remit/internal/store/blob"
	"remit/internal/tree"
)

// macOS and Windows mark what was downloaded, and check a marked program before it runs. What is unpacked from a
// marked archive gets the same mark, or unpacking would be a way round that check.

// Quarantined is an open file that may have such a mark.
type Quarantined interface {
	// Quarantine returns the mark, or nil.
	Quarantine() ([]byte, error)
}

// quarantineOf returns the mark on a file of the simulated tree, or nil.
func (c *checker) quarantineOf(ctx context.Context, path string) ([]byte, error) {
	file, _, err := c.openSource(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if marked, mayBe := file.(Quarantined); mayBe {
		return marked.Quarantine()
	}
	return nil, nil
}

// openMarkedBlob opens a blob as the file that its step will make, so that an archive in an archive hands the mark on.
func openMarkedBlob(blobs blob.Folder, ref blob.Ref, mark []byte) (tree.Reader, error) {
	file, err := openBlob(blobs, ref)
	if err != nil || mark == nil {
		return file, err
	}
	return markedFile{Reader: file, mark: mark}, nil
}

type markedFile struct {
	tree.Reader
	mark []byte
}

func (f markedFile) Quarantine() ([]byte, error) { return f.mark, nil }

// addParents adds each folder that lies above one in folders, with the value false.
func addParents(folders map[string]bool) {
	for _, folder := range slices.Collect(maps.Keys(folders)) {
		for folder != tree.Root {
			folder = path.Dir(folder)
			if _, listed := folders[folder]; !listed {
				folders[folder] = false
			}
		}
	}
}
