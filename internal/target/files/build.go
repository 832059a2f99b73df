package files

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"remit/internal/plan"
	"remit/internal/store/blob"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// Build returns the steps that some operations on names and text would make in one workspace, and stores nothing.
// The name of each of the plan's slots is slotPrefix and a number.
func Build(ctx context.Context, w *workspace.Workspace, slotPrefix string, ops []Operation) (plan.Draft, error) {
	t, err := newTarget(blob.Folder{}, w)
	if err != nil {
		return plan.Draft{}, err
	}
	d := newDrafter(t, slotPrefix)
	d.now = time.Now()
	return d.build(ctx, ops)
}

// build expands ops into steps, in order. An operation that cannot be done is rejected, never repaired.
func (d *drafter) build(ctx context.Context, ops []Operation) (plan.Draft, error) {
	d.prefetch(pathsOf(ops, Operation.paths))
	for index, op := range ops {
		steps, rejected := len(d.Steps), len(d.Rejected)
		err := d.expand(ctx, index, op)
		if d.savesRoutine {
			if err := checkRule(index, err); err != nil {
				return plan.Draft{}, err
			}
		}
		if err := d.recordRejection(index, op.Summary, err); err != nil {
			return plan.Draft{}, err
		}
		d.noteOriginals(ctx, index, op, steps, len(d.Rejected) == rejected && len(d.skipped) == 0)
		d.noteSkipped(index)
	}
	return d.Draft, nil
}

// A resolvedOperation is an operation whose path has been followed through the simulated tree.
type resolvedOperation struct {
	Operation
	index int        // among the caller's operations
	place tree.Place // where its path leads
	step  Step       // the start of its step, for its kind to complete
}

// expand adds the steps of the operation at index to the plan.
func (d *drafter) expand(ctx context.Context, index int, op Operation) error {
	if err := op.checkFields(); err != nil {
		return err
	}
	kind := operationKinds[op.Op]
	if op.usesIDs() {
		return kind.expandByID(d, ctx, index, op)
	}

	if kind.pathIsDestination {
		d = d.toward(op)
	}
	pathErr := d.tree.CheckGiven(ctx, op.Path, kind.makesPath)
	toErr := d.toward(op).tree.CheckGiven(ctx, op.To, true)
	if err := cmp.Or(pathErr, toErr); err != nil {
		return err
	}
	place, err := d.resolve(ctx, op.Path, tree.Follow(kind.followsLink || op.Glob != ""))
	if err != nil {
		return err
	}

	step := Step{Op: op.Op, Workspace: d.name, Path: place.Path}
	if place.ViaLink && !kind.onlyReadsPath {
		step.requireReview(d.tree.ReviewReason(place.Asked))
	}
	return kind.expand(d, ctx, resolvedOperation{Operation: op, index: index, place: place, step: step})
}

// expandAsIs is for an operation whose step needs nothing but its path.
func (d *drafter) expandAsIs(ctx context.Context, op resolvedOperation) error {
	return d.add(ctx, op.step)
}

func (d *drafter) expandRename(ctx context.Context, op resolvedOperation) error {
	if err := d.checkName(*op.NewName); err != nil {
		return err
	}
	op.step.To = tree.Join(tree.Parent(op.step.Path), *op.NewName)
	return d.add(ctx, op.step)
}

func (d *drafter) expandMove(ctx context.Context, op resolvedOperation) error {
	if err := d.setFreeDestination(ctx, &op); err != nil {
		return err
	}
	return d.addMove(ctx, op.step)
}

func (d *drafter) expandCopy(ctx context.Context, op resolvedOperation) error {
	if err := d.setFreeDestination(ctx, &op); err != nil {
		return err
	}
	return d.addCopy(ctx, op.step)
}

// setFreeDestination sets where the step of a move or a copy puts its item.
func (d *drafter) setFreeDestination(ctx context.Context, op *resolvedOperation) error {
	err := d.toward(op.Operation).setDestination(ctx, &op.step, op.itemName(), op.To)
	if err != nil || op.place.Missing > 0 {
		return err
	}
	return d.settleConflict(ctx, &op.step, op.OnConflict)
}

// checkIsFile rejects an operation unless a regular file is at the place that it reads.
func checkIsFile(place tree.Place) error {
	switch {
	case place.Missing > 0:
		return nothingAt(Step{Path: place.Asked})
	case place.Info.Kind != tree.File:
		return reject(plan.InvalidOperation, "%q is not a regular file. Name one.", place.Asked)
	}
	return nil
}

// resolveGiven is resolve for a path that has not been through CheckGiven.
func (d *drafter) resolveGiven(ctx context.Context, path string, follow tree.Follow) (tree.Place, error) {
	if err := d.tree.CheckGiven(ctx, path, false); err != nil {
		return tree.Place{}, err
	}
	return d.resolve(ctx, path, follow)
}

// itemName returns the name that the operation's item keeps if it is put into another folder.
// The copy of a link's target takes the link's name.
func (op resolvedOperation) itemName() string {
	name, asked := tree.Name(op.place.Path), tree.Name(op.place.Asked)
	if op.place.ViaLink && tree.LookAlike(name) != tree.LookAlike(asked) {
		return asked
	}
	return name
}

// resolve follows a caller's path through the simulated tree.
func (d *drafter) resolve(ctx context.Context, path string, follow tree.Follow) (tree.Place, error) {
	path, err := d.locate(ctx, path)
	if err != nil {
		return tree.Place{}, err
	}
	place, err := tree.Resolve(ctx, d.sim, d.tree, path, follow)
	if err == nil && place.Dangling {
		err = reject(plan.UnknownFile,
			"%q leads through a link whose target does not exist. Use a real path.", place.Asked)
	}
	return place, err
}

// setDestination sets step.To from a caller's "to". If that ends in "/", is the root or is an id,
// it is a folder, in which the item is called name. Otherwise it is the item's new path.
func (d *drafter) setDestination(ctx context.Context, step *Step, name, to string) error {
	asked, err := d.locate(ctx, to)
	if err != nil {
		return err
	}
	folder := asked
	if d.in(step.Workspace).tree.ItemIDs {
		name = tree.Unlabel(name) // no step gives two items one name, so the new path needs no label
	}
	if asked != tree.Root && !strings.HasSuffix(filepath.ToSlash(to), "/") && !d.isID(to) {
		folder, name = tree.Split(asked)
	}

	place, err := d.resolve(ctx, folder, tree.FollowLink)
	if err != nil {
		return err
	}
	if place.Missing == 0 && place.Info.Kind != tree.Folder {
		return reject(plan.NotAFolder, "%q is not a folder. Choose another destination.", folder)
	}
	step.ToWorkspace, step.To = d.name, tree.Join(place.Path, name)
	if place.ViaLink {
		step.requireReview(d.tree.ReviewReason(tree.Join(folder, name)))
		return d.tree.Admit(ctx, tree.Join(folder, name), false)
	}
	return nil
}
