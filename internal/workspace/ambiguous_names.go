package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"remit/internal/policy"
	"remit/internal/tree"
)

// zipSignature starts a Keynote presentation, and no private key.
const zipSignature = "PK\x03\x04"

// A Keynote presentation can also be a folder, which always holds one of keynoteIndexes.
var keynoteIndexes = []string{"Index.zip", "Index/Document.iwa", "index.apxl", "index.apxl.gz"}

// ambiguousNames remembers, for one call, what has been found under names that secrets share with
// harmless things: a.key may be a private key or a Keynote presentation. It is safe for concurrent
// use.
type ambiguousNames struct {
	mu         sync.Mutex
	sawKeynote bool
	secrets    map[string]bool // by folded name
}

// isExempt reports whether a path with a denied name is admitted after all, because
// the harmless thing of that name is there or may be put there.
//
// A plan judges an item where it is, and then where it would be, and nothing is
// there yet to look at. So an empty place is admitted unless a secret of the same
// name has been seen, which keeps a secret denied when a plan moves its folder.
// An empty place named *.key also needs a presentation that could go there.
func (r *Rules) isExempt(ctx context.Context, path string, exemption policy.Exemption) bool {
	if r.features.Remote && exemption == policy.Keynote {
		return false // looking would download the file
	}
	cursor := tree.NewCursor(r.top)
	defer cursor.Release()
	info, err := cursor.Stat(ctx, path)
	keynote := err == nil && !info.OnlineOnly && exemption == policy.Keynote && isKeynote(ctx, cursor, path, info.Kind)

	seen := &r.ambiguous
	name := tree.Name(r.fold(path))
	seen.mu.Lock()
	defer seen.mu.Unlock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return !seen.secrets[name] && (exemption == policy.Absent || seen.sawKeynote || r.replaysPlans())
	case keynote:
		seen.sawKeynote = true
	case seen.secrets == nil:
		seen.secrets = map[string]bool{name: true}
	default:
		seen.secrets[name] = true
	}
	return keynote
}

// isKeynote reports whether the item at path is a presentation. A link is not.
func isKeynote(ctx context.Context, cursor *tree.Cursor, path string, kind tree.Kind) bool {
	if kind == tree.Folder {
		return slices.ContainsFunc(keynoteIndexes, func(index string) bool {
			if folder, err := cursor.Stat(ctx, tree.Parent(tree.Join(path, index))); err != nil || folder.OnlineOnly {
				return false
			}
			_, err := cursor.Stat(ctx, tree.Join(path, index))
			return err == nil
		})
	}
	if kind != tree.File {
		return false
	}
	file, err := cursor.Open(ctx, path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, int64(len(zipSignature))))
	return err == nil && string(head) == zipSignature
}
