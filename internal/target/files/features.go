package files

import (
	"context"
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/tree"
)

// The same steps run under the same rules in every tree. This file holds what each of the
// tree.Features adds to those rules.

// findUnlisted finds a child by a name that its folder's listing did not give, or returns nil. Such
// a name is tree.Granted, or the label ("name and id") of an item whose name is unique just now.
func (n *node) findUnlisted(ctx context.Context, name string) *node {
	if name == tree.Granted && n == n.idSim.root {
		return n.addEntry(tree.Entry{Name: name, Kind: tree.Folder})
	}

	id, plain := tree.LabelID(name), tree.Unlabel(name)
	child := n.children[plain]
	if id == "" || child == nil {
		return nil
	}
	if info, err := child.stat(ctx); err != nil || info.ID != id {
		return nil
	}
	n.detach(plain)
	n.attach(name, child)
	return child
}

// checkFeatures rejects a step that the file system cannot make, or could not undo.
func (c *checker) checkFeatures(step Step) error {
	if step.crosses() { // this is its destination's checker, to which it only adds an item
		step = Step{Op: Restore, Path: step.To, Undoes: step.Undoes}
	}
	if c.tree.FixedContent && (step.Replaces() || step.WritesContent() && !step.writesBlob()) {
		return reject(plan.OpNotAllowed,
			"Remit never writes a %s file's content. It can make folders, and move, rename, copy and trash.",
			c.tree.Service)
	}
	if step.Undoes != 0 {
		return nil
	}
	if err := c.checkTrashFolder(step); err != nil || !c.tree.ItemIDs {
		return err
	}
	_, landsOutside := tree.Within(tree.Granted, step.Destination())
	if step.Path == tree.Granted || landsOutside && !step.Renames() && !step.Removes() {
		return reject(plan.OutsideWorkspace, "Nothing can be put outside the workspace's root. Choose a folder in it.")
	}
	return nil
}

// checkTrashFolder protects the trash, where that is a folder in the tree.
func (c *checker) checkTrashFolder(step Step) error {
	trash := c.tree.TrashFolder
	switch {
	case trash == "":
		return nil
	case slices.Contains(step.paths(), trash) || tree.Unlabel(step.Path) == trash:
		return reject(plan.RootImmutable,
			"%q is where Remit keeps what plans take away, so it stays as it is. Use trash to put something there.",
			trash)
	case step.Removes() && strings.HasPrefix(tree.Unlabel(step.Path), trash+"/"):
		return reject(plan.InvalidOperation,
			"%q is in Remit's trash already. Only a person can delete it, in %s.", step.Path, c.tree.Service)
	}
	return nil
}

// pinByID makes the step's path lead to the item that it was planned for, even if its
// folder now has a second item of that name.
func (c *checker) pinByID(ctx context.Context, step Step) {
	folder, name := tree.Split(step.Path)
	parent, err := c.sim.folder(ctx, folder)
	if err != nil || step.Remote.Item == "" || step.Restores() || parent.children[name] != nil {
		return
	}
	if label := tree.Label(name, step.Remote.Item); parent.children[label] != nil {
		item := parent.children[label]
		parent.detach(label)
		parent.attach(name, item)
	}
}

// bindItemID records in a step the id of the item at its path, and what its reverse needs to know
// of that item. It rejects a step that was planned for another id.
func (c *checker) bindItemID(ctx context.Context, step *Step, item *node) error {
	info, err := item.stat(ctx)
	switch {
	case err != nil:
		return err
	case info.ID == "" && step.Removes() && step.Undoes == 0:
		return reject(plan.InvalidOperation,
			"%q is made by this plan, so it cannot be trashed by it too. Leave out both.", step.Path)
	case info.ID == "":
		return nil
	case step.Remote.Item != "" && step.Remote.Item != info.ID:
		return itemChanged(*step)
	}

	step.Remote.Item = info.ID
	if tree.LabelID(tree.Name(step.Path)) == info.ID && step.Remote.Name == "" {
		step.Remote.Name = info.Remote.Name
	}
	if tree.Parent(step.Path) != tree.Granted || step.Renames() || step.Copies() {
		return nil
	}
	step.Remote.Parent = info.Remote.Parent
	if step.Remote.Parent == "" {
		step.markIrreversible("Remit cannot see the folder that the item leaves, so it could not put it back")
	}
	return nil
}

// finalPath returns where a step leaves its item. If the trash is a folder in the tree, that is
// where a trashed item ends up.
func (c *checker) finalPath(step Step) string {
	if step.Removes() && c.tree.TrashFolder != "" {
		return tree.Join(c.tree.TrashFolder, tree.Name(step.Path))
	}
	return step.Destination()
}
