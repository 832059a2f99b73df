//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPolicyIsPinnedToWhereARootResolved(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write(files{"../link": "-> first", "../first/a.txt": "alpha", "../second/a.txt": canary})
	w.configure("workspaces:\n  w: {path: $ROOT}\n  linked: {path: $BASE/link}\n")
	read := args{"workspace": "linked", "path": "a.txt"}
	running := w.serve()
	equal(t, running.readText(read).lines(), "alpha")

	must(t, os.Remove(w.path("../link")))
	w.write(files{"../link": "-> second"})
	for _, c := range []*client{running, w.serve()} {
		c.call("fs_read", read).fails("workspace_unavailable")
		c.call("fs_list", args{"workspace": "w"}).fails("")
		equal(t, c.rootsByID()["linked"].Available, false)
	}
	w.atTerminal("y\n", "trust").wants(0, "second")
	equal(t, running.readText(read).lines(), canary)
}

func TestHomeIsPrivateAndASharedConfigurationIsRefused(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.run("init", w.root).wants(0)
	for _, name := range []string{".", "config.yaml", "state.db"} {
		info, err := os.Stat(filepath.Join(w.home, name))
		must(t, err)
		equal(t, []any{name, info.Mode().Perm() & 0o077}, []any{name, os.FileMode(0)})
	}
	for _, mode := range []os.FileMode{0o620, 0o602} {
		must(t, os.Chmod(filepath.Join(w.home, "config.yaml"), mode))
		w.run("call", "fs_list").wants(2, "configuration_error")
	}
}
