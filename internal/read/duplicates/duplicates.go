// Package duplicates finds files that repeat one another. It reaches files only
// through a workspace's walk, so it never sees a denied one, and it changes
// nothing.
package duplicates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"remit/internal/document/extract"
	"remit/internal/read/search"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A Strategy is what makes two files duplicates.
type Strategy string

// The strategies.
const (
	Checksum Strategy = "checksum" // equal bytes; the default
	Metadata Strategy = "metadata" // equal title, extension and size; opens no file
	Similar  Strategy = "similar"  // pictures that look alike, which need not be copies
)

// A Query says where and how to look.
type Query struct {
	Path                      string
	Recursive, IncludeIgnored bool
	Strategy                  Strategy
	Pictures                  extract.Reader // decodes them, for Similar
	Sizes                     map[int64]bool // unless it is nil, only files of these sizes are compared
}

// A File is one member of a Group.
type File struct {
	Workspace     string
	Path          string
	Size          int64
	Modified      time.Time
	ID            string           // of a remote file
	Remote        *tree.RemoteInfo // nil for a local file
	Width, Height int              // of a picture, for Similar
}

// Name is the file's own name. A remote file's path may hold a label in its place.
func (f File) Name() string {
	if f.Remote != nil {
		return f.Remote.Name
	}
	return tree.Name(f.Path)
}

// A Group is two or more files of one size, oldest first. Among equally old
// ones, a name without a copy mark comes first, and then the lesser path.
//
// For Similar, the picture with the most pixels comes first, and each of the others looks like it.
type Group struct {
	Key   string // their checksum, their title and size, or a digest of the first picture's looks
	Files []File
}

// Wasted is the bytes that all but the first of the files take up.
func (g Group) Wasted() (bytes int64) {
	for _, file := range g.Files[1:] {
		bytes += file.Size
	}
	return bytes
}

// Unscannable is a file that could be a duplicate but could not be compared.
type Unscannable struct {
	File
	Reason string
}

// Unlisted is one of several workspaces that could not be looked through.
type Unlisted struct {
	Workspace string
	Err       error
}

// A Report is what Find found.
type Report struct {
	Groups      []Group       // most wasted bytes first
	Unscannable []Unscannable // by workspace and path
	Unlisted    []Unlisted
	Scanned     int // regular files met
	Skipped     int // folders that could not be read
	Parts       int // files that were not compared, since each is part of another item
	Compared    int // pictures, for Similar
	Pending     int // files that Similar had no time to look at
	// Online is what would have had to be downloaded. The files among it that were listed are also Unscannable.
	Online search.NotSearched
	// TimedOut means that groups and members may be missing. What is in a group still belongs there.
	TimedOut bool
	// Listed means that every file was met, so only reading can be unfinished,
	// and the same query will carry on with it.
	Listed bool
}

// A Finder remembers what it has hashed and decoded. The zero value is ready, and it is safe
// for concurrent use.
type Finder struct {
	hashes   versionCache[progress]
	pictures versionCache[decoded]
}

// Find groups the duplicates that query covers. Empty files are not duplicates,
// and hard links to one file count as one. A deadline makes a partial report,
// not an error.
func (f *Finder) Find(ctx context.Context, w *workspace.Workspace, query Query) (Report, error) {
	return f.FindAcross(ctx, []*workspace.Workspace{w}, query)
}

// FindAcross is Find for the files of several workspaces together. A file that more than one of them
// holds counts only in the first.
func (f *Finder) FindAcross(ctx context.Context, workspaces []*workspace.Workspace, query Query) (Report, error) {
	s := scan{Finder: f, Query: query, workspaces: workspaces}
	listErr := s.list(ctx)
	if listErr != nil && !errors.Is(listErr, context.DeadlineExceeded) {
		return Report{}, listErr
	}
	s.report.Listed = listErr == nil
	if query.Sizes != nil {
		s.files = slices.DeleteFunc(s.files, func(c *candidate) bool { return !query.Sizes[c.Size] })
	}

	var err error
	switch query.Strategy {
	case Metadata:
		s.report.Groups = groupByMetadata(distinct(s.files))
	case Similar:
		s.report.Groups, err = s.groupByLooks(ctx, distinct(s.files))
	default:
		s.report.Groups, err = s.groupByContent(ctx, distinct(s.files))
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return Report{}, err
	}
	s.report.TimedOut = listErr != nil || err != nil
	slices.SortFunc(s.report.Groups, byWaste)
	for _, c := range s.files {
		if errors.Is(c.err, tree.ErrOnlineOnly) {
			s.report.Online.Add(search.OnlineOnly, c.Path)
		}
		if c.err != nil {
			failed := Unscannable{File: c.File, Reason: describeFailure(c.err)}
			s.report.Unscannable = append(s.report.Unscannable, failed)
		}
	}
	return s.report, nil
}

// distinct returns the files that can be compared, in no order. Of several hard
// links it keeps the one that a group would put first.
func distinct(files []*candidate) []*candidate {
	kept := make(map[identity]*candidate, len(files))
	for _, c := range files {
		if link := kept[c.identity()]; c.err == nil && (link == nil || byAge(c, link) < 0) {
			kept[c.identity()] = c
		}
	}
	return slices.Collect(maps.Values(kept))
}

// groupBy returns the sets of two or more files that share a key, in no order.
func groupBy[K comparable](files []*candidate, key func(*candidate) K) [][]*candidate {
	byKey := make(map[K][]*candidate, len(files))
	for _, c := range files {
		k := key(c)
		byKey[k] = append(byKey[k], c)
	}
	var sets [][]*candidate
	for _, set := range byKey {
		if len(set) > 1 {
			sets = append(sets, set)
		}
	}
	return sets
}

// makeGroups returns a Group for each key that two or more files share.
func makeGroups(files []*candidate, key func(*candidate) string) []Group {
	var found []Group
	for _, set := range groupBy(files, key) {
		slices.SortFunc(set, byAge)
		found = append(found, newGroup(key(set[0]), set))
	}
	return found
}

func newGroup(key string, members []*candidate) Group {
	group := Group{Key: key, Files: make([]File, len(members))}
	for i, c := range members {
		group.Files[i] = c.File
	}
	return group
}

func byWaste(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Wasted(), a.Wasted()), byPath(a.Files[0], b.Files[0]))
}

func byPath(a, b File) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Workspace, b.Workspace))
}

func sizeOf(c *candidate) int64 { return c.Size }

// groupByMetadata groups files by title and size, and by MIME type if all of that size have one.
func groupByMetadata(files []*candidate) []Group {
	var found []Group
	for _, set := range groupBy(files, sizeOf) {
		typed := !slices.ContainsFunc(set, (*candidate).isLocal)
		found = append(found, makeGroups(set, func(c *candidate) string {
			if typed {
				return fmt.Sprintf("%s:%d:%s", title(c.Name()), c.Size, c.Remote.MimeType)
			}
			return fmt.Sprintf("%s:%d", title(c.Name()), c.Size)
		})...)
	}
	return found
}

// byAge orders the files of a Group, so that the likeliest original comes first.
func byAge(a, b *candidate) int {
	if order := a.Modified.Compare(b.Modified); order != 0 {
		return order
	}
	switch first, second := hasCopyMark(a.Name()), hasCopyMark(b.Name()); {
	case first == second:
		return byPath(a.File, b.File)
	case first:
		return 1
	}
	return -1
}
