package index

import (
	"context"
	"errors"
	"slices"
	"time"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/read/search"
	"remit/internal/store/wordindex"
	"remit/internal/text/words"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// rulesAge is how long indexing goes on under the rules that it last looked up.
const rulesAge = 100 * time.Millisecond

// readFiles implements indexer.
func (f *Finder) readFiles(ctx context.Context, next func() *task, put func(result)) {
	r := fileReader{finder: f}
	defer r.close()
	for t := next(); t != nil; t = next() {
		f.pauseForCalls()
		// Extraction limits its work on one document only for a caller who has a deadline.
		bounded, cancel := context.WithTimeout(ctx, 24*time.Hour)
		document := r.read(bounded, t)
		if bounded.Err() != nil {
			document = nil
		}
		cancel()
		put(result{task: t, document: document, lacksOCR: document != nil && r.settings.lacksOCR(document.Details)})
	}
}

// store implements indexer.
func (f *Finder) store(ctx context.Context, documents []wordindex.Document) error {
	// A member that is denied now may have been indexed before.
	replacesDenied := false
	isDenied := func(omission wordindex.Omission) bool { return omission.Reason == string(search.Denied) }
	for _, document := range documents {
		if !slices.ContainsFunc(document.Omissions, isDenied) {
			continue
		}
		err := f.stored.View(ctx, func(view wordindex.View) error {
			old := view.Entries()[document.Workspace][document.Path]
			replacesDenied = replacesDenied || old != nil && old.Settings != document.Settings
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := f.stored.Put(ctx, documents); err != nil || !replacesDenied {
		return err
	}
	return f.stored.Scrub(ctx)
}

// A fileReader reads one file after another, for one goroutine.
type fileReader struct {
	finder   *Finder
	splitter words.Splitter

	workspace *workspace.Workspace // nil until one is open
	settings  settings
	opened    time.Time
}

func (r *fileReader) close() {
	if r.workspace != nil {
		r.workspace.Close()
		r.workspace = nil
	}
}

// enter opens a workspace under the current policy, unless it was opened a moment ago.
func (r *fileReader) enter(ctx context.Context, id string) error {
	if r.workspace != nil && r.workspace.ID == id && time.Since(r.opened) < rulesAge {
		return nil
	}
	r.close()
	set, err := r.finder.workspaces()
	if err != nil {
		return err
	}
	w, err := set.Open(ctx, id, false)
	if err != nil {
		return err
	}
	if w.Features().Remote { // the id has come to name another workspace
		w.Close()
		return errChanged
	}
	r.workspace, r.settings, r.opened = w, r.finder.settingsOf(ctx, w), time.Now()
	return nil
}

// read returns what the index should hold of a task's file. It returns nil if that version can no longer be
// had, which leaves the next query to find out why.
func (r *fileReader) read(ctx context.Context, t *task) *wordindex.Document {
	if r.enter(ctx, t.Workspace) != nil {
		return nil
	}
	w := r.workspace
	b := builder{documents: r.finder.documents.WithLimits(w.Limits), guard: w.MemberJudge(t.Path), splitter: &r.splitter}
	b.Entry = wordindex.Entry{Key: t.Key, Version: t.version, Details: &wordindex.Details{}}
	if t.ocr {
		b.OCR = r.settings.ocr
	} else {
		b.documents = b.documents.WithoutOCR()
	}

	began := time.Now()
	f, err := openVersion(ctx, w, t.Path, t.version)
	switch {
	case errors.Is(err, errChanged), fault.Is(err, fault.NotFound), err != nil && w.AdmitByName(t.Path, false) != nil:
		return nil
	case fault.Is(err, fault.AccessDenied): // by the system, and not by the rules
		b.addPiece(wordindex.Piece{}, nil, nil)
		b.omit("", search.Unreadable)
	case err != nil:
		b.addUnread("", err)
	default:
		defer f.Close()
		b.add(ctx, f, "")
	}
	return b.finish(r.settings, time.Since(began))
}

var errChanged = errors.New("the file has changed since it was seen")

// openVersion opens one version of a file, or fails with errChanged. If the file was written so lately that
// another write could leave its times the same, it first waits for the clock to move on.
func openVersion(ctx context.Context, w *workspace.Workspace, path string, version int64) (*extract.File, error) {
	for {
		reader, place, err := w.Open(ctx, path)
		if errors.Is(err, tree.ErrOnlineOnly) && versionOf(place.Info) != version {
			return nil, errChanged
		}
		if err != nil {
			return nil, err
		}
		same := versionOf(reader.Info()) == version
		if _, settled := reader.Info().Version(); same && settled {
			return extract.NewFile(reader, path)
		}
		_ = reader.Close() // it was only read, so closing cannot lose data
		if !same {
			return nil, errChanged
		}
		time.Sleep(10 * time.Millisecond)
	}
}
