package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store/blob"
	"remit/internal/text"
	"remit/internal/tree"
)

const (
	// maxContentBytes bounds the content and diffs in one plan, which is held in memory.
	maxContentBytes = 256 << 20
	// maxCopied bounds the items that one plan copies, since copies of copies double with every step.
	maxCopied = 1_000_000
)

// A drafter builds a plan. It numbers and collects the steps that pass its checker, and records why
// the others were rejected. It reads a caller's paths as lying in that checker's workspace.
type drafter struct {
	*checker
	*draft
}

// A draft is what the drafters of all of a plan's workspaces share.
type draft struct {
	plan.Draft

	maxSteps      int              // negative for no limit
	maxWriteBytes int64            // of one written or edited file
	slotPrefix    string           // starts the name of each of the plan's slots
	contentBytes  int              // of content and diffs so far
	refs          map[string]*node // the new folders that operations have named with "#name"
	skipped       []string         // the taken destinations for which this operation has skipped an item
	originals     originalIndex
	lastNumber    map[string]int // that each qualified destination was given because it was taken

	now          time.Time
	isRoutine    bool // the operations are those of a routine
	savesRoutine bool // and this plan is to save it
	documents    *extract.Reader
	newBlobs     *blob.Writer
	copyBuffer   []byte
	progress     func(done int, what string)
}

// newDrafter returns a drafter in the target's own workspace.
func newDrafter(t *target, slotPrefix string) *drafter {
	own := newCheckers(t.underPresentIDs())
	return &drafter{checker: own, draft: &draft{
		maxSteps:      own.workspace.Limits.MaxSteps,
		maxWriteBytes: own.workspace.Limits.MaxWriteBytes,
		slotPrefix:    slotPrefix,
		refs:          map[string]*node{},
		lastNumber:    map[string]int{},
		progress:      func(int, string) {},
	}}
}

// within returns the drafter of the same plan in the workspace that steps call name.
func (d *drafter) within(name string) *drafter { return &drafter{checker: d.in(name), draft: d.draft} }

// toward returns the drafter of the workspace in which an operation puts things.
func (d *drafter) toward(op Operation) *drafter { return d.within(cmp.Or(op.ToWorkspace, d.name)) }

// add checks a step and appends it, after a step for each missing folder above its destination. If any
// of them is rejected, it appends none.
func (d *drafter) add(ctx context.Context, step Step) error {
	if err := d.place(&step); err != nil {
		return err
	}
	step, missing, err := d.check(ctx, step)
	if err != nil {
		return err
	}
	// Validate does not repeat this check: a run that meets such a folder fails, and rolls back safely.
	if err := d.checkWritable(ctx, step); err != nil {
		return err
	}
	if err := d.tieToOriginals(&step); err != nil {
		return err
	}
	if d.isRoutine {
		if err := d.guardRoutine(ctx, &step); err != nil {
			return err
		}
	}

	steps := []Step{step}
	for folder := step.Destination(); len(steps) <= missing; {
		folder = tree.Parent(folder)
		implied := Step{Op: CreateFolder, Path: folder, Implied: true, Undoes: undoesOfParent(step)}
		implied.Workspace = step.destinationWorkspace()
		parent, _, err := d.check(ctx, implied)
		if err != nil {
			return err
		}
		steps = append(steps, parent)
	}
	for _, step := range slices.Backward(steps) {
		if err := d.appendStep(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// undoesOfParent returns the Undoes of a step that makes a missing parent for step. It marks that
// step as part of an undo if step is, which exempts both from the rules on names and operations.
func undoesOfParent(step Step) int {
	if step.Undoes != 0 {
		return plan.InPart
	}
	return 0
}

// appendStep numbers a checked step, names its slot, and makes it in the simulated tree.
func (d *drafter) appendStep(ctx context.Context, step Step) error {
	if len(d.Steps) == d.maxSteps {
		return d.tooManySteps()
	}
	d.contentBytes += len(step.Content) + len(step.Splice.With) + len(step.Diff) + step.Made.size()
	if d.contentBytes > maxContentBytes {
		return fault.New(fault.LimitExceeded,
			"The plan carries more than %s of content. Split it into smaller plans.", text.Size(maxContentBytes))
	}

	step.Number = len(d.Steps) + 1
	if step.Undoes <= 0 && !step.Moves() || step.ByCopy && step.Keep == "" {
		step.Keep = d.slotPrefix + strconv.Itoa(step.Number)
	}
	if step.Removes() && d.in(step.Workspace).tree.TrashFolder != "" {
		step.Keep = step.Remote.Item // Remit's trash holds it under its id
	}
	if err := d.commit(ctx, step); err != nil {
		return err
	}
	d.Steps = append(d.Steps, step.Envelope())
	return nil
}

func (d *drafter) tooManySteps() error {
	return fault.Mark(fault.New(fault.LimitExceeded,
		"The plan has more than %d steps (limits.max_steps). Split it into smaller plans.", d.maxSteps), errTooManySteps)
}

var errTooManySteps = errors.New("the plan has too many steps")

// recordRejection records err as the rejection of the operation or step at index. If err should
// stop the whole plan, it returns it instead. It records nothing for nil, or for errSkipped.
func (d *drafter) recordRejection(index int, summary func() string, err error) error {
	if err == nil || errors.Is(err, errSkipped) {
		return nil
	}
	rejected, err := Rejection(index, summary(), err)
	if err == nil {
		d.Rejected = append(d.Rejected, rejected)
	}
	return err
}

// nameOperation starts a sentence about the operation at index. The person counts from 1 and the assistant from 0,
// and an ordinal means the same to both.
func nameOperation(index int) string { return "The " + humanize.Ordinal(index+1) + " operation" }

// addNote adds a remark for the person and the assistant to the plan.
func (d *drafter) addNote(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}
