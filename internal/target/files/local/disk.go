package local

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file answers what planning asks about the disks under a root. The files
// named mount_SYSTEM.go ask the system.

// A mountInfo is a mount, and the host path at which it is mounted.
type mountInfo struct {
	volume.Mount
	point string
}

// A mountCache holds what one backend has found out about mounts.
type mountCache struct {
	byNumber map[uint64]mountInfo
	// caseKnown marks the mounts whose FoldsCase has been found by a test.
	caseKnown map[uint64]bool
	points    []string // the mount points under the root, relative to it; nil until they are listed
	home      *homeMount
}

// A homeMount identifies the mount and the device that hold the undo data. It is zero if they
// cannot be found.
type homeMount struct{ number, device uint64 }

// Disk implements files.Backend. The backend is its own files.Disk.
func (b *backend) Disk() files.Disk {
	b.query.Release()
	return b
}

// Location implements files.Disk.
func (b *backend) Location() (volume.Location, error) {
	mount, err := b.mountOf(b.source.root)
	if err != nil {
		return volume.Location{}, err
	}
	location := volume.Location{Disk: mount.Disk}
	inside, err := filepath.Rel(mount.point, b.rootPath)
	if err != nil || !filepath.IsLocal(inside) {
		inside = b.rootPath // as under macOS's firmlinks
	}
	location.Disk.Folder = tree.EscapeBytes(path.Join(mount.Disk.Folder, filepath.ToSlash(inside)))
	if !mount.UnstableIDs {
		location.FolderID, err = b.source.root.stableID()
	}
	return location, err
}

// mountOf describes the mount that holds an open folder.
func (b *backend) mountOf(folder *dir) (mountInfo, error) {
	number, err := folder.mountNumber()
	if mount, known := b.mounts.byNumber[number]; known || err != nil {
		return mount, err
	}
	mount, err := folder.describeMount()
	if err != nil {
		return mountInfo{}, err
	}
	mount.Number = number
	mount.Disk.HoldsHome = number == b.homeMount().number
	if b.mounts.byNumber == nil {
		b.mounts.byNumber = map[uint64]mountInfo{}
		b.mounts.caseKnown = map[uint64]bool{}
	}
	b.mounts.byNumber[number] = mount
	return mount, nil
}

func (b *backend) homeMount() homeMount {
	if b.mounts.home == nil {
		found, err := mountOfPath(b.keepPath)
		if err != nil { // nothing has been kept yet
			found, _ = mountOfPath(filepath.Dir(b.keepPath))
		}
		b.mounts.home = &found
	}
	return *b.mounts.home
}

// folder opens a folder of the workspace. The result is valid until the next use of b.query.
func (b *backend) folder(path string) (*dir, error) {
	at, err := b.query.entry(tree.Join(path, "."))
	return at.dir, err
}

// MountAt implements files.Disk.
func (b *backend) MountAt(path string) (volume.Mount, error) {
	folder, err := b.folder(path)
	if err != nil {
		return volume.Mount{}, err
	}
	mount, err := b.mountOf(folder)
	if err != nil {
		return volume.Mount{}, err
	}
	if folder.onNativeDisk() {
		if folder.hasCaseFolding() {
			mount.FoldsCase = true
			mount.FoldsForm = true
		}
	} else if !b.mounts.caseKnown[mount.Number] {
		// A share or a FUSE file system may fold case or not, whatever its type.
		if folds, known := tryCaseFolding(folder); known {
			mount.FoldsCase = folds
			b.mounts.byNumber[mount.Number] = mount
			b.mounts.caseKnown[mount.Number] = true
		}
	}
	return mount.Mount, nil
}

// tryCaseFolding looks one of a folder's entries up in another letter case. The
// answer is not known if no entry has an ASCII letter.
func tryCaseFolding(folder *dir) (folds, known bool) {
	entries, err := listFolder(folder.entry("."))
	if err != nil {
		return false, false
	}
	for _, entry := range entries {
		other := strings.Map(swapASCIICase, entry.Name)
		if other == entry.Name {
			continue
		}
		if slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Name == other }) {
			return false, true
		}
		_, err := folder.lookUp(other)
		return err == nil, err == nil || errors.Is(err, fs.ErrNotExist)
	}
	return false, false
}

func swapASCIICase(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r ^ ('a' - 'A')
	}
	return r
}

// mountNear returns the mount of the nearest folder above path that exists.
func (b *backend) mountNear(path string) (mountInfo, error) {
	folder, err := b.folder(tree.Parent(path))
	if isAbsent(err) && tree.Parent(path) != tree.Root {
		return b.mountNear(tree.Parent(path))
	}
	if err != nil {
		return mountInfo{}, err
	}
	return b.mountOf(folder)
}

// checkDisk fails if a step was planned for a disk inside the root that is not there now.
func (b *backend) checkDisk(step files.Step) error {
	if step.Disk == (volume.ID{}) {
		return nil
	}
	mount, err := b.mountNear(step.Destination())
	if err != nil {
		return err
	}
	return step.CheckDisk(mount.Mount)
}

// MountIn implements files.Disk.
func (b *backend) MountIn(path string) (string, error) {
	if b.mounts.points == nil {
		points, err := mountPoints()
		if err != nil {
			return "", fault.New(fault.WorkspaceUnavailable,
				"Remit cannot list this system's mounts: %v. Mend that and try again.", err)
		}
		b.mounts.points = []string{}
		for _, point := range points {
			if inside, err := filepath.Rel(b.rootPath, point); err == nil && filepath.IsLocal(inside) {
				b.mounts.points = append(b.mounts.points, tree.EscapeBytes(filepath.ToSlash(inside)))
			}
		}
	}
	for _, point := range b.mounts.points {
		if _, inside := tree.Within(path, point); inside {
			return point, nil
		}
	}
	return "", nil
}

// KeepsByCopy implements files.Disk. Btrfs allows no rename between the subvolumes of
// one mount, which have separate device numbers.
func (b *backend) KeepsByCopy(path string) bool {
	folder, err := b.folder(path)
	if err != nil {
		return false
	}
	number, numberErr := folder.mountNumber()
	info, statErr := folder.lookUp(".")
	return cmp.Or(numberErr, statErr) == nil && b.homeMount() != homeMount{number: number, device: info.Volume}
}

// Writable implements files.Disk.
func (b *backend) Writable(path string) bool {
	folder, err := b.folder(path)
	return err != nil || folder.writable()
}

// OwnedByOthers implements files.Disk.
func (b *backend) OwnedByOthers(path string) (owner, group bool) {
	at, err := b.query.entry(path)
	if err != nil {
		return false, false
	}
	return at.dir.ownedByOthers(at.name)
}

// CheckKeepByCopy implements files.Disk.
func (b *backend) CheckKeepByCopy(path string) (losesOwner bool, err error) {
	at, err := b.query.entry(path)
	if err != nil {
		return false, err
	}
	return at.dir.checkKeepByCopy(at.name)
}

// Obstacle implements files.Disk.
func (b *backend) Obstacle(path string, change bool) error {
	at, err := b.query.entry(path)
	if err != nil {
		return nil // the step's own checks say that the item has gone
	}
	return at.dir.obstacle(at.name, change)
}
