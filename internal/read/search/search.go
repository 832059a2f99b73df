// Package search finds files by name and lines by content, and says what it passed over. It reaches
// files only through a workspace's walk, so it never sees a denied one.
package search

import (
	"context"
	"errors"
)

// A Page is the part of all results that a caller wants.
type Page struct{ Offset, Limit int }

// Found is one page of results, in the order of their paths.
type Found[T any] struct {
	Items []T
	// Total counts the results that were met. A search by content stops at the
	// first one past the page.
	Total       int
	NotSearched NotSearched
	TimedOut    bool
}

// add counts some results, and keeps those that fall on the page.
func (f *Found[T]) add(page Page, items []T) {
	for _, item := range items {
		f.Total++
		if f.Total > page.Offset && len(f.Items) < page.Limit {
			f.Items = append(f.Items, item)
		}
	}
}

// finish records how a walk ended. A deadline makes a partial result, not an error.
func (f *Found[T]) finish(err error) error {
	f.TimedOut = errors.Is(err, context.DeadlineExceeded)
	if f.TimedOut {
		return nil
	}
	return err
}
