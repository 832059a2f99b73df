//go:build linux || darwin

package local

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"remit/internal/tree"
)

// This file is about owners and permissions: what this user may do to an item, and
// how a copy is made readable by the same users as its original.

func (d *dir) access(name string, mode uint32) error {
	return sysCall("access", name, func() error { return unix.Faccessat(d.fd, tree.UnescapeBytes(name), mode, 0) })
}

// writable is false only where the folder's permissions, or a lock on it, forbid changing its entries.
func (d *dir) writable() bool { return !errors.Is(d.access(".", unix.W_OK), fs.ErrPermission) }

// ownedByOthers implements files.Disk's OwnedByOthers for one entry.
func (d *dir) ownedByOthers(name string) (owner, group bool) {
	item, itemErr := d.lstat(name)
	folder, folderErr := d.lstat(".")
	groups, groupsErr := os.Getgroups()
	if errors.Join(itemErr, folderErr, groupsErr) != nil || os.Geteuid() == 0 {
		return false, false
	}
	groups = append(groups, os.Getegid())
	if folder.Mode&unix.S_ISGID != 0 || runtime.GOOS == "darwin" { // a new file then gets its folder's group
		groups = append(groups, int(folder.Gid))
	}
	return int(item.Uid) != os.Geteuid(), !slices.Contains(groups, int(item.Gid))
}

// checkKeepByCopy implements files.Disk's CheckKeepByCopy for one entry.
func (d *dir) checkKeepByCopy(name string) (losesOwner bool, err error) {
	item, err := d.lstat(name)
	if err != nil {
		return false, err
	}
	folder, err := d.lstat(".")
	if err != nil {
		return false, err
	}
	user := os.Geteuid()
	isOthers := func(st unix.Stat_t) bool { return user != 0 && int(st.Uid) != user }
	if isOthers(folder) && (!d.writable() || folder.Mode&unix.S_ISVTX != 0 && isOthers(item)) {
		return false, errors.New("is in another user's folder, and you may not remove it")
	}

	kind := infoOf(&item).Kind
	switch {
	case kind == tree.Other:
		return false, errors.New("is a pipe, socket or device, which cannot be copied")
	case kind == tree.Link:
	case d.access(name, unix.R_OK) != nil:
		return false, errors.New("may not be read by you")
	case errors.Is(d.access(name, unix.W_OK), unix.EPERM):
		return false, errors.New("is locked against every change")
	}
	return isOthers(item), nil
}

// checkLinkCopyable is nil, since there is only one kind of link.
func (*dir) checkLinkCopyable(string) error { return nil }

// inherit gives a copied folder its mode, and its original's owner and extended attributes.
func (d *dir) inherit(from *dir, mode fs.FileMode) error { return inheritFrom(d.file, from.fd, mode) }

// createLike creates a file that only this user can read, until inherit is called for it.
func createLike(at dirEntry, _ tree.Reader) (*os.File, error) { return at.dir.create(at.name, 0o600) }

// inherit gives a new file its mode, and the owner and extended attributes of the file from.
func inherit(to *os.File, from tree.Reader, mode fs.FileMode) error {
	return inheritFrom(to, from.(*file).fd, mode) //nolint:forcetypeassert // this package opens no other reader
}

// inheritFrom sets the mode of to, and gives it as much of the owner and extended attributes of the
// descriptor from as this user and its file system allow. Where something is not allowed, the mode
// is narrowed, so that nobody gains access.
func inheritFrom(to *os.File, from int, mode fs.FileMode) error {
	var st unix.Stat_t
	if err := unix.Fstat(from, &st); err != nil {
		return err
	}
	if to.Chown(int(st.Uid), int(st.Gid)) != nil {
		mode &^= fs.ModeSetuid // it would now run as another user
		if to.Chown(-1, int(st.Gid)) != nil && !hasGroup(to, st.Gid) {
			mode = withoutGroup(mode)
		}
	}
	if err := copyAttributes(int(to.Fd()), from); unsupported(err) {
		mode = withoutGroup(mode) // with an ACL, those bits were only its upper limit
	} else if err != nil {
		return err
	}
	if err := inheritMacMetadata(int(to.Fd()), from, &st); err != nil {
		return err
	}
	// FAT and its kin have no modes to set.
	if err := to.Chmod(mode); !unsupported(err) && !errors.Is(err, unix.EPERM) {
		return err
	}
	return nil
}

func hasGroup(file *os.File, group uint32) bool {
	var st unix.Stat_t
	return unix.Fstat(int(file.Fd()), &st) == nil && st.Gid == group
}

// withoutGroup leaves a file's group only what everyone may do.
func withoutGroup(mode fs.FileMode) fs.FileMode {
	return mode&^(0o070|fs.ModeSetgid) | mode&(mode<<3)&0o070
}
