package files

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

// A Done is a step that has taken effect.
type Done struct {
	Step
	Receipt string // the fingerprint of its result if its kind is fingerprinted, or for a move by copy its Expect
}

func doneOf(done plan.Done) Done { return Done{Step: StepOf(done.Step), Receipt: done.Receipt} }

// Reverse returns the step that takes d back. That step expects to find what d left.
func (d Done) Reverse() Step {
	back := Step{
		Number:    d.Number,
		Undoes:    d.Number,
		Workspace: d.destinationWorkspace(),
		Path:      d.Destination(),
		Keep:      d.Keep,
		Disk:      d.Disk,
		Remote:    d.Remote,
		Contents:  Contents{ReadOnly: d.Contents.ReadOnly},
	}
	stepKinds[d.Op].reverse(d, &back)
	return back
}

// Restorations returns the steps that would bring back what some steps have kept in Remit's home.
func Restorations(inEffect []plan.Done) (steps []Step) {
	for _, envelope := range inEffect {
		if _, ofFiles := asFileStep(envelope.Step); !ofFiles {
			continue
		}
		if done := doneOf(envelope); done.Keeps() && done.Remote.Item == "" {
			steps = append(steps, done.Reverse())
		}
	}
	return steps
}

// Undo implements engine.Target. It reverses the last step first. A step whose reverse
// would lose later work is rejected under its own number, and the others stand.
func (t *target) Undo(ctx context.Context, request plan.UndoRequest) (plan.Draft, error) {
	d := newDrafter(t, request.ChainID+"/"+request.ID+"-")
	d.maxSteps = -1 // whatever was allowed to run can be reversed
	d.Steps = slices.Grow(d.Steps, len(request.Done))
	d.prefetch(pathsOf(request.Done, func(done plan.Done) []string { return pathsOfStep(done.Step) }))
	later := map[*checker]*laterPlans{}
	for i, c := range d.all {
		later[c] = &laterPlans{request: request, workspace: i}
	}

	var stuck tree.PathSet // the paths at which a step stays in effect
	// A step's reverse needs the reverse of each step that needed it. Both maps are by the needed step's number.
	needs := map[int][]int{}
	stillNeeded := map[int]bool{} // by a step that stays in effect
	for _, envelope := range slices.Backward(request.Done) {
		done := t.withPresentIDs(doneOf(envelope))
		back := done.Reverse()
		// If a later step stays in effect at this path, what is there is not what this step left. If one
		// stays in effect beneath it, the folder must not move, since a second undo will need it there.
		path := back.qualifiedPath()
		blocked := !back.RemovesEmptyFolder() && (stuck.Covers(path) || back.To != "" && stuck.Below(path))
		back.Needs = needs[done.Number]
		var err error
		switch from := d.within(back.Workspace); {
		case done.Irreversible != "":
			err = reject(plan.UnverifiableParent, "This step cannot be undone: %s.", done.Irreversible)
		case blocked || stillNeeded[done.Number]:
			err = reject(plan.Changed, "A later step at %q cannot be undone, so this one stays too.", back.Path)
		default:
			err = from.addReverse(ctx, back, done, later[from.checker])
		}

		if err != nil && back.Creates() {
			stuck.Add(back.qualifiedDestination())
		}
		for _, number := range done.Needs {
			if err != nil {
				stillNeeded[number] = true
			} else {
				needs[number] = append(needs[number], len(d.Steps))
			}
		}
		if err := d.recordRejection(done.Number, back.summary, err); err != nil {
			return plan.Draft{}, err
		}
	}
	return d.Draft, nil
}

// withPresentIDs returns a step with its workspaces called what they are now.
func (t *target) withPresentIDs(done Done) Done {
	for _, name := range []*string{&done.Workspace, &done.ToWorkspace} {
		if *name != "" {
			*name = t.side(*name).workspace.ID
		}
	}
	return done
}

// addReverse adds back, the reverse of done, after the checks that only a reverse needs.
func (d *drafter) addReverse(ctx context.Context, back Step, done Done, later *laterPlans) error {
	switch {
	case back.Moves():
		if done.ByCopy { // the copy has an id of its own, and may have a coarser time
			ofCopy := Expect{Kind: done.Expect.Kind}
			_ = json.Unmarshal([]byte(done.Receipt), &ofCopy) // without a receipt, less is assumed
			done.Expect = ofCopy
		}
		if err := d.checkMovedItem(ctx, &back, done.Step, later); err != nil {
			return err
		}
	case back.Reverts():
		d.acceptSharedSlot(ctx, &back)
		if back.Made != nil {
			break // a document's bytes would tell a person nothing
		}
		var err error
		if back.Diff, err = d.revertDiff(ctx, back); err != nil {
			return err
		}
	}
	return d.add(ctx, back)
}

// acceptSharedSlot handles a revert whose kept version has a hard link in some folder, and has been
// changed through it. The revert then brings back the changed content, with a warning and a review.
func (d *drafter) acceptSharedSlot(ctx context.Context, revert *Step) {
	if info, err := d.tree.backend.Kept().Stat(ctx, revert.From); err != nil || info.Links < 2 {
		return
	}
	sum, err := tree.HashFile(ctx, d.tree.backend.Kept(), revert.From)
	if err == nil && sum != revert.Hash {
		revert.Hash = sum
		revert.warn(
			"the earlier version has been changed through its other name (a hard link), and comes back as it is now")
		revert.requireReview("it does not bring back what was there")
	}
}

// revertDiff returns the diff that a revert shows. It is empty if either version cannot be read,
// since check then rejects the step and says why.
func (d *drafter) revertDiff(ctx context.Context, step Step) (string, error) {
	read := func(src tree.Source, path string) ([]byte, error) {
		file, err := src.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return tree.ReadFile(file, d.maxWriteBytes)
	}
	if _, err := d.resolveStepPath(ctx, step.Path); err != nil {
		return "", nil // check reports it
	}
	now, nowErr := read(d.sim, step.Path)
	earlier, earlierErr := read(d.tree.backend.Kept(), step.From)
	switch {
	case errors.Is(earlierErr, tree.ErrTooLarge), errors.Is(nowErr, tree.ErrTooLarge) && earlierErr == nil:
		return "", reject(plan.InvalidOperation,
			"%q is or was over %d bytes (limits.max_write_bytes), so the change cannot be shown. "+
				"Raise that limit, and undo again.", step.Path, d.maxWriteBytes)
	case nowErr != nil || earlierErr != nil:
		return "", nil // check reports it
	}
	return text.Diff(now, earlier, ""), nil
}
