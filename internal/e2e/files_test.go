package e2e

import (
	"crypto/sha256"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"remit/internal/e2e/disktest"
)

// files maps paths to content. A path ending in "/" is a folder, and content
// starting with "-> " is a link's target.
type files map[string]string

// markupName returns a file name that holds HTML, which a page must show as text. Windows allows no "<", ">"
// or double quote in a name, so there they are spelled as HTML's entities.
func markupName(name string) string {
	if runtime.GOOS == "windows" {
		return html.EscapeString(name)
	}
	return name
}

// path is the host path of name, which is relative to the root.
func (w *world) path(name string) string { return filepath.Join(w.root, filepath.FromSlash(name)) }

func (w *world) write(tree files) {
	w.t.Helper()
	links := map[string]string{}
	for name, content := range tree {
		path := w.path(name)
		must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
		if strings.HasSuffix(name, "/") {
			must(w.t, os.MkdirAll(path, 0o755))
		} else if target, ok := strings.CutPrefix(content, "-> "); ok {
			links[path] = target
		} else {
			must(w.t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	// Links come last, since on Windows a link to a folder is of another kind than one to a file or to nothing.
	for path, target := range links {
		disktest.Symlink(w.t, target, path)
	}
}

// writeProgram writes an executable script. No process is started meanwhile: one that another test started
// would hold the file open for writing for a moment, and running the script would fail with "text file busy".
func (w *world) writeProgram(name, script string) {
	w.t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	w.write(files{name: script})
	must(w.t, os.Chmod(w.path(name), 0o755))
}

func (w *world) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.path(name))
	must(w.t, err)
	return string(content)
}

// snapshot describes every name under dir: its mode, and a file's bytes and
// modification time or a link's target.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	state := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		must(t, err)
		info, err := os.Lstat(path) // on Windows, the time in a folder's listing may be out of date
		must(t, err)
		detail := info.Mode().String()
		if info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			must(t, err)
			detail += fmt.Sprintf(" %x %d", sha256.Sum256(content), info.ModTime().UnixNano())
		} else if target, err := os.Readlink(path); err == nil {
			detail += " -> " + target
		}
		state[filepath.ToSlash(strings.TrimPrefix(path, dir))] = detail
		return nil
	}))
	return state
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", clip(diff))
	}
}
