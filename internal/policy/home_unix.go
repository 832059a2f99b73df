//go:build !windows

package policy

import (
	"errors"
	"io/fs"
	"os"
)

func userConfigDir() (string, error) { return os.UserConfigDir() }

func othersCanWrite(mode fs.FileMode) bool { return mode&0o022 != 0 }

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
