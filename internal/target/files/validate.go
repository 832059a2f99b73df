package files

import (
	"context"
	"slices"

	"remit/internal/plan"
	"remit/internal/tree"
)

// Validate implements engine.Target. It replays the steps in a simulation of the tree as it is now.
func (t *target) Validate(ctx context.Context, steps []plan.Step, skip []int) (plan.Verdict, error) {
	v := validator{checker: newCheckers(t), skip: map[int]bool{}, gone: map[int]bool{}}
	for _, c := range v.all {
		c.rechecking = true
	}
	for _, number := range skip {
		v.skip[number] = true
	}
	v.prefetch(pathsOf(steps, pathsOfStep))

	for _, envelope := range steps {
		step := StepOf(envelope)
		err := v.replay(ctx, step)
		if err == nil {
			continue
		}
		v.drop(step)
		if v.skip[step.Number] {
			continue
		}
		stale, err := Rejection(step.Number, step.summary(), err)
		if err != nil {
			return plan.Verdict{}, err
		}
		v.Stale = append(v.Stale, stale)
	}
	v.Runnable = steps
	if len(v.gone) > 0 {
		isGone := func(step plan.Step) bool { return v.gone[step.Number] }
		v.Runnable = withoutUnusedFolders(slices.DeleteFunc(slices.Clone(steps), isGone))
	}
	return v.Verdict, nil
}

// unshownDiff is what the first release stored in place of the text of some writes.
const unshownDiff = "Binary content differs.\n"

// A validator checks stored steps again, in order, and collects the verdict on them.
type validator struct {
	*checker
	plan.Verdict
	skip    map[int]bool
	gone    map[int]bool // the numbers of the steps that will not run
	dropped tree.PathSet // the paths at which later steps will not find what was planned
}

// drop notes the paths at which a step that will not run leaves the tree other than planned.
func (v *validator) drop(step Step) {
	v.gone[step.Number] = true
	if step.MakesFolder() {
		// If the folder is missing, the steps that need it fail by themselves. If it exists now, they can use it.
		return
	}
	v.dropped.Add(step.qualifiedDestination())
	if !step.Copies() {
		v.dropped.Add(step.qualifiedPath())
	}
}

// dependsOnDropped reports whether a step needs one that will not run.
func (v *validator) dependsOnDropped(step Step) bool {
	takesContents := step.Removes() || step.Copies()
	if path := step.qualifiedPath(); v.dropped.Covers(path) || takesContents && v.dropped.Below(path) {
		return true
	}
	isGone := func(number int) bool { return v.gone[number] }
	isDropped := func(source Source) bool { return v.dropped.Covers(plan.Qualify(source.Workspace, source.Path)) }
	return slices.ContainsFunc(step.Needs, isGone) || slices.ContainsFunc(step.Sources, isDropped)
}

// replay checks one stored step, and makes it in the simulated tree if it can still run.
func (v *validator) replay(ctx context.Context, step Step) error {
	if v.skip[step.Number] || v.dependsOnDropped(step) {
		return reject(plan.Changed, "It depends on a step that will not run.")
	}
	if !step.Reverts() && step.Diff == unshownDiff {
		return reject(plan.Changed, "Its preview does not show the text that it writes. Propose again.")
	}

	checked, missing, err := v.check(ctx, step)
	if err != nil {
		return err
	}
	if missing > 0 {
		return reject(plan.Changed, "The folder %q is not there. Propose again.", tree.Parent(step.Destination()))
	}
	if checked.ByCopy != step.ByCopy {
		return reject(plan.Changed, "The disks of the two workspaces have changed. Propose again.")
	}
	if v.ReviewReason == "" {
		v.ReviewReason = checked.ReviewReason
	}
	if step.Moves() {
		v.dropped.Move(step.qualifiedPath(), step.qualifiedDestination())
	}
	return v.commit(ctx, checked)
}

// withoutUnusedFolders drops the steps that make a missing parent which no remaining step needs.
func withoutUnusedFolders(steps []plan.Step) []plan.Step {
	var needed tree.PathSet
	var carried tree.PathSet // folders that are moved or copied, and in which a later step needs something
	var staying []plan.Step
	for _, envelope := range slices.Backward(steps) {
		step := StepOf(envelope)
		path, to := step.qualifiedPath(), step.qualifiedDestination()
		if step.Implied && !needed.Below(path) && !needed.Has(path) && !carried.Covers(path) {
			continue
		}
		if (step.Moves() || step.Copies()) && (needed.Below(to) || carried.Covers(to)) {
			carried.Add(path)
		}
		for _, path := range step.qualifiedPaths() {
			needed.Add(path)
		}
		staying = append(staying, envelope)
	}
	slices.Reverse(staying)
	return staying
}
