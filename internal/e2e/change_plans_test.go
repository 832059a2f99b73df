package e2e

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func planFolder(path string) args   { return args{"op": "create_folder", "path": path} }
func planMove(path, to string) args { return args{"op": "move", "path": path, "to": to} }
func planCopy(path, to string) args { return args{"op": "copy", "path": path, "to": to} }
func planTrash(path string) args    { return args{"op": "trash", "path": path} }
func planGlob(glob, to string) args { return args{"op": "move_matching", "glob": glob, "to": to} }

func planRename(path, name string) args {
	return args{"op": "rename", "path": path, "new_name": name}
}

func planWrite(path, content string) args {
	return args{"op": "write", "path": path, "content": content}
}

func planOverwrite(path, content string) args {
	return planWith(planWrite(path, content), "overwrite", true)
}

func planEdit(path, old, replacement string) args {
	return args{"op": "edit", "path": path, "old_text": old, "new_text": replacement}
}

func planWith(op args, field string, value any) args {
	op[field] = value
	return op
}

// planWorld serves a workspace that holds tree.
func planWorld(t *testing.T, writes string, tree files) (*world, *client) {
	t.Helper()
	w := newWorld(t, writes)
	w.write(tree)
	return w, w.serve()
}

// planConfigured is planWorld with a configuration of the test's own.
func planConfigured(t *testing.T, yaml string, tree files) (*world, *client) {
	t.Helper()
	w := emptyWorld(t)
	w.write(tree)
	w.configure(yaml)
	return w, w.serve()
}

// planMany is n small files, named by format from their number.
func planMany(n int, format string) files {
	tree := files{}
	for i := range n {
		tree[fmt.Sprintf(format, i)] = fmt.Sprint(i)
	}
	return tree
}

// planTree reads the root back as files, naming only the folders that are empty.
func planTree(w *world) files {
	w.t.Helper()
	tree := files{}
	must(w.t, fs.WalkDir(os.DirFS(w.root), ".", func(name string, entry fs.DirEntry, err error) error {
		must(w.t, err)
		delete(tree, filepath.ToSlash(filepath.Dir(name))+"/")
		if target, err := os.Readlink(w.path(name)); err == nil {
			tree[name] = "-> " + filepath.ToSlash(target)
		} else if !entry.IsDir() {
			tree[name] = w.read(name)
		} else if name != "." {
			tree[name+"/"] = ""
		}
		return nil
	}))
	return tree
}

// planBaseline returns a check that the root is exactly as it is now.
func planBaseline(w *world) func() {
	before := snapshot(w.t, w.root)
	return func() {
		w.t.Helper()
		equal(w.t, snapshot(w.t, w.root), before)
	}
}

// planValid proposes operations that must all be accepted, and returns the id.
func planValid(c *client, ops ...args) string {
	c.t.Helper()
	p := c.propose(ops...)
	if !p.Validation.OK || p.Validation.RejectedCount > 0 {
		c.t.Fatalf("want every operation accepted, got %+v", p.Validation)
	}
	return p.ID
}

// planRejects checks that only the operation at index was rejected, for one of
// the reasons, which are separated by spaces.
func planRejects(t *testing.T, p proposal, index int, reasons string) {
	t.Helper()
	rejected := p.Validation.Rejected
	if len(rejected) != 1 || rejected[0].Index != index ||
		!slices.Contains(strings.Fields(reasons), rejected[0].ReasonCode) {
		t.Errorf("want operation %d rejected as %s, got %+v with steps %+v", index, reasons, rejected, p.Ops)
	}
}

type planRun struct {
	DryRun           bool `json:"dry_run"`
	Applied          bool
	Status           string
	Executed, Failed int
	Results          []struct{ Index int }
	CorrelationID    string `json:"correlation_id"`
}

// planApply runs a plan that needs no further approval, and returns its id.
func planApply(c *client, id string) string {
	c.t.Helper()
	r := c.apply(id)
	if run := result[planRun](r); !run.Applied || run.Status != "applied" {
		c.t.Fatalf("want the plan applied, got %s", clip(r.text))
	}
	return id
}

func planApprove(w *world, id string, flags ...string) string {
	w.t.Helper()
	w.atTerminal("", append([]string{"approve", id, "--yes"}, flags...)...).wants(0)
	return id
}

func planUndo(w *world, id string) {
	w.t.Helper()
	w.atTerminal("", "undo", id, "--yes").wants(0)
}

func planReverse(c *client, id string) proposal {
	c.t.Helper()
	return result[proposal](c.call("propose_undo", args{"proposal_id": id}))
}

type planState struct {
	Proposal proposal
	Approval struct {
		Approved        bool
		State, Approver string
	}
}

func planGet(c *client, id string) planState {
	c.t.Helper()
	return result[planState](c.call("get_proposal", args{"proposal_id": id}))
}

// planStatuses maps the id of each proposal that `remit list` prints to its status.
func planStatuses(w *world, flags ...string) map[string]string {
	w.t.Helper()
	statuses := map[string]string{}
	for _, p := range decode[[]proposal](w.t, w.run(append([]string{"list", "--json"}, flags...)...).wants(0).stdout) {
		statuses[p.ID] = p.Status
	}
	return statuses
}

// planSQL changes state.db behind Remit's back, and counts the rows changed.
func planSQL(w *world, statement string) int64 {
	w.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(w.home, "state.db")+"?_pragma=busy_timeout(10000)")
	must(w.t, err)
	defer db.Close()
	done, err := db.ExecContext(w.t.Context(), statement)
	must(w.t, err)
	rows, err := done.RowsAffected()
	must(w.t, err)
	return rows
}

// planRace starts one `remit apply` for each id at once. Exactly one must
// succeed, and the rest be refused with code. It returns the winner's position.
func planRace(w *world, code string, ids ...string) int {
	w.t.Helper()
	racers, outputs := make([]*exec.Cmd, len(ids)), make([]strings.Builder, len(ids))
	for i, id := range ids {
		racers[i] = w.command("apply", id)
		racers[i].Stdout, racers[i].Stderr = &outputs[i], &outputs[i]
		must(w.t, racers[i].Start())
	}
	var winners []int
	for i, racer := range racers {
		if status := exitStatus(w.t, racer.Wait()); status == 0 {
			winners = append(winners, i)
		} else {
			exit{t: w.t, status: status, stdout: outputs[i].String()}.wants(2, code)
		}
	}
	if len(winners) != 1 {
		w.t.Fatalf("processes %v succeeded, want exactly one", winners)
	}
	return winners[0]
}
