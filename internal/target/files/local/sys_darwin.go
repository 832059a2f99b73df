package local

import "golang.org/x/sys/unix"

// openRoot opens an absolute path, and fails if a link has been put on the way.
func openRoot(path string) (*dir, error) {
	fd, err := openat(unix.AT_FDCWD, path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW_ANY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return newDir(fd, "."), nil
}

func renameNoReplace(from, to dirEntry) error {
	return unix.RenameatxNp(from.dir.fd, from.rawName(), to.dir.fd, to.rawName(), unix.RENAME_EXCL)
}

func hasHiddenFlag(st *unix.Stat_t) bool { return st.Flags&unix.UF_HIDDEN != 0 }
