package files

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"remit/internal/plan"
	"remit/internal/tree"
)

// checkDestination checks that a step's destination is free for item, which is nil for a new one. It
// returns how many folders above the destination are missing.
func (c *checker) checkDestination(ctx context.Context, step Step, item *node) (int, error) {
	destination := step.Destination()
	if item != nil && destination != step.Path && !step.crosses() {
		if _, inside := tree.Within(step.Path, destination); inside {
			return 0, reject(plan.Cycle, "%q cannot go inside itself. Choose a folder outside it.", step.Path)
		}
	}
	place, err := c.resolveStepPath(ctx, destination)
	_, folderErr := c.sim.folder(ctx, tree.Parent(destination))
	if errors.Is(err, tree.ErrAmbiguous) && folderErr == nil {
		// Several items have the destination's name, so it is taken.
		place = tree.Place{Path: destination}
		err = nil
	}
	if err != nil {
		return 0, err
	}

	// A destination that leads to the item itself is free, since the step changes only the name's
	// case or Unicode form.
	leadsToItem := step.Moves() && !step.crosses() && place.Path == step.Path && destination != step.Path
	if place.Missing == 0 && !leadsToItem {
		return 0, destinationTaken(step, place)
	}
	if tree.Parent(place.Path) != tree.Parent(destination) {
		return 0, reject(plan.Changed,
			"A folder on the way to %q is now spelled otherwise. Propose again.", destination)
	}
	isFolder := step.MakesFolder() || item != nil && item.info.Kind.Enterable()
	if err := c.tree.Admit(ctx, destination, isFolder); err != nil {
		return 0, err
	}
	if err := c.checkNewName(ctx, step, item); err != nil {
		return 0, err
	}

	missing := max(place.Missing-1, 0)
	if step.Moves() && !step.crosses() {
		err = c.checkMove(ctx, step, item, missing)
	}
	return missing, err
}

// destinationTaken rejects a step because something is at its destination, and says what to do instead.
func destinationTaken(step Step, place tree.Place) error {
	advice := "Choose another name, or move or trash it first."
	switch {
	case step.MakesFolder() && place.Info.Kind == tree.Folder:
		advice = "It can be used as it is."
	case step.Restores():
		advice = "Rename or move what is there now, and try again."
	case step.Op == Extract:
		advice = `Choose another folder, or pass on_conflict: "number" or "skip".`
	case step.writesWholeFile() && place.Info.Kind == tree.File:
		advice = "Pass overwrite: true to replace it."
	case step.Undoes == 0 && !step.Renames() && step.To != "" && place.Info.Kind == tree.Folder:
		advice = `To put something into that folder, end "to" with "/".`
	case step.Undoes == 0 && !step.Renames() && step.To != "":
		advice = `Choose another name, move or trash it first, or pass on_conflict: "number" or "skip".`
	}
	return reject(plan.DestinationExists, "%q already exists. %s", place.Path, advice)
}

// checkMove rejects a move that is impossible although its destination is free: one to another
// mount, or one into a folder that an earlier step has moved into the item.
func (c *checker) checkMove(ctx context.Context, step Step, item *node, missing int) error {
	folder := tree.Parent(step.To)
	from, fromErr := c.sim.mountFor(ctx, step.Path)
	to, toErr := c.sim.mountFor(ctx, step.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if from.Number != to.Number || c.sim.device(ctx, step.Path) != c.sim.device(ctx, step.To) {
		return reject(plan.InvalidOperation,
			"%q is on another disk or mount. Copy the item there, then trash the original.", folder)
	}
	// After "a into b/", a caller who says "b into a/" means the folder that is
	// now inside b, not a new one of the same name.
	for range missing {
		if item.contains(c.movedFolders[folder]) {
			return reject(plan.Cycle,
				"An earlier step moves %q into %q, so the reverse is impossible.", folder, step.Path)
		}
		folder = tree.Parent(folder)
	}
	return nil
}

// checkNewName checks the name at a step's destination. An item may always keep the name that it has on
// its own disk, and an undo may bring any name back.
func (c *checker) checkNewName(ctx context.Context, step Step, item *node) error {
	if step.Undoes != 0 {
		return nil
	}
	name := tree.Name(step.Destination())
	isNew := item == nil || name != tree.Name(step.Path) || c.isTransfer(&step)
	if isNew {
		if err := c.checkName(name); err != nil {
			return err
		}
	}
	if c.sim.disk == nil {
		return nil
	}

	from, fromErr := c.in(step.Workspace).sim.mountFor(ctx, step.Path)
	to, toErr := c.sim.mountFor(ctx, step.Destination())
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if to.WindowsNames {
		if err := c.checkNoAlias(ctx, step.Destination()); err != nil {
			return err
		}
	}
	if !isNew && from.Number == to.Number {
		return nil
	}
	return checkStorable(name, to)
}

// checkName rejects a name that no new item may have, on any disk or on this backend.
func (c *checker) checkName(name string) error {
	var problem string
	switch {
	case name == "" || name == "." || name == "..":
		problem = "is not a name"
	case strings.ContainsAny(name, `/\`):
		problem = "holds a separator"
	case strings.ContainsFunc(name, isControlOrDirection):
		problem = "holds a control or direction character"
	case name != strings.TrimSpace(name):
		problem = "starts or ends with a space"
	case strings.HasSuffix(name, "."):
		problem = "ends with a dot"
	default:
		return c.tree.backend.CheckName(name)
	}
	return reject(plan.InvalidName, "%q %s. Choose another name.", name, problem)
}

func isControlOrDirection(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
