package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/workspace"
)

// A run makes one plan's steps under its workspace's lock.
//
// Steps go in batches that plan.Batch allows. A batch's intent is synced before
// its first step, and its result once the workspace has been synced, together
// with the next intent. After a crash, then, only one batch is in doubt.
type run struct {
	*Engine
	Plan
	w        workspace.Target
	report   Progress
	unlogged progress

	done, total int // steps, for report
}

// Progress is told how many steps of a run are done. It may be nil.
type Progress func(done, total int)

// A stepError is a step that failed, as opposed to a journal that did.
type stepError struct {
	step plan.Step
	err  error
}

func (e *stepError) Error() string {
	// The error's path may be a staging name, which would only puzzle.
	return fmt.Sprintf("Step %d (%s) failed: %s.", e.step.Number, e.step.Summary(), text.Escape(fault.Words(fault.Cause(e.err))))
}

// passing reports whether the step may yet succeed, and a rollback would fail too.
func (e *stepError) passing() bool {
	return errors.Is(e.err, workspace.ErrLater) || errors.Is(e.err, context.Canceled)
}

// execute runs the remaining steps, and rolls the whole plan back if one fails.
// An error means that the journal could not be kept: the plan is then left to
// be found interrupted.
func (r *run) execute() (Outcome, error) {
	outcome := Outcome{Plan: r.Plan}
	outcome.Status = store.Applied
	err := r.perform(r.Remaining(), store.Started)
	if failed, ok := errors.AsType[*stepError](err); ok && failed.passing() {
		outcome.FailedStep, outcome.Status, outcome.Cause, err = failed.step.Number, store.Interrupted, fault.From(failed.err).Code, nil
		outcome.Failure = fmt.Sprintf("%v Then finish with `remit apply %s`, or reverse with `remit undo %s`.", failed, r.ID, r.ID)
	} else if ok {
		outcome.FailedStep, outcome.Status, outcome.Failure = failed.step.Number, store.Failed, failed.Error()
		if outcome.Cause = fault.From(failed.err).Code; len(r.Steps) > 1 {
			outcome.Failure += " All else was rolled back."
		}
		err = r.rollBack()
		if stuck, ok := errors.AsType[*stepError](err); ok {
			outcome.Status, err = store.Interrupted, nil
			outcome.Failure = fmt.Sprintf("%v The rollback stopped too. %v Mend that, then finish with `remit apply %s` or reverse with `remit undo %s`.",
				failed, stuck, r.ID, r.ID)
		}
	}
	if err != nil {
		return outcome, err
	}
	return outcome, r.log(func(tx store.Tx) error { return r.conclude(tx, r.ID, outcome.Status, outcome.Failure) })
}

func (r *run) rollBack() error {
	var steps []plan.Step
	for _, done := range slices.Backward(r.InEffect()) {
		steps = append(steps, done.Step)
	}
	r.report = nil
	return r.perform(steps, store.Reverting)
}

// action returns what to do to a workspace to carry out an intent for step.
func (r *run) action(step plan.Step, intent store.State) plan.Step {
	if intent == store.Started {
		return step
	}
	back := plan.Done{Step: step, Stamp: r.Journal[step.Number].Stamp}.Reverse()
	if step.Undoes <= 0 && back.Keep != "" {
		// The step may yet run again, and its undo will need the usual slot.
		back.Keep += ".run" + strconv.Itoa(r.Runs)
	}
	return back
}

func (r *run) perform(steps []plan.Step, intent store.State) error {
	actions := make([]plan.Step, len(steps))
	for i, step := range steps {
		actions[i] = r.action(step, intent)
	}
	longest := len(actions)
	if r.w.Writer().Overlap() > 1 {
		longest = remoteBatch
	}
	r.done, r.total = 0, len(actions)
	for len(actions) > 0 {
		batch := actions[:plan.Batch(actions[:min(longest, len(actions))])]
		actions = actions[len(batch):]
		if err := r.log(func(tx store.Tx) error { return tx.Mark(r.ID, numbersOf(batch), intent) }); err != nil {
			return err
		}
		if failures := r.attempt(batch, intent); len(failures) > 0 {
			return r.abandon(batch, intent, failures)
		}
	}
	return nil
}

// remoteBatch is the longest batch where settling a step in doubt costs a request.
const remoteBatch = 128

