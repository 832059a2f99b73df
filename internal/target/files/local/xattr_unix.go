//go:build linux || darwin

package local

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// This file copies extended attributes, in which macOS keeps tags, quarantine, Finder info and resource forks.

// accessLists are the extended attributes in which Linux keeps ACLs.
var accessLists = []string{"system.posix_acl_access", "system.posix_acl_default"}

// compressionAttribute tells macOS how an original's bytes are stored, which is not how its copy's are.
const compressionAttribute = "com.apple.decmpfs"

// resourceFork is a second part of a file's content. Some old fonts and clippings have no other.
const resourceFork = "com.apple.ResourceFork"

// valuedAttributes has the attributes that a person would miss, with the names by which they know them.
var valuedAttributes = map[string]string{
	resourceFork:                          "resource fork",
	"com.apple.FinderInfo":                "Finder info",
	"com.apple.metadata:_kMDItemUserTags": "tags",
	"com.apple.quarantine":                "quarantine",
}

// checkAttributeLoss returns the error that must stop a copy, given how copying one attribute ended. Most may be
// lost, since the system keeps some, such as com.apple.macl, that no program may set. A valued one may be lost only
// to a disk that cannot hold it, and a resource fork never.
func checkAttributeLoss(name string, failure error) error {
	what, isValued := valuedAttributes[name]
	if failure == nil || !isValued || unsupported(failure) && name != resourceFork {
		return nil
	}
	// The cause is not wrapped, or a caller could take it for a lack of ACLs, which it makes up for.
	return fmt.Errorf("its %s could not be copied: %s", what, failure.Error())
}

// copyAttributes copies extended attributes between two descriptors. It fails only if to cannot be
// given exactly from's ACLs, or as checkAttributeLoss says. It first removes the ACLs that to has, since
// a new item starts with its folder's default ACL, which the original may never have had.
func copyAttributes(to, from int) error {
	inherited, err := attributeNames(to)
	if err != nil {
		return err
	}
	for _, name := range accessLists {
		if slices.Contains(inherited, name) {
			if err := unix.Fremovexattr(to, name); err != nil {
				return err
			}
		}
	}

	names, err := attributeNames(from)
	for _, name := range names {
		if name == compressionAttribute {
			continue
		}
		value, failed := readAttribute(from, name)
		if failed == nil {
			failed = unix.Fsetxattr(to, name, value, 0)
		}
		if slices.Contains(accessLists, name) {
			err = errors.Join(err, failed)
		} else if lost := checkAttributeLoss(name, failed); lost != nil {
			return lost
		}
	}
	return err
}

func attributeNames(fd int) ([]string, error) {
	names, err := readSized(func(p []byte) (int, error) { return unix.Flistxattr(fd, p) })
	if unsupported(err) {
		return nil, nil
	}
	return strings.FieldsFunc(string(names), func(r rune) bool { return r == 0 }), err
}

func readAttribute(fd int, name string) ([]byte, error) {
	return readSized(func(p []byte) (int, error) { return unix.Fgetxattr(fd, name, p) })
}

// readSized returns the data of a system call that, given no buffer, tells how large a buffer it
// needs. It fails with ERANGE if the data grows meanwhile. The buffer has a byte to spare to find that out,
// since macOS cuts a resource fork to fit and reports no error.
func readSized(fill func([]byte) (int, error)) ([]byte, error) {
	size, err := fill(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	p := make([]byte, size+1)
	n, err := fill(p)
	if err == nil && n > size {
		return nil, unix.ERANGE
	}
	return p[:max(n, 0)], err
}
