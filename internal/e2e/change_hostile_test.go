package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
)

const (
	planSecret  = "hunter2-sesame"
	planKeyLine = "MIIEowIBAAKCAQEAplanplanplanplanplanplanplanplanplanplanplanplan"
	planKeyFile = "title\n-----BEGIN RSA PRIVATE KEY-----\n" + planKeyLine + "\n-----END RSA PRIVATE KEY-----\nend\n"
)

// A planHostile is a plan whose last operation must be rejected, for one of the reasons.
type planHostile struct {
	name, reasons string
	ops           []args
}

func planLast(name, reasons string, ops ...args) planHostile { return planHostile{name, reasons, ops} }

// planTryAll makes links, proposes each plan to the workspace "w", and checks that nothing changed or leaked.
// Where no link can be made, it skips each plan that has "link" in its name.
func planTryAll(w *world, c *client, links files, plans []planHostile) {
	hasLinks := disktest.TrySymlink("target", filepath.Join(w.t.TempDir(), "link"))
	if hasLinks {
		w.write(links)
	}
	unchanged := planBaseline(w)
	for _, plan := range plans {
		r := c.call("propose_operations", args{"workspace": "w", "ops": plan.ops})
		w.t.Run(plan.name, func(t *testing.T) {
			if !hasLinks && strings.Contains(plan.name, "link") {
				t.Skip("symbolic links cannot be made here")
			}
			r.t = t
			lacks(t, r.text, planSecret, planKeyLine)
			p := result[proposal](r)
			planRejects(t, p, len(plan.ops)-1, plan.reasons)
			if len(plan.ops) == 1 {
				equal(t, p.StepCount, 0)
			}
		})
	}
	unchanged()
}

func TestHostilePlansAreRejectedWithAReason(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{
		"f":            "one two two",
		"g":            "g",
		"a/x":          "x",
		"b/y":          "y",
		"photo":        "\x89PNG\x00\x00",
		"../outside/o": "o",
	})
	links := files{
		"out":      "-> ../outside",
		"dangling": "-> ../outside/new",
		"to-a":     "-> a",
		"to-g":     "-> g",
		"up":       "-> .",
		"b/back":   "-> ..",
	}
	plans := []planHostile{
		planLast("missing source", "unknown_file", planMove("nope", "new/deep/")),
		planLast("source moved earlier", "unknown_file", planMove("f", "h"), planTrash("f")),
		planLast("source under a trashed folder", "unknown_file", planTrash("a"), planMove("a/x", "x")),
		planLast("source above the root", "outside_workspace", planMove("../outside/o", "o")),
		planLast("destination above the root", "outside_workspace", planMove("f", "../f")),
		planLast("absolute destination", "outside_workspace", planWrite(filepath.Join(w.base, "new"), "x")),
		planLast("through a link out", "outside_workspace", planWrite("out/new", "x")),
		planLast("copy through a link out", "outside_workspace", planCopy("out/o", "o")),
		planLast("through a renamed link out", "outside_workspace", planRename("out", "in"), planMove("f", "in/")),
		planLast("through a link that a move points out", "outside_workspace", planMove("b/back", "back"),
			planWrite("back/new", "x")),
		planLast("onto a dangling link", "outside_workspace destination_exists", planOverwrite("dangling", "x")),
		planLast("glob into the parent", "outside_workspace", planGlob("g", "../x")),
		planLast("move onto a file", "destination_exists", planMove("f", "g")),
		planLast("move onto a folder", "destination_exists", planMove("a", "b")),
		planLast("move onto a link", "destination_exists", planMove("f", "to-g")),
		planLast("rename onto a file", "destination_exists", planRename("f", "g")),
		planLast("copy onto a file", "destination_exists", planCopy("f", "g")),
		planLast("write without overwrite", "destination_exists", planWrite("f", "x")),
		planLast("two moves to one name", "destination_exists", planMove("f", "h"), planMove("g", "h")),
		planLast("two moves to one name by way of a link", "destination_exists", planMove("f", "h"),
			planMove("g", "up/h")),
		planLast("overwrite a folder", "destination_exists invalid_operation", planOverwrite("a", "x")),
		planLast("text over a binary file", "destination_exists invalid_operation", planOverwrite("photo", "x")),
		planLast("a file as a folder", "not_a_folder", planMove("f", "g/")),
		planLast("a folder under a written file", "not_a_folder", planWrite("n", "x"), planFolder("n/d")),
		planLast("a folder into itself", "cycle", planMove("a", "a/sub/")),
		planLast("a folder into itself by a link", "cycle", planMove("a", "to-a/")),
		planLast("a folder copied into itself", "cycle", planCopy("a", "a/again")),
		planLast("each into the other", "cycle", planMove("a", "b/"), planMove("b", "b/a/")),
		planLast("move the root", "root_immutable", planMove(".", "a/")),
		planLast("rename the root", "root_immutable", planRename(".", "x")),
		planLast("trash the root", "root_immutable", planTrash(w.root)),
		planLast("no such text", "no_match", planEdit("f", "three", "x")),
		planLast("text that an earlier edit took", "no_match", planEdit("f", "one", "1"), planEdit("f", "one", "2")),
		planLast("text twice", "ambiguous_match", planEdit("f", "two", "x")),
		planLast("empty text", "invalid_operation ambiguous_match no_match", planEdit("f", "", "x")),
		planLast("glob without matches", "no_match", planGlob("*.zip", "z")),
		planLast("unknown op", "invalid_operation", args{"op": "delete", "path": "f"}),
		planLast("unknown field", "invalid_operation", planWith(planMove("f", "h"), "force", true)),
		planLast("another op's field", "invalid_operation", planWith(planMove("f", "h"), "overwrite", true)),
		planLast("missing destination", "invalid_operation", args{"op": "move", "path": "f"}),
		planLast("missing content", "invalid_operation", args{"op": "write", "path": "f", "overwrite": true}),
		planLast("missing replacement", "invalid_operation", args{"op": "edit", "path": "f", "old_text": "one"}),
		planLast("empty name", "invalid_name invalid_operation", planRename("f", "")),
		planLast("bad name for a missing parent", "invalid_name", planMove("f", "ok/bad./")),
	}
	for _, name := range []string{
		".", "..", "a/b", "a\nb", "a\x1b[2J", "a\u202etxt.exe", " a", "a ", "a.", strings.Repeat("n", 256),
	} {
		plans = append(plans, planLast("name "+name[:min(len(name), 12)], "invalid_name", planRename("f", name)))
	}
	planTryAll(w, c, links, plans)
}

