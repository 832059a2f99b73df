package duplicates

import (
	"path"
	"strings"

	"remit/internal/tree"
)

// isPartOfAnother reports whether a file belongs to another item, which removing it as a duplicate would damage. It
// does if it lies in a package beneath the folder that is searched, or is a Mac's record of another file's tags.
func (s *scan) isPartOfAnother(file string) bool {
	if strings.HasPrefix(tree.Name(file), tree.AppleDoublePrefix) {
		return true
	}
	if beneath, inside := tree.Within(path.Clean(s.Path), file); inside {
		file = beneath
	}
	return tree.InPackage(file)
}
