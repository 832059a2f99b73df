package tree_test

import (
	"errors"
	"path/filepath"
	"testing"

	"remit/internal/e2e/disktest"
	"remit/internal/fault"
	"remit/internal/tree"
)

func TestResolve(t *testing.T) {
	parent := t.TempDir()
	root := filepath.Join(parent, "root")
	for _, name := range []string{"docs/a.txt", "docs/deep/b.txt", "cafe\u0301.txt", "9\u202fAM.png", ".env"} {
		write(t, root, name, "")
	}
	write(t, parent, "outside.txt", "")
	for name, target := range map[string]string{
		"relative":  "docs/a.txt",
		"absolute":  filepath.Join(root, "docs"),
		"deep":      "docs/deep",
		"sibling":   "deep/../a.txt",
		"returning": "../root/docs",
		"dangling":  "docs/gone",
		"leaving":   "../outside.txt",
		"loop":      "loop",
		"secret":    ".env",
	} {
		disktest.Symlink(t, target, filepath.Join(root, name))
	}
	w := open(t, root)
	resolve := func(path string, follow tree.Follow) (tree.Place, error) {
		return tree.Resolve(t.Context(), w.Ungoverned(), w.Rules(), path, follow)
	}

	type result struct {
		Path              string
		Kind              tree.Kind
		Missing           int
		ViaLink, Dangling bool
	}
	for path, want := range map[string]result{
		"":                {Path: tree.Root, Kind: tree.Folder},
		"./docs//a.txt":   {Path: "docs/a.txt", Kind: tree.File},
		"../root/docs":    {Path: "docs", Kind: tree.Folder},
		root + "/docs":    {Path: "docs", Kind: tree.Folder},
		"docs/new/c.txt":  {Path: "docs/new/c.txt", Missing: 2},
		"relative":        {Path: "docs/a.txt", Kind: tree.File, ViaLink: true},
		"absolute/a.txt":  {Path: "docs/a.txt", Kind: tree.File, ViaLink: true},
		"absolute/new":    {Path: "docs/new", Missing: 1, ViaLink: true},
		"sibling":         {Path: "docs/a.txt", Kind: tree.File, ViaLink: true},
		"returning/a.txt": {Path: "docs/a.txt", Kind: tree.File, ViaLink: true},
		"dangling":        {Path: "docs/gone", Missing: 1, ViaLink: true, Dangling: true},
		"9 AM.png":        {Path: "9\u202fAM.png", Kind: tree.File},
	} {
		place, err := resolve(path, tree.FollowLink)
		got := result{
			Path:     place.Path,
			Kind:     place.Info.Kind,
			Missing:  place.Missing,
			ViaLink:  place.ViaLink,
			Dangling: place.Dangling,
		}
		if err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", path, got, err, want)
		}
	}

	for path, want := range map[string]fault.Code{
		"../outside.txt": fault.OutsideWorkspace,
		"leaving":        fault.OutsideWorkspace,
		"loop":           fault.InvalidArgument,
		".env":           fault.AccessDenied,
		"secret":         fault.AccessDenied,
	} {
		if _, err := resolve(path, tree.FollowLink); !fault.Is(err, want) {
			t.Errorf("%q: got %v, want %s", path, err, want)
		}
	}

	composed, err := resolve("caf\u00e9.txt", tree.FollowLink)
	must(t, err)
	equal(t, composed.Info.Kind, tree.File)

	link, err := resolve("leaving", tree.KeepLink)
	must(t, err)
	equal(t, link.Info.Kind, tree.Link)

	if _, err := resolve("docs/a.txt/b", tree.FollowLink); !errors.Is(err, tree.ErrWrongKind) {
		t.Errorf("through a file: got %v", err)
	}
}

func TestANameThatLooksLikeTwoOthersIsAmbiguous(t *testing.T) {
	root := t.TempDir()
	write(t, root, "a\u00a0b", "")
	write(t, root, "a\u202fb", "")
	w := open(t, root)
	if _, err := w.Stat(t.Context(), "a b"); !errors.Is(err, tree.ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
	exact, err := w.Stat(t.Context(), "a\u00a0b")
	must(t, err)
	equal(t, exact.Path, "a\u00a0b")
}
