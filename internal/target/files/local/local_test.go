package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"remit/internal/e2e/disktest"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// In these tests the tree changes after a step has been validated, and before it runs.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// backendWith opens a folder in which each named file holds its own name.
func backendWith(t *testing.T, names ...string) (files.Backend, string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(name), 0o644))
	}
	b, err := Keep(t.TempDir()).OpenBackend(root)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b, root
}

func TestContainmentTwiceWhenALinkIsSwappedIn(t *testing.T) {
	b, root := backendWith(t, "secrets/key")
	disktest.Symlink(t, "secrets", filepath.Join(root, "folder"))
	disktest.Symlink(t, "secrets/key", filepath.Join(root, "file"))
	_, enterErr := b.Root().Enter(t.Context(), "folder")
	_, openErr := b.Root().Open(t.Context(), "file")
	for name, err := range map[string]error{
		"enter":     enterErr,
		"open":      openErr,
		"move from": b.Do(t.Context(), files.Step{Op: files.Move, Path: "folder/key", To: "out"}),
		"write to":  b.Do(t.Context(), files.Step{Op: files.Write, Path: "folder/new", Keep: "p/1"}),
	} {
		if !errors.Is(err, tree.ErrWrongKind) {
			t.Errorf("%s a link: got %v", name, err)
		}
	}
	_, err := Keep(t.TempDir()).OpenBackend(filepath.Join(root, "folder"))
	if err == nil && filepath.Separator == '/' {
		t.Error("a link was opened as a root")
	}
}

func TestNothingIsLostWhenTheDestinationAppears(t *testing.T) {
	b, root := backendWith(t, "a", "b", "taken")
	must(t, b.Do(t.Context(), files.Step{Op: files.Trash, Path: "b", Keep: "p/0"}))
	for _, step := range []files.Step{
		{Op: files.Move, Path: "a", To: "taken"},
		{Op: files.Copy, Path: "a", To: "taken", Keep: "p/1"},
		{Op: files.Write, Path: "taken", Keep: "p/2"},
		{Op: files.Restore, Path: "taken", From: "p/0"},
	} {
		if err := b.Do(t.Context(), step); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v", step.Preview().Summary(), err)
		}
		must(t, b.Cleanup(step, false))
	}
	content, err := os.ReadFile(filepath.Join(root, "taken"))
	must(t, err)
	if entries, _ := os.ReadDir(root); string(content) != "taken" || len(entries) != 2 {
		t.Errorf("the file holds %q, among %v", content, entries)
	}
}

func TestNothingIsLostWhenAnItemChangesAtTheLastMoment(t *testing.T) {
	b, _ := backendWith(t, "a", "folder/new")
	for _, step := range []files.Step{
		{Op: files.Write, Path: "a", Keep: "p/1", Expect: files.Expect{Kind: tree.File, Hash: "of other content"}},
		{Op: files.Trash, Path: "a", Keep: "p/2", Expect: files.Expect{Kind: tree.File, ID: "of another file"}},
		{Op: files.RemoveFolder, Path: "folder", Keep: "p/3", Expect: files.Expect{Kind: tree.Folder}},
	} {
		if err := b.Do(t.Context(), step); !errors.Is(err, files.ErrChanged) {
			t.Errorf("%s: got %v", step.Preview().Summary(), err)
		}
	}
}
