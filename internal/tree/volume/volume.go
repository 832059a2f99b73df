// Package volume describes disks: which one a folder is on, and what that disk
// can store. It does no I/O. Package local asks the system and fills these in.
package volume

import (
	"cmp"
	"strings"
)

// An ID names a disk and a folder on it. It stays the same when the disk is
// unplugged and plugged in again. It is stored in the pin, proposals and steps.
type ID struct {
	Type string `json:"type"` // the file system, such as "ext4" or "exfat"
	// Serial is the file system's own number, or a share's address. It is empty
	// where the system does not let Remit see one.
	Serial string `json:"serial,omitempty"`
	// Folder is the path from the top of the disk. It tells a bind mount from the
	// bare folder beneath it, which may be on the same disk.
	Folder string `json:"folder,omitempty"`
	// HoldsHome is set for the mount that Remit's home is on.
	HoldsHome bool `json:"holds_home,omitempty"`
}

// Same reports whether two IDs that were taken at one host path name the same
// place, as far as they can show. The disk that holds Remit's home cannot be away,
// so it always counts as itself. That lets a home and its folders move together to
// a new computer.
func (id ID) Same(other ID) bool {
	return id.HoldsHome && other.HoldsHome || id.SameDisk(other) && id.Folder == other.Folder
}

// SameDisk compares serial numbers, or where one is unknown only the types.
func (id ID) SameDisk(other ID) bool {
	if id.Serial != "" && other.Serial != "" {
		return id.Serial == other.Serial
	}
	return id.Type == other.Type
}

// String describes the place to a person.
func (id ID) String() string {
	disk := strings.TrimSpace("the " + cmp.Or(id.Type, "unknown") + " disk " + id.Serial)
	if id.HoldsHome {
		disk += ", which holds Remit's home"
	}
	return id.Folder + " on " + disk
}

// A Location says where a folder is in terms that outlast its path. It is zero for
// a workspace that is not local, and for a plan from before locations were stored.
type Location struct {
	Disk ID `json:"disk"`
	// FolderID stays the same when the folder is renamed. It is empty on a disk
	// that has no lasting ids.
	FolderID string `json:"folder_id,omitempty"`
}

// SameFolder reports whether two locations are known to be one folder, whatever
// their host paths.
func (l Location) SameFolder(other Location) bool {
	switch {
	case l == (Location{}) || !l.Disk.SameDisk(other.Disk):
		return false
	case l.FolderID != "":
		return MatchesID(l.FolderID, other.FolderID) || MatchesID(other.FolderID, l.FolderID)
	}
	return l.Disk.Serial != "" && other.Disk.Serial != "" && l.Disk.Folder == other.Disk.Folder
}

// A Mount is a disk as it is mounted now.
type Mount struct {
	Disk ID // of the folder that is mounted
	// Number tells this mount from every other of the moment. No rename leads from
	// one to another, even where both show the same disk.
	Number   uint64
	ReadOnly bool
	Traits
}
