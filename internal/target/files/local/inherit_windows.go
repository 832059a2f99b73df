package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"remit/internal/tree"
)

// This file gives a new file or folder what its original has besides content: its access list, its encryption, its
// attributes, its time of creation, and its named streams, among them the Mark of the Web.

// keptAttributes are those that describe an item, and that a program may set.
const keptAttributes = windows.FILE_ATTRIBUTE_READONLY | windows.FILE_ATTRIBUTE_HIDDEN |
	windows.FILE_ATTRIBUTE_SYSTEM | windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED

// basicInfo is FILE_BASIC_INFO. When it is set, a time of zero is left as it is.
type basicInfo struct {
	// A Filetime is aligned to four bytes. 64-bit Windows refuses this structure unless it is aligned to eight.
	_ [0]uint64

	created, accessed, written, changed windows.Filetime
	attributes                          uint32
	_                                   uint32
}

func basicInfoOf(item *os.File) (info basicInfo, err error) {
	err = query(handleOf(item), windows.FileBasicInfo, &info)
	return info, err
}

func setBasicInfo(item *os.File, info basicInfo) error {
	return windows.SetFileInformationByHandle(handleOf(item), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
}

func handleOf(item *os.File) windows.Handle { return windows.Handle(item.Fd()) }

// fileOf returns the open file behind a reader. This package opens no other kind.
func fileOf(reader tree.Reader) *os.File { return reader.(file).File } //nolint:forcetypeassert // see above

// createLike creates a file that is no more readable than from, even before it has any content.
func createLike(at dirEntry, from tree.Reader) (*os.File, error) {
	original, err := basicInfoOf(fileOf(from))
	if err != nil {
		return nil, err
	}
	encrypted := original.attributes & windows.FILE_ATTRIBUTE_ENCRYPTED
	handle, err := ntCreate(at.dir.handle(), at.name, ntOptions{
		access:      windows.FILE_GENERIC_WRITE,
		share:       shareAll,
		attributes:  encrypted,
		disposition: windows.FILE_CREATE,
		options:     windows.FILE_NON_DIRECTORY_FILE | windows.FILE_OPEN_REPARSE_POINT,
	})
	if err != nil {
		return nil, pathError("create", at.name, err)
	}
	created := os.NewFile(uintptr(handle), at.name)
	made, err := basicInfoOf(created)
	if err == nil && made.attributes&encrypted != encrypted {
		err = errors.New("it is encrypted, and its copy could not be")
	}
	if err == nil {
		err = copyAccessList(created, fileOf(from))
	}
	if err != nil {
		return nil, errors.Join(err, created.Close())
	}
	return created, nil
}

// inherit gives a file from createLike the rest of what from has.
func inherit(to *os.File, from tree.Reader, _ fs.FileMode) error {
	if err := copyStreams(to, fileOf(from)); err != nil {
		return err
	}
	return copyAttributes(to, fileOf(from))
}

// inherit gives a copied folder its original's access list and attributes.
func (d *dir) inherit(from *dir, _ fs.FileMode) error {
	folder, err := d.open(".", windows.FILE_WRITE_ATTRIBUTES, windows.FILE_OPEN, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return errors.Join(copyAttributes(folder, from.file), copyAccessList(folder, from.file))
}

func copyAttributes(to, from *os.File) error {
	original, err := basicInfoOf(from)
	if err != nil {
		return err
	}
	// The archive attribute tells backup programs that the item is new.
	return setBasicInfo(to, basicInfo{
		created:    original.created,
		attributes: original.attributes&keptAttributes | windows.FILE_ATTRIBUTE_ARCHIVE,
	})
}

// copyAccessList gives to the entries that were set on from itself. Unless from's list is protected, to also has those
// that its own folder passes on, as it would had from been moved there.
func copyAccessList(to, from *os.File) error {
	hasLists := func(item *os.File) bool { return hasVolumeFlag(handleOf(item), windows.FILE_PERSISTENT_ACLS) }
	if !hasLists(from) || !hasLists(to) {
		return nil
	}
	descriptor, err := windows.GetSecurityInfo(handleOf(from), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	list, _, listErr := descriptor.DACL()
	control, _, controlErr := descriptor.Control()
	protected := control&windows.SE_DACL_PROTECTED != 0
	if err := errors.Join(listErr, controlErr); err != nil || !protected && !hasOwnEntries(list) {
		return err // the usual case, which needs no right to change a list: many shares give none
	}

	what := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION | windows.UNPROTECTED_DACL_SECURITY_INFORMATION)
	if protected {
		what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	handle, err := ntOpen(handleOf(to), "", 0, windows.WRITE_DAC|windows.READ_CONTROL, windows.FILE_OPEN, 0)
	if err != nil {
		return pathError("open", to.Name(), err)
	}
	defer windows.Close(handle)
	return windows.SetSecurityInfo(handle, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

// hasOwnEntries reports whether a list has any entry that was not inherited from a folder.
func hasOwnEntries(list *windows.ACL) bool {
	for i := uint32(0); list != nil && i < uint32(list.AceCount); i++ {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil || entry.Header.AceFlags&windows.INHERITED_ACE == 0 {
			return true
		}
	}
	return false
}

// copyStreams copies a file's named streams, where both disks have such things.
func copyStreams(to, from *os.File) error {
	hasStreams := func(item *os.File) bool { return hasVolumeFlag(handleOf(item), windows.FILE_NAMED_STREAMS) }
	if !hasStreams(from) || !hasStreams(to) {
		return nil
	}
	var aligned [8 << 10]uint64 // as Windows requires. It is enough for hundreds of streams
	list := unsafe.Slice((*byte)(unsafe.Pointer(&aligned)), unsafe.Sizeof(aligned))
	err := windows.GetFileInformationByHandleEx(handleOf(from), windows.FileStreamInfo, &list[0], uint32(len(list)))
	if err != nil && !errors.Is(err, windows.ERROR_HANDLE_EOF) {
		return err
	}
	for _, name := range namedStreams(list) {
		if err := copyStream(to, from, name); err != nil {
			return pathError("copy a stream of", from.Name(), err)
		}
	}
	return nil
}

func copyStream(to, from *os.File, name string) error {
	handle, err := ntOpen(handleOf(from), name, 0, windows.FILE_GENERIC_READ, windows.FILE_OPEN, 0)
	if err != nil {
		return err
	}
	source := os.NewFile(uintptr(handle), name)
	defer source.Close()
	if handle, err = ntOpen(handleOf(to), name, 0, windows.FILE_GENERIC_WRITE, windows.FILE_OVERWRITE_IF, 0); err != nil {
		return err
	}
	copied := os.NewFile(uintptr(handle), name)
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Sync(), copied.Close())
}
