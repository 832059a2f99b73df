package local

import "golang.org/x/sys/unix"

// inheritMacMetadata has nothing to do on Linux, where ACLs are extended attributes, a name says whether an item is
// hidden, and no date of creation can be set.
func inheritMacMetadata(_, _ int, _ *unix.Stat_t) error { return nil }

// QuarantineAttribute is macOS's mark on a download, under the name that rsync gives it on Linux.
const QuarantineAttribute = "user.com.apple.quarantine"

// managesAppleDouble is false, since to Linux a file named ._NAME is like any other.
func (*dir) managesAppleDouble() bool { return false }
