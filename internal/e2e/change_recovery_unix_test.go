//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// planServeUnprivileged serves as a user whom file modes bind.
func planServeUnprivileged(w *world) *client {
	const nobody = 65534
	server := w.command("serve")
	if os.Getuid() == 0 {
		must(w.t, os.Chmod(filepath.Dir(w.base), 0o755))
		for _, dir := range []string{w.base, filepath.Dir(w.home)} {
			must(w.t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
				return os.Lchown(path, nobody, nobody)
			}))
		}
		server.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return connect(w.t, server, newMCPClient(nil), nil)
}

func TestNothingIsLostWhenAPlanFailsAndRollsBack(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, last := range map[string]args{
		"move":  planMove("z", "locked/"),
		"write": planWrite("locked/new", "x"),
		"edit":  planEdit("locked/f", "f", "g"),
		"trash": planTrash("locked/f"),
	} {
		for _, home := range []string{"beside the root", "elsewhere"} {
			t.Run(name+" with the home "+home, func(t *testing.T) {
				t.Parallel()
				w := emptyWorld(t)
				if home == "elsewhere" {
					planHomeElsewhere(w)
				}
				w.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\n")
				w.write(files{"a": "1", "b": "2", "c": "3", "d/e": "4", "z": "5", "locked/f": "f"})
				c := planServeUnprivileged(w)
				id := planValid(c, planMove("a", "x/y/"), planEdit("b", "2", "two"), planOverwrite("c", "three"),
					planCopy("d", "d2"), planTrash("d"), planWrite("d", "now a file"), last)
				must(t, os.Chmod(w.path("locked"), 0o555))
				t.Cleanup(func() { _ = os.Chmod(w.path("locked"), 0o755) })
				restored := planBaseline(w)

				run := result[planRun](c.apply(id))
				if run.Applied || run.Status != "failed" || run.Failed != 1 {
					t.Errorf("want one failed step and a failed plan, got %+v", run)
				}
				restored()
				c.apply(id).fails("proposal_not_pending")
			})
		}
	}
}

func TestCopyOfAReadOnlyFolderCanBeUndone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "auto")
	w.write(files{"d/a": "1"})
	must(t, os.Chmod(w.path("d"), 0o555))
	t.Cleanup(func() { // or the temporary folder could not be removed
		_ = filepath.WalkDir(w.base, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) })
	})
	c, restored := planServeUnprivileged(w), planBaseline(w)
	planApply(c, planReverse(c, planApply(c, planValid(c, planCopy("d", "e")))).ID)
	restored()
}