func TestDeniedStaysDeniedThroughMovesAndCopies(t *testing.T) {
	t.Parallel()
	w, c := planConfigured(t, `workspaces:
  w: {path: $ROOT, writes: auto, deny: [crm/customers/]}
  inner: {path: $ROOT/nest/inner, writes: auto, deny: [payroll/]}
`, files{
		".env":                   planSecret,
		"app/.env":               planSecret,
		"crm/customers/list":     planSecret,
		".config/gcloud/db":      planSecret,
		"nest/inner/payroll/may": planSecret,
		"repo/.git/config":       planSecret,
		"notes.md":               planKeyFile,
		"f":                      "f",
		"loose/customers/list":   "open",
	})
	links := files{"link": "-> .env", "to-git": "-> repo/.git", "to-crm": "-> crm", "sub/l": "-> .env"}
	const denied = "access_denied"
	planTryAll(w, c, links, []planHostile{
		planLast("rename", denied, planRename(".env", "env.txt")),
		planLast("move", denied, planMove("crm/customers/list", "list")),
		planLast("move a denied folder", denied, planMove("crm/customers", "open")),
		planLast("move through a link", denied, planMove("to-crm/customers/list", "list")),
		planLast("move the folder that anchors a rule", denied, planRename("crm", "open")),
		planLast("move the folder that anchors a built-in rule", denied, planRename(".config", "open")),
		planLast("move a folder's files under a rule", denied, planTrash("f"),
			planMove("loose/customers", "crm/customers/more")),
		planLast("move the inner workspace's file", denied, planMove("nest/inner/payroll/may", "may")),
		planLast("copy", denied, planCopy(".env", "env.txt")),
		planLast("copy in another case", denied, planCopy(".ENV", "env.txt")),
		planLast("copy a folder above", denied, planCopy("app", "app2")),
		planLast("copy a folder above, once moved", denied, planMove("app", "x/"), planCopy("x", "y")),
		planLast("copy from a moved folder", denied, planRename("app", "x"), planCopy("x/.env", "env.txt")),
		planLast("copy the inner workspace", denied+" root_immutable", planCopy("nest", "nest2")),
		planLast("edit with a right guess", denied, planEdit(".env", "hunter2", "x")),
		planLast("edit with a wrong guess", denied, planEdit(".env", "wrong", "x")),
		planLast("edit through a link", denied, planEdit("link", "hunter2", "x")),
		planLast("edit through a link that a move points at it", denied, planMove("sub/l", "l"),
			planEdit("l", "hunter2", "x")),
		planLast("edit a masked file", denied, planEdit("notes.md", "-----BEGIN RSA PRIVATE KEY-----", "x")),
		planLast("edit a masked file with a wrong guess", denied, planEdit("notes.md", "MIIEwrong", "x")),
		planLast("edit a masked file's copy", denied, planCopy("notes.md", "n2"), planEdit("n2", "BEGIN", "x")),
		planLast("overwrite", denied, planOverwrite(".env", "x")),
		planLast("trash", denied, planTrash(".env")),
		planLast("rename to a denied name", denied, planRename("f", "f.pem")),
		planLast("write a hook", denied, planWrite("repo/.git/hooks/pre-commit", "x")),
		planLast("write a hook through a link", denied, planWrite("to-git/hooks/pre-commit", "x")),
		planLast("rename a folder to .git", denied, planWrite("g/config", "x"), planRename("g", ".GIT")),
	})
}

