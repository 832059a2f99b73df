package local

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"

	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// A dir is an open folder. Items are opened relative to its handle with
// FILE_OPEN_REPARSE_POINT, so no link or junction is followed.
type dir struct {
	file  *os.File
	names nameCache
}

func (d *dir) handle() windows.Handle { return windows.Handle(d.file.Fd()) }
func (d *dir) Close() error           { return d.file.Close() }

func openRoot(path string) (*dir, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	folder, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	return &dir{file: folder}, nil
}

// open opens or creates the item called name, or the folder itself for ".".
func (d *dir) open(name string, access, disposition, options uint32) (*os.File, error) {
	relative := name
	if name == "." {
		relative = ""
	}
	handle, err := ntOpen(d.handle(), relative, 0, access, disposition, options|windows.FILE_OPEN_REPARSE_POINT)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return os.NewFile(uintptr(handle), name), nil
}

// pathError translates an NT status into the errors that packages fs and tree have. It returns any
// other error, or nil, as it is.
func pathError(op, name string, err error) error {
	status, ok := errors.AsType[windows.NTStatus](err)
	switch {
	case !ok:
		return err
	case status == windows.STATUS_NOT_A_DIRECTORY, status == windows.STATUS_FILE_IS_A_DIRECTORY,
		status == windows.STATUS_REPARSE_POINT_ENCOUNTERED:
		err = tree.ErrWrongKind
	case status == windows.STATUS_SHARING_VIOLATION:
		err = fault.Mark(tree.ErrInUse, status.Errno())
	case status == windows.STATUS_OBJECT_NAME_INVALID:
		err = fs.ErrNotExist
	default:
		err = status.Errno()
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// openKind opens an existing item for reading, which must be of the given kind.
//
// It first opens the item only to look at it, which follows no link and downloads nothing. That handle
// would bypass the driver that gives a cloud, deduplicated or compressed file its content. So the item
// is opened again, through that handle and not by its name.
func (d *dir) openKind(name string, kind tree.Kind, online onlinePolicy) (*os.File, tree.Info, error) {
	seen, err := d.open(name, 0, windows.FILE_OPEN, 0)
	if err != nil {
		return nil, tree.Info{}, err
	}
	defer seen.Close()
	info, err := infoOf(seen)
	switch {
	case err != nil:
		return nil, info, err
	case info.Kind != kind:
		return nil, info, &fs.PathError{Op: "open", Path: name, Err: tree.ErrWrongKind}
	case info.OnlineOnly && online == refuseOnline && name != ".":
		return nil, info, onlineOnlyError(name)
	}
	return reopenToRead(seen, info)
}

// reopenToRead opens for reading the item that seen is a handle of. Should that have been made a link since
// it was described, OBJ_DONT_REPARSE fails the call. The ids are compared too, in case a driver ignores that.
func reopenToRead(seen *os.File, was tree.Info) (*os.File, tree.Info, error) {
	handle, err := ntOpen(windows.Handle(seen.Fd()), "", windows.OBJ_DONT_REPARSE,
		windows.FILE_GENERIC_READ, windows.FILE_OPEN, 0)
	if err != nil {
		return nil, was, pathError("open", seen.Name(), err)
	}
	item := os.NewFile(uintptr(handle), seen.Name())
	info, err := infoOf(item)
	if err == nil && (info.ID != was.ID || info.Volume != was.Volume || info.Kind != was.Kind) {
		err = &fs.PathError{Op: "open", Path: seen.Name(), Err: tree.ErrWrongKind}
	}
	if err != nil {
		return nil, info, errors.Join(err, item.Close())
	}
	return item, info, nil
}

func (d *dir) openFolder(name string, online onlinePolicy) (*dir, error) {
	folder, _, err := d.openKind(name, tree.Folder, online)
	if err != nil {
		return nil, err
	}
	return &dir{file: folder}, nil
}

func (d *dir) entries(enough int) ([]tree.Entry, error) {
	again, err := d.enter(".")
	if err != nil {
		return nil, err
	}
	defer again.Close()
	entries, err := entriesOf(again.file, enough)
	for i, entry := range entries {
		// Package os calls most reparse points irregular, be they junctions or cloud files.
		if entry.Kind != tree.Other {
			continue
		}
		if info, err := d.lookUp(entry.Name); err == nil {
			entries[i].Kind = info.Kind
		}
	}
	return entries, err
}

// lookUp is Stat without the check for aliases: it takes any name that the file system accepts.
func (d *dir) lookUp(name string) (tree.Info, error) {
	item, err := d.open(name, 0, windows.FILE_OPEN, 0)
	if err != nil {
		return tree.Info{}, err
	}
	defer item.Close()
	info, err := infoOf(item)
	info.OnlineOnly = info.OnlineOnly || isICloudStub(name, info)
	return info, err
}

func (d *dir) readlink(name string) (target string, err error) {
	err = d.asRoot(func(root *os.Root) error {
		target, err = root.Readlink(name)
		return err
	})
	return target, err
}

// asRoot calls do with the folder opened as an os.Root, for the operations that the standard
// library already makes without following a final link. It fails if the folder's path now leads
// elsewhere.
func (d *dir) asRoot(do func(*os.Root) error) error {
	path, err := d.path()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	mine, mineErr := d.file.Stat()
	opened, openedErr := root.Stat(".")
	if mineErr != nil || openedErr != nil || !os.SameFile(mine, opened) {
		return errors.Join(files.ErrChanged, mineErr, openedErr)
	}
	return do(root)
}

func (d *dir) path() (string, error) {
	path := make([]uint16, windows.MAX_LONG_PATH)
	_, err := windows.GetFinalPathNameByHandle(d.handle(), &path[0], uint32(len(path)), 0)
	return windows.UTF16ToString(path), err
}

func (d *dir) openRegular(name string, online onlinePolicy) (tree.Reader, error) {
	opened, info, err := d.openKind(name, tree.File, online)
	if err != nil {
		return nil, err
	}
	return file{File: opened, info: info}, nil
}

// A file is an open regular file.
type file struct {
	*os.File
	info tree.Info
}

func (f file) Info() tree.Info { return f.info }
