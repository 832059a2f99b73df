//go:build linux || darwin

package proof

import (
	"golang.org/x/sys/unix"

	"remit/internal/target/files/local"
)

// markDownloaded gives a file the extended attribute that a Mac's browser gives to a download.
func markDownloaded(path string) error {
	return unix.Setxattr(path, local.QuarantineAttribute, []byte("0081;5e0d5da6;Remit;"), 0)
}

func isMarkedDownloaded(path string) bool {
	size, err := unix.Getxattr(path, local.QuarantineAttribute, nil)
	return err == nil && size > 0
}
