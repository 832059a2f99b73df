package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// holdOpen opens a file as another program would, until the test ends or the result is called.
func holdOpen(t *testing.T, path string, share uint32) (release func()) {
	t.Helper()
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, share, nil,
		windows.OPEN_EXISTING, 0, 0)
	must(t, err)
	held := os.NewFile(uintptr(handle), path)
	release = func() { _ = held.Close() } // a second call does nothing
	t.Cleanup(release)
	return release
}

func overwrite(path string) files.Step {
	was := files.Expect{Kind: tree.File}
	return files.Step{Op: files.Write, Path: path, Content: []byte("new"), Keep: "p/1", Expect: was}
}

func TestWhatIsInUseOrReadOnlyIsNamedBeforehandAndWhenItRuns(t *testing.T) {
	b, root := backendWith(t, "free", "letter", "shared", "read-only", "folder/deep/sheet")
	holdOpen(t, filepath.Join(root, "letter"), windows.FILE_SHARE_READ)
	holdOpen(t, filepath.Join(root, "shared"), shareAll)
	holdOpen(t, filepath.Join(root, "folder", "deep", "sheet"), shareAll)
	must(t, os.Chmod(filepath.Join(root, "read-only"), 0o444))
	for _, tc := range []struct {
		path   string
		change bool
		want   string
	}{
		{path: "free", change: true},
		{path: "shared"},
		{path: "read-only"},
		{path: "read-only", change: true, want: "is read-only"},
		{path: "letter", want: "is open in another program"},
		{path: "folder", want: `holds "sheet", which is open`},
	} {
		err := b.Disk().Obstacle(tc.path, tc.change)
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%+v: got %v", tc, err)
		}
	}

	err := b.Do(t.Context(), files.Step{Op: files.Move, Path: "letter", To: "moved"})
	if !fault.Is(err, fault.AccessDenied) || !strings.Contains(err.Error(), `"letter" is open in another program`) {
		t.Errorf("moving an open file: got %v", err)
	}
	must(t, b.Do(t.Context(), files.Step{Op: files.Move, Path: "shared", To: "moved"}))

	// Whether a file that is shared in full can be replaced depends on the disk, and what was foretold must hold.
	if b.Disk().Obstacle("moved", true) == nil {
		must(t, b.Do(t.Context(), overwrite("moved")))
	}
}

func TestAFileThatIsOpenForAMomentIsWaitedFor(t *testing.T) {
	b, root := backendWith(t, "scanned")
	time.AfterFunc(20*time.Millisecond, holdOpen(t, filepath.Join(root, "scanned"), windows.FILE_SHARE_READ))
	must(t, b.Do(t.Context(), files.Step{Op: files.Move, Path: "scanned", To: "moved"}))
}

func TestARenameByWholePathIsWhatAShareGets(t *testing.T) {
	_, root := backendWith(t, "a", "into/taken")
	top, err := openRoot(root)
	must(t, err)
	defer top.Close()
	into, err := top.enter("into")
	must(t, err)
	defer into.Close()
	path, err := into.path()
	must(t, err)
	item, err := top.open("a", windows.DELETE, windows.FILE_OPEN, 0)
	must(t, err)
	defer item.Close()
	if setNameInformation(handleOf(item), windows.FileRenameInformation, 0, 0, ntPath(path, "taken")) == nil {
		t.Fatal("another file was replaced")
	}
	long := strings.Repeat("会", 80)
	must(t, setNameInformation(handleOf(item), windows.FileRenameInformation, 0, 0, ntPath(path, long)))
	_, err = into.lookUp(long)
	must(t, err)
}

func TestAnEditAndACopyKeepWhatWindowsKnowsOfAFile(t *testing.T) {
	b, root := backendWith(t, "hidden", "plain")
	path := func(name string) string { return filepath.Join(root, name) }
	const mark = "[ZoneTransfer]\r\nZoneId=3\r\n"
	hasStreams := b.Root().(*dir).hasVolumeFlag(windows.FILE_NAMED_STREAMS)
	if hasStreams {
		must(t, os.WriteFile(path("hidden:Zone.Identifier"), []byte(mark), 0o644))
	} else {
		t.Log("this disk has no named streams, so the Mark of the Web is not checked")
	}
	accessList := func(name string) string {
		got, err := windows.GetNamedSecurityInfo(path(name), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		must(t, err)
		return got.String()
	}
	inherited := accessList("hidden")
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	must(t, err)
	private, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	must(t, err)
	list, _, err := private.DACL()
	must(t, err)
	must(t, windows.SetNamedSecurityInfo(path("hidden"), windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil))
	want := accessList("hidden")
	if want == inherited {
		t.Log("this disk keeps no access list of a file's own, so the comparison below shows little")
	}
	must(t, windows.SetFileAttributes(windows.StringToUTF16Ptr(path("hidden")), windows.FILE_ATTRIBUTE_HIDDEN))

	must(t, b.Do(t.Context(), overwrite("hidden")))
	must(t, b.Do(t.Context(), files.Step{Op: files.Copy, Path: "plain", To: "plain copy", Keep: "p/3"}))
	if attributes, err := windows.GetFileAttributes(windows.StringToUTF16Ptr(path("plain copy"))); err != nil ||
		attributes&windows.FILE_ATTRIBUTE_HIDDEN != 0 {
		t.Errorf("a plain file's copy has the attributes %#x (%v)", attributes, err)
	}
	must(t, b.Do(t.Context(), files.Step{Op: files.Copy, Path: "hidden", To: "copy", Keep: "p/2"}))
	for _, name := range []string{"hidden", "copy"} {
		attributes, err := windows.GetFileAttributes(windows.StringToUTF16Ptr(path(name)))
		must(t, err)
		if attributes&windows.FILE_ATTRIBUTE_HIDDEN == 0 {
			t.Errorf("%s is not hidden", name)
		}
		if got := accessList(name); got != want {
			t.Errorf("%s has the access list %s, want %s", name, got, want)
		}
		if got, _ := os.ReadFile(path(name + ":Zone.Identifier")); hasStreams && string(got) != mark {
			t.Errorf("%s has the mark %q", name, got)
		}
	}
}

// Wine takes a buffer at any address, so no other test here would notice.
func TestBasicInfoIsLaidOutAsWindowsRequires(t *testing.T) {
	var info basicInfo
	if size, alignment := unsafe.Sizeof(info), unsafe.Alignof(info); size != 40 || alignment != 8 {
		t.Errorf("it has %d bytes aligned to %d, and FILE_BASIC_INFO has 40 aligned to 8", size, alignment)
	}
}
