package proof

import (
	"os"
	"strings"
)

const (
	zoneStream   = ":Zone.Identifier"
	internetZone = "ZoneId=3"
)

// markDownloaded gives a file the Mark of the Web, as a browser does to a download.
func markDownloaded(path string) error {
	return os.WriteFile(path+zoneStream, []byte("[ZoneTransfer]\r\n"+internetZone+"\r\n"), 0o666)
}

func isMarkedDownloaded(path string) bool {
	mark, err := os.ReadFile(path + zoneStream)
	return err == nil && strings.Contains(string(mark), internetZone)
}
