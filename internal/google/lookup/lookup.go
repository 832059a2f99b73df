// Package lookup is what both routes to Drive do alike: finding items by query,
// page after page, and finding out whether an unanswered write took effect.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"remit/internal/fault"
	"remit/internal/google"
)

const (
	maxPageSize = 1000
	// maxIdlePages in a row may bring nothing new before a listing counts as endless.
	maxIdlePages = 500
)

// A Listing asks for the items that meet some conditions and are not trashed.
type Listing struct {
	conditions  []string
	SharedDrive string
	Folders     []google.File // those that the conditions name
	PageSize    int
}

// Query returns the conditions in the route's language.
func (l Listing) Query() string {
	return strings.Join(append(slices.Clip(l.conditions), "trashed = false"), " and ")
}

// A Finder implements the methods of google.Drive that list, given a route's words and its requests.
type Finder struct {
	NameTerm string
	InFolder string // a format for the folder's quoted id
	// Page returns one page, along with google.ErrIncomplete if items may be missing.
	Page  func(ctx context.Context, l Listing, token string) (files []google.File, next string, err error)
	Clock google.Clock

	width atomic.Int64 // how many folders Google takes in one query, if that is known
}

// quote makes a string of the query language.
func quote(s string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `'`, `\'`) + "'"
}

func (f *Finder) inFolder(id string) string  { return fmt.Sprintf(f.InFolder, quote(id)) }
func (f *Finder) isNamed(name string) string { return f.NameTerm + " = " + quote(name) }

// Named implements google.Drive. A folder with no ID is anywhere, since the scope
// drive.file may not see My Drive itself.
func (f *Finder) Named(ctx context.Context, folder google.File, name string) ([]google.File, error) {
	l := Listing{conditions: []string{f.isNamed(name)}, PageSize: maxPageSize}
	if folder.ID != "" {
		l = Listing{[]string{f.inFolder(folder.ID), f.isNamed(name)}, folder.SharedDrive, []google.File{folder}, maxPageSize}
	}
	files, err := f.list(ctx, l)
	return slices.DeleteFunc(files, func(file google.File) bool { return file.Name != name }), err // a query ignores case
}

// Search implements google.Drive.
func (f *Finder) Search(ctx context.Context, search google.Search) ([]google.File, string, error) {
	l := Listing{SharedDrive: search.SharedDrive, PageSize: maxPageSize}
	if search.PageSize > 0 {
		l.PageSize = min(search.PageSize, maxPageSize)
	}
	term := f.NameTerm
	if search.FullText {
		term = "fullText"
	}
	for _, word := range words(search.Text) {
		l.conditions = append(l.conditions, term+" contains "+quote(word))
	}
	files, next, err := f.Page(ctx, l, search.PageToken)
	if search.PageToken != "" && google.ProblemOf(err).Status == http.StatusBadRequest {
		err = google.Fail(google.ErrRefused, fault.InvalidArgument, "Google does not accept that page token. Search again without it.")
	}
	return files, next, err
}

// words splits a text. Bare punctuation starts no word, so it counts only if there is nothing else.
func words(text string) []string {
	found := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.TrimFunc(word, unicode.IsPunct) == ""
	})
	if len(found) == 0 {
		return strings.Fields(text)
	}
	return found
}

// list returns the whole of a listing, each item once. It starts again, once, if Google loses its place.
func (f *Finder) list(ctx context.Context, l Listing) ([]google.File, error) {
	files, err := f.pages(ctx, l)
	if errors.Is(err, google.ErrIncomplete) {
		return f.pages(ctx, l)
	}
	return files, err
}

func (f *Finder) pages(ctx context.Context, l Listing) ([]google.File, error) {
	var all distinct
	for token, idle := "", 0; idle < maxIdlePages; idle++ {
		files, next, err := f.Page(ctx, l, token)
		if token != "" && errors.Is(err, google.ErrRefused) {
			problem := google.ProblemOf(err)
			return nil, google.Fail(google.ErrIncomplete, fault.GoogleAPIError, "%s in the middle of a listing. Try again.", problem.Error())
		} else if err != nil {
			return nil, err
		}
		if all.add(files) {
			idle = 0
		}
		if token = next; token == "" {
			return all.files, nil
		}
	}
	return nil, google.Fail(google.ErrLater, fault.GoogleAPIError, "Google's listing does not come to an end. Try again later.")
}

// distinct gathers files, each once: pages are not a snapshot, and can overlap.
type distinct struct {
	files []google.File
	seen  map[string]bool
}

// add reports whether any file was new.
func (s *distinct) add(files []google.File) bool {
	if s.seen == nil {
		s.seen = make(map[string]bool, len(files))
	}
	before := len(s.files)
	for _, file := range files {
		if !s.seen[file.ID] {
			s.seen[file.ID] = true
			s.files = append(s.files, file)
		}
	}
	return len(s.files) > before
}
