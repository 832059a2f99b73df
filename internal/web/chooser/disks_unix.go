//go:build unix

package chooser

import "runtime"

// diskPlaces returns the folders from which the chooser reaches every disk.
func diskPlaces() []Folder {
	if runtime.GOOS == "darwin" {
		return []Folder{{Name: "Disks", Path: "/Volumes"}}
	}
	return []Folder{{Name: "Computer", Path: "/"}}
}
