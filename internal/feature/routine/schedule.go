package routine

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/store"
	"remit/internal/target/files"
)

// A server looks at when routines are due every pollInterval, which costs one small query. One that is due and that
// it cannot run, it looks at again only after recheckInterval.
const (
	pollInterval    = 2 * time.Second
	recheckInterval = time.Minute
)

// Serve runs routines as they fall due, until ctx ends. It leaves to others a routine that has stopped, or whose
// workspaces it does not serve.
func (r Runner) Serve(ctx context.Context, logger *slog.Logger) {
	var looked time.Time // when it last tried all that were due
	warned := map[string]bool{}
	for {
		now := r.Now()
		records, _ := r.Store.Routines() // a store that fails does so for every call too, which reports it
		if slices.ContainsFunc(records, func(record store.Routine) bool {
			isNews := record.NextRun.After(looked) || now.Sub(looked) > recheckInterval
			return isNews && !record.NextRun.After(now)
		}) {
			looked = now
			r.runDueAndLog(ctx, logger, warned)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

// runDueAndLog runs what is due. It warns of each routine that has stopped, unless warned has the id of its plan.
func (r Runner) runDueAndLog(ctx context.Context, logger *slog.Logger, warned map[string]bool) {
	// While the policy is not trusted nothing runs, and every call says so.
	results, _ := r.RunDue(ctx, func(routine engine.Routine) bool {
		if routine.Stopped != "" && !warned[routine.Record.ProposalID] {
			warned[routine.Record.ProposalID] = true
			logger.Warn("a routine has stopped", "routine", routine.Name, "reason", routine.Stopped)
		}
		return r.canRun(routine)
	})
	for _, result := range results {
		if result.Err != nil {
			logger.Warn("a routine did not run", "routine", result.Name, "error", audit.Scrub(result.Err.Error()))
		} else {
			logger.Info("a routine ran", "routine", result.Name)
		}
	}
}

// canRun reports whether a routine has not stopped, and its workspaces are on offer as it needs them.
func (r Runner) canRun(routine engine.Routine) bool {
	set, setErr := r.Workspaces()
	ops, opsErr := files.RoutineOperations(routine.Routine)
	if setErr != nil || opsErr != nil || routine.Stopped != "" {
		return false
	}
	if _, err := set.Find(routine.Workspace, files.ChangesOwnWorkspace(ops, routine.Workspace)); err != nil {
		return false
	}
	return !slices.ContainsFunc(files.OtherWorkspaces(ops, routine.Workspace), func(id string) bool {
		_, err := set.Find(id, true)
		return err != nil
	})
}
