package files

import (
	"cmp"
	"context"
	"slices"

	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/tree"
)

// A plan may span workspaces. Each has a checker and a simulated tree of its own, and every step names the
// one or two that it acts on. This file holds what planning adds for such steps.

// newCheckers returns a checker for each of a plan's workspaces, and gives the first.
func newCheckers(t *target) *checker {
	checkers := make([]*checker, len(t.sides))
	for i, s := range t.sides {
		checkers[i] = newChecker(s, t.blobs)
		checkers[i].all = checkers
	}
	return checkers[0]
}

// in returns the checker of the workspace that steps call name.
func (c *checker) in(name string) *checker {
	i := slices.IndexFunc(c.all, func(other *checker) bool { return other.name == name })
	return c.all[max(i, 0)]
}

// destinationOf returns the checker of the workspace in which a step leaves its item.
func (c *checker) destinationOf(step *Step) *checker { return c.in(step.destinationWorkspace()) }

// An end is one of the one or two paths that a step names.
type end struct {
	*checker
	path     string
	onlyRead bool // the step changes nothing there
}

func (c *checker) endsOf(step *Step) []end {
	ends := []end{{checker: c.in(step.Workspace), path: step.Path, onlyRead: step.Copies()}}
	if step.To != "" {
		ends = append(ends, end{checker: c.in(step.ToWorkspace), path: step.To})
	}
	return ends
}

func (c *checker) isReadOnly() bool { return c.workspace.Declared().Writes == policy.WritesOff }

// checkChangeable rejects a change in a workspace that is read-only.
func (c *checker) checkChangeable() error {
	if c.isReadOnly() {
		return reject(plan.OpNotAllowed,
			"Workspace %q is read-only, so things can be copied from it, but nothing there can change.", c.workspace.ID)
	}
	return nil
}

// innermost returns the workspace of the plan that most closely holds one of c's paths, and the path from
// its root. Workspaces may overlap, and an item must be in only one simulated tree.
func (c *checker) innermost(path string) (*checker, string) {
	for _, other := range c.all {
		root, overlaps := c.tree.RootOf(other.workspace.ID)
		inner, inside := tree.Within(root, path)
		if other == c || !overlaps || !inside || inner == tree.Root {
			continue
		}
		if root != tree.Root {
			return other.innermost(inner)
		}
		// Of two on one root, the first that is writable stands for both.
		if !other.isReadOnly() && (c.isReadOnly() || slices.Index(c.all, other) < slices.Index(c.all, c)) {
			return other.innermost(path)
		}
	}
	return c, path
}

// place completes the workspaces of a step that is being drafted in c's.
func (c *checker) place(step *Step) error {
	if len(c.all) == 1 && c.name == "" {
		return nil
	}
	if step.Workspace == "" {
		step.Workspace = c.name
	}
	if step.To != "" && step.ToWorkspace == "" {
		step.ToWorkspace = step.Workspace
	}
	for _, at := range c.endsOf(step) {
		if err := at.checkChangeable(); err != nil && !at.onlyRead {
			return err
		}
	}

	holder, path := c.in(step.Workspace).innermost(step.Path)
	step.Workspace, step.Path = holder.name, path
	if step.To != "" {
		holder, path = c.in(step.ToWorkspace).innermost(step.To)
		step.ToWorkspace, step.To = holder.name, path
	}
	return nil
}

// exposes reports whether a step takes content from a workspace without fs_read to one with it.
func (c *checker) exposes(step *Step) bool {
	isUnreadable := func(source Source) bool { return !c.in(source.Workspace).tree.IsReadable(source.Path) }
	takesUnreadable := step.crosses() && isUnreadable(Source{Workspace: step.Workspace, Path: step.Path}) ||
		slices.ContainsFunc(step.Sources, isUnreadable)
	return takesUnreadable && step.Undoes == 0 && c.destinationOf(step).tree.IsReadable(step.Destination())
}

// carriesToService is a reason for review.
const carriesToService = "it sends a file to a service"

