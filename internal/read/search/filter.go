package search

import (
	"cmp"
	"context"
	"strings"
	"time"

	"remit/internal/read/ranking"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A File is a regular file that Files found.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
}

// An Order is a way to sort files. Callers see these words.
type Order string

// The orders. Files that tie come in the order of their paths.
const (
	ByName  Order = "name" // by path; the default
	Largest Order = "largest"
	Oldest  Order = "oldest"
	Newest  Order = "newest"
)

func (o Order) compare(a, b File) int {
	var order int
	switch o {
	case Largest:
		order = cmp.Compare(b.Size, a.Size)
	case Oldest:
		order = a.Modified.Compare(b.Modified)
	case Newest:
		order = b.Modified.Compare(a.Modified)
	}
	return cmp.Or(order, strings.Compare(a.Path, b.Path))
}

// A Filter chooses and sorts files by size and time. The zero value takes every file, by path.
type Filter struct {
	MinBytes, MaxBytes *int64 // both inclusive
	// A file modified at the very moment of After passes, and one at Before does not, so that
	// the first days of two months select one month.
	After, Before time.Time
	Order         Order
}

// canJudge reports whether enough is known of a file. A service may give no size for its own kinds.
func (f Filter) canJudge(info tree.Info) bool {
	return f.MinBytes == nil && f.MaxBytes == nil || !info.IsNative() || info.Size > 0
}

func (f Filter) takes(file File) bool {
	return (f.MinBytes == nil || file.Size >= *f.MinBytes) &&
		(f.MaxBytes == nil || file.Size <= *f.MaxBytes) &&
		(f.After.IsZero() || !file.Modified.Before(f.After)) &&
		(f.Before.IsZero() || file.Modified.Before(f.Before))
}

// Files is Names for the regular files that pass a filter, in the filter's order. It holds the page, and
// unless the order is by path, the files that come before the page.
func Files(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, pattern string, filter Filter, page Page,
) (Found[File], error) {
	var found Found[File]
	var err error
	if scope.Select, err = selectFiles(ctx, w, scope, pattern, substringGlob); err != nil {
		return found, err
	}
	scope.PassedOver = found.NotSearched.AddOmitted
	inWalkOrder := cmp.Or(filter.Order, ByName) == ByName
	top := ranking.Top[File]{Limit: page.Offset + page.Limit, Order: filter.Order.compare}
	_, err = workspace.Walk(ctx, w, scope, filter.apply, func(batch Found[File]) bool {
		found.NotSearched.Merge(batch.NotSearched)
		if inWalkOrder {
			found.add(page, batch.Items)
			return true
		}
		for _, file := range batch.Items {
			top.Add(file)
		}
		return true
	})
	if !inWalkOrder {
		found.add(page, top.Best())
		found.Total = top.Count()
	}
	err = found.finish(err)
	return found, err
}

// apply returns the items of one batch that pass the filter, and those that it cannot judge.
func (f Filter) apply(ctx context.Context, items []workspace.Item) (batch Found[File]) {
	for _, item := range items {
		if item.Kind == tree.Link {
			batch.NotSearched.Add(Link, item.Path)
		}
		if item.Kind != tree.File || ctx.Err() != nil {
			continue
		}
		info, err := item.Stat(ctx)
		file := File{Path: item.Path, Size: info.Size, Modified: info.ModTime}
		switch {
		case err != nil:
			batch.NotSearched.Add(Unreadable, item.Path)
		case !f.canJudge(info):
			batch.NotSearched.Add(NoSize, item.Path)
		case f.takes(file):
			batch.Items = append(batch.Items, file)
		}
	}
	return batch
}
