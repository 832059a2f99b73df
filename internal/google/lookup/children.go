package lookup

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"remit/internal/google"
)

// Children implements google.Drive.
func (f *Finder) Children(ctx context.Context, folders []google.File) ([]google.File, error) {
	return inGroups(ctx, folders, f.widest(), f.children)
}

// inGroups lists folders so many at a time.
func inGroups(ctx context.Context, folders []google.File, size int, list func(context.Context, []google.File) ([]google.File, error)) ([]google.File, error) {
	var all distinct
	for group := range slices.Chunk(folders, size) {
		files, err := list(ctx, group)
		if err != nil {
			return nil, err
		}
		all.add(files)
	}
	return all.files, nil
}

func (f *Finder) widest() int { return int(cmp.Or(f.width.Load(), google.MaxParents)) }

func half(folders []google.File) int { return (len(folders) + 1) / 2 }

// children lists folders in one query if Google lets it.
func (f *Finder) children(ctx context.Context, folders []google.File) ([]google.File, error) {
	files, err := f.list(ctx, f.inAnyOf(folders))
	switch {
	case len(folders) == 1:
		return files, err
	case tooComplex(err):
		files, err = inGroups(ctx, folders, half(folders), f.children)
		if err == nil { // so it was the size that Google minded
			f.width.Store(int64(min(f.widest(), half(folders))))
		}
		return files, err
	case err == nil && len(files) == 0:
		return f.recheck(ctx, folders)
	default:
		return files, err
	}
}

// recheck lists folders that Google has called empty, which it sometimes does
// wrongly when asked about several. It asks again for them and for a witness: one
// of the folders itself, by its own parent and name. A true answer is now never
// empty, so folders that hold nothing cost one more request, not one each.
func (f *Finder) recheck(ctx context.Context, folders []google.File) ([]google.File, error) {
	at := slices.IndexFunc(folders, func(one google.File) bool { return one.Parent != "" && one.Name != "" && !one.Trashed })
	if at < 0 || len(folders) == 1 {
		return inGroups(ctx, folders, 1, f.children)
	}
	witness := "(" + f.inFolder(folders[at].Parent) + " and " + f.isNamed(folders[at].Name) + ")"
	files, err := f.list(ctx, f.inAnyOf(folders, witness))
	if err == nil && len(files) == 0 || tooComplex(err) || errors.Is(err, google.ErrNotFound) {
		return inGroups(ctx, folders, half(folders), f.recheck)
	}
	return slices.DeleteFunc(files, func(file google.File) bool {
		return !slices.ContainsFunc(folders, func(folder google.File) bool { return folder.ID == file.Parent })
	}), err
}

// inAnyOf lists what is in any of some folders, or meets any further condition.
func (f *Finder) inAnyOf(folders []google.File, further ...string) Listing {
	var alternatives []string
	for _, folder := range folders {
		alternatives = append(alternatives, f.inFolder(folder.ID))
	}
	condition := "(" + strings.Join(append(alternatives, further...), " or ") + ")"
	return Listing{[]string{condition}, folders[0].SharedDrive, folders, maxPageSize}
}

// tooComplex reports whether a smaller query might do. Google has no reason of its own for this.
func tooComplex(err error) bool {
	switch google.ProblemOf(err).Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong:
		return true
	default:
		return false
	}
}
