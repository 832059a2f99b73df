package proof

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	zoneStream   = ":Zone.Identifier"
	internetZone = "ZoneId=3"
)

// markDownloaded gives a file the Mark of the Web, as a browser does to a download.
func markDownloaded(path string) error {
	stream := path + zoneStream
	if err := os.WriteFile(stream, []byte("[ZoneTransfer]\r\n"+internetZone+"\r\n"), 0o666); err != nil {
		return err
	}
	// A file system without streams may have taken the whole for the name of a new file.
	entries, err := os.ReadDir(filepath.Dir(path))
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == filepath.Base(stream) }) {
		return errors.Join(errors.ErrUnsupported, os.Remove(stream))
	}
	return err
}

func isMarkedDownloaded(path string) bool {
	mark, err := os.ReadFile(path + zoneStream)
	return err == nil && strings.Contains(string(mark), internetZone)
}
