package fault

import (
	"errors"
	"io/fs"
	"regexp"
	"runtime"
	"syscall"
)

// protectedPlaces are what macOS lets a program into only with a person's consent, each with the name of its switch
// under Files and Folders.
var protectedPlaces = []struct{ path, name string }{
	{path: `/Users/[^/]+/Desktop`, name: "Desktop Folder"},
	{path: `/Users/[^/]+/Documents`, name: "Documents Folder"},
	{path: `/Users/[^/]+/Downloads`, name: "Downloads Folder"},
	{path: `/Users/[^/]+/Library/Mobile Documents`, name: "iCloud Drive"},
	{path: `^/Volumes`, name: "Removable Volumes or Network Volumes"},
}

// PrivacyAdvice says which setting to change if err is how macOS's privacy protection refuses to open or list
// something, and returns "" otherwise. That protection answers EPERM, where a file's own permissions answer EACCES.
// The advice holds no host path.
func PrivacyAdvice(goos string, err error) string {
	if goos != "darwin" || !errors.Is(err, syscall.EPERM) {
		return ""
	}
	const setting = "macOS's privacy protection may be the cause. In System Settings, under Privacy & Security, " +
		"Files and Folders, find the program that started Remit, such as Claude or Terminal, and turn on "
	const restart = " Then quit that program and open it again."
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		for _, place := range protectedPlaces {
			if regexp.MustCompile(`(?i)` + place.path + `(/|$)`).MatchString(failed.Path) {
				return setting + place.name + "." + restart
			}
		}
	}
	return setting + "this place. One that is not listed there needs Full Disk Access." + restart
}

// PermissionAdvice returns PrivacyAdvice for this system, or usual if there is none.
func PermissionAdvice(err error, usual string) string {
	if advice := PrivacyAdvice(runtime.GOOS, err); advice != "" {
		return advice
	}
	return usual
}
