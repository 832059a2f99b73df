//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestUntrustedTextIsEscapedWhereverAPlanIsShown(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const hostile = "\x1b]0;title\a\x1b[8m\u009b8m\u202e\rFORGED\nFORGED"
	name := "evil" + hostile + ".txt"
	w, c := planWorld(t, "review", files{name: "1", "dir" + hostile + "/doc": "old \x1b[8m\rFORGED\n"})
	restored := planBaseline(w)
	p := result[proposal](c.call("propose_operations", args{"note": hostile, "ops": []args{
		planGlob("*.txt", "kept"), planEdit("dir"+hostile+"/doc", "old", "\x1b[8m\u202e"), planWrite("new", hostile),
		planTrash("missing" + hostile), planRename("new", hostile), {"op": hostile},
	}}))
	equal(t, p.StepCount, 4)
	screens := []string{
		strings.Join(p.Preview, "\n"), w.run("show", p.ID).wants(0).stdout, w.run("list").wants(0).stdout,
		w.atTerminal("y\n", "approve", p.ID, "--apply").wants(0).stdout,
		w.atTerminal("y\n", "undo", p.ID).wants(0).stdout,
		w.run("audit").wants(0).stdout, w.atTerminal("n\n", "prune", "--older-than", "0s").stdout,
	}
	restored()
	stale := planApprove(w, planValid(c, planTrash(name)))
	w.write(files{name: "changed"})
	screens = append(screens, w.run("apply", stale).wants(2, "plan_stale").stderr)

	contains(t, screens[1], "evil", "FORGED")
	for _, screen := range screens {
		lacks(t, screen, "\x1b]", "\x1b[8m", "\a", "\u009b", "\u202e", "\rFORGED", "\nFORGED")
	}
}

func TestPlansKeepModesAndLeaveExecutablesToAPerson(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"run.sh": "#!/bin/sh\necho one\n", "private": "1", "bin/tool": "x"})
	for name, mode := range map[string]fs.FileMode{"run.sh": 0o755, "bin/tool": 0o755, "private": 0o600} {
		must(t, os.Chmod(w.path(name), mode))
	}
	restored := planBaseline(w)
	ops := []args{
		planEdit("run.sh", "one", "two"),
		planCopy("run.sh", "again.sh"),
		planCopy("bin", "bin2"),
		planOverwrite("bin/tool", "y"),
	}
	for _, op := range ops {
		c.apply(planValid(c, op)).fails("approval_required")
	}
	ops = append(ops, planCopy("private", "copy"), planOverwrite("private", "2"),
		planWith(planWrite("new.sh", "x"), "executable", true))
	id := planApprove(w, planValid(c, ops...), "--apply")

	now := snapshot(t, w.root)
	for name, mode := range map[string]string{
		"run.sh":    "-rwxr-xr-x",
		"again.sh":  "-rwx",
		"bin2/tool": "-rwx",
		"new.sh":    "-rwx",
		"private":   "-rw-------",
		"copy":      "-rw-------",
	} {
		contains(t, now["/"+name], mode)
	}
	equal(t, w.read("run.sh"), "#!/bin/sh\necho two\n")
	planUndo(w, id)
	restored()
}
