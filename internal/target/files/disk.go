package files

import (
	"context"
	"errors"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// A Disk answers what planning must know of the real disks under a local root, and does what only they can. Its
// paths are where items are now, before any step.
type Disk interface {
	// Location says where the root is, in terms that outlast its path.
	Location() (volume.Location, error)
	// MountAt returns the mount that holds a folder's entries.
	MountAt(folder string) (volume.Mount, error)
	// MountIn returns a mount point that is at path or beneath it, or "".
	MountIn(path string) (string, error)
	// Writable is false if this user may not add or remove a folder's entries.
	Writable(folder string) bool
	// OwnedByOthers reports whether this user could not give a new file the owner and group of an item.
	OwnedByOthers(path string) (owner, group bool)
	// Obstacle says why an item cannot be moved now or, if change is set, have its content replaced: it is locked,
	// read-only or in use. The error's text is the rest of a sentence about the item, and one on what to do.
	Obstacle(path string, change bool) error
	// KeepsByCopy reports whether a folder is on another disk than Remit's home, so
	// that what is trashed from it must be copied and then removed.
	KeepsByCopy(folder string) bool
	// CheckKeepByCopy fails if one item could not be copied and then removed. The error's text is
	// the rest of a sentence about the item. losesOwner is set for another user's item.
	CheckKeepByCopy(path string) (losesOwner bool, err error)
	// CheckKept fails with ErrKeptDamaged unless the slot that a step brings back holds
	// what was put there.
	CheckKept(step Step) error
	// StageAhead implements engine.Target's Prepare for some steps that each create a file from their Data.
	StageAhead(ctx context.Context, steps []Step)
}

// ErrKeptDamaged means that undo data is not as it was when it was kept.
var ErrKeptDamaged = errors.New("the kept copy is damaged")

// CheckDisk fails if the step was planned for another disk than the one that is
// mounted at its destination now.
func (s *Step) CheckDisk(now volume.Mount) error {
	if s.Disk == (volume.ID{}) || s.Disk.SameDisk(now.Disk) && s.Disk.Folder == now.Disk.Folder {
		return nil
	}
	return fault.New(fault.WorkspaceUnavailable,
		"The disk that was mounted at or above %q is away, or another is in its place. Mount it and try again.",
		s.Destination())
}

// mount returns the mount that holds a folder's entries. It is zero for a remote tree.
func (s *simulation) mount(folder *node) (volume.Mount, error) {
	if s.disk == nil {
		return volume.Mount{}, nil
	}
	folder = folder.nearestReal()
	if folder.mount == nil {
		mount, err := s.disk.MountAt(folder.srcPath)
		if err != nil {
			return mount, err
		}
		folder.mount = &mount
	}
	return *folder.mount, nil
}

// nearestFolder returns the nearest folder above path that exists in the simulated tree.
func (s *simulation) nearestFolder(ctx context.Context, path string) *node {
	folder, err := s.find(ctx, tree.Parent(path))
	if err != nil || folder.info.Kind != tree.Folder {
		return s.nearestFolder(ctx, tree.Parent(path))
	}
	return folder
}

// mountFor returns the mount that an item at path is on, or would be.
func (s *simulation) mountFor(ctx context.Context, path string) (volume.Mount, error) {
	return s.mount(s.nearestFolder(ctx, path))
}

// keepsByCopy reports whether trashing the item at path takes it to another disk.
func (s *simulation) keepsByCopy(ctx context.Context, path string) bool {
	return s.disk != nil && s.disk.KeepsByCopy(s.nearestFolder(ctx, path).nearestReal().srcPath)
}

// checkDisks rejects a step whose destination is on a read-only disk, or on another disk than it was
// planned for. It records that disk in the step, unless it is the root's.
func (c *checker) checkDisks(ctx context.Context, step *Step) error {
	if c.sim.disk == nil {
		return nil
	}
	mount, err := c.sim.mountFor(ctx, step.Destination())
	if err != nil {
		return err
	}
	if err := step.CheckDisk(mount); err != nil {
		return err
	}
	if mount.ReadOnly {
		return reject(plan.AccessDenied,
			"%q is on a disk that is mounted read-only. Mount it for writing first.", step.Destination())
	}
	root, err := c.sim.mount(c.sim.root)
	if mount.Number != root.Number {
		step.Disk = mount.Disk
	}
	return err
}

// checkWritable rejects a step that changes a folder which this user may not write.
func (c *checker) checkWritable(ctx context.Context, step Step) error {
	for _, at := range c.endsOf(&step) {
		folder := at.sim.nearestFolder(ctx, at.path)
		if at.sim.disk == nil || folder.planned || at.onlyRead {
			continue
		}
		if !at.sim.disk.Writable(folder.srcPath) {
			return reject(plan.AccessDenied,
				"The system does not let Remit change the folder that holds %q. Check its permissions.", at.path)
		}
	}
	return c.in(step.Workspace).checkFolderMayMove(ctx, step)
}

// checkFolderMayMove refuses to give another user's folder a new parent, since that changes the folder too.
func (c *checker) checkFolderMayMove(ctx context.Context, step Step) error {
	keepsParent := tree.Parent(step.qualifiedPath()) == tree.Parent(step.qualifiedDestination())
	if c.sim.disk == nil || !step.Moves() || !step.Contents.Folder || keepsParent {
		return nil
	}
	item, err := c.sim.find(ctx, step.Path)
	if err != nil || item.planned {
		return err
	}
	if isAnothers, _ := c.sim.disk.OwnedByOthers(item.srcPath); isAnothers && !c.sim.disk.Writable(item.srcPath) {
		return reject(plan.AccessDenied,
			"%q is another user's folder, and the system does not let you move it. Copy it instead.", step.Path)
	}
	return nil
}

// checkNoAlias refuses a new name that the disk takes for a listed item's, such as the short name ENV~1.
func (c *checker) checkNoAlias(ctx context.Context, path string) error {
	folder, err := c.sim.find(ctx, tree.Parent(path))
	if err != nil || folder.planned {
		return nil // a step makes it, so it holds no such item
	}
	_, err = folder.src.Stat(ctx, tree.Join(folder.srcPath, tree.Name(path)))
	if fault.Is(err, fault.AccessDenied) {
		return err
	}
	return nil
}

// checkNoMount rejects a step whose item is a mount point, or holds one.
func (c *checker) checkNoMount(step Step, item *node) error {
	if c.sim.disk == nil || item.planned {
		return nil
	}
	point, err := c.sim.disk.MountIn(item.srcPath)
	if point == "" {
		return err
	}
	return reject(plan.InvalidOperation, "%q is, or holds, a place where another disk or folder is mounted. "+
		"Unmount that first, or name the items beside it.", step.Path)
}

// checkNoObstacle rejects a step that takes away or replaces an item which the system will not let go of.
func (c *checker) checkNoObstacle(step Step, item *node) error {
	if c.sim.disk == nil || item.planned || step.Copies() {
		return nil
	}
	if why := c.sim.disk.Obstacle(item.srcPath, step.Replaces()); why != nil {
		return reject(plan.AccessDenied, "%q %v.", step.Path, why)
	}
	return nil
}

// checkStorable refuses a new name that its disk could not store.
func checkStorable(name string, mount volume.Mount) error {
	if problem := mount.NameProblem(tree.UnescapeBytes(name)); problem != "" {
		return reject(plan.InvalidName, "%.80q %s. Choose another name.", name, problem)
	}
	return nil
}
