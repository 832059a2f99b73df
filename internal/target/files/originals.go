package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/tree"
)

// A plan often zips, joins or unpacks some files, or copies them to another workspace, and then trashes them. This
// file ties such a trash to the steps that carry their content on, so that it never runs without those.

// An original is what became of an earlier operation that took content from some paths.
type original struct {
	operation int
	steps     []int          // the numbers of the steps that it made
	copies    map[string]int // those of them that copy an item, by that item's qualified path
	whole     bool           // nothing of it was rejected or skipped
}

// An originalIndex finds originals by qualified path.
type originalIndex struct {
	at      map[string][]*original // those that took content from the path
	beneath map[string][]*original // those that took it from something in the folder at the path
}

func (x *originalIndex) add(path string, earlier *original) {
	if x.at == nil {
		x.at = map[string][]*original{}
		x.beneath = map[string][]*original{}
	}
	x.at[path] = append(x.at[path], earlier)
	for path != tree.Root {
		path = tree.Parent(path)
		x.beneath[path] = append(x.beneath[path], earlier)
	}
}

// around returns the originals at a path, beneath it, and at the folders above it. Each is given once.
func (x *originalIndex) around(path string) []*original {
	found := slices.Concat(x.at[path], x.beneath[path])
	for path != tree.Root {
		path = tree.Parent(path)
		found = append(found, x.at[path]...)
	}
	slices.SortFunc(found, func(a, b *original) int { return cmp.Compare(a.operation, b.operation) })
	return slices.Compact(found)
}

// originalsOf returns the qualified paths that an operation carries content on from.
func (d *drafter) originalsOf(ctx context.Context, op Operation) (paths []string) {
	given := op.Paths
	if op.Op == Extract || op.Op == Copy && d.toward(op).checker != d.checker {
		given = []string{op.Path}
	}
	for _, path := range given {
		if place, err := d.resolve(ctx, path, tree.FollowLink); err == nil {
			holder, path := d.innermost(place.Path)
			paths = append(paths, strings.TrimSuffix(plan.Qualify(holder.name, path), "/"+tree.Root))
		}
	}
	return paths
}

// noteOriginals records what became of the operation at index, which made the steps after the first so many.
func (d *drafter) noteOriginals(ctx context.Context, index int, op Operation, earlierSteps int, whole bool) {
	paths := d.originalsOf(ctx, op)
	if len(paths) == 0 {
		return
	}
	earlier := &original{operation: index, steps: d.numbersAfter(earlierSteps), whole: whole}
	if op.Op == Copy && len(earlier.steps) > 1 { // a folder that is copied file by file
		earlier.copies = map[string]int{}
		for _, number := range earlier.steps {
			if step := StepOf(d.Steps[number-1]); step.Copies() {
				earlier.copies[step.qualifiedPath()] = number
			}
		}
	}
	for _, path := range paths {
		d.originals.add(path, earlier)
	}
}

// numbersAfter returns the numbers of the steps after the first so many, but for those that make missing parents.
func (d *drafter) numbersAfter(earlierSteps int) (numbers []int) {
	for _, envelope := range d.Steps[earlierSteps:] {
		if !StepOf(envelope).Implied {
			numbers = append(numbers, envelope.Number)
		}
	}
	return numbers
}

// tieToOriginals makes a step that trashes an original, a part of one or a folder that holds one need the steps
// that carry it on. If some of those were left out, it rejects the step.
func (d *drafter) tieToOriginals(trash *Step) error {
	if !trash.Removes() {
		return nil
	}
	for _, earlier := range d.originals.around(trash.qualifiedPath()) {
		if !earlier.whole {
			return reject(plan.InvalidOperation, "%s was to take in %q, and could not do all of that, so it stays. "+
				"Mend that operation, or trash it in a plan of its own.", nameOperation(earlier.operation), trash.Path)
		}
		trash.Needs = append(trash.Needs, d.stepsThatCarry(earlier, trash)...)
	}
	slices.Sort(trash.Needs)
	trash.Needs = slices.Compact(trash.Needs)
	return nil
}

// stepsThatCarry returns the numbers of an original's steps that a trash needs. That is all of them, unless one
// copies the very file that is trashed. Otherwise each file of a folder would list the copies of all the others.
func (d *drafter) stepsThatCarry(earlier *original, trash *Step) []int {
	number, copied := earlier.copies[trash.qualifiedPath()]
	if copied && trash.Expect.ID != "" && StepOf(d.Steps[number-1]).Expect == trash.Expect {
		return []int{number}
	}
	return earlier.steps
}
