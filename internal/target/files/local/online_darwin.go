package local

import (
	"golang.org/x/sys/unix"

	"remit/internal/tree/volume"
)

// marksOnlineOnly says that the system has an attribute for an item whose content is elsewhere.
const marksOnlineOnly = true

func isDataless(st *unix.Stat_t) bool { return volume.IsDataless(st.Flags) }

// syncMarks are the extended attributes of the top of a synced tree. Nothing else shows that iCloud Drive
// syncs Desktop and Documents.
var syncMarks = []string{"com.apple.file-provider-domain-id", "com.apple.icloud.desktop"}

// isMarkedSynced reports whether the system marks the folder at a host path as synced.
func isMarkedSynced(folder string) bool {
	for _, mark := range syncMarks {
		if _, err := unix.Lgetxattr(folder, mark, nil); err == nil {
			return true
		}
	}
	return false
}
