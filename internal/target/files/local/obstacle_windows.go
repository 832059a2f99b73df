package local

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/windows"

	"remit/internal/tree"
)

var (
	errOpen     = errors.New("is open in another program. Close it there")
	errReadOnly = errors.New("is read-only. Untick Read-only in its Properties")
	errNoRight  = errors.New("may not be moved or replaced by you. See Security in its Properties")
)

// maxProbed bounds how many of a folder's items are tried for being open. Past that, a move fails when it runs.
const maxProbed = 2000

// obstacle returns why an entry cannot be moved, or its content changed, as the rest of a sentence about it. It
// returns nil if nothing is known against that.
func (d *dir) obstacle(name string, change bool) error {
	info, err := d.lookUp(name)
	switch {
	case err != nil:
		return nil
	case change && info.Mode&0o200 == 0:
		return errReadOnly
	}

	// A program that shares a file in full lets it be moved. It lets it be replaced only with POSIX semantics.
	share := uint32(shareAll)
	if change && !d.hasVolumeFlag(supportsPOSIXRename) {
		share = 0
	}
	switch err := d.tryToRemove(name, share); {
	case errors.Is(err, windows.STATUS_SHARING_VIOLATION):
		return errOpen
	case errors.Is(err, windows.STATUS_ACCESS_DENIED):
		return errNoRight
	}
	room := maxProbed
	if open := d.findOpenFile(name, info, &room); open != "" && info.Kind == tree.Folder {
		return fmt.Errorf("holds %q, which %w", open, errOpen)
	}
	return nil
}

// findOpenFile returns the name of a file in or beneath a folder that some program has open, or "". Any such file
// keeps the folder from moving, however it is shared.
func (d *dir) findOpenFile(name string, info tree.Info, room *int) string {
	if info.Kind != tree.Folder || info.OnlineOnly {
		return ""
	}
	folder, err := d.enter(name)
	if err != nil {
		return ""
	}
	defer folder.Close()
	entries, _ := folder.entries(max(*room, 1)) // what cannot be listed shows no obstacle
	for _, entry := range entries {
		if *room--; *room < 0 {
			break
		}
		if entry.Kind == tree.File && errors.Is(folder.tryToRemove(entry.Name, 0), windows.STATUS_SHARING_VIOLATION) {
			return entry.Name
		}
		if entry.Kind != tree.Folder {
			continue
		}
		inner, _ := folder.lookUp(entry.Name) // which leaves no folder to enter if it fails
		if open := folder.findOpenFile(entry.Name, inner, room); open != "" {
			return open
		}
	}
	return ""
}

// tryToRemove opens an item as a rename would, and closes it unchanged. It tries twice more if the item is in use,
// since a scanner's look at it is soon over.
func (d *dir) tryToRemove(name string, share uint32) (err error) {
	for _, pause := range []time.Duration{0, 10 * time.Millisecond, 40 * time.Millisecond} {
		time.Sleep(pause)
		var handle windows.Handle
		handle, err = ntCreate(d.handle(), name, ntOptions{
			access:      windows.DELETE,
			share:       share,
			disposition: windows.FILE_OPEN,
			options:     windows.FILE_OPEN_REPARSE_POINT,
		})
		if err == nil {
			return windows.Close(handle)
		}
		if !errors.Is(err, windows.STATUS_SHARING_VIOLATION) {
			break
		}
	}
	return err
}

// supportsPOSIXRename is FILE_SUPPORTS_POSIX_UNLINK_RENAME.
const supportsPOSIXRename = 0x400

func (d *dir) hasVolumeFlag(flag uint32) bool { return hasVolumeFlag(d.handle(), flag) }

// hasVolumeFlag reports whether the disk that holds an open item says that it has a feature.
func hasVolumeFlag(item windows.Handle, flag uint32) bool {
	var flags uint32
	return windows.GetVolumeInformationByHandle(item, nil, 0, nil, nil, &flags, nil, 0) == nil && flags&flag != 0
}
