package local

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"remit/internal/tree/volume"
)

// marksOnlineOnly says that the system has an attribute for an item whose content is elsewhere.
const marksOnlineOnly = true

var cfGetSyncRootInfoByPath = windows.NewLazySystemDLL("cldapi.dll").NewProc("CfGetSyncRootInfoByPath")

// isMarkedSynced reports whether the system marks the folder at a host path as synced.
func isMarkedSynced(folder string) bool {
	path, err := windows.UTF16PtrFromString(filepath.FromSlash(folder))
	return err == nil && (isUnderSyncRoot(path) || hasCloudTag(path))
}

// isUnderSyncRoot asks the Cloud Files API, with which OneDrive, Dropbox and iCloud register their folders.
func isUnderSyncRoot(path *uint16) bool {
	if cfGetSyncRootInfoByPath.Find() != nil {
		return false
	}
	const basicInfo = 0 // CF_SYNC_ROOT_INFO_BASIC, which is the root's file id
	var rootID int64
	result, _, _ := cfGetSyncRootInfoByPath.Call(
		uintptr(unsafe.Pointer(path)), basicInfo, uintptr(unsafe.Pointer(&rootID)), unsafe.Sizeof(rootID), 0)
	return int32(result) >= 0 // an HRESULT
}

func hasCloudTag(path *uint16) bool {
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(path, &found)
	if err != nil {
		return false
	}
	_ = windows.FindClose(search) // nothing was written
	return volume.WindowsItem{Attributes: found.FileAttributes, ReparseTag: found.Reserved0}.IsCloud()
}
