package fault

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestARefusalByMacOSNamesItsSetting(t *testing.T) {
	for path, want := range map[string]string{
		"/Users/ann/Desktop":                                      "Desktop Folder",
		"/System/Volumes/Data/Users/ann/Documents/Tax":            "Documents Folder",
		"/users/ann/downloads":                                    "Downloads Folder",
		"/Users/ann/Library/Mobile Documents/com~apple~CloudDocs": "iCloud Drive",
		"/Volumes/ann/Documents":                                  "Removable Volumes",
		"/Users/ann/Documents old":                                "Full Disk Access",
		"Downloads":                                               "Full Disk Access",
	} {
		got := PrivacyAdvice("darwin", &fs.PathError{Op: "open", Path: path, Err: syscall.EPERM})
		if !strings.Contains(got, want) || !strings.Contains(got, "Files and Folders") || strings.Contains(got, "ann") {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if got := PrivacyAdvice("darwin", syscall.EACCES) + PrivacyAdvice("linux", syscall.EPERM); got != "" {
		t.Errorf("another refusal is put down to privacy: %s", got)
	}
}
