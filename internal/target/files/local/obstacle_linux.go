package local

import (
	"golang.org/x/sys/unix"

	"remit/internal/tree"
)

// obstacle returns why an entry cannot be moved or replaced, as the rest of a sentence about it. It returns nil if
// nothing is known against that. A lock forbids both alike, so it does not matter whether the content is to change.
func (d *dir) obstacle(name string, _ bool) error {
	var st unix.Statx_t
	if unix.Statx(d.fd, tree.UnescapeBytes(name), unix.AT_SYMLINK_NOFOLLOW|unix.AT_STATX_DONT_SYNC, 0, &st) != nil {
		return nil
	}
	return lockOnLinux(st.Attributes)
}
