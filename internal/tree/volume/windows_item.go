package volume

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A WindowsItem is what Windows says of an item that was opened without following a reparse point.
type WindowsItem struct {
	Attributes uint32
	ReparseTag uint32 // has a meaning only if Attributes mark a reparse point
	// HasExtendedAttributes matters only if MayRecallOnOpen reports true.
	HasExtendedAttributes bool
}

// Windows's FILE_ATTRIBUTE_ constants.
const (
	attributeDirectory          = 0x10
	attributeReparsePoint       = 0x400
	attributeOffline            = 0x1000
	attributeRecallOnOpen       = 0x40000 // FILE_ATTRIBUTE_EA has the same value
	attributeRecallOnDataAccess = 0x400000
)

// Windows's IO_REPARSE_TAG_ constants, and their parts.
const (
	tagNameSurrogate = 0x20000000
	tagCloud         = 0x9000001A
	tagCloudVariants = 0x0000F000 // CLOUD_1 to CLOUD_F differ from CLOUD in these bits
	tagNFS           = 0x80000014
	tagAppExecLink   = 0x8000001B
	tagUnixSocket    = 0x80000023
	tagLinuxPipe     = 0x80000024
	tagLinuxChar     = 0x80000025
	tagLinuxBlock    = 0x80000026
)

func (w WindowsItem) tag() uint32 {
	if w.Attributes&attributeReparsePoint == 0 {
		return 0
	}
	return w.ReparseTag
}

// IsLink reports whether the item stands for another, as a symbolic link or a junction does. Other reparse
// points, such as cloud, deduplicated and compressed files, hold their own content.
func (w WindowsItem) IsLink() bool { return w.tag()&tagNameSurrogate != 0 }

// IsSpecial reports whether the item is a socket, pipe, device or app alias, which has no content.
func (w WindowsItem) IsSpecial() bool {
	switch w.tag() {
	case tagNFS, tagAppExecLink, tagUnixSocket, tagLinuxPipe, tagLinuxChar, tagLinuxBlock:
		return true
	}
	return false
}

// IsFolder reports whether the item is a folder, and not a link to one.
func (w WindowsItem) IsFolder() bool { return w.Attributes&attributeDirectory != 0 && !w.IsLink() }

// IsCloud reports whether a sync service manages the item, wherever its content is. Windows hides these
// tags from some programs, so false proves nothing.
func (w WindowsItem) IsCloud() bool { return w.tag()&^tagCloudVariants == tagCloud }

// MayRecallOnOpen reports whether the item has the bit that means either RECALL_ON_OPEN or that it has
// extended attributes.
func (w WindowsItem) MayRecallOnOpen() bool { return w.Attributes&attributeRecallOnOpen != 0 }

// IsOnlineOnly reports whether reading the file, or listing the folder, would download it.
func (w WindowsItem) IsOnlineOnly() bool {
	switch {
	case w.IsLink():
		return false
	case w.Attributes&attributeRecallOnDataAccess != 0, w.MayRecallOnOpen() && !w.HasExtendedAttributes:
		return true
	}
	// On a folder, OFFLINE speaks of the files in it. Its list of names is here.
	return w.Attributes&attributeOffline != 0 && !w.IsFolder()
}

// wideIDMark separates the two parts of an id that needs more than 64 bits.
const wideIDMark = "+"

// WindowsID returns an item's id from its 64-bit file index and its 128-bit FILE_ID_INFO, which is zero
// where the volume has none. On NTFS the index says it all, and is the id. On ReFS two files may share an
// index, so the 128 bits are added.
func WindowsID(index uint64, wide [16]byte) string {
	id := strconv.FormatUint(index, 10)
	if binary.LittleEndian.Uint64(wide[8:]) == 0 {
		return id
	}
	return fmt.Sprintf("%s%s%x", id, wideIDMark, wide)
}

// MatchesID reports whether an item's present id is the one that was stored for it. Earlier releases
// stored only the index part of a WindowsID.
func MatchesID(stored, present string) bool {
	index, _, _ := strings.Cut(present, wideIDMark)
	return stored == present || stored == index
}
