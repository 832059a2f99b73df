package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"slices"
	"time"

	"remit/internal/document/extract"
	"remit/internal/read/search"
	"remit/internal/store/wordindex"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A survey is what one walk saw of a local workspace, and how the index compares with that.
type survey struct {
	workspace *workspace.Workspace
	settings  settings
	files     []file // in the order of their paths
	// start is the path that was walked. If whole is set, files has all that is there.
	start      string
	whole      bool
	passedOver search.NotSearched // by the walk
	began      time.Time
}

// A file is one that a walk saw.
type file struct {
	path     string
	version  int64
	modified int64 // in seconds since 1970
	empty    bool
	// entry is nil unless the index has this very version, as it would be read under the present settings.
	entry *wordindex.Entry
}

// A fileKey is the same for one file in any workspace.
type fileKey struct {
	version int64
	name    string // of an empty file, since on macOS all those on an exFAT disk have one id
}

func (f file) key() fileKey {
	if f.empty {
		return fileKey{version: f.version, name: tree.Name(f.path)}
	}
	return fileKey{version: f.version}
}

// versionOf returns a number that changes when a file does. It leaves out the volume, whose number can
// change each time that a disk is mounted.
func versionOf(info tree.Info) int64 {
	version, _ := info.Version()
	fields := make([]byte, 0, 64)
	for _, field := range [...]int64{version.Size, version.ModTime, version.Changed} {
		fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
	}
	if info.OnlineOnly { // such a file is indexed by its name, and must be read once it has been downloaded
		fields = append(fields, 0)
	}
	return hash(append(fields, version.ID...))
}

// hash returns a hash of b that is the same in every process, so that it can be stored.
func hash(b []byte) int64 {
	h := fnv.New64a()
	h.Write(b)
	return int64(h.Sum64())
}

// settings identifies what decides a file's entry, besides the file itself.
type settings struct {
	rules string // the deny rules, which also judge members, and the limits on reading
	ocr   string // empty if no text can be recognised
}

func (f *Finder) settingsOf(ctx context.Context, w *workspace.Workspace) settings {
	limits := w.Limits
	rules := fmt.Appendln(nil, w.Rules().DenyPatterns(), limits.MaxDocumentBytes,
		limits.MaxInflatedBytes, limits.MaxPixels, limits.MaxMembers, limits.WorkerMemoryBytes)
	return settings{rules: fmt.Sprintf("%x", uint64(hash(rules))), ocr: f.documents.OCRAbilities(ctx)}
}

// lacksOCR reports whether OCR could add to an entry.
func (s settings) lacksOCR(details *wordindex.Details) bool {
	return details.Scanned && s.ocr != "" && details.OCR != s.ocr
}

// survey walks the files of a workspace that a query asks about.
func (f *Finder) survey(ctx context.Context, w *workspace.Workspace, q Query) (*survey, error) {
	start, err := w.Stat(ctx, q.Path)
	if err != nil {
		return nil, err
	}
	s := &survey{workspace: w, settings: f.settingsOf(ctx, w), start: start.Path, began: time.Now()}
	scope := workspace.Scope{Path: q.Path}
	if scope.Select, err = search.Select(ctx, w, scope, q.Glob); err != nil {
		return nil, err
	}
	scope.PassedOver = s.passedOver.AddOmitted

	type batch struct {
		files      []file
		passedOver search.NotSearched
	}
	statAll := func(ctx context.Context, items []workspace.Item) batch {
		b := batch{files: make([]file, 0, len(items))}
		for _, item := range items {
			info, err := item.Stat(ctx)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				b.passedOver.Add(search.Unreadable, item.Path)
			case info.Kind == tree.Link:
				b.passedOver.Add(search.Link, item.Path)
			case info.Kind != tree.File, !q.takesTime(info.ModTime):
			case w.Limits.MaxFileSizeBytes > 0 && info.Size > w.Limits.MaxFileSizeBytes:
				b.passedOver.Add(search.TooLarge, item.Path)
			default:
				b.files = append(b.files, file{
					path:     item.Path,
					version:  versionOf(info),
					modified: info.ModTime.Unix(),
					empty:    info.Size == 0,
				})
			}
		}
		return b
	}
	var batches [][]file
	_, err = workspace.Walk(ctx, w, scope, statAll, func(b batch) bool {
		batches = append(batches, b.files)
		s.passedOver.Merge(b.passedOver)
		return true
	})
	s.files = slices.Concat(batches...)
	s.whole = err == nil && q.Glob == "" && q.ModifiedAfter.IsZero() && q.ModifiedBefore.IsZero()
	return s, err
}

// compare gives each file its entry, if the index has a current one. It returns the tasks that would index the
// rest, and the entries of files that the walk should have seen and did not.
func (s *survey) compare(view wordindex.View) (tasks []task, gone []*wordindex.Entry) {
	entries := view.Entries()[s.workspace.ID]
	known := 0
	for i := range s.files {
		f := &s.files[i]
		if f.entry = entries[f.path]; f.entry != nil {
			known++
		}
		if !s.isCurrent(f.entry, f.version) {
			f.entry = nil
		}
		if f.entry == nil || s.settings.lacksOCR(f.entry.Details) {
			key := taskKey{Key: wordindex.Key{Workspace: s.workspace.ID, Path: f.path}, version: f.version}
			tasks = append(tasks, task{taskKey: key, ocr: f.entry != nil})
		}
	}

	if !s.whole || known == len(entries) {
		return tasks, nil
	}
	seen := make(map[string]bool, len(s.files))
	for _, f := range s.files {
		seen[f.path] = true
	}
	for path, entry := range entries {
		if _, walked := tree.Within(s.start, path); walked && !seen[path] {
			gone = append(gone, entry)
		}
	}
	return tasks, gone
}

// isCurrent reports whether an entry is what reading this version of its file would give now, OCR aside.
func (s *survey) isCurrent(entry *wordindex.Entry, version int64) bool {
	return entry != nil && entry.Version == version &&
		(entry.Settings == "" || entry.Settings == s.settings.rules) &&
		(entry.RetryAt == 0 || entry.RetryAt > s.began.UnixNano())
}

// summarize counts the files of some surveys, as they were last compared.
func summarize(surveys []*survey) (summary Summary) {
	for _, s := range surveys {
		summary.Files += len(s.files)
		summary.NotSearched.Merge(s.passedOver)
		for _, f := range s.files {
			if f.entry == nil || s.settings.lacksOCR(f.entry.Details) {
				summary.addPending(f.path)
				continue
			}
			for _, omission := range f.entry.Omissions {
				summary.NotSearched.Add(search.Reason(omission.Reason), extract.JoinMember(f.path, omission.Member))
			}
		}
	}
	return summary
}
