//go:build linux || darwin

package local

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"remit/internal/tree"
)

// crossesVolumes reports whether a rename or a link failed because its two ends are on different
// disks.
func crossesVolumes(err error) bool { return errors.Is(err, unix.EXDEV) }

// unsupported reports whether the file system lacks what a call asked of it.
func unsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// rename moves an item, and fails with fs.ErrExist rather than replace another.
func rename(from, to dirEntry) error {
	err := sysCall("rename", from.name, func() error { return renameNoReplace(from, to) })
	if errors.Is(err, unix.EACCES) {
		return renameReadOnly(from, to, err)
	}
	if !unsupported(err) {
		return err
	}
	return renameOverPlaceholder(from, to)
}

// renameOverPlaceholder is rename for the network and FUSE file systems that have no
// call for it. The name is claimed first with an empty item, which is then all that
// gets replaced. If Remit is killed in between, Cleanup removes that item.
func renameOverPlaceholder(from, to dirEntry) error {
	info, err := from.stat()
	if err != nil {
		return err
	}
	if info.Kind == tree.Folder {
		err = to.dir.mkdir(to.name, 0o700)
	} else {
		var placeholder *os.File
		if placeholder, err = to.dir.create(to.name, 0o600); err == nil {
			err = placeholder.Close()
		}
	}
	if err != nil {
		return err
	}

	err = replace(from, to)
	if err == nil {
		return nil
	}
	// A rename that reports an error over a network may still have happened.
	if _, statErr := from.stat(); statErr != nil {
		return err
	}
	return errors.Join(err, removePlaceholder(to))
}

// leavesPlaceholders reports whether rename may need renameOverPlaceholder in d.
func (d *dir) leavesPlaceholders() bool { return !d.onNativeDisk() }

// rawName returns the name as the system knows it, with its escaped bytes restored.
func (e dirEntry) rawName() string { return tree.UnescapeBytes(e.name) }

// renameReadOnly moves a folder that its owner may not write. Giving a folder a new parent needs
// that permission, so it is added for the rename and then taken away. For any other item it returns
// refused, the error of the first attempt.
func renameReadOnly(from, to dirEntry, refused error) error {
	folder, err := from.dir.enter(from.name)
	if err != nil {
		return refused
	}
	defer folder.Close()
	info, err := folder.lookUp(".")
	if err != nil || info.Mode&0o200 != 0 || folder.file.Chmod(info.Mode|0o200) != nil {
		return refused
	}
	err = sysCall("rename", from.name, func() error { return renameNoReplace(from, to) })
	return errors.Join(err, folder.file.Chmod(info.Mode))
}

// replace moves an item over another, atomically.
func replace(from, to dirEntry) error {
	return sysCall("rename", from.name, func() error {
		return unix.Renameat(from.dir.fd, from.rawName(), to.dir.fd, to.rawName())
	})
}

// link makes to a hard link of from.
func link(from, to dirEntry) error {
	return sysCall("link", from.name, func() error {
		return unix.Linkat(from.dir.fd, from.rawName(), to.dir.fd, to.rawName(), 0)
	})
}

func (d *dir) mkdir(name string, mode fs.FileMode) error {
	return sysCall("mkdir", name, func() error { return unix.Mkdirat(d.fd, tree.UnescapeBytes(name), uint32(mode)) })
}

func (d *dir) symlink(target, name string) error {
	return sysCall("symlink", name, func() error {
		return unix.Symlinkat(tree.UnescapeBytes(target), d.fd, tree.UnescapeBytes(name))
	})
}

func (d *dir) create(name string, mode fs.FileMode) (*os.File, error) {
	fd, err := openat(d.fd, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|noFollow, mode)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (d *dir) remove(name string, kind tree.Kind) error {
	flags := 0
	if kind == tree.Folder {
		flags = unix.AT_REMOVEDIR
	}
	return sysCall("remove", name, func() error { return unix.Unlinkat(d.fd, tree.UnescapeBytes(name), flags) })
}

// makeWritable lets a read-only folder be emptied. It reports no error, since emptying the folder
// then fails with one.
func (d *dir) makeWritable() { _ = d.file.Chmod(0o700) }

func (d *dir) makeReadOnly() error {
	info, err := d.lookUp(".")
	if err != nil || info.Mode&0o200 == 0 {
		return err
	}
	return d.file.Chmod(info.Mode &^ 0o200)
}

// setTime sets an entry's time of modification, unless modified is zero.
func (d *dir) setTime(name string, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	when, err := unix.TimeToTimespec(modified)
	if err != nil {
		return err
	}
	return sysCall("set time", name, func() error {
		return unix.UtimesNanoAt(d.fd, tree.UnescapeBytes(name), []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// setTimeOfOpen is setTime for the entry of a file that is still open for writing.
func setTimeOfOpen(_ *os.File, at dirEntry, modified time.Time) error {
	return at.dir.setTime(at.name, modified)
}

func (d *dir) sync() error {
	if err := d.file.Sync(); !unsupported(err) {
		return err
	}
	return nil
}

// free returns how many more bytes this user can store on the folder's disk.
func (d *dir) free() (int64, error) {
	var st unix.Statfs_t
	err := unix.Fstatfs(d.fd, &st)
	return int64(st.Bavail * uint64(st.Bsize)), err
}

// dataRanges returns the parts of a sparse file that are not holes.
func dataRanges(from tree.Reader) ([]byteRange, error) {
	fd := from.(*file).fd //nolint:forcetypeassert // this package opens no other reader
	var ranges []byteRange
	for end := int64(0); ; {
		start, err := unix.Seek(fd, end, unix.SEEK_DATA)
		if err == nil {
			end, err = unix.Seek(fd, start, unix.SEEK_HOLE)
		}
		switch {
		case errors.Is(err, unix.ENXIO): // no data follows
			return ranges, nil
		case unsupported(err):
			return []byteRange{{end: from.Info().Size}}, nil
		case err != nil:
			return nil, err
		}
		ranges = append(ranges, byteRange{start: start, end: end})
	}
}
