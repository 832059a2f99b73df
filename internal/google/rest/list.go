package rest

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"remit/internal/fault"
	"remit/internal/google"
)

const (
	maxPageSize = 1000
	// maxIdlePages in a row may bring nothing new before a listing counts as endless.
	maxIdlePages = 500
)

// A listing asks for the items that meet some conditions and are not trashed.
type listing struct {
	conditions  []string
	sharedDrive string
	folders     []google.File // those that the conditions name
	pageSize    int
}

// quote makes a string of the query language.
func quote(s string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `'`, `\'`) + "'"
}

func inFolder(id string) string { return quote(id) + " in parents" }

// Named implements google.Drive.
func (d *Drive) Named(ctx context.Context, folder google.File, name string) ([]google.File, error) {
	return d.named(ctx, listing{[]string{inFolder(folder.ID)}, folder.SharedDrive, []google.File{folder}, maxPageSize}, name)
}

// named narrows a listing to an exact name, which a query alone cannot: it ignores case.
func (d *Drive) named(ctx context.Context, l listing, name string) ([]google.File, error) {
	l.conditions = append(l.conditions, "name = "+quote(name))
	files, err := d.list(ctx, l)
	return slices.DeleteFunc(files, func(file google.File) bool { return file.Name != name }), err
}

// Search implements google.Drive.
func (d *Drive) Search(ctx context.Context, search google.Search) ([]google.File, string, error) {
	l := listing{sharedDrive: search.SharedDrive, pageSize: maxPageSize}
	if search.PageSize > 0 {
		l.pageSize = min(search.PageSize, maxPageSize)
	}
	term := "name"
	if search.FullText {
		term = "fullText"
	}
	for _, word := range words(search.Text) {
		l.conditions = append(l.conditions, term+" contains "+quote(word))
	}
	files, next, err := d.page(ctx, l, search.PageToken)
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
func (d *Drive) list(ctx context.Context, l listing) ([]google.File, error) {
	files, err := d.pages(ctx, l)
	if errors.Is(err, google.ErrIncomplete) {
		return d.pages(ctx, l)
	}
	return files, err
}

func (d *Drive) pages(ctx context.Context, l listing) ([]google.File, error) {
	var all distinct
	for token, idle := "", 0; idle < maxIdlePages; idle++ {
		files, next, err := d.page(ctx, l, token)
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

// page returns one page, along with ErrIncomplete if Google says that items may be missing.
func (d *Drive) page(ctx context.Context, l listing, token string) (files []google.File, next string, err error) {
	query := url.Values{
		"q":                         {strings.Join(append(slices.Clip(l.conditions), "trashed = false"), " and ")},
		"fields":                    {"nextPageToken,incompleteSearch,files(" + itemFields + ")"},
		"pageSize":                  {strconv.Itoa(l.pageSize)},
		"supportsAllDrives":         {"true"},
		"includeItemsFromAllDrives": {"true"},
	}
	if token != "" {
		query.Set("pageToken", token)
	}
	if l.sharedDrive != "" {
		query.Set("corpora", "drive")
		query.Set("driveId", l.sharedDrive)
	}
	var got struct {
		Files            []item
		NextPageToken    string
		IncompleteSearch bool
	}
	ask := func() error {
		return d.client.JSON(ctx, d.request(http.MethodGet, filesPath, query, listCost, l.folders...), &got)
	}
	err = ask()
	if l.sharedDrive != "" && (errors.Is(err, google.ErrNotFound) || google.ProblemOf(err).Reason == "teamDriveMembershipRequired") {
		// Someone who was given a folder of a shared drive, and is no member, may not name the drive.
		query.Set("corpora", "allDrives")
		query.Del("driveId")
		err = ask()
		got.Files = slices.DeleteFunc(got.Files, func(i item) bool { return i.DriveID != l.sharedDrive })
	}
	if err != nil {
		return nil, "", err
	}
	for _, i := range got.Files {
		if !i.Trashed { // the index that answers a query can lag
			files = append(files, d.file(i))
		}
	}
	if got.IncompleteSearch {
		err = google.Fail(google.ErrIncomplete, fault.GoogleAPIError, "Google did not look everywhere, so items may be missing. Try again.")
	}
	return files, got.NextPageToken, err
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
