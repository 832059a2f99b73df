package local

import "golang.org/x/sys/unix"

// marksOnlineOnly is false, since Linux has no attribute for an item whose content is elsewhere.
const marksOnlineOnly = false

func isDataless(*unix.Stat_t) bool { return false }

func isMarkedSynced(string) bool { return false }
