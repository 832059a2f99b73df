package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func proposeRoutine(c *client, every string, ops ...args) reply {
	return c.call("propose_operations", args{"workspace": c.workspace(), "ops": ops, "save_as": "tidy", "every": every})
}

// withRoutine serves two workspaces, with an approved routine that files what is in "in" by its extension.
func withRoutine(t *testing.T, every string) (*world, *client) {
	w, c := twoWorkspaces(t, "writes: review", "writes: review", files{"in/a.pdf": "A"})
	p := result[proposal](proposeRoutine(c, every, planWith(toOut(planGlob("*", "{ext}")), "on_conflict", "number")))
	planApply(c, planApprove(w, p.ID))
	return w, c
}

func lastPlan(w *world) proposal {
	all := decode[[]proposal](w.t, w.run("list", "--json").stdout)
	return all[len(all)-1]
}

func TestARoutineIsApprovedOnceAndEachRunCanBeUndone(t *testing.T) {
	t.Parallel()
	w, c := twoWorkspaces(t, auto, auto, nil)
	p := result[proposal](proposeRoutine(c, "7d", toOut(planGlob("*", "{ext}")),
		args{"op": "trash", "path": ".", "glob": "**/*.dmg", "older_than": "30d"}))
	c.apply(p.ID).fails("approval_required", "routine")
	w.run("routine", "run", "tidy").wants(1, "no routine")
	w.atTerminal("y\n", "approve", p.ID, "--apply").wants(0, "every 7 days", `Move each file matching "*"`,
		"in the workspace out", "last modified over 30 days ago", "all folders beneath")

	w.write(files{"in/b.pdf": "B", "in/film.mp4.crdownload": "half", "in/c.zip": "", "in/c.x1y2.zip.part": "half"})
	unchanged := planBaseline(w)
	equal(t, w.run("routine", "run").wants(0).stdout, "") // it is not due
	w.run("routine", "run", "tidy").wants(0, "Applied 2 steps")
	equal(t, planTree(w), files{
		"out/pdf/b.pdf": "B", "in/film.mp4.crdownload": "half", "in/c.zip": "", "in/c.x1y2.zip.part": "half",
	})
	run := lastPlan(w).ID
	w.run("routine", "run", "tidy").wants(0, "nothing to do")
	contains(t, fmt.Sprint(w.audit()), "routine:tidy")

	w.atTerminal("", "undo", run, "--yes").wants(0, "still stands")
	unchanged()
	w.run("routine", "list").wants(0, "tidy", "every 7 days", "Next run")
	w.run("routine", "remove", "tidy").wants(0)
	w.run("routine", "run", "tidy").wants(1, "no routine")
}

func TestARoutineMayOnlyMoveRenameCopyAndTrash(t *testing.T) {
	t.Parallel()
	_, c := twoWorkspaces(t, auto, auto, files{"in/a": "A"})
	for _, op := range []args{planWrite("b", "B"), planEdit("a", "A", "B"), planArchive("a.zip", "a"), {"op": "move"}} {
		proposeRoutine(c, "7d", planMove("a", "x/"), op).fails("invalid_argument", "ops[1]")
	}
	proposeRoutine(c, "7d", planMove("a", "x/"), planGlob("*", "{bad}")).fails("invalid_argument", "ops[1]")
	proposeRoutine(c, "often", planMove("a", "x/")).fails("invalid_argument", "7d")
	c.call("propose_operations", args{"workspace": "in", "ops": []args{planMove("a", "x/")}, "every": "7d"}).
		fails("invalid_argument", "save_as")
}

func TestARunThatIsFarLargerThanUsualWaitsForAPerson(t *testing.T) {
	t.Parallel()
	w, c := withRoutine(t, "7d")
	w.write(planMany(60, "in/%d.pdf"))
	unchanged := planBaseline(w)
	w.run("routine", "run", "tidy").wants(2, "waits for a person", "60 steps")
	first := lastPlan(w).ID
	c.apply(first).fails("approval_required")
	w.run("routine", "run", "tidy").wants(2)
	equal(t, planStatuses(w)[first], "rejected")
	unchanged()

	planApprove(w, lastPlan(w).ID, "--apply")
	equal(t, len(planTree(w)), 62)
}

