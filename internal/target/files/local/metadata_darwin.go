package local

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// inheritMacMetadata gives a new item what macOS keeps outside extended attributes: the date of creation, the hidden
// flag and the ACL. st describes from. The first two are only shown to a person, so a disk may refuse them.
func inheritMacMetadata(to, from int, st *unix.Stat_t) error {
	if st.Btim.Sec > 0 {
		created := binary.LittleEndian.AppendUint64(nil, uint64(st.Btim.Sec))
		created = binary.LittleEndian.AppendUint64(created, uint64(st.Btim.Nsec))
		_ = attrListCall(unix.SYS_FSETATTRLIST, to, unix.ATTR_CMN_CRTIME, created)
	}
	var made unix.Stat_t
	if st.Flags&unix.UF_HIDDEN != 0 && unix.Fstat(to, &made) == nil {
		_ = unix.Fchflags(to, int(made.Flags|unix.UF_HIDDEN))
	}
	if err := copyACL(to, from); err != nil && !unsupported(err) {
		return fmt.Errorf("copying its access control list: %w", err)
	}
	return nil
}

// copyACL also removes an ACL that to has from its folder, and that the original never had.
func copyACL(to, from int) error {
	original, err := readACL(from)
	if err != nil {
		return err
	}
	if original == nil {
		if inherited, err := readACL(to); inherited == nil {
			return err
		}
	}
	return attrListCall(unix.SYS_FSETATTRLIST, to, unix.ATTR_CMN_EXTENDED_SECURITY, aclRequest(original))
}

func readACL(fd int) ([]byte, error) {
	reply := make([]byte, aclReplyBytes)
	err := attrListCall(unix.SYS_FGETATTRLIST, fd, unix.ATTR_CMN_EXTENDED_SECURITY, reply)
	if unsupported(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return aclEntriesOf(reply)
}

// attrListCall calls fgetattrlist or fsetattrlist for one attribute. Package unix wraps neither.
func attrListCall(call uintptr, fd int, attribute uint32, buffer []byte) error {
	list := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: attribute}
	_, _, errno := unix.Syscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&list)),
		uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// aclReplyBytes is enough for any reply of fgetattrlist that holds only an ACL.
const aclReplyBytes = 4 + attrReferenceBytes + aclHeaderBytes + aclMaxEntries*aclEntryBytes

// QuarantineAttribute marks what was downloaded, so that Gatekeeper checks it before it runs.
const QuarantineAttribute = "com.apple.quarantine"

// managesAppleDouble reports whether the system keeps the extended attributes of the folder's items in files
// named ._NAME, which it makes, moves and removes along with those items.
func (d *dir) managesAppleDouble() bool {
	var disk unix.Statfs_t
	return unix.Fstatfs(d.fd, &disk) == nil && keepsAppleDouble(unix.ByteSliceToString(disk.Fstypename[:]))
}
