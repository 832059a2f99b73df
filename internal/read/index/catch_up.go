package index

import (
	"context"
	"maps"
	"slices"
	"time"

	"remit/internal/fault"
	"remit/internal/store/wordindex"
	"remit/internal/workspace"
)

// A call with a deadline waits this long for the files that it found changed, and less for those that an
// earlier call left pending. A backlog of scans thus does not make every query slow.
const (
	waitForChanged = 10 * time.Second
	waitForBacklog = 2 * time.Second
)

// catchUp has the files of some surveys indexed, for as long as ctx allows, and then calls use. By then each
// file has the entry that use's view holds for it, if that is up to date.
func (f *Finder) catchUp(
	ctx context.Context, surveys []*survey, progress func(done, total int), use func(wordindex.View) error,
) error {
	set, err := f.workspaces()
	if err != nil {
		return err
	}
	began := time.Now()
	// The loop compares, waits, and compares again. It waits a second time only if the index was lost
	// meanwhile, which shows as a new generation.
	const mostWaits = 3
	var waitedFor int64 // a generation
	for waits := 0; ; waits++ {
		var tasks []task
		var left leftovers
		var ready bool
		err := f.stored.View(ctx, func(view wordindex.View) error {
			tasks, left = compareAll(surveys, view)
			left.addUndeclared(view, set)
			upToDate := len(tasks) == 0 && len(left.entries) == 0
			ready = upToDate || view.Generation() == waitedFor || waits == mostWaits
			waitedFor = view.Generation()
			if ready {
				return use(view)
			}
			return nil
		})
		if err != nil || ready {
			return err
		}
		if err := f.remove(ctx, left); err != nil {
			return err
		}
		if err := f.await(ctx, began, tasks, progress); err != nil {
			return err
		}
	}
}

// leftovers is the entries that should no longer be in the index.
type leftovers struct {
	entries []*wordindex.Entry
	// offLimits is set if one is of a file that is now denied, or of a workspace that is no longer declared.
	offLimits bool
}

func compareAll(surveys []*survey, view wordindex.View) (tasks []task, left leftovers) {
	for _, s := range surveys {
		changed, gone := s.compare(view)
		tasks = append(tasks, changed...)
		left.entries = append(left.entries, gone...)
		left.offLimits = left.offLimits || slices.ContainsFunc(gone, func(entry *wordindex.Entry) bool {
			return s.workspace.AdmitByName(entry.Path, false) != nil
		})
	}
	return tasks, left
}

// addUndeclared adds the entries of the workspaces that set's policy does not have.
func (l *leftovers) addUndeclared(view wordindex.View, set workspace.Set) {
	for id, entries := range view.Entries() {
		if _, err := set.Find(id, false); fault.Is(err, fault.UnknownWorkspace) && len(entries) > 0 {
			l.entries = slices.AppendSeq(l.entries, maps.Values(entries))
			l.offLimits = true
		}
	}
}

// remove takes leftovers out of the index. Scrubbing takes time that grows with the whole index, so it is
// done only for words that are now off limits.
func (f *Finder) remove(ctx context.Context, left leftovers) error {
	if len(left.entries) == 0 {
		return nil
	}
	if err := f.stored.Remove(ctx, left.entries); err != nil || !left.offLimits {
		return err
	}
	return f.stored.Scrub(ctx)
}

// await queues some tasks and waits for them. If ctx has a deadline, it waits only for a while after began.
func (f *Finder) await(ctx context.Context, began time.Time, tasks []task, progress func(done, total int)) error {
	f.waiting.Add(1)
	defer f.waiting.Add(-1)
	added, backlog := f.queue.add(tasks)

	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	waitFor := func(queued []*task, patience time.Duration) error {
		var timeUp <-chan time.Time
		if deadline, ok := ctx.Deadline(); ok {
			timeUp = time.After(min(patience-time.Since(began), time.Until(deadline)/2))
		}
		for len(queued) > 0 {
			select {
			case <-queued[0].done:
				if queued[0].err != nil {
					return queued[0].err
				}
				queued = queued[1:]
			case <-ticker.C:
				progress(countDone(added)+countDone(backlog), len(tasks))
			case <-timeUp:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	}
	if err := waitFor(added, waitForChanged); err != nil {
		return err
	}
	return waitFor(backlog, waitForBacklog)
}

func countDone(tasks []*task) (n int) {
	for _, t := range tasks {
		select {
		case <-t.done:
			n++
		default:
		}
	}
	return n
}
