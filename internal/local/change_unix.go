//go:build linux || darwin

package local

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"remit/internal/tree"
)

func reserved(string) bool { return false }

func crossesVolumes(err error) bool { return errors.Is(err, unix.EXDEV) }

// unsupported reports whether the file system lacks what a call asked of it.
func unsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// rename moves an item, and fails with fs.ErrExist rather than replace another.
func rename(from, to spot) error {
	err := call("rename", from.name, func() error { return renameNoReplace(from, to) })
	if errors.Is(err, unix.EACCES) {
		return renameReadOnly(from, to, err)
	}
	if !unsupported(err) {
		return err
	}
	// Some network and FUSE file systems have no such rename. There the name is
	// claimed first with an empty item, which is then all that gets replaced.
	info, err := from.stat()
	if err != nil {
		return err
	}
	if info.Kind == tree.Folder {
		err = to.dir.mkdir(to.name, 0o700)
	} else {
		err = writeFile(to, 0o600, strings.NewReader(""), nil)
	}
	if err != nil {
		return err
	}
	if err := replace(from, to); err != nil {
		return errors.Join(err, to.dir.remove(to.name, info.Kind))
	}
	return nil
}

// renameReadOnly moves a folder that its owner may not write, which a change of
// parent needs. Anything else fails as refused did.
func renameReadOnly(from, to spot, refused error) error {
	folder, err := from.dir.enter(from.name)
	if err != nil {
		return refused
	}
	defer folder.Close()
	info, err := folder.Stat(".")
	if err != nil || info.Mode&0o200 != 0 || folder.file.Chmod(info.Mode|0o200) != nil {
		return refused
	}
	err = call("rename", from.name, func() error { return renameNoReplace(from, to) })
	return errors.Join(err, folder.file.Chmod(info.Mode))
}

// replace moves an item over another, atomically.
func replace(from, to spot) error {
	return call("rename", from.name, func() error { return unix.Renameat(from.dir.fd, from.name, to.dir.fd, to.name) })
}

func link(from, to spot) error {
	return call("link", from.name, func() error { return unix.Linkat(from.dir.fd, from.name, to.dir.fd, to.name, 0) })
}

func (d *dir) mkdir(name string, mode fs.FileMode) error {
	return call("mkdir", name, func() error { return unix.Mkdirat(d.fd, name, uint32(mode)) })
}

func (d *dir) symlink(target, name string) error {
	return call("symlink", name, func() error { return unix.Symlinkat(target, d.fd, name) })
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
	return call("remove", name, func() error { return unix.Unlinkat(d.fd, name, flags) })
}

// makeWritable lets a read-only folder be emptied. If it cannot, emptying says so.
func (d *dir) makeWritable() { _ = d.file.Chmod(0o700) }

func (d *dir) setTime(name string, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	stamp, err := unix.TimeToTimespec(modified)
	if err != nil {
		return err
	}
	return call("set time", name, func() error {
		return unix.UtimesNanoAt(d.fd, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

func (d *dir) sync() error {
	if err := d.file.Sync(); !unsupported(err) {
		return err
	}
	return nil
}

func (d *dir) free() (int64, error) {
	var st unix.Statfs_t
	err := unix.Fstatfs(d.fd, &st)
	return int64(st.Bavail * uint64(st.Bsize)), err
}

func (d *dir) inherit(from *dir, mode fs.FileMode) error { return inheritFrom(d.file, from.fd, mode) }

func inherit(to *os.File, from tree.Reader, mode fs.FileMode) error {
	return inheritFrom(to, from.(*file).fd, mode) //nolint:forcetypeassert // this package opens no other reader
}

// inheritFrom gives to a mode, and as much of from's owner and extended
// attributes as this user and its file system allow.
func inheritFrom(to *os.File, from int, mode fs.FileMode) error {
	var st unix.Stat_t
	if err := unix.Fstat(from, &st); err != nil {
		return err
	}
	if to.Chown(int(st.Uid), int(st.Gid)) != nil {
		mode &^= fs.ModeSetuid // it would now run as another user
		_ = to.Chown(-1, int(st.Gid))
	}
	names := sized(func(p []byte) (int, error) { return unix.Flistxattr(from, p) })
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		value := sized(func(p []byte) (int, error) { return unix.Fgetxattr(from, name, p) })
		_ = unix.Fsetxattr(int(to.Fd()), name, value, 0)
	}
	// FAT and its kin have no modes to set.
	if err := to.Chmod(mode); !unsupported(err) && !errors.Is(err, unix.EPERM) {
		return err
	}
	return nil
}

// sized makes a call that first tells how large a buffer it needs.
func sized(fill func([]byte) (int, error)) []byte {
	n, err := fill(nil)
	if err != nil || n == 0 {
		return nil
	}
	p := make([]byte, n)
	if n, err = fill(p); err != nil {
		return nil
	}
	return p[:n]
}