func TestARoutineStopsWhenThePolicyChangesOrItIsAltered(t *testing.T) {
	t.Parallel()
	w, c := withRoutine(t, "7d")
	outdated := result[proposal](proposeRoutine(c, "1d", planGlob("*", "x")))
	w.write(files{"in/b.pdf": "B"})
	w.configure("workspaces:\n  in: {path: $ROOT/in, writes: review}\n  out: {path: $ROOT/out, writes: auto}\n")
	w.run("routine", "run", "tidy").wants(2, "remit trust")
	w.atTerminal("y\n", "trust").wants(0, "has stopped")
	w.run("routine", "run", "tidy").wants(2, "configuration has changed", "remit routine renew")
	w.atTerminal("", "approve", outdated.ID, "--yes").wants(2, "plan_stale")
	w.run("routine", "renew", "tidy", "--yes").wants(2)
	equal(t, w.read("in/b.pdf"), "B")

	w.atTerminal("y\n", "routine", "renew", "tidy").wants(0, "every 7 days")
	w.atTerminal("y\n", "prune", "--older-than", "0s").wants(0)
	w.run("routine", "run", "tidy").wants(0)

	db, err := sql.Open("sqlite", filepath.Join(w.home, "state.db"))
	must(t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE proposals SET routine = replace(routine, '{ext}', 'loot')`)
	must(t, err)
	w.run("routine", "run", "tidy").wants(2, "no valid approval")
}

func TestADueRoutineIsRunOnceByAnyProcess(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := withRoutine(t, "1h")
	must(t, c.session.Close())
	db, err := sql.Open("sqlite", filepath.Join(w.home, "state.db")+"?_pragma=busy_timeout(5000)")
	must(t, err)
	defer db.Close()
	fallDue := func(name string) {
		w.write(files{"in/" + name: name})
		_, err := db.Exec(`UPDATE routines SET next_run = ?`, time.Now().UnixMilli())
		must(t, err)
	}
	runs := func() int {
		return len(slices.DeleteFunc(w.audit(), func(row auditRow) bool { return row.Tool != "routine" }))
	}

	fallDue("b.pdf")
	var crons sync.WaitGroup
	for range 4 {
		crons.Go(func() { w.run("routine", "run").wants(0) })
	}
	crons.Wait()
	const rowsOfARun = 2 // one as it starts, and one as it ends
	equal(t, runs(), rowsOfARun)

	servers := []*client{w.serve(), w.serve(), w.serve(w.path("in"))}
	fallDue("c.pdf")
	for deadline := time.Now().Add(time.Minute); runs() < 2*rowsOfARun && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	for _, server := range servers {
		must(t, server.session.Close())
	}
	equal(t, runs(), 2*rowsOfARun)
	equal(t, planTree(w), files{"in/": "", "out/pdf/a.pdf": "A", "out/pdf/b.pdf": "b.pdf", "out/pdf/c.pdf": "c.pdf"})
}

func TestARunWaitsForAPersonBeforeItTakesALargeFolderOrADownloadInOne(t *testing.T) {
	t.Parallel()
	w, c := twoWorkspaces(t, auto, auto, nil)
	planApprove(w, result[proposal](proposeRoutine(c, "", planTrash("scratch"))).ID, "--apply")
	w.write(files{"in/scratch/deep/film.crdownload": "half"})
	w.run("routine", "run", "tidy").wants(2, "unfinished download")
	w.write(planMany(31, "in/scratch/%d"))
	w.run("routine", "run", "tidy").wants(2, "32 files")

	w.run("routine", "remove", "tidy").wants(0)
	equal(t, lastPlan(w).Status, "rejected")
}
