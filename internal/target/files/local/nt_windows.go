package local

import (
	"cmp"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shareAll lets other programs do anything to an item while Remit has it open.
const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE

// ntOptions are the arguments of NtCreateFile.
type ntOptions struct {
	flags                               uint32 // of the object's attributes
	access, share, disposition, options uint32
	attributes                          uint32 // of a new file
}

// ntCreate calls NtCreateFile for a name in the folder that from is a handle of. From a file's handle, the empty
// name is that file and one that starts with a colon is a stream of it.
func ntCreate(from windows.Handle, name string, how ntOptions) (windows.Handle, error) {
	object, err := windows.NewNTUnicodeString(name)
	if err != nil {
		return 0, err
	}
	attributes := windows.OBJECT_ATTRIBUTES{
		RootDirectory: from,
		ObjectName:    object,
		Attributes:    windows.OBJ_CASE_INSENSITIVE | how.flags,
	}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	var handle windows.Handle
	err = windows.NtCreateFile(&handle, how.access|windows.FILE_READ_ATTRIBUTES|windows.SYNCHRONIZE, &attributes,
		&windows.IO_STATUS_BLOCK{}, nil, cmp.Or(how.attributes, windows.FILE_ATTRIBUTE_NORMAL), how.share,
		how.disposition, how.options|windows.FILE_SYNCHRONOUS_IO_NONALERT, 0, 0)
	return handle, err
}

// ntOpen is ntCreate for an item that other programs may go on using.
func ntOpen(from windows.Handle, name string, flags, access, disposition, options uint32) (windows.Handle, error) {
	how := ntOptions{flags: flags, access: access, share: shareAll, disposition: disposition, options: options}
	return ntCreate(from, name, how)
}
