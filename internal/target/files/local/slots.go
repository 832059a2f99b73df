package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Slots returns the slots that hold something in a proposal's folder, named as steps name them, with when each was
// filled. That time is zero for a slot that the manifest does not have.
func (k Keep) Slots(proposal string) (map[string]time.Time, error) {
	entries, err := os.ReadDir(filepath.Join(string(k), proposal))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	records, err := (&manifests{keepPath: string(k)}).load(proposal)
	slots := make(map[string]time.Time, len(entries))
	for _, entry := range entries {
		if entry.Name() != manifestName {
			slots[proposal+"/"+entry.Name()] = records[entry.Name()].keptAt
		}
	}
	return slots, err
}
