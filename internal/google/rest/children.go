package rest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"remit/internal/google"
)

// Children implements google.Drive.
func (d *Drive) Children(ctx context.Context, folders []google.File) ([]google.File, error) {
	return inGroups(ctx, folders, int(d.width.Load()), d.children)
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

func half(folders []google.File) int { return (len(folders) + 1) / 2 }

// children lists folders in one query if Google lets it.
func (d *Drive) children(ctx context.Context, folders []google.File) ([]google.File, error) {
	files, err := d.list(ctx, inAnyOf(folders))
	switch {
	case len(folders) == 1:
		return files, err
	case tooComplex(err):
		files, err = inGroups(ctx, folders, half(folders), d.children)
		if err == nil { // so it was the size that Google minded
			d.width.Store(min(d.width.Load(), int64(half(folders))))
		}
		return files, err
	case err == nil && len(files) == 0:
		return d.recheck(ctx, folders)
	default:
		return files, err
	}
}

// recheck lists folders that Google has called empty, which it sometimes does
// wrongly when asked about several. It asks again for them and for a witness: one
// of the folders itself, by its own parent and name. A true answer is now never
// empty, so folders that hold nothing cost one more request, not one each.
func (d *Drive) recheck(ctx context.Context, folders []google.File) ([]google.File, error) {
	at := slices.IndexFunc(folders, func(f google.File) bool { return f.Parent != "" && f.Name != "" && !f.Trashed })
	if at < 0 || len(folders) == 1 {
		return inGroups(ctx, folders, 1, d.children)
	}
	witness := "(" + inFolder(folders[at].Parent) + " and name = " + quote(folders[at].Name) + ")"
	files, err := d.list(ctx, inAnyOf(folders, witness))
	if err == nil && len(files) == 0 || tooComplex(err) || errors.Is(err, google.ErrNotFound) {
		return inGroups(ctx, folders, half(folders), d.recheck)
	}
	return slices.DeleteFunc(files, func(file google.File) bool {
		return !slices.ContainsFunc(folders, func(folder google.File) bool { return folder.ID == file.Parent })
	}), err
}

// inAnyOf lists what is in any of some folders, or meets any further condition.
func inAnyOf(folders []google.File, further ...string) listing {
	var alternatives []string
	for _, folder := range folders {
		alternatives = append(alternatives, inFolder(folder.ID))
	}
	condition := "(" + strings.Join(append(alternatives, further...), " or ") + ")"
	return listing{[]string{condition}, folders[0].SharedDrive, folders, maxPageSize}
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