// checkCrossing holds a move or a copy into another workspace to what only such a step must meet. It notes
// in the step how its item will get there.
func (c *checker) checkCrossing(ctx context.Context, step *Step, item *node) error {
	to := c.destinationOf(step)
	root, overlaps := c.tree.RootOf(to.workspace.ID)
	if _, holdsRoot := tree.Within(step.Path, root); overlaps && holdsRoot {
		return reject(plan.Cycle, "%q cannot go inside itself. Choose a folder outside it.", step.Path)
	}
	if c.tree.Remote || to.tree.Remote {
		return c.checkTransfer(ctx, step, item)
	}
	if !step.Moves() {
		return nil
	}

	here, err := c.sim.mountFor(ctx, step.Path)
	if err != nil {
		return err
	}
	there, err := to.sim.mountFor(ctx, step.To)
	if err != nil {
		return err
	}
	if here.ReadOnly {
		return reject(plan.AccessDenied, "%q is on a disk that is mounted read-only. Copy it instead.", step.Path)
	}
	step.ByCopy = here.Number != there.Number || c.sim.device(ctx, step.Path) != to.sim.device(ctx, step.To)
	return nil
}

// checkTransfer is checkCrossing for a file that is uploaded or downloaded.
func (c *checker) checkTransfer(ctx context.Context, step *Step, item *node) error {
	info, err := item.stat(ctx)
	if err != nil {
		return err
	}
	to := c.destinationOf(step)
	switch {
	case c.tree.Remote && to.tree.Remote:
		return reject(plan.InvalidOperation, "Nothing can go from one %s workspace to another. "+
			"Use a workspace that holds both folders.", c.tree.Service)
	case info.Kind == tree.Link:
		return reject(plan.InvalidOperation, "%q is a link, which cannot go there. Name the file itself.", step.Path)
	case info.IsNative():
		return reject(plan.InvalidOperation, "%q is one of %s's own documents, and has no file to take. "+
			"A person can download it from there.", step.Path, c.tree.Service)
	case info.Kind != tree.File:
		return nil
	case c.tree.Remote:
		if info.Remote != nil {
			step.Hash = cmp.Or(step.Hash, info.Remote.SHA256)
		}
		return checkDownloadable(ctx, item)
	case step.Hash != "":
		return nil
	}
	if err := to.checkFits(step.Path, info.Size); err != nil {
		return err
	}
	step.Hash, err = tree.HashFile(ctx, c.sim, step.Path)
	return err
}

// checkDownloadable fails if the service is known to refuse a stored file's download. Opening such a file
// finds that out, and downloads nothing.
func checkDownloadable(ctx context.Context, item *node) error {
	file, err := item.open(ctx)
	if err != nil {
		return err
	}
	return file.Close()
}

// checkFits rejects a new file that is larger than the workspace's service takes.
func (c *checker) checkFits(name string, size int64) error {
	if most := c.tree.MaxFileBytes; most > 0 && size > most {
		return reject(plan.InvalidOperation, "%q is over %d bytes, the most that can be sent to %s by this route. "+
			"Leave it out.", name, most, c.tree.Service)
	}
	return nil
}

// addMove adds a move. Between this machine and a service that is a copy, and then a step that trashes the
// original, and that runs only if all of the copy has. The original can thus come back exactly as it was.
func (d *drafter) addMove(ctx context.Context, move Step) error {
	if err := d.place(&move); err != nil {
		return err
	}
	if !d.isTransfer(&move) {
		return d.add(ctx, move)
	}

	asked := Move
	if move.Matched {
		asked = MoveMatching
	}
	trash := Step{Op: Trash, Workspace: move.Workspace, Path: move.Path, Asked: asked}
	if _, _, err := d.check(ctx, trash); err != nil {
		return err
	}
	earlierSteps := len(d.Steps)
	copied := move
	copied.Op = Copy
	copied.Asked = asked
	if err := d.addCopy(ctx, copied); err != nil {
		return err
	}
	trash.Needs = d.numbersAfter(earlierSteps)
	return d.add(ctx, trash)
}

// isTransfer reports whether a step takes its item to or from a service.
func (c *checker) isTransfer(step *Step) bool {
	return step.crosses() && (c.in(step.Workspace).tree.Remote || c.destinationOf(step).tree.Remote)
}

// addCopy adds a copy, as a step for each item if the folder cannot be copied whole.
func (d *drafter) addCopy(ctx context.Context, step Step) error {
	if err := d.place(&step); err != nil {
		return err
	}
	from := d.within(step.Workspace)
	if from.tree.CopiesFilesOnly || d.isTransfer(&step) {
		if item, err := from.sim.find(ctx, step.Path); err == nil && item.info.Kind == tree.Folder {
			return from.copyFolder(ctx, step)
		}
	}
	return d.add(ctx, step)
}
