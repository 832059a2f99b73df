package tree

import "strings"

// AppleDoublePrefix starts the name of the file in which a Mac keeps another item's tags and resource fork, on a disk
// that has no extended attributes. The rest of the name is that item's.
const AppleDoublePrefix = "._"

// IsAppleDouble reports whether an entry is named as such a file.
func IsAppleDouble(entry Entry) bool {
	return entry.Kind == File && strings.HasPrefix(entry.Name, AppleDoublePrefix)
}

// InPackage reports whether a relative path leads through a package. See IsPackage.
func InPackage(path string) bool {
	for {
		folder, rest, more := strings.Cut(path, "/")
		if !more {
			return false
		}
		if IsPackage(folder) {
			return true
		}
		path = rest
	}
}
