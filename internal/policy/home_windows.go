package policy

import (
	"io/fs"
	"os"
)

// userConfigDir is %LocalAppData%, which unlike %AppData% does not roam.
func userConfigDir() (string, error) { return os.UserCacheDir() }

// othersCanWrite is false because a mode says nothing of a file's access list.
func othersCanWrite(fs.FileMode) bool { return false }
