package organize

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
	"remit/internal/target/files"
	"remit/internal/target/files/local/localtest"
	"remit/internal/workspace"
)

// awkwardInbox opens a workspace whose folder "in" holds a.pdf and b.pdf, among
// folders that must not be offered and links that lead out of it.
func awkwardInbox(t *testing.T) *workspace.Workspace {
	t.Helper()
	root := t.TempDir()
	var err error
	for _, folder := range []string{
		"out", "in/Cafe\u0301/Menus/Old", "in/private", "in/skipped", "in/.hidden", "in/app/.git",
		"in/Tool.app",
	} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(root, folder), 0o700))
	}
	err = errors.Join(err,
		os.WriteFile(filepath.Join(root, "in/a.pdf"), nil, 0o600),
		os.WriteFile(filepath.Join(root, "in/b.pdf"), nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	disktest.Symlink(t, "../out", filepath.Join(root, "in/link"))
	disktest.Symlink(t, t.TempDir(), filepath.Join(root, "in/far"))
	config := "workspaces: {w: {path: '" + root + "', writes: review, deny: [private/], exclude: [skipped/]}}"
	return localtest.Configured(t, config).Open(t, "w")
}

// targets returns what a plan makes when a.pdf and b.pdf are given folders.
func targets(t *testing.T, w *workspace.Workspace, folders ...string) (made []string, rejected int) {
	t.Helper()
	ops := compile(t.Context(), files.TreeOf(w), "in", "in", []File{{Name: "a.pdf"}, {Name: "b.pdf"}}, folders)
	draft, err := files.Build(t.Context(), w, "test/", ops)
	if err != nil {
		t.Fatalf("%q: %v", folders, err)
	}
	for _, step := range draft.Steps {
		made = append(made, step.Body.Preview().Destination())
	}
	return made, len(draft.Rejected)
}

func TestOnlyPlainFoldersAreOffered(t *testing.T) {
	got, err := destinationFolders(t.Context(), files.TreeOf(awkwardInbox(t)), "in")
	if want := []string{"Cafe\u0301", "Cafe\u0301/Menus"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestBadFoldersAreRejected(t *testing.T) {
	w := awkwardInbox(t)
	for _, folder := range []string{
		"/", "/out", "..", "../out", "x/../..", ".", ".git", "x/.y", "\u200c.x", `..\out`, "~/x", "a/b/c/d",
		"a//b", "link", "LINK/x", "far", "private", "PRIVATE/x", "skipped", "app", "Tool.app/x", "b.pdf",
		"x\ny", "x\x00", " ", strings.Repeat("x", 300),
	} {
		if made, rejected := targets(t, w, folder, ""); len(made) != 0 || rejected != 1 {
			t.Errorf("%q makes %q with %d rejections, want only a rejection", folder, made, rejected)
		}
	}
}

func TestFoldersAreSpelledOneWay(t *testing.T) {
	got, _ := targets(t, awkwardInbox(t), "CAFÉ/New", "café/NEW/")
	want := []string{"in/Cafe\u0301/New", "in/Cafe\u0301/New/a.pdf", "in/Cafe\u0301/New/b.pdf"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoFolderLeadsOut(t *testing.T) {
	w := awkwardInbox(t)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"/", "/", "/", "..", ".", "link", "Far", "out", "in", "café", "x", " ", `\`, "C:"}
	var steps int
	for range 1000 {
		var folder string
		for range 1 + random.IntN(5) {
			folder += pieces[random.IntN(len(pieces))]
		}
		made, _ := targets(t, w, folder, "")
		for _, path := range made {
			steps++
			if !strings.HasPrefix(path, "in/") || strings.Contains(path, "/.") || path == "in/a.pdf" {
				t.Errorf("%q makes %q", folder, path)
			}
		}
	}
	if steps == 0 {
		t.Error("no folder was accepted")
	}
}