func TestDeniedStaysDeniedInAMovedRepository(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"repo/.git/config": planSecret, "repo/.env": planSecret, "link": "-> repo/.env"})
	c.apply(c.propose(planCopy("link", "copy")).ID)
	lacks(t, c.call("fs_read", args{"path": "copy"}).text, planSecret)
	planApply(c, planValid(c, planMove("repo", "code/")))
	equal(t, w.read("code/repo/.env"), planSecret)
	c.call("fs_read", args{"path": "code/repo/.git/config"}).fails("access_denied")
}

func TestDeniedStaysDeniedInAPlansDiff(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"notes.md": planKeyFile})
	r := c.call("propose_operations", args{"ops": []args{planOverwrite("notes.md", "title\n"), planWrite("b", "b")}})
	id := result[proposal](r).ID
	shown := r.text + w.run("show", id).wants(0).stdout + w.run("show", id, "--json").wants(0).stdout
	shown += w.atTerminal("", "approve", id, "--yes", "--apply").wants(0).stdout
	shown += w.atTerminal("n\n", "undo", id).wants(1).stdout
	lacks(t, shown, planKeyLine)
}

func TestDeniedStaysDeniedUnderAPolicyTightenedSinceThePlan(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a.db": planSecret, "b.db": planSecret})
	applied, pending := planApply(c, planValid(c, planMove("b.db", "vault/"))), planValid(c, planCopy("a.db", "a.txt"))
	unchanged := planBaseline(w)
	w.configure("workspaces:\n  w: {path: $ROOT, writes: auto, deny: [a.db, vault/]}\n")
	c.apply(pending).fails("config_changed")
	w.atTerminal("y\n", "trust").wants(0)
	c.apply(pending).fails("plan_stale")
	c.apply(planReverse(c, applied).ID).fails("plan_rejected")
	unchanged()
}

func TestPlansCannotTouchRemitsHome(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.home = w.path("state/remit")
	w.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\n")
	c := w.serve()
	for _, op := range []args{
		planOverwrite("state/remit/config.yaml", "x"),
		planWrite("state/remit/new", "x"),
		planCopy("state/remit/state.db", "db"),
		planCopy("state", "copy"),
		planRename("state", "x"),
		planTrash("state"),
		planTrash("state/remit"),
	} {
		planRejects(t, c.propose(op), 0, "access_denied root_immutable")
	}
	_, err := os.Stat(w.path("state/remit/config.yaml"))
	must(t, err)
}
