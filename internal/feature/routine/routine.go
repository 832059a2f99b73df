// Package routine runs the routines that a person has approved. Each run is an ordinary plan, made from
// exactly the routine's operations. The engine decides whether the routine's approval covers that plan.
package routine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"remit/internal/audit"
	"remit/internal/document/extract"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/target/files"
	"remit/internal/text"
	"remit/internal/workspace"
)

// runKind is the kind of a plan that is a later run of a routine.
const runKind = "routine"

// retryAfter is how soon a run is tried again if it could not even be planned, as when a disk is away.
const retryAfter = time.Hour

// A Runner runs routines for one command or server.
type Runner struct {
	*engine.Engine
	Actor     audit.Actor
	Documents *extract.Service
	// Workspaces returns the workspaces on offer now, as propose_operations may reach them.
	Workspaces func() (workspace.Set, error)
}

// A Result is how one run ended.
type Result struct {
	Name    string
	Summary string // a sentence, if Err is nil
	Err     error
}

// Find returns the routine with a name.
func Find(session engine.Session, name string) (engine.Routine, error) {
	routines, err := session.Routines()
	if err != nil {
		return engine.Routine{}, err
	}
	if i := slices.IndexFunc(routines, func(r engine.Routine) bool { return r.Name == name }); i >= 0 {
		return routines[i], nil
	}
	return engine.Routine{}, fault.New(fault.NotFound,
		"There is no routine %.100q. `remit routine list` shows them all.", name)
}

// Run runs one routine now, whether or not it is due.
func (r Runner) Run(ctx context.Context, name string) Result {
	result, _ := r.runIf(ctx, name, func(engine.Routine) bool { return true })
	return result
}

// ErrReplaced says that a routine is no longer the one that a person was shown.
var ErrReplaced = fault.New(fault.PlanStale,
	"That routine has been replaced since it was shown, so nothing was done. Reload the page, and look again.")

// RunShown is Run for a caller that writes the closing row of entry itself. It runs the routine only if that is
// still the one that the plan approvedIn saved.
func (r Runner) RunShown(ctx context.Context, entry *audit.Entry, name, approvedIn string) error {
	entry.Subject = name
	isShown := func(routine engine.Routine) bool { return routine.Record.ProposalID == approvedIn }
	_, err := r.lockAndRun(ctx, entry, name, isShown)
	if errors.Is(err, errNotWanted) {
		return ErrReplaced
	}
	return err
}

// RunDue runs each routine that is due and that chosen accepts. Of several processes that do so at once, only
// one runs each.
func (r Runner) RunDue(ctx context.Context, chosen func(engine.Routine) bool) ([]Result, error) {
	set, err := r.Workspaces()
	if err != nil {
		return nil, err
	}
	routines, err := engine.Session{Engine: r.Engine, Workspaces: set}.Routines()
	isDue := func(routine engine.Routine) bool {
		return routine.Every > 0 && !routine.Record.NextRun.After(r.Now()) && chosen(routine)
	}
	var results []Result
	for _, routine := range routines {
		if !isDue(routine) {
			continue
		}
		if result, ran := r.runIf(ctx, routine.Name, isDue); ran {
			results = append(results, result)
		}
	}
	return results, err
}

// runIf runs a routine if wanted accepts it as it stands once no other run is under way.
func (r Runner) runIf(ctx context.Context, name string, wanted func(engine.Routine) bool) (result Result, ran bool) {
	entry := r.Begin(r.Actor, "routine")
	entry.Subject = name
	result.Name = name
	result.Summary, result.Err = r.lockAndRun(ctx, &entry, name, wanted)
	if errors.Is(result.Err, errNotWanted) {
		return result, false
	}
	result.Err = r.Close(entry, result.Err)
	return result, true
}

// errNotWanted means that another process has run or replaced a routine while this one waited for the lock.
var errNotWanted = errors.New("the routine is no longer one to run")

func (r Runner) lockAndRun(
	ctx context.Context, entry *audit.Entry, name string, wanted func(engine.Routine) bool,
) (string, error) {
	session := engine.Session{Engine: r.Engine, Entry: entry}
	held, err := session.LockRoutines(ctx)
	if err != nil {
		return "", err
	}
	defer held.Release()
	if session.Workspaces, err = r.Workspaces(); err != nil {
		return "", err
	}
	routine, err := Find(session, name)
	switch {
	case err != nil:
		return "", err
	case !wanted(routine):
		return "", errNotWanted
	case routine.Stopped != "":
		return "", fault.New(fault.ApprovalInvalid, "%s", StoppedNote(routine))
	}

	// The next run is set first, so that a crash in this one cannot make it run over and over. Nor can a
	// replica that has lost the lock since it found the routine due set it, and so that one does not run it again.
	began := r.Now()
	err = r.record(held, routine, began.Add(routine.Every), began, "It was begun, and did not finish.")
	if err != nil {
		return "", err
	}
	summary, err := r.proposeAndApply(ctx, session, routine)
	next, outcome := began.Add(routine.Every), summary
	if err != nil {
		outcome = fault.From(err).Message
		if entry.ProposalID == "" {
			next = began.Add(min(routine.Every, retryAfter))
		}
	}
	return summary, errors.Join(err, r.record(held, routine, next, began, outcome))
}

