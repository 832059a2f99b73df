// Package survey describes a tree by its files' names, sizes and times. It
// reaches them only through a workspace's walk, opens none, and holds no more
// than its answer needs, whatever the tree's size.
package survey

import (
	"context"
	"errors"
	"time"

	"remit/internal/read/search"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A File is a regular file.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Coverage says how much of its scope a survey saw.
type Coverage struct {
	Scanned  int // regular files met
	Skipped  int // files and folders that could not be examined
	TimedOut bool
	// Online is what the walk left out because it would have had to download it.
	Online search.NotSearched
}

// walkFiles calls take for each regular file in scope that is wanted, in the order of their paths. A
// deadline makes partial coverage, not an error.
func walkFiles(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope,
	wanted func(workspace.Item) bool, take func(File),
) (Coverage, error) {
	var covered Coverage
	var omitted search.NotSearched
	scope.PassedOver = omitted.AddOmitted
	skipped, err := workspace.Walk(ctx, w, scope, func(ctx context.Context, items []workspace.Item) batch {
		return statFiles(ctx, items, wanted)
	}, func(b batch) bool {
		covered.Scanned += b.Scanned
		covered.Skipped += b.Skipped
		for _, file := range b.files {
			take(file)
		}
		return true
	})
	covered.Skipped += skipped
	covered.Online = omitted.Online()
	covered.TimedOut = errors.Is(err, context.DeadlineExceeded)
	if covered.TimedOut {
		return covered, nil
	}
	return covered, err
}

// A batch is the result of one batch of the walk.
type batch struct {
	Coverage
	files []File
}

func statFiles(ctx context.Context, items []workspace.Item, wanted func(workspace.Item) bool) (b batch) {
	for _, item := range items {
		if item.Kind != tree.File || ctx.Err() != nil {
			continue
		}
		b.Scanned++
		if !wanted(item) {
			continue
		}
		if info, err := item.Stat(ctx); err != nil {
			b.Skipped++
		} else {
			b.files = append(b.files, File{Path: item.Path, Size: info.Size, Modified: info.ModTime})
		}
	}
	return b
}
