package e2e

import (
	"testing"

	"remit/internal/google/emulator"
)

func pendingPlans(w *world) []proposal {
	w.t.Helper()
	return decode[[]proposal](w.t, w.run("list", "--status", "pending", "--json").stdout)
}

func TestUndoAtATerminalTakesUpTheUndoThatWaits(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "a"})
	id := planApply(c, planApprove(w, planValid(c, move("a", "new/a"))))

	w.atTerminal("\n", "undo", id).wants(1, "Empty folders")
	equal(t, len(pendingPlans(w)), 0)

	waiting := result[proposal](c.call("propose_undo", args{"proposal_id": id})).ID
	w.atTerminal("\n", "undo", id).wants(1, "Plan "+waiting, "still is")
	equal(t, len(pendingPlans(w)), 1)
	w.atTerminal("y\n", "undo", id).wants(0, "To redo: remit undo "+waiting)
	equal(t, len(pendingPlans(w)), 0)
	equal(t, planTree(w), files{"a": "a"})
}

func TestAnImportNamesTheRoutinesThatItStopsAndARenewalIsMadeOnce(t *testing.T) {
	t.Parallel()
	w, c := withRoutine(t, "7d")
	w.write(files{"in/b.pdf": "B", "more/x": "x", "old.yaml": "workspaces: [{id: more, path: more}]"})
	w.atTerminal("y\n", "import", w.path("old.yaml")).wants(0, "has stopped")

	again := proposeRoutine(c, "7d", planWith(toOut(planGlob("*", "{ext}")), "on_conflict", "number"))
	w.atTerminal("y\n", "routine", "renew", "tidy").wants(0, "Plan "+result[proposal](again).ID)
	equal(t, len(pendingPlans(w)), 0)
}

func TestChoosingTheRouteRESTMentionsGooglesTerms(t *testing.T) {
	t.Parallel()
	const terms = "Google's terms"
	emptyWorld(t).run("init", "--sheets", "all", "--route", "rest").wants(0, terms)
	lacks(t, emptyWorld(t).run("init", "--sheets", "all", "--route", "mcp").wants(0).stdout, terms)

	w := newCloud(t, "mcp")
	w.declare("workspaces:\n  w: {drive: '$FOLDER'}", "")
	w.run("call", "workspace_roots").wants(0)
	w.atTerminal("n\n", "add", "--sheets", "all", "--route", "rest").wants(1, "every workspace", terms)
	w.atTerminal("n\n", "add", "--sheets", "all", "--route", "rest", "--account", "work").wants(1, terms)
	lacks(t, w.atTerminal("n\n", "add", "--sheets", "all").wants(1).stdout, terms)
}

func TestDoctorOpensEachSpreadsheet(t *testing.T) {
	onRoutes(t, func(_ *testing.T, w *cloud) {
		const absent = "1AbsentAbsentAbsentAbsentAbsentAbsent"
		book := w.google.AddSpreadsheet(emulator.Item{Name: "Budget", Hidden: true}, "Data")
		w.declare("workspaces:\n  good: {sheets: ["+book+"]}\n  bad: {sheets: ["+absent+"]}\n  any: {sheets: [all]}", "")
		w.run("doctor").wants(1, "ok    workspace good", "opened 1 spreadsheet", "none was opened",
			"FAIL  workspace bad: Google shows this account no spreadsheet "+absent)
	})
}

func TestInitSaysHowToSignInToGoogle(t *testing.T) {
	t.Parallel()
	emptyWorld(t).run("init", "--sheets", "all").wants(0, "OAuth client", "client_secret.json", "`remit auth`")
	emptyWorld(t).run("init", "--drive", "1AbC").wants(0, "OAuth client", "`remit add --drive 1AbC`")
}
