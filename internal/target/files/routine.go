package files

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A SaveAs asks for a plan's operations to stand as a routine. The zero value asks for nothing.
type SaveAs struct {
	Name  string
	Every string // such as "7d", or "" to run only on request
}

var routineName = lazyRegexp(`^[\pL\pN]([\pL\pN ._-]{0,62}[\pL\pN])?$`)

// These limit a routine. A person must be able to read all of its rules, and each run may make a plan.
const (
	maxRules = 100
	minEvery = time.Second
)

// routineOf returns the routine that a request's operations in w would be, or nil if it saves none.
func routineOf(request Request, set workspace.Set, w *workspace.Workspace) (*plan.Routine, error) {
	invalid := func(format string, args ...any) (*plan.Routine, error) {
		return nil, fault.New(fault.InvalidArgument, format, args...)
	}
	routine := &plan.Routine{Name: request.SaveAs.Name, Workspace: w.ID, Policy: set.Policy.Digest}
	switch {
	case request.SaveAs == SaveAs{}:
		return nil, nil
	case !routineName().MatchString(routine.Name):
		return invalid("save_as must name the routine, in up to 64 letters, digits and hyphens, as in tidy-downloads.")
	case len(request.Ops) > maxRules:
		return invalid("A routine has at most %d operations. Use move_matching.", maxRules)
	}
	var err error
	if request.SaveAs.Every != "" {
		if routine.Every, err = text.ParseAge(request.SaveAs.Every); err != nil || routine.Every < minEvery {
			return invalid("every is the time between runs. Write one such as 7d or 12h.")
		}
	}

	for i, op := range request.Ops {
		if err := op.checkFields(); err != nil {
			return invalid("ops[%d] cannot be part of a routine: %v", i, err)
		}
		if !operationKinds[op.Op].inRoutines || op.usesIDs() {
			return invalid("A routine may only move, rename, copy and trash, by path, and ops[%d] does not. "+
				"Propose that one by itself. Missing folders are made in any case.", i)
		}
		for _, id := range []string{w.ID, cmp.Or(op.ToWorkspace, w.ID)} {
			if declared, err := set.Find(id, false); err == nil && !set.KindOf(declared).Local {
				return invalid("A routine works only in folders on this machine, which %q is not. Leave out save_as.", id)
			}
		}
		routine.Rules = append(routine.Rules, op.rule())
	}
	routine.Operations, err = json.Marshal(request.Ops)
	return routine, err
}

// RoutineOperations returns the operations of a routine that Propose saved.
func RoutineOperations(routine plan.Routine) (ops []Operation, err error) {
	if err := json.Unmarshal(routine.Operations, &ops); err != nil {
		return nil, fmt.Errorf("reading the operations of a routine: %w", err)
	}
	return ops, nil
}

// checkRule fails if err, the error of a whole operation that is to stand in a routine, would come back in every run.
func checkRule(index int, err error) error {
	passing := []plan.Reason{plan.UnknownFile, plan.NoMatch, plan.DestinationExists, plan.Changed}
	if rejected := asRejection(err); rejected != nil && !slices.Contains(passing, rejected.reason) {
		return fault.New(fault.InvalidArgument, "ops[%d] cannot be part of a routine. %s", index, rejected.detail)
	}
	return nil
}

// smallFolder is the most files that a routine takes in one folder without a person.
const smallFolder = 30

// guardRoutine makes a checked step of a routine wait for a person if it takes a large folder or an unfinished
// download. A rule that names a path does not show what will be there.
func (d *drafter) guardRoutine(ctx context.Context, step *Step) error {
	if step.Contents.Files > smallFolder && !tree.IsPackage(tree.Name(step.Path)) {
		step.requireReview("it takes a folder of " + text.Count(step.Contents.Files, "file"))
		return nil
	}
	unfinished, err := d.in(step.Workspace).holdsDownload(ctx, step.Path)
	if unfinished {
		step.requireReview("it takes an unfinished download")
	}
	return err
}

// holdsDownload reports whether an item is, or holds, one that is named as an unfinished download.
func (c *checker) holdsDownload(ctx context.Context, path string) (bool, error) {
	if (tree.Downloads{}).Unfinished(tree.Name(path), 1) {
		return true, nil
	}
	item, err := c.sim.find(ctx, path)
	if err != nil || item.info.Kind != tree.Folder || tree.IsPackage(item.name) || c.tree.Admit(ctx, path, true) != nil {
		return false, err
	}
	entries, err := c.sim.List(ctx, path)
	for _, entry := range entries {
		if found, err := c.holdsDownload(ctx, tree.Join(path, entry.Name)); found || err != nil {
			return found, err
		}
	}
	return false, err
}
