//go:build !windows

package policy

import (
	"io/fs"
	"os"
)

func userConfigDir() (string, error) { return os.UserConfigDir() }

func othersCanWrite(mode fs.FileMode) bool { return mode&0o022 != 0 }
