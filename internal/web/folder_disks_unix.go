//go:build unix

package web

import "runtime"

// diskPlaces returns the folders from which the chooser reaches every disk.
func diskPlaces() []folderLink {
	if runtime.GOOS == "darwin" {
		return []folderLink{{Name: "Disks", Path: "/Volumes"}}
	}
	return []folderLink{{Name: "Computer", Path: "/"}}
}
