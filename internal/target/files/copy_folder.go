package files

import (
	"context"

	"remit/internal/plan"
	"remit/internal/tree"
)

// copyFolder expands the copy of a folder into a step for each item, for a tree that can copy only
// files. It adds none unless the folder could be copied whole.
func (d *drafter) copyFolder(ctx context.Context, whole Step) error {
	if _, _, err := d.check(ctx, whole); err != nil {
		return err
	}
	steps, err := d.copySteps(ctx, whole, whole.Path, whole.To)
	if err != nil {
		return err
	}
	// The check of the whole has not looked at each file's kind and size, nor at the account's rights to it.
	for i, step := range steps {
		if step.MakesFolder() {
			continue
		}
		checked, _, err := d.check(ctx, step)
		if err != nil {
			return err
		}
		steps[i].Hash = checked.Hash // so that a file to upload is not read again
	}
	for _, step := range steps {
		if err := d.add(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// copySteps returns the steps that make the folder to, and copy into it all that is in from. They are
// part of the copy whole.
func (d *drafter) copySteps(ctx context.Context, whole Step, from, to string) ([]Step, error) {
	entries, err := d.sim.List(ctx, from)
	if err != nil {
		return nil, err
	}
	steps := []Step{{Op: CreateFolder, Workspace: whole.ToWorkspace, Path: to, Asked: whole.Asked}}
	for _, entry := range entries {
		childFrom, childTo := tree.Join(from, entry.Name), tree.Join(to, entry.Name)
		if tree.IsJunk(entry) && whole.crosses() {
			continue
		}
		if tree.LabelID(entry.Name) != "" || d.destinationOf(&whole).checkName(entry.Name) != nil {
			return nil, reject(plan.InvalidName,
				"%q shares its name, or has one that no new item may. Rename it before copying its folder.", childFrom)
		}
		if entry.Kind != tree.Folder {
			file := whole
			file.Path, file.To = childFrom, childTo
			steps = append(steps, file)
			continue
		}
		inner, err := d.copySteps(ctx, whole, childFrom, childTo)
		if err != nil {
			return nil, err
		}
		steps = append(steps, inner...)
	}
	return steps, nil
}
