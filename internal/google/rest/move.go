package rest

import (
	"context"
	"errors"
	"net/http"

	"remit/internal/fault"
	"remit/internal/google"
)

// Move implements google.Drive. Drive has no conditional write, so a change since
// the caller looked is noticed only if the write fails.
func (d *Drive) Move(ctx context.Context, file google.File, parent, name string) (google.File, error) {
	path, err := pathOf(file)
	if err != nil {
		return google.File{}, err
	}
	if name == "" || parent == "" && file.Parent != "" {
		return google.File{}, google.Fail(google.ErrRefused, fault.InvalidArgument, "A Drive item needs a parent and a name. Give both.")
	}
	query, change := itemQuery(), metadata{}
	if parent != file.Parent {
		query.Set("addParents", parent)
		if file.Parent != "" {
			query.Set("removeParents", file.Parent)
		}
	}
	if name != file.Name {
		change.Name = name
	}
	request := d.request(http.MethodPatch, path, query, writeCost, file, google.File{ID: file.Parent}, google.File{ID: parent})
	request.Body = change.encode()

	inDoubt := false // whether an attempt of ours may have moved it
	look := func(ctx context.Context) (google.File, bool, error) {
		now, err := d.get(ctx, file)
		switch {
		case err != nil:
			return google.File{}, false, err
		case now.Parent == parent && now.Name == name:
			return now, true, nil
		case now.Parent == file.Parent && now.Name == file.Name && now.Trashed == file.Trashed:
			return google.File{}, false, nil
		}
		return google.File{}, false, google.Fail(google.ErrStale, fault.PlanStale,
			"Someone has moved, renamed or trashed the Drive item %s. Look at it again, and propose the change anew.", file.ID)
	}
	moved, err := d.write(ctx, request, func(ctx context.Context) (google.File, bool, error) {
		inDoubt = true
		return look(ctx)
	})
	// A refusal is also how Google tells of a parent that the item no longer has,
	// which an earlier attempt that landed late may be the cause of.
	if errors.Is(err, google.ErrRefused) {
		switch now, done, unseen := look(ctx); {
		case done:
			return now, nil
		case errors.Is(unseen, google.ErrStale), unseen != nil && inDoubt:
			return google.File{}, google.ProblemOf(err).Unsettled(unseen)
		}
	}
	return moved, err
}

// A finder looks for the outcome of a write, and returns the item if it took effect.
type finder func(context.Context) (file google.File, done bool, err error)

// write sends a request that answers with an item, and repeats it only if find shows that it had no effect.
func (d *Drive) write(ctx context.Context, request google.Request, find finder) (google.File, error) {
	var found google.File
	request.Settle = func(ctx context.Context) (done bool, err error) {
		found, done, err = find(ctx)
		return done, err
	}
	var got item
	if err := d.client.JSON(ctx, request, &got); err != nil {
		return google.File{}, err
	}
	if found.ID != "" {
		return found, nil
	}
	return d.file(got), nil
}
