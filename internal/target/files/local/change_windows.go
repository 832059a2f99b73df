package local

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"

	"remit/internal/durable"
	"remit/internal/tree"
)

func (d *dir) mkdir(name string, _ fs.FileMode) error {
	folder, err := d.open(name, 0, windows.FILE_CREATE, windows.FILE_DIRECTORY_FILE)
	if err != nil {
		return err
	}
	return folder.Close()
}

func (d *dir) create(name string, _ fs.FileMode) (*os.File, error) {
	return d.open(name, windows.FILE_GENERIC_WRITE, windows.FILE_CREATE, windows.FILE_NON_DIRECTORY_FILE)
}

func (d *dir) symlink(target, name string) error {
	return d.asRoot(func(root *os.Root) error { return root.Symlink(target, name) })
}

func (d *dir) remove(name string, _ tree.Kind) error {
	return d.asRoot(func(root *os.Root) error {
		return durable.WhileBusy(func() error { return root.Remove(name) })
	})
}

func (d *dir) setTime(name string, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	item, err := d.open(name, windows.FILE_WRITE_ATTRIBUTES, windows.FILE_OPEN, 0)
	if err != nil {
		return err
	}
	defer item.Close()
	return setTimeOfOpen(item, d.entry(name), modified)
}

// setTimeOfOpen is setTime for a file that is still open for writing. It goes through that handle, since closing it
// may otherwise set the time again.
func setTimeOfOpen(item *os.File, _ dirEntry, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	now, err := basicInfoOf(item)
	if err != nil {
		return err
	}
	return setBasicInfo(item, basicInfo{written: windows.NsecToFiletime(modified.UnixNano()), attributes: now.attributes})
}

func (d *dir) free() (int64, error) {
	path, err := d.path()
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(windows.StringToUTF16Ptr(path+`\`), &free, nil, nil)
	return int64(free), err
}

// dataRanges returns the whole file, since Remit makes no sparse files on Windows.
func dataRanges(from tree.Reader) ([]byteRange, error) {
	return []byteRange{{end: from.Info().Size}}, nil
}

// Windows decides by access lists, so only trying tells what this user may do. See obstacle.

func (*dir) writable() bool { return true }

// checkKeepByCopy implements files.Disk's CheckKeepByCopy for one entry.
func (d *dir) checkKeepByCopy(name string) (losesOwner bool, err error) {
	return false, d.checkLinkCopyable(name)
}

// checkLinkCopyable fails for a junction, whose copy would be a symbolic link, which few users may make. The
// error's text is the rest of a sentence about it.
func (d *dir) checkLinkCopyable(name string) error {
	item, err := d.open(name, 0, windows.FILE_OPEN, 0)
	if err != nil {
		return nil // copying it says what is wrong
	}
	defer item.Close()
	seen, _ := attributesOf(handleOf(item), windows.FILE_ATTRIBUTE_REPARSE_POINT) // an ordinary item has no tag
	if seen.ReparseTag == windows.IO_REPARSE_TAG_MOUNT_POINT {
		return errors.New("is a junction, which cannot be copied")
	}
	return nil
}

// ownedByOthers is false, since on Windows a new file takes its permissions from its folder.
func (*dir) ownedByOthers(string) (owner, group bool) { return false, false }

// leavesPlaceholders is false, since every rename here can refuse to replace.
func (*dir) leavesPlaceholders() bool { return false }

// A folder on Windows has no mode, and NTFS journals its entries by itself.

func (*dir) makeReadOnly() error { return nil }
func (*dir) makeWritable()       {}
func (*dir) sync() error         { return nil }
