package plan

import (
	"cmp"
	"maps"
	"slices"

	"remit/internal/tree"
)

// A Fate is what a plan does to an item.
type Fate string

// The fates. An item with none is a folder on the way to others, or one whose step was struck.
const (
	Moved   Fate = "moved"
	Added   Fate = "new"
	Altered Fate = "changed"
	Trashed Fate = "trashed"
)

// An Outline is an item that a plan names, with those beneath it that it names too.
type Outline struct {
	Name   string
	Folder bool
	Fate   Fate

	children map[string]*Outline
	was      *Outline // in the after tree, the same item in the before tree
}

// Children returns folders first, and then by name.
func (o *Outline) Children() []*Outline {
	return slices.SortedFunc(maps.Values(o.children), func(a, b *Outline) int {
		switch {
		case a.Folder == b.Folder:
			return cmp.Compare(a.Name, b.Name)
		case a.Folder:
			return -1
		}
		return 1
	})
}

// Outlines returns the part of a tree that steps name, as it is before them and
// as it is after those among them that stay.
func Outlines(steps, staying []Step) (before, after *Outline) {
	before = &Outline{Folder: true}
	before.mirror().play(steps) // which finds what was there
	after = before.mirror()
	after.play(staying)
	return before, after
}

// mirror returns a copy of o, and clears the fates of both.
func (o *Outline) mirror() *Outline {
	o.Fate = ""
	copied := &Outline{Name: o.Name, Folder: o.Folder, was: o}
	for _, child := range o.children {
		copied.adopt(child.mirror())
	}
	return copied
}

func (o *Outline) adopt(child *Outline) *Outline {
	if o.children == nil {
		o.children = map[string]*Outline{}
	}
	o.Folder, o.children[child.Name] = true, child
	return child
}

// reach returns the item at path. One that no step has made was there before.
func (o *Outline) reach(path string) *Outline {
	for _, name := range tree.Elements(path) {
		if o.children[name] == nil {
			if found := o.adopt(&Outline{Name: name}); o.was != nil {
				found.was = o.was.adopt(&Outline{Name: name})
			}
		}
		o = o.children[name]
	}
	return o
}

func (o *Outline) play(steps []Step) {
	for _, step := range steps {
		folder := step.Contents.Folder || step.Expect.Kind == tree.Folder || step.Op == CreateFolder
		item := &Outline{Folder: folder, Fate: Added}
		switch {
		case step.Replaces():
			o.reach(step.Path).mark(Altered, false)
		case step.Op == Copy:
			o.reach(step.Path).mark("", folder)
		case step.Removes():
			o.take(step.Path).mark(Trashed, folder)
		case step.To != "":
			item = o.take(step.Path)
			item.mark(Moved, folder)
		}
		if step.Creates() {
			item.Name = tree.Name(step.Target())
			o.reach(tree.Parent(step.Target())).mark("", true).adopt(item)
		}
	}
}

func (o *Outline) take(path string) *Outline {
	item := o.reach(path)
	delete(o.reach(tree.Parent(path)).children, item.Name)
	return item
}

// mark notes what is known of an item in both trees. One that the plan makes stays new.
func (o *Outline) mark(fate Fate, folder bool) *Outline {
	if o.Folder = o.Folder || folder; o.was != nil {
		o.Fate = cmp.Or(fate, o.Fate)
		o.was.Fate, o.was.Folder = o.Fate, o.Folder
	}
	return o
}
