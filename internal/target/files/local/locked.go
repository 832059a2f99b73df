package local

import "errors"

// This file decides whether an item's flags lock it. A locked item can be neither moved nor replaced, whatever its
// permissions are. The flags have the systems' own values, so that the decisions can be tested on any system.

// The flags in st_flags on macOS. The owner may clear those of the user, and only root those of the system.
const (
	macUserImmutable   = 0x00000002 // uchg, which Finder calls Locked
	macUserAppend      = 0x00000004 // uappnd
	macSystemImmutable = 0x00020000 // schg
	macSystemAppend    = 0x00040000 // sappnd
	macRestricted      = 0x00080000 // System Integrity Protection
	macSystemNoUnlink  = 0x00100000 // sunlnk
)

// The attributes in stx_attributes on Linux.
const (
	linuxImmutable = 0x10
	linuxAppend    = 0x20
)

// lockOnMac returns the rest of a sentence about an item whose flags lock it, or nil.
func lockOnMac(flags uint32) error {
	switch {
	case flags&(macRestricted|macSystemNoUnlink) != 0:
		return errors.New("is protected by macOS. Leave it out, or work on a copy")
	case flags&macSystemImmutable != 0:
		return errors.New("is locked by an administrator. Unlock it with `sudo chflags noschg`")
	case flags&macSystemAppend != 0:
		return errors.New("may only be added to. Unlock it with `sudo chflags nosappnd`")
	case flags&macUserImmutable != 0:
		return errors.New("is locked. Unlock it in Finder's Get Info")
	case flags&macUserAppend != 0:
		return errors.New("may only be added to. Unlock it with `chflags nouappnd`")
	}
	return nil
}

// lockOnLinux returns the rest of a sentence about an item whose attributes lock it, or nil.
func lockOnLinux(attributes uint64) error {
	switch {
	case attributes&linuxImmutable != 0:
		return errors.New("is locked against every change. Unlock it with `sudo chattr -i`")
	case attributes&linuxAppend != 0:
		return errors.New("may only be added to. Unlock it with `sudo chattr -a`")
	}
	return nil
}
