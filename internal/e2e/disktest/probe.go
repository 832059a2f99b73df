package disktest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// TrySymlink makes a symbolic link, and reports whether it is there. Windows lets only some users make
// one, some disks have none, and Wine reports success and makes nothing.
func TrySymlink(target, path string) bool {
	if os.Symlink(target, path) != nil {
		return false
	}
	_, err := os.Readlink(path)
	return err == nil
}

// Symlink makes a symbolic link. It skips the test if no link can be made here.
func Symlink(t testing.TB, target, path string) {
	t.Helper()
	if TrySymlink(target, path) {
		return
	}
	if !TrySymlink("target", filepath.Join(t.TempDir(), "link")) {
		t.Skip("symbolic links cannot be made here")
	}
	t.Fatalf("no link to %s could be made at %s: %v", target, path, os.Symlink(target, path))
}

// NeedRenameOfCase skips the test if a rename that changes only letter case does nothing, as under Wine.
func NeedRenameOfCase(t testing.TB) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "A")); err != nil {
		t.Fatal(err)
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 1 && entries[0].Name() == "a" {
		t.Skip("a rename of case alone does nothing here")
	}
}

// OtherFileSystem returns a new folder that no rename from a temporary folder can reach, or "" if there is
// no such place. It looks in the folder that REMIT_TEST_OTHER_DISK names, which on Linux is /dev/shm by default.
// The caller removes the folder.
func OtherFileSystem(t testing.TB) string {
	t.Helper()
	parent := os.Getenv("REMIT_TEST_OTHER_DISK")
	if parent == "" && runtime.GOOS == "linux" {
		parent = "/dev/shm"
	}
	if parent == "" {
		return ""
	}
	dir, err := os.MkdirTemp(parent, "remit-test") //nolint:usetesting // The place is the point.
	if err != nil {
		t.Log(err)
		return ""
	}
	if os.Rename(t.TempDir(), filepath.Join(dir, "probe")) == nil {
		_ = os.RemoveAll(dir)
		return ""
	}
	return dir
}
