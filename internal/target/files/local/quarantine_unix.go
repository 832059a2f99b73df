//go:build linux || darwin

package local

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// Quarantine implements files.Quarantined.
func (f *file) Quarantine() ([]byte, error) {
	names, err := attributeNames(f.fd)
	if !slices.Contains(names, QuarantineAttribute) {
		return nil, err
	}
	return readAttribute(f.fd, QuarantineAttribute)
}

// quarantine gives a new file or folder a mark that Quarantine returned, unless its disk can hold none.
func (e dirEntry) quarantine(mark []byte) error {
	if len(mark) == 0 {
		return nil
	}
	fd, err := openat(e.dir.fd, e.name, unix.O_RDONLY|unix.O_NONBLOCK|noFollow, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := unix.Fsetxattr(fd, QuarantineAttribute, mark, 0); err != nil && !unsupported(err) {
		return fmt.Errorf("it could not be quarantined, as its archive is: %w", err)
	}
	return nil
}
