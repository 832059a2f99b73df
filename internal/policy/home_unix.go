//go:build !windows

package policy

import (
	"io/fs"
	"os"
	"path/filepath"
)

func usualHome() (string, error) {
	base, err := os.UserConfigDir()
	return filepath.Join(base, "remit"), err
}

func othersCanWrite(mode fs.FileMode) bool { return mode&0o022 != 0 }
