package volume

import (
	"cmp"
	"strings"
)

// A SyncRoot is the top of a folder tree that a service keeps the same on several devices. The zero value
// means that no service is known to.
type SyncRoot struct {
	Path    string // on the host, with "/"
	Service string // what messages call it
}

const unknownService = "a cloud service"

// FindSyncRoot returns the outermost synced folder that is, or holds, the folder at an absolute path that
// uses "/". It goes by the names that services give their folders, and by isMarked, which reports whether
// the system marks a folder as synced.
func FindSyncRoot(folder string, isMarked func(folder string) bool) SyncRoot {
	names := strings.Split(folder, "/")
	for depth := 2; depth <= len(names); depth++ {
		path := strings.Join(names[:depth], "/")
		if service := serviceNamed(names[:depth]); service != "" {
			return SyncRoot{Path: path, Service: service}
		}
		if isMarked(path) {
			return SyncRoot{Path: path, Service: unknownService}
		}
	}
	return SyncRoot{}
}

// serviceNamed returns the service whose own folder has a path of these names, or "".
func serviceNamed(names []string) string {
	fromEnd := func(n int) string {
		if n >= len(names) {
			return ""
		}
		return strings.ToLower(names[len(names)-1-n])
	}
	name := fromEnd(0)
	switch {
	case fromEnd(2) == "library" && fromEnd(1) == "cloudstorage": // macOS names these SERVICE-ACCOUNT
		service, _, _ := strings.Cut(names[len(names)-1], "-")
		return cmp.Or(service, unknownService)
	case fromEnd(1) == "library" && name == "mobile documents", name == "iclouddrive":
		return "iCloud Drive"
	case name == "onedrive", strings.HasPrefix(name, "onedrive - "):
		return "OneDrive"
	case name == "dropbox", strings.HasPrefix(name, "dropbox (") && strings.HasSuffix(name, ")"):
		return "Dropbox"
	case name == "my drive", name == "shared drives":
		return "Google Drive"
	}
	return ""
}
