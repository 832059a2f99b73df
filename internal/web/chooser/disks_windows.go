package chooser

import "golang.org/x/sys/windows"

// diskPlaces returns the drives. It opens none, since one that is empty or on the network may take long to answer.
func diskPlaces() (drives []Folder) {
	present, _ := windows.GetLogicalDrives() // if this fails, a drive can still be typed
	for i := range 26 {
		if present&(1<<i) != 0 {
			name := string(rune('A'+i)) + ":"
			drives = append(drives, Folder{Name: name, Path: name + `\`})
		}
	}
	return drives
}
