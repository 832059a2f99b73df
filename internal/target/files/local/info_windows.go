package local

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// infoOf describes an open item. It needs only the right to read attributes, and downloads nothing.
func infoOf(item *os.File) (tree.Info, error) {
	handle := windows.Handle(item.Fd())
	var facts windows.ByHandleFileInformation
	var times basicInfo
	err := errors.Join(windows.GetFileInformationByHandle(handle, &facts), query(handle, windows.FileBasicInfo, &times))
	if err != nil {
		return tree.Info{}, err
	}
	attributes, err := attributesOf(handle, facts.FileAttributes)
	if err != nil {
		return tree.Info{}, err
	}
	var wide struct { // FILE_ID_INFO
		volume uint64
		id     [16]byte
	}
	_ = query(handle, windows.FileIdInfo, &wide) // FAT and some shares have no such id, which leaves it zero

	info := tree.Info{
		Kind:       kindOfItem(attributes),
		Size:       int64(facts.FileSizeHigh)<<32 | int64(facts.FileSizeLow),
		ModTime:    time.Unix(0, facts.LastWriteTime.Nanoseconds()),
		Changed:    time.Unix(0, times.changed.Nanoseconds()),
		Mode:       0o666,
		ID:         volume.WindowsID(uint64(facts.FileIndexHigh)<<32|uint64(facts.FileIndexLow), wide.id),
		Volume:     uint64(facts.VolumeSerialNumber),
		Links:      int(facts.NumberOfLinks),
		OnlineOnly: attributes.IsOnlineOnly(),
		Hidden:     facts.FileAttributes&(windows.FILE_ATTRIBUTE_HIDDEN|windows.FILE_ATTRIBUTE_SYSTEM) != 0,
	}
	if facts.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
		info.Mode = 0o444
	}
	if info.Kind == tree.Folder {
		info.Mode |= 0o111
	}
	return info, nil
}

// query fills in the structure for one class of GetFileInformationByHandleEx.
func query[T any](handle windows.Handle, class uint32, into *T) error {
	size := uint32(unsafe.Sizeof(*into))
	return windows.GetFileInformationByHandleEx(handle, class, (*byte)(unsafe.Pointer(into)), size)
}

// attributesOf adds to an item's attribute bits whatever else is needed to interpret them.
func attributesOf(handle windows.Handle, bits uint32) (volume.WindowsItem, error) {
	item := volume.WindowsItem{Attributes: bits}
	if bits&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		var tagged struct{ attributes, tag uint32 } // FILE_ATTRIBUTE_TAG_INFO
		if err := query(handle, windows.FileAttributeTagInfo, &tagged); err != nil {
			return item, err
		}
		item.ReparseTag = tagged.tag
	}
	if item.MayRecallOnOpen() {
		const fileEaInformation = 7
		var size uint32
		err := windows.NtQueryInformationFile(handle, &windows.IO_STATUS_BLOCK{},
			(*byte)(unsafe.Pointer(&size)), uint32(unsafe.Sizeof(size)), fileEaInformation)
		item.HasExtendedAttributes = err == nil && size > 0
	}
	return item, nil
}

func kindOfItem(item volume.WindowsItem) tree.Kind {
	switch {
	case item.IsLink():
		return tree.Link
	case item.IsSpecial():
		return tree.Other
	case item.IsFolder():
		return tree.Folder
	}
	return tree.File
}
