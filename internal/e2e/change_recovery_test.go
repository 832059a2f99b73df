package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// planKill runs a plan and kills it as soon as a name matches the pattern.
// Its callers are not parallel, so that the watch keeps up with the run.
func planKill(w *world, id, pattern string) {
	w.t.Helper()
	run := w.command("apply", id)
	must(w.t, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	for len(ended) == 0 {
		if found, _ := filepath.Glob(w.path(pattern)); len(found) > 0 {
			_ = run.Process.Kill()
			break
		}
	}
	<-ended
	if status := planStatuses(w)[id]; status != "interrupted" {
		w.t.Fatalf("killed at %s, the plan is %s", pattern, status)
	}
}

func TestNothingIsLostWhenAPlanIsKilled(t *testing.T) {
	skipIfShort(t)
	// The plan must last long enough to be killed twice. Each step takes far longer on Windows.
	rounds := 60
	if runtime.GOOS == "windows" {
		rounds = 12
	}
	reached := func(round int) string { return fmt.Sprintf("d%02d/done", round) }
	before, after := files{}, files{}
	var ops []args
	for i := range rounds {
		d := fmt.Sprintf("d%02d/", i)
		maps.Copy(before, files{d + "a": "a", d + "b": "b", d + "log": "x", d + "junk": "junk"})
		maps.Copy(after, files{d + "a": "b", d + "b": "a", d + "done/log": "xy", d + "junk": "new"})
		ops = append(ops, planRename(d+"a", "t"), planRename(d+"b", "a"), planRename(d+"t", "b"),
			planEdit(d+"log", "x", "xy"), planMove(d+"log", d+"done/"), planTrash(d+"junk"), planWrite(d+"junk", "new"))
	}
	for _, then := range []string{"finished", "killed again", "undone"} {
		t.Run(then, func(t *testing.T) {
			w, c := planWorld(t, "review", before)
			restored := planBaseline(w)
			id := planApprove(w, planValid(c, ops...))
			planKill(w, id, reached(rounds/12))

			halfway := planBaseline(w)
			contains(t, w.serve().call("workspace_roots", nil).text, id)
			result[planRun](c.call("apply_proposal", args{"proposal_id": id}))
			w.atTerminal("", "prune", "--yes", "--older-than", "0s").wants(0)
			halfway()

			if then == "killed again" {
				planKill(w, id, reached(rounds/2))
			}
			if then != "undone" {
				w.run("apply", id).wants(0)
				equal(t, planTree(w), after)
			}
			planUndo(w, id)
			restored()
			c.apply(id).fails("proposal_not_pending")
			w.run("audit", "verify").wants(0)
		})
	}
}

func TestNothingIsLostWhenAPlanIsKilledMidWrite(t *testing.T) {
	skipIfShort(t)
	bulk := strings.Repeat("private line\n", 100_000)
	for _, then := range []string{"finished", "undone"} {
		t.Run(then, func(t *testing.T) {
			w, c := planWorld(t, "auto", nil)
			after := files{}
			var ops []args
			for i := range 8 {
				name := fmt.Sprint("f", i)
				must(t, os.WriteFile(w.path(name), []byte(bulk+"old"), 0o600))
				after[name], ops = bulk+"new", append(ops, planEdit(name, "old", "new"))
			}
			restored := planBaseline(w)
			id := planValid(c, ops...)
			planKill(w, id, ".remit-*.tmp")

			for name, content := range planTree(w) {
				info, err := os.Stat(w.path(name))
				must(t, err)
				if runtime.GOOS != "windows" { // which has no modes
					equal(t, info.Mode().Perm()&0o077, 0)
				}
				if !strings.HasPrefix(name, ".remit-") && content != bulk+"old" && content != bulk+"new" {
					t.Errorf("%s is half written: %d bytes", name, len(content))
				}
			}
			if then == "finished" {
				planApply(c, id)
				equal(t, maps.Equal(planTree(w), after), true)
			}
			// A plan killed in its first step has nothing to reverse but its staging file.
			w.atTerminal("", "undo", id, "--yes")
			restored()
		})
	}
}
