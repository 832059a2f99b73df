package local

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/windows"
)

// downloadMarkStream holds the Mark of the Web, which is Windows's quarantine.
const downloadMarkStream = ":Zone.Identifier"

// Quarantine implements files.Quarantined. A mark that cannot be opened is none, since disks without streams
// refuse in many ways.
func (f file) Quarantine() ([]byte, error) {
	owner := &dir{file: f.File} // a stream is opened relative to its file, as an entry is to its folder
	stream, err := owner.open(downloadMarkStream, windows.FILE_GENERIC_READ, windows.FILE_OPEN, 0)
	if err != nil {
		return nil, nil
	}
	defer stream.Close()
	mark, err := io.ReadAll(io.LimitReader(stream, 64<<10))
	return zoneOf(mark), err
}

// quarantine gives a new file or folder a mark that Quarantine returned, unless its disk can hold none.
func (e dirEntry) quarantine(mark []byte) error {
	if len(mark) == 0 {
		return nil
	}
	if !e.dir.hasVolumeFlag(windows.FILE_NAMED_STREAMS) {
		return nil
	}
	stream, err := e.dir.open(e.name+downloadMarkStream, windows.FILE_GENERIC_WRITE, windows.FILE_OVERWRITE_IF, 0)
	if err == nil {
		_, err = stream.Write(mark)
		err = errors.Join(err, stream.Close())
	}
	if err != nil {
		return fmt.Errorf("it could not be marked as downloaded, as its archive is: %w", err)
	}
	return nil
}
