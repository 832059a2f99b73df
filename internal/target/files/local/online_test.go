package local

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
)

func TestAStubIsNeitherReadNorKept(t *testing.T) {
	b, root := backendWith(t, "Dropbox/Tax/.a.pdf.icloud", ".b.icloud")
	if info, err := b.Root().Stat(t.Context(), ".b.icloud"); err != nil || !info.OnlineOnly {
		t.Errorf("got %+v, %v", info, err)
	}
	if _, err := b.Root().Open(t.Context(), ".b.icloud"); !errors.Is(err, tree.ErrOnlineOnly) {
		t.Errorf("opening it: got %v", err)
	}
	err := b.Do(t.Context(), files.Step{Op: files.Trash, Path: "Dropbox/Tax", Keep: "p/1"})
	if !fault.Is(err, fault.OnlineOnly) {
		t.Errorf("trashing its folder: got %v", err)
	}
	_, err = os.Stat(filepath.Join(root, "Dropbox", "Tax", ".a.pdf.icloud"))
	must(t, err)
}

func TestTheBackendOpensForADownload(t *testing.T) {
	b, _ := backendWith(t, "folder/a")
	downloader, ok := b.Root().(tree.Downloader)
	if !ok {
		t.Fatal("the root is no tree.Downloader")
	}
	folder, err := downloader.EnterOnline("folder")
	must(t, err)
	defer folder.Close()
	if _, err := downloader.OpenOnline("folder"); !errors.Is(err, tree.ErrWrongKind) {
		t.Errorf("opening a folder as a file: got %v", err)
	}
	_, err = folder.Stat(t.Context(), "a")
	must(t, err)
}
