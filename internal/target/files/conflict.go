package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

// OnConflict says what an operation does where its destination is taken. The default is to reject it.
type OnConflict string

// The other choices.
const (
	NumberOnConflict OnConflict = "number" // take a name such as "a (2).pdf"
	SkipOnConflict   OnConflict = "skip"   // leave it out, and say so in a note
)

// errSkipped is how settleConflict says that a step is left out on request.
var errSkipped = errors.New("its destination is taken")

// settleConflict gives a step that is being drafted a free destination, or fails with errSkipped, if its own is
// taken and the operation asks for that. Otherwise it leaves the step for its check to judge.
func (d *drafter) settleConflict(ctx context.Context, step *Step, how OnConflict) error {
	if how != NumberOnConflict && how != SkipOnConflict {
		return nil
	}
	if err := d.place(step); err != nil {
		return err
	}
	if !d.isTaken(ctx, step) {
		return nil
	}
	wanted := step.qualifiedDestination()
	if how == SkipOnConflict {
		d.skipped = append(d.skipped, plan.DescribePath(step.destinationWorkspace(), step.Destination()))
		return errSkipped
	}

	destination := &step.Path
	if step.To != "" {
		destination = &step.To
	}
	item, err := d.in(step.Workspace).sim.find(ctx, step.Path)
	isFolder := step.To != "" && err == nil && item.info.Kind == tree.Folder && !tree.IsPackage(item.name)
	folder, name := tree.Split(*destination)
	for n := max(d.lastNumber[wanted], 2); d.isTaken(ctx, step); n++ {
		*destination = tree.Join(folder, numbered(name, n, isFolder))
		d.lastNumber[wanted] = n
	}
	return ctx.Err()
}

// isTaken reports whether another item than the step's own is at its destination.
func (d *drafter) isTaken(ctx context.Context, step *Step) bool {
	place, err := d.destinationOf(step).resolveStepPath(ctx, step.Destination())
	if err != nil {
		_, folderErr := d.destinationOf(step).sim.folder(ctx, tree.Parent(step.Destination()))
		return errors.Is(err, tree.ErrAmbiguous) && folderErr == nil
	}
	isOwnItem := step.Moves() && !step.crosses() && place.Path == step.Path
	return place.Missing == 0 && !isOwnItem
}

// numbered puts a number in a name, before its extension.
func numbered(name string, n int, isFolder bool) string {
	stem, extension := tree.CutExtension(name)
	if isFolder || extension == "" {
		return fmt.Sprintf("%s (%d)", name, n)
	}
	if inner, tar := tree.CutExtension(stem); strings.EqualFold(tar, "tar") {
		stem, extension = inner, tar+"."+extension
	}
	return fmt.Sprintf("%s (%d).%s", stem, n, extension)
}

// noteSkipped says what the operation at index has left out because of conflicts.
func (d *drafter) noteSkipped(index int) {
	if len(d.skipped) > 0 {
		d.addNote("%s skipped %s whose destination is taken, such as %s.",
			nameOperation(index), text.Count(len(d.skipped), "item"), d.skipped[0])
		d.skipped = nil
	}
}
