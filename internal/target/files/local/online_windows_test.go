package local

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/windows"

	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
)

func TestAnOfflineFileIsReadOnlyByName(t *testing.T) {
	b, root := backendWith(t, "a")
	path := windows.StringToUTF16Ptr(filepath.Join(root, "a"))
	must(t, windows.SetFileAttributes(path, windows.FILE_ATTRIBUTE_OFFLINE))
	if kept, _ := windows.GetFileAttributes(path); kept&windows.FILE_ATTRIBUTE_OFFLINE == 0 {
		t.Skip("this system does not keep FILE_ATTRIBUTE_OFFLINE")
	}
	cursor := tree.NewCursor(b.Root())
	if _, err := cursor.Open(t.Context(), "a"); !errors.Is(err, tree.ErrOnlineOnly) {
		t.Errorf("opening it: got %v", err)
	}
	if err := b.Do(t.Context(), files.Step{Op: files.Trash, Path: "a", Keep: "p/1"}); !fault.Is(err, fault.OnlineOnly) {
		t.Errorf("trashing it: got %v", err)
	}
	file, err := cursor.Download(t.Context(), "a")
	must(t, err)
	defer file.Close()
	if content, err := io.ReadAll(file); err != nil || string(content) != "a" {
		t.Errorf("read %q, %v", content, err)
	}
}

// Stored plans hold the id, size and time that package os and the file index give.
func TestInfoAgreesWithWhatPlansHaveStored(t *testing.T) {
	b, root := backendWith(t, "folder/a", "b")
	for _, name := range []string{"folder", "b"} {
		opened, err := os.Open(filepath.Join(root, name))
		must(t, err)
		want, err := opened.Stat()
		must(t, err)
		var facts windows.ByHandleFileInformation
		must(t, errors.Join(windows.GetFileInformationByHandle(windows.Handle(opened.Fd()), &facts), opened.Close()))
		index := strconv.FormatUint(uint64(facts.FileIndexHigh)<<32|uint64(facts.FileIndexLow), 10)

		got, err := b.Root().Stat(t.Context(), name)
		must(t, err)
		if !(files.Expect{ID: index}).Fits(got) || got.Size != want.Size() || !got.ModTime.Equal(want.ModTime()) ||
			got.Mode != want.Mode().Perm() {
			t.Errorf("%s: got %+v, want index %s and %+v", name, got, index, want)
		}
	}
}
