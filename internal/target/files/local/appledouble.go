package local

import (
	"slices"

	"remit/internal/tree"
)

// keepsAppleDouble reports whether macOS always stores extended attributes in AppleDouble files on a type of file
// system.
func keepsAppleDouble(fsType string) bool {
	return fsType == "exfat" || fsType == "msdos" || fsType == "webdav"
}

// withoutAppleDouble leaves out of a listing the AppleDouble files that the system manages, as Finder does. Each
// then goes with its item, and a step of its own would find it moved or copied already. One whose item has gone
// stays in the listing. isManaged is called only if the listing has such a file.
func withoutAppleDouble(entries []tree.Entry, isManaged func() bool) []tree.Entry {
	if !slices.ContainsFunc(entries, tree.IsAppleDouble) || !isManaged() {
		return entries
	}
	expected := make(map[string]bool, len(entries))
	for _, entry := range entries {
		expected[tree.AppleDoublePrefix+entry.Name] = true
	}
	return slices.DeleteFunc(entries, func(entry tree.Entry) bool {
		return tree.IsAppleDouble(entry) && expected[entry.Name]
	})
}
