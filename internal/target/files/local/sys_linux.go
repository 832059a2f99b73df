package local

import (
	"strings"

	"golang.org/x/sys/unix"
)

// openRoot opens an absolute path, and fails if a link has been put on the way.
func openRoot(path string) (*dir, error) {
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if fd, err := unix.Openat2(unix.AT_FDCWD, path, &how); err == nil {
		return newDir(fd, "."), nil
	}
	// Old kernels and some sandboxes lack that call. Opening one folder at a time also finds
	// the cause of a failure.
	fd, err := openat(unix.AT_FDCWD, "/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		next, err := openat(fd, name, unix.O_PATH|unix.O_DIRECTORY|noFollow, 0)
		_ = unix.Close(fd) // an O_PATH descriptor has nothing to flush
		if err != nil {
			return nil, err
		}
		fd = next
	}
	defer unix.Close(fd)
	return (&dir{fd: fd}).enter(".")
}

func renameNoReplace(from, to dirEntry) error {
	return unix.Renameat2(from.dir.fd, from.rawName(), to.dir.fd, to.rawName(), unix.RENAME_NOREPLACE)
}

// canSyncDisk reports whether syncDisk makes all files on the folder's disk durable.
func (d *dir) canSyncDisk() bool { return d.onNativeDisk() }

func (d *dir) syncDisk() error {
	return sysCall("syncfs", ".", func() error { return unix.Syncfs(d.fd) })
}

// hasHiddenFlag is false, since on Linux only its name hides an item.
func hasHiddenFlag(*unix.Stat_t) bool { return false }
