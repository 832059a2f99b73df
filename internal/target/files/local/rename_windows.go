package local

import (
	"errors"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"remit/internal/durable"
	"remit/internal/fault"
)

func crossesVolumes(err error) bool { return errors.Is(err, windows.ERROR_NOT_SAME_DEVICE) }

// The classes of information that x/sys/windows does not name.
const (
	fileLinkInformation     = 11
	fileRenameInformationEx = 65
)

// rename moves an item, and fails with fs.ErrExist rather than replace another.
func rename(from, to dirEntry) error {
	err := durable.WhileBusy(func() error {
		return setName(from, to, windows.DELETE, windows.FileRenameInformation, 0)
	})
	return explainRefusal(err, from, false)
}

// replace moves an item over another. With POSIX semantics, which NTFS has, that other may be open.
func replace(from, to dirEntry) error {
	const replacing, posix = windows.FILE_RENAME_REPLACE_IF_EXISTS, windows.FILE_RENAME_POSIX_SEMANTICS
	err := durable.WhileBusy(func() error {
		if setName(from, to, windows.DELETE, fileRenameInformationEx, replacing|posix) == nil {
			return nil
		}
		return setName(from, to, windows.DELETE, windows.FileRenameInformation, replacing)
	})
	return explainRefusal(err, to, true)
}

// link makes to a hard link of from.
func link(from, to dirEntry) error {
	return setName(from, to, windows.FILE_WRITE_ATTRIBUTES, fileLinkInformation, 0)
}

// explainRefusal says what stands in the way of an item that Windows would not move or replace. It returns any
// other error, or nil, as it is.
func explainRefusal(err error, at dirEntry, change bool) error {
	if !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return err
	}
	why := at.dir.obstacle(at.name, change)
	if why == nil {
		why = errors.New("is in use, or Windows does not let you change it. Close the programs that show it")
	}
	return fault.Mark(fault.New(fault.AccessDenied, "%q %v.", at.name, why), fault.Cause(err))
}

// setName renames or links an item, according to class.
func setName(from, to dirEntry, access, class, flags uint32) error {
	item, err := from.dir.open(from.name, access, windows.FILE_OPEN, 0)
	if err != nil {
		return err
	}
	defer item.Close()

	// The protocol of a share has no handle to a new name's folder, so there the name is a whole path.
	folder, name := to.dir.handle(), to.name
	if path, err := to.dir.path(); err == nil && strings.HasPrefix(path, `\\?\UNC\`) {
		folder, name = 0, ntPath(path, name)
	}
	return pathError("rename", from.name, setNameInformation(windows.Handle(item.Fd()), class, flags, folder, name))
}

// ntPath returns the path of a name as the kernel spells it, given the final path of its folder.
func ntPath(folder, name string) string {
	return `\??\` + strings.TrimSuffix(strings.TrimPrefix(folder, `\\?\`), `\`) + `\` + name
}

// nameInformation is the layout that FILE_RENAME_INFORMATION and FILE_LINK_INFORMATION share. The name runs on
// past its end.
type nameInformation struct {
	flags  uint32
	folder windows.Handle
	bytes  uint32
	name   [1]uint16
}

func setNameInformation(item windows.Handle, class, flags uint32, folder windows.Handle, name string) error {
	encoded, err := windows.UTF16FromString(name)
	if err != nil {
		return err
	}
	const headerBytes = int(unsafe.Sizeof(nameInformation{}))
	buffer := make([]uint64, (headerBytes+2*len(encoded))/8+1) // whose type aligns it
	info := (*nameInformation)(unsafe.Pointer(&buffer[0]))
	*info = nameInformation{flags: flags, folder: folder, bytes: uint32(2 * (len(encoded) - 1))}
	copy(unsafe.Slice(&info.name[0], len(encoded)), encoded)
	return windows.NtSetInformationFile(
		item, &windows.IO_STATUS_BLOCK{}, (*byte)(unsafe.Pointer(info)), uint32(8*len(buffer)), class)
}
