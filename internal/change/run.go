package change

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tree"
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
	w        *workspace.Workspace
	report   Progress
	unlogged progress
}

// Progress is told how many steps of a run are done. It may be nil.
type Progress func(done, total int)

// A stepError is a step that failed, as opposed to a journal that did.
type stepError struct {
	step plan.Step
	err  error
}

func (e *stepError) Error() string {
	err := e.err
	if about, ok := errors.AsType[*fs.PathError](err); ok {
		err = about.Err // its path may be a staging name, which would only puzzle
	}
	return fmt.Sprintf("Step %d (%s) failed: %s.", e.step.Number, e.step.Summary(), text.Escape(err.Error()))
}

// execute runs the remaining steps, and rolls the whole plan back if one fails.
// An error means that the journal could not be kept: the plan is then left to
// be found interrupted.
func (r *run) execute() (Outcome, error) {
	outcome := Outcome{Plan: r.Plan}
	outcome.Status = store.Applied
	err := r.perform(r.Remaining(), store.Started)
	if failed, ok := errors.AsType[*stepError](err); ok {
		outcome.FailedStep, outcome.Status, outcome.Failure = failed.step.Number, store.Failed, failed.Error()+" All else was rolled back."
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
	for done := 0; done < len(actions); {
		batch := actions[done : done+plan.Batch(actions[done:])]
		if err := r.log(func(tx store.Tx) error { return tx.Mark(r.ID, numbersOf(batch), intent) }); err != nil {
			return err
		}
		for i, action := range batch {
			if err := r.w.Writer().Do(action); err != nil {
				return r.abandon(batch[i:], intent, err)
			}
			r.advance(&r.unlogged, action, intent, true)
			if done++; r.report != nil {
				r.report(done, len(actions))
			}
		}
	}
	return nil
}

// abandon accounts for a batch whose first step has failed.
func (r *run) abandon(batch []plan.Step, intent store.State, cause error) error {
	failed := &stepError{batch[0], cause}
	ran, err := r.w.Writer().Ran(batch[0])
	if errors.Is(cause, fs.ErrExist) || errors.Is(cause, workspace.ErrChanged) {
		ran, err = false, nil // what is there is someone else's, however like ours it looks
	}
	if err != nil {
		return fmt.Errorf("%s Whether it took effect cannot be told: %w", failed.Error(), err)
	}
	r.advance(&r.unlogged, batch[0], intent, ran)
	if r.w.Writer().Tidy(batch[0], ran) != nil {
		r.unlogged.leave(batch[0].Number, intent)
	}
	for _, action := range batch[1:] {
		r.advance(&r.unlogged, action, intent, false)
	}
	return failed
}

// advance notes how an intent turned out.
func (r *run) advance(into *progress, action plan.Step, intent store.State, ran bool) {
	mark, stamp := r.Journal[action.Number], ""
	if ran && intent == store.Started && action.Stamps() {
		var err error
		if stamp, err = tree.Stamp(r.w.Planning().Live(), action.Target()); err != nil {
			stamp = "unknown" // which nothing matches, so no undo takes the item away
		}
		mark.Stamp = stamp
	}
	mark.State = after(intent, ran)
	r.Journal[action.Number] = mark
	into.set(action.Number, mark.State, stamp)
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
