package volume

import "strings"

// This file tells from an item's attributes whether a sync service has left its content online.

// sfDataless is macOS's SF_DATALESS.
const sfDataless = 0x40000000

// IsDataless reports whether macOS's st_flags mark a file or folder whose content would be downloaded on use.
func IsDataless(flags uint32) bool { return flags&sfDataless != 0 }

// ICloudStubFor returns the name of the file that a name such as ".a.pdf.icloud" stands for, or "". Before
// macOS 14, iCloud Drive left such a stub in place of a file that it had removed from the disk.
func ICloudStubFor(name string) string {
	inner, isStub := strings.CutSuffix(name, ".icloud")
	if !isStub || !strings.HasPrefix(inner, ".") {
		return ""
	}
	return inner[1:]
}

// ICloudStubName is the reverse of ICloudStubFor.
func ICloudStubName(name string) string { return "." + name + ".icloud" }

// maxStubBytes is well above the size of a stub, which holds only a name and a size.
const maxStubBytes = 4096

// IsICloudStub reports whether a regular file of this name and size is a stub.
func IsICloudStub(name string, size int64) bool {
	return size <= maxStubBytes && ICloudStubFor(name) != ""
}
