// Package index ranks files by their names and text.
//
// It keeps the words of local files in a wordindex, but never trusts that index to be up to date. Every query
// walks its workspaces under the current rules, has the files that changed read again, and gives only what
// the walk saw, with snippets from the present text. A remote workspace is not indexed: its service is asked.
package index

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"remit/internal/document/extract"
	"remit/internal/read/search"
	"remit/internal/store/wordindex"
	"remit/internal/workspace"
)

// A Finder keeps one home's index up to date, and answers queries from it. Creating one starts nothing and
// touches no file. It is safe for concurrent use.
type Finder struct {
	stored    *wordindex.Index
	documents *extract.Service
	// workspaces returns what may be indexed now. Indexing outlasts calls, so it cannot go by their rules.
	workspaces func() (workspace.Set, error)

	queue *queue
	// calls counts all tool calls that are running, and waiting those of them that wait for the queue.
	calls, waiting atomic.Int32
}

// NewFinder returns a Finder whose index is in dir.
func NewFinder(dir string, documents *extract.Service, workspaces func() (workspace.Set, error)) *Finder {
	f := &Finder{stored: wordindex.New(dir), documents: documents, workspaces: workspaces}
	f.queue = newQueue(f)
	return f
}

// Close abandons the files that are not indexed yet. A later query finds them missing, and carries on.
func (f *Finder) Close() { f.queue.close() }

// GiveWay slows indexing down until done is called, unless a query is waiting for it.
func (f *Finder) GiveWay() (done func()) {
	f.calls.Add(1)
	return func() { f.calls.Add(-1) }
}

// pauseForCalls waits a little for other calls to end. It does not wait for all of a long one.
func (f *Finder) pauseForCalls() {
	const pause, mostPauses = 10 * time.Millisecond, 20
	for i := 0; i < mostPauses && f.calls.Load() > 0 && f.waiting.Load() == 0; i++ {
		time.Sleep(pause)
	}
}

// A Summary says how much of some workspaces is indexed.
type Summary struct {
	Files        int // all that were seen
	Pending      int // those of which some or all is not indexed yet
	FirstPending string
	NotSearched  search.NotSearched
}

func (s *Summary) addPending(path string) {
	s.Pending++
	s.FirstPending = cmp.Or(s.FirstPending, path)
}

// Update indexes all of a local workspace, and returns when that is done. It also checks the index for
// damage, tries again the files that could not be read, and scrubs out the words of those that have gone.
// progress is told how many of the files that need reading have been read.
func (f *Finder) Update(ctx context.Context, w *workspace.Workspace, progress func(done, total int)) (Summary, error) {
	if err := f.stored.Check(ctx); err != nil {
		return Summary{}, err
	}
	if err := f.forgetFailures(ctx, w.ID); err != nil {
		return Summary{}, err
	}
	s, err := f.survey(ctx, w, Query{})
	if err != nil {
		return Summary{}, err
	}
	if err := f.catchUp(ctx, []*survey{s}, progress, func(wordindex.View) error { return nil }); err != nil {
		return Summary{}, err
	}
	return summarize([]*survey{s}), f.stored.Scrub(ctx)
}

// forgetFailures removes a workspace's entries for the files that a reader or OCR failed on.
func (f *Finder) forgetFailures(ctx context.Context, id string) error {
	var failed []*wordindex.Entry
	err := f.stored.View(ctx, func(view wordindex.View) error {
		for _, entry := range view.Entries()[id] {
			if slices.ContainsFunc(entry.Omissions, func(omission wordindex.Omission) bool {
				reason := search.Reason(omission.Reason)
				return reason == search.Unreadable || reason == search.TooLarge || reason == search.NeedsOCR && entry.OCR != ""
			}) {
				failed = append(failed, entry)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.stored.Remove(ctx, failed)
}
