package hostpath

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Resolve returns the path, through no link or junction, of the item that path leads to. It asks Windows for the
// path of an open handle, since filepath.EvalSymlinks does not follow junctions.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := finalPath(path)
	if err != nil {
		return "", &fs.PathError{Op: "resolve", Path: path, Err: err}
	}
	if drive := filepath.VolumeName(path); len(drive) == len("C:") {
		if top, err := finalPath(drive + `\`); err == nil {
			resolved = throughDrive(resolved, drive, top)
		}
	}
	return resolved, nil
}

// finalPath opens an item with no access to its content, which downloads nothing, and returns its path.
func finalPath(path string) (string, error) {
	if len(filepath.VolumeName(path)) == len("C:") {
		path = `\\?\` + path // so that it may be longer than MAX_PATH
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return "", err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, 0, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer windows.Close(handle)
	return OfHandle(handle)
}

// OfHandle returns the path that an open item has now.
func OfHandle(handle windows.Handle) (string, error) {
	final := make([]uint16, windows.MAX_LONG_PATH)
	_, err := windows.GetFinalPathNameByHandle(handle, &final[0], uint32(len(final)), 0)
	return fromFinal(windows.UTF16ToString(final)), err
}
