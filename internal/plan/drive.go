package plan

import (
	"strings"

	"remit/internal/tree"
)

// On Drive the same steps run under the same rules. This file holds what Drive
// adds to them.

const notUndoable = "it cannot be undone"

// unlisted finds a child by a name that its listing did not give: the label of
// an item that has no namesake just now, or the folder of granted items.
func (n *node) unlisted(name string) *node {
	if name == tree.Granted && n == n.drive.root {
		return n.adopt(tree.Entry{Name: name, Kind: tree.Folder})
	}
	id, plain := tree.LabelID(name), tree.Unlabel(name)
	child := n.children[plain]
	if id == "" || child == nil {
		return nil
	}
	if info, err := child.stat(); err != nil || info.ID != id {
		return nil
	}
	n.detach(plain)
	n.attach(name, child)
	return child
}

// checkOnDrive refuses what Drive cannot do, or could not undo.
func (c *checker) checkOnDrive(step Step) error {
	_, fromOutside := tree.Within(tree.Granted, step.Path)
	_, toOutside := tree.Within(tree.Granted, step.Target())
	switch {
	case step.Op == Write || step.Op == Edit:
		return refuse(OpNotAllowed, "Remit never writes a Drive file's content. It can make folders, and move, rename, copy and trash.")
	case step.Undoes != 0:
	case step.Path == tree.Granted || toOutside && step.Op != Rename && step.Op != Trash:
		return refuse(OutsideWorkspace, "Nothing can be put outside the workspace's root. Choose a folder in it.")
	case fromOutside && step.Op != Rename:
		if info, err := c.sim.Stat(step.Path); err == nil && info.Kind == tree.Folder {
			return refuse(NotGranted, "A grant covers the folder %q, but not what it holds. A person can move it into the root in Drive.", step.Path)
		}
	}
	c.prefer(step)
	return nil
}

// prefer lets a step's item keep its plain name, should a namesake have come since.
func (c *checker) prefer(step Step) {
	folder, name := tree.Split(step.Path)
	parent, err := c.sim.folder(folder)
	if err != nil || step.Drive.Item == "" || step.Op == Restore || parent.children[name] != nil {
		return
	}
	if label := tree.Label(name, step.Drive.Item); parent.children[label] != nil {
		item := parent.children[label]
		parent.detach(label)
		parent.attach(name, item)
	}
}

// bind ties a step to the item at its path, or holds it to the one that it has.
func (c *checker) bind(step *Step, item *node) error {
	info, err := item.stat()
	switch {
	case err != nil:
		return err
	case info.ID == "" && step.Op == Trash && step.Undoes == 0:
		return refuse(InvalidOperation, "%q is made by this plan, so it cannot be trashed by it too. Leave out both.", step.Path)
	case info.ID == "":
		return nil
	case step.Drive.Item != "" && step.Drive.Item != info.ID:
		return changed(*step)
	}
	step.Drive.Item = info.ID
	if tree.LabelID(tree.Name(step.Path)) == info.ID && step.Drive.Name == "" {
		step.Drive.Name = info.Drive.Name
	}
	if tree.Parent(step.Path) != tree.Granted || step.Op == Rename || step.Op == Copy {
		return nil
	}
	if step.Drive.Parent = info.Drive.Parent; step.Drive.Parent == "" {
		step.Final = "Remit cannot see the folder that the item leaves, so it could not put it back"
		step.hold(notUndoable)
	}
	return nil
}

// copyFolder adds a step for each item, since Drive copies no folder. It adds
// none unless the folder could be copied whole.
func (d *drafter) copyFolder(whole Step) error {
	if _, _, err := d.check(whole); err != nil {
		return err
	}
	steps, err := d.copies(whole.Path, whole.To)
	for _, step := range steps {
		if err == nil {
			err = d.add(step)
		}
	}
	return err
}

func (d *drafter) copies(from, to string) ([]Step, error) {
	entries, err := d.sim.List(from)
	steps := []Step{{Op: CreateFolder, Path: to}}
	for _, entry := range entries {
		more := []Step{{Op: Copy, Path: tree.Join(from, entry.Name), To: tree.Join(to, entry.Name)}}
		if err = d.checkName(entry.Name); err != nil {
			return nil, refuse(InvalidName, "%q shares its name, or has one that no new item may. Rename it before copying its folder.", more[0].Path)
		}
		if entry.Kind == tree.Folder {
			if more, err = d.copies(more[0].Path, more[0].To); err != nil {
				return nil, err
			}
		}
		steps = append(steps, more...)
	}
	return steps, err
}

// isID reports whether a caller's path is an id and nothing more.
func (d *drafter) isID(given string) bool {
	return d.rules.OnDrive() && strings.HasPrefix(given, tree.IDPrefix) && !strings.Contains(given, "/")
}
