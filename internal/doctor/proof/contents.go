package proof

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"remit/internal/tree"
)

// contents is the items in a trial's folders, by path. A path in the second workspace starts with inSecond.
type contents map[string]item

const inSecond = second + ": "

// An item is a file, a folder or a link, as it is or as it should be.
type item struct {
	kind    tree.Kind
	content string // of a file, or where a link leads
	// accepts, if it is set, judges the content of a file that need not be the same in every byte.
	accepts    func(content string) bool
	mode       fs.FileMode // 0 for any
	modified   time.Time   // zero for any
	downloaded bool        // it has the system's mark on a download
	hardLinkTo string      // the name of an earlier file in its folder, which it is made as a hard link of
}

func file(content string) item { return item{kind: tree.File, content: content} }
func link(target string) item  { return item{kind: tree.Link, content: target} }
func emptyFolder() item        { return item{kind: tree.Folder} }

// withFolders returns c with the folders that its paths lead through.
func (c contents) withFolders() contents {
	all := contents{}
	for path := range c {
		for folder := tree.Parent(path); folder != tree.Root; folder = tree.Parent(folder) {
			all[folder] = emptyFolder()
		}
	}
	maps.Copy(all, c)
	return all
}

// compare returns an error for the first way in which got is not what c says that it should be.
func (c contents) compare(got contents) error {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		found, exists := got[path]
		if !exists {
			return fmt.Errorf("%q is missing", path)
		}
		if difference := c[path].difference(found); difference != "" {
			return fmt.Errorf("%q %s", path, difference)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := c[path]; !wanted {
			return fmt.Errorf("%q is there, and should not be", path)
		}
	}
	return nil
}

// difference returns the rest of a sentence about got, or "" if it is as it should be.
func (it item) difference(got item) string {
	switch {
	case got.kind != it.kind:
		return fmt.Sprintf("is a %s, not a %s", got.kind, it.kind)
	case it.accepts != nil && !it.accepts(got.content), it.accepts == nil && got.content != it.content:
		return "has the wrong content"
	case it.mode != 0 && got.mode != it.mode:
		return fmt.Sprintf("has the permissions %v, not %v", got.mode, it.mode)
	case !it.modified.IsZero() && !got.modified.Equal(it.modified):
		return fmt.Sprintf("is dated %v, not %v", got.modified.UTC(), it.modified.UTC())
	case it.downloaded && !got.downloaded:
		return "is not marked as downloaded"
	}
	return ""
}
