package local

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// lock adds one of chattr's attributes to an item until the test ends, or skips the test if that is not allowed.
func lock(t *testing.T, path string, attribute int) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	fd := int(file.Fd())
	before, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(before)|attribute)
	}
	if err != nil {
		t.Skipf("this user cannot lock a file here: %v", err)
	}
	t.Cleanup(func() { must(t, unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(before))) })
}

func TestALockedItemIsAnObstacle(t *testing.T) {
	b, root := backendWith(t, "plain", "immutable", "log", "folder/file")
	must(t, os.Symlink("immutable", filepath.Join(root, "link")))
	lock(t, filepath.Join(root, "immutable"), linuxImmutable)
	lock(t, filepath.Join(root, "log"), linuxAppend)
	lock(t, filepath.Join(root, "folder"), linuxImmutable)
	folder, err := openRoot(root)
	must(t, err)
	defer folder.Close()
	for name, want := range map[string]string{
		"plain": "<nil>", "link": "<nil>", "missing": "<nil>",
		"immutable": "chattr -i", "folder": "chattr -i", "log": "chattr -a",
	} {
		if got := fmt.Sprint(folder.obstacle(name, false)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if b.Disk().Writable("folder") {
		t.Error("a locked folder is taken for writable")
	}
}