func (r Runner) record(held engine.Hold, routine engine.Routine, next, began time.Time, outcome string) error {
	routine.Record.NextRun = next
	routine.Record.LastRun = began
	routine.Record.LastResult = outcome
	return held.Update(r.Store, func(tx store.Tx) error { return tx.SetLastRun(routine.Record) })
}

func (r Runner) proposeAndApply(ctx context.Context, session engine.Session, routine engine.Routine) (string, error) {
	request := files.Request{Request: engine.Request{Kind: runKind}, IsRun: true}
	request.Notes = []string{fmt.Sprintf("It is a run of the routine %q.", routine.Name)}
	if err := session.WithdrawRuns(routine); err != nil { // this run takes in their work
		return "", err
	}

	p, err := r.propose(ctx, session.ForRun(routine), routine, request)
	switch {
	case errors.Is(err, engine.ErrNothingToDo):
		return strings.Join(append([]string{"There was nothing to do."}, p.Notes...), " "), nil
	case err != nil:
		return "", err
	case !engine.Runnable(p):
		return "", fault.New(fault.PlanRejected, "Nothing could be done. `remit show %s` says why.", p.ID)
	case p.ReviewReason != "":
		return "", fault.New(fault.ApprovalRequired, "%[1]s waits for a person, since %[2]s. "+
			"Nothing has changed. Review it with `remit approve %[1]s --apply`.", p.ID, p.ReviewReason)
	}

	outcome, err := session.Apply(context.WithoutCancel(ctx), p.ID, nil)
	if err != nil || outcome.Err() != nil {
		return "", errors.Join(err, outcome.Err())
	}
	summary := fmt.Sprintf("Applied %s. ", text.Count(p.StepCount, "step"))
	if p.RejectedCount > 0 {
		summary += fmt.Sprintf("%d more could not be done: `remit show %s` says why. ", p.RejectedCount, p.ID)
	}
	return summary + "To reverse: remit undo " + p.ID, nil
}

// Renew proposes a routine again, for a person to approve under the present policy.
func (r Runner) Renew(ctx context.Context, entry *audit.Entry, name string) (store.Proposal, error) {
	set, err := r.Workspaces()
	if err != nil {
		return store.Proposal{}, err
	}
	session := engine.Session{Engine: r.Engine, Workspaces: set, Entry: entry}
	routine, err := Find(session, name)
	if err != nil {
		return store.Proposal{}, err
	}
	request := files.Request{Request: engine.Request{Kind: files.ProposalKind}, SaveAs: files.SaveAs{Name: name}}
	if routine.Every > 0 {
		request.SaveAs.Every = routine.Every.String()
	}
	return r.propose(ctx, session.Limited(), routine, request)
}

// PendingRenewal returns the id of a waiting plan that would let a routine stand again, unchanged, under
// the present policy. It is "" if there is none.
func PendingRenewal(session engine.Session, routine engine.Routine) (string, error) {
	pending, err := session.Store.Proposals(store.Pending)
	if err != nil || session.Workspaces.Policy == nil {
		return "", err
	}
	renewed := routine.Routine
	renewed.Policy = session.Workspaces.Policy.Digest
	stored, err := json.Marshal(renewed)
	if i := slices.IndexFunc(pending, func(p store.Proposal) bool { return p.Routine == string(stored) }); i >= 0 {
		return pending[i].ID, nil
	}
	return "", err
}

// propose completes request with a routine's operations, and stores their plan.
func (r Runner) propose(
	ctx context.Context, session engine.LimitedSession, routine engine.Routine, request files.Request,
) (p store.Proposal, err error) {
	if request.Ops, err = files.RoutineOperations(routine.Routine); err != nil {
		return p, err
	}
	session.Entry.Workspace = routine.Workspace
	w, err := session.Workspaces.Open(ctx, routine.Workspace, files.ChangesOwnWorkspace(request.Ops, routine.Workspace))
	if err != nil {
		return p, err
	}
	defer w.Close()
	request.Documents = r.Documents
	return files.Propose(ctx, session, w, request)
}

// StoppedNotes says of each routine that has stopped why, and what to do.
func StoppedNotes(session engine.Session) (notes []string, err error) {
	routines, err := session.Routines()
	for _, routine := range routines {
		if routine.Stopped != "" {
			notes = append(notes, StoppedNote(routine))
		}
	}
	return notes, err
}

// StoppedNote says why a routine has stopped, and what to do.
func StoppedNote(routine engine.Routine) string {
	return fmt.Sprintf("The routine %[1]q has stopped, since %[2]s. "+
		"A person can approve it again with `remit routine renew %[1]q`.", routine.Name, routine.Stopped)
}