// attempt makes a batch's steps, as many at once as may be, and begins none after
// one has failed. It returns the failures, by step number.
func (r *run) attempt(batch []plan.Step, intent store.State) map[int]error {
	var mu sync.Mutex
	failures := map[int]error{}
	for overlap := r.w.Writer().Overlap(); len(batch) > 0 && len(failures) == 0; {
		waiting := batch
		if overlap > 1 {
			waiting = batch[:plan.Independent(batch)]
		}
		batch = batch[len(waiting):]
		inParallel(min(overlap, len(waiting)), func() {
			mu.Lock()
			defer mu.Unlock()
			for len(waiting) > 0 && len(failures) == 0 {
				action := waiting[0]
				waiting = waiting[1:]
				if err := unlocked(&mu, func() error { return r.w.Writer().Do(action) }); err != nil {
					failures[action.Number] = err
					return
				}
				stamp, err := r.stamp(action, intent)
				if err != nil { // it stays in doubt, and is stamped when it is settled
					failures[action.Number] = fault.Mark(err, workspace.ErrLater)
					return
				}
				r.mark(&r.unlogged, action, after(intent, true), stamp)
				if r.done++; r.report != nil {
					r.report(r.done, r.total)
				}
			}
		})
	}
	return failures
}

// abandon accounts for the rest of a batch in which steps have failed. One that
// could not reach its service stays in doubt, to be settled when that is back.
func (r *run) abandon(batch []plan.Step, intent store.State, failures map[int]error) error {
	var first *stepError
	for _, action := range batch {
		cause, failed := failures[action.Number]
		if !failed {
			if r.Journal[action.Number].State != after(intent, true) {
				r.advance(&r.unlogged, action, intent, false)
			}
			continue
		}
		this := &stepError{action, cause}
		if first == nil || this.passing() && !first.passing() {
			first = this
		}
		if !this.passing() || errors.Is(cause, workspace.ErrRefused) {
			if err := r.account(this, intent); err != nil {
				return err
			}
		}
	}
	return first
}

// account finds out whether a step that failed took effect all the same.
func (r *run) account(failed *stepError, intent store.State) error {
	ran := false // if what is there is someone else's, however like ours it looks
	if !errors.Is(failed.err, fs.ErrExist) && !errors.Is(failed.err, workspace.ErrChanged) && !errors.Is(failed.err, workspace.ErrRefused) {
		var err error
		if ran, err = r.w.Writer().Ran(failed.step); err != nil {
			return fmt.Errorf("%s Whether it took effect cannot be told: %w", failed.Error(), err)
		}
	}
	r.advance(&r.unlogged, failed.step, intent, ran)
	if r.w.Writer().Tidy(failed.step, ran) != nil {
		r.unlogged.leave(failed.step.Number, intent)
	}
	return nil
}

// stamp describes what a step has just left, if its undo needs that. With an error,
// or for an item that is gone or may not be read, it is a stamp that nothing
// matches, so that no undo takes the item away.
func (r *run) stamp(action plan.Step, intent store.State) (string, error) {
	if intent != store.Started || !action.Stamps() {
		return "", nil
	}
	stamp, err := r.w.Stamp(action)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return "unknown", nil
	} else if err != nil {
		return "unknown", err
	}
	return stamp, nil
}

// advance notes how an intent turned out, where there will be no better chance to stamp it.
func (r *run) advance(into *progress, action plan.Step, intent store.State, ran bool) {
	stamp := ""
	if ran {
		stamp, _ = r.stamp(action, intent)
	}
	r.mark(into, action, after(intent, ran), stamp)
}

func (r *run) mark(into *progress, action plan.Step, state store.State, stamp string) {
	mark := r.Journal[action.Number]
	mark.State, mark.Stamp = state, cmp.Or(stamp, mark.Stamp)
	r.Journal[action.Number] = mark
	into.set(action.Number, state, stamp)
}

// log makes the work so far durable, and then records it along with also.
func (r *run) log(also func(store.Tx) error) error {
	if err := r.w.Writer().Sync(); err != nil {
		return err
	}
	unlogged := r.unlogged
	r.unlogged = progress{}
	return r.Store.Update(store.Durable, func(tx store.Tx) error {
		if err := unlogged.record(tx, r.Proposal); err != nil {
			return err
		}
		return also(tx)
	})
}
