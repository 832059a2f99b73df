package local

import (
	"encoding/binary"
	"errors"
	"slices"
)

// This file reads and writes the buffers in which macOS gives and takes an ACL. It makes no system call, so it is
// tested on any system. The layout is that of struct kauth_filesec in sys/kauth.h.

const (
	aclMagic       = 0x012cc16d
	aclCountOffset = 36 // after the magic number, and the ids of an owner and a group
	aclHeaderBytes = 44
	aclAbsent      = 0xffffffff // in place of the count
	aclMaxEntries  = 128

	aclEntryBytes   = 24
	aclKindOffset   = 16 // in an entry, after the id of whom it is for
	aclRightsOffset = 20
	aclKindMask     = 0xf
	aclKindDeny     = 2

	// attrReferenceBytes is the size of an attrreference_t, which is an offset and a length.
	attrReferenceBytes = 8
)

// aclRightsToFinish is delete, delete_child, writeattr and writesecurity. A staged copy that denied those could not
// be given its mode, time and name, and could not be removed either.
const aclRightsToFinish = 1<<4 | 1<<6 | 1<<8 | 1<<12

var errStrangeACL = errors.New("its access control list is in a form that Remit does not know")

// aclEntriesOf returns the flags and entries of the ACL in a reply of fgetattrlist, or nil if there is no ACL.
func aclEntriesOf(reply []byte) ([]byte, error) {
	number := func(offset int) int { return int(binary.LittleEndian.Uint32(reply[offset:])) }
	if len(reply) < 4+attrReferenceBytes || number(0) < 4+attrReferenceBytes || number(8) == 0 {
		return nil, nil
	}
	start, size := 4+number(4), number(8)
	if start < 0 || size < aclHeaderBytes || start > len(reply)-size || number(start) != aclMagic {
		return nil, errStrangeACL
	}
	count := binary.LittleEndian.Uint32(reply[start+aclCountOffset:])
	if count == aclAbsent {
		return nil, nil
	}
	if count > aclMaxEntries || size != aclHeaderBytes+int(count)*aclEntryBytes {
		return nil, errStrangeACL
	}
	return reply[start+aclCountOffset+4 : start+size], nil
}

// aclRequest returns the buffer with which fsetattrlist gives an item what aclEntriesOf returned, except that it
// denies none of aclRightsToFinish. For nil it removes the item's ACL.
func aclRequest(entries []byte) []byte {
	order := binary.LittleEndian
	acl := order.AppendUint32(nil, aclMagic)
	acl = append(acl, make([]byte, aclCountOffset-4)...)
	if entries == nil {
		acl = order.AppendUint64(acl, aclAbsent) // and no flags
	} else {
		acl = append(order.AppendUint32(acl, uint32(len(entries)/aclEntryBytes)), entries...)
	}
	for entry := range slices.Chunk(acl[aclHeaderBytes:], aclEntryBytes) {
		if order.Uint32(entry[aclKindOffset:])&aclKindMask == aclKindDeny {
			order.PutUint32(entry[aclRightsOffset:], order.Uint32(entry[aclRightsOffset:])&^aclRightsToFinish)
		}
	}
	reference := order.AppendUint32(order.AppendUint32(nil, attrReferenceBytes), uint32(len(acl)))
	return append(reference, acl...)
}
