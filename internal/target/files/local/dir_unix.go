//go:build linux || darwin

package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"remit/internal/tree"
)

// A dir is an open folder. os.Root would do for containment, but it follows
// links inside the root, where one could lead to a denied file.
type dir struct {
	fd     int
	file   *os.File // owns fd
	listed bool     // so the next listing must rewind file
	names  nameCache
}

func newDir(fd int, name string) *dir { return &dir{fd: fd, file: os.NewFile(uintptr(fd), name)} }

const noFollow = unix.O_NOFOLLOW | unix.O_CLOEXEC

// sysCall makes a system call about name, and repeats it if a signal interrupts it. It translates
// the errors that package tree has its own for.
func sysCall(op, name string, do func() error) error {
	for {
		err := do()
		switch {
		case err == nil:
			return nil
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ELOOP):
			err = tree.ErrWrongKind
		case errors.Is(err, unix.ENAMETOOLONG), errors.Is(err, unix.EILSEQ):
			err = fs.ErrNotExist
		}
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
}

func openat(parent int, name string, flags int, mode fs.FileMode) (fd int, err error) {
	err = sysCall("open", name, func() (err error) {
		fd, err = unix.Openat(parent, tree.UnescapeBytes(name), flags, uint32(mode.Perm()))
		return err
	})
	return fd, err
}

func (d *dir) Close() error { return d.file.Close() }

// checkOnline refuses an online-only item, unless that is allowed. It comes before the item is opened, since
// opening may be enough to start a download.
func (d *dir) checkOnline(name string, online onlinePolicy) error {
	if !marksOnlineOnly || online == allowOnline || name == "." {
		return nil
	}
	st, err := d.lstat(name)
	if err == nil && isDataless(&st) {
		return onlineOnlyError(name)
	}
	return err
}

func (d *dir) openFolder(name string, online onlinePolicy) (*dir, error) {
	if err := d.checkOnline(name, online); err != nil {
		return nil, err
	}
	fd, err := openat(d.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|noFollow, 0)
	if err != nil {
		return nil, err
	}
	return newDir(fd, name), nil
}

func (d *dir) entries(enough int) ([]tree.Entry, error) {
	if d.listed {
		if _, err := d.file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
	}
	d.listed = true
	entries, err := entriesOf(d.file, enough)
	for i := range entries {
		entries[i].Name = tree.EscapeBytes(entries[i].Name)
	}
	return withoutAppleDouble(entries, d.managesAppleDouble), err
}

// lookUp is Stat without the check for aliases: it takes any name that the file system accepts.
func (d *dir) lookUp(name string) (tree.Info, error) {
	st, err := d.lstat(name)
	if err != nil {
		return tree.Info{}, err
	}
	info := infoOf(&st)
	info.OnlineOnly = info.OnlineOnly || isICloudStub(name, info)
	return info, nil
}

func (d *dir) lstat(name string) (st unix.Stat_t, err error) {
	err = sysCall("stat", name, func() error {
		return unix.Fstatat(d.fd, tree.UnescapeBytes(name), &st, unix.AT_SYMLINK_NOFOLLOW)
	})
	return st, err
}

// minHoles is the least shortfall of blocks that marks a file as sparse. A small
// file that is stored inside its folder's own blocks also has a shortfall.
const minHoles = 64 << 10

//nolint:unconvert // the types of Dev and Nlink differ by system
func infoOf(st *unix.Stat_t) tree.Info {
	info := tree.Info{
		Kind:    tree.Other,
		Size:    st.Size,
		Mode:    fs.FileMode(st.Mode & 0o777),
		ModTime: time.Unix(st.Mtim.Unix()),
		Changed: time.Unix(st.Ctim.Unix()),
		ID:      strconv.FormatUint(st.Ino, 10),
		Volume:  uint64(st.Dev),
		Links:   int(st.Nlink),
	}
	info.OnlineOnly = isDataless(st)
	info.Hidden = hasHiddenFlag(st)
	if holes := st.Size - st.Blocks*512; holes >= minHoles && !info.OnlineOnly {
		info.Holes = holes
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = tree.File
	case unix.S_IFDIR:
		info.Kind = tree.Folder
	case unix.S_IFLNK:
		info.Kind = tree.Link
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			info.Mode |= bit
		}
	}
	return info
}

func (d *dir) readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	var n int
	err := sysCall("readlink", name, func() (err error) {
		n, err = unix.Readlinkat(d.fd, tree.UnescapeBytes(name), target)
		return err
	})
	if errors.Is(err, unix.EINVAL) {
		return "", tree.ErrWrongKind
	}
	return tree.EscapeBytes(string(target[:max(n, 0)])), err
}

func (d *dir) openRegular(name string, online onlinePolicy) (tree.Reader, error) {
	if err := d.checkOnline(name, online); err != nil {
		return nil, err
	}
	fd, err := openat(d.fd, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|noFollow, 0)
	if err != nil {
		return nil, err
	}
	f := &file{fd: fd, name: name}
	err = sysCall("stat", name, func() error { return unix.Fstat(fd, &f.stat) })
	if err == nil && f.stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = &fs.PathError{Op: "open", Path: name, Err: tree.ErrWrongKind}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// A file is an open regular file. It is a bare descriptor, because an os.File
// costs more to set up than a small file costs to search.
type file struct {
	fd     int
	name   string
	stat   unix.Stat_t
	offset int64
}

func (f *file) Info() tree.Info { return infoOf(&f.stat) }
func (f *file) Close() error    { return unix.Close(f.fd) }

func (f *file) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	total := 0
	for total < len(p) {
		var n int
		err := sysCall("read", f.name, func() (err error) {
			n, err = unix.Pread(f.fd, p[total:], offset+int64(total))
			return err
		})
		if err != nil {
			return total, err
		}
		total += n
		// A short read that ends where the file was said to end needs no second one.
		if n == 0 || total < len(p) && offset+int64(total) == f.stat.Size {
			return total, io.EOF
		}
	}
	return total, nil
}

func (f *file) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += f.stat.Size
	}
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	f.offset = offset
	return offset, nil
}
