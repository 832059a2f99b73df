package chooser

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheChooserSaysWhenItLeavesFoldersOut(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(os.Mkdir(filepath.Join(dir, ".hidden"), 0o700),
		os.WriteFile(filepath.Join(dir, "0"), nil, 0o600))
	for i := range maxSubfolders {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, fmt.Sprintf("B%04d", i)), 0o700))
	}
	found, partial, errList := Subfolders(dir)
	if err != nil || errList != nil || partial || len(found) != maxSubfolders {
		t.Fatalf("got %d folders, partial %t, %v, %v", len(found), partial, err, errList)
	}

	err = os.Mkdir(filepath.Join(dir, "a"), 0o700)
	found, partial, errList = Subfolders(dir)
	if err != nil || errList != nil || !partial || len(found) != maxSubfolders || found[0].Name != "a" {
		t.Fatalf("got %d folders, partial %t, %v, %v", len(found), partial, err, errList)
	}
}
