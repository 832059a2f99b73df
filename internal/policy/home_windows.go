package policy

import (
	"io/fs"
	"os"
)

func usualHome() (string, error) {
	profile, err := os.UserHomeDir()
	return windowsHome(profile, os.Getenv("LocalAppData")), err
}

// othersCanWrite is false because a mode says nothing of a file's access list.
func othersCanWrite(fs.FileMode) bool { return false }
