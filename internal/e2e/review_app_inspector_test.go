package e2e

import "testing"

func TestAppInTheInspectorApprovesOnlyWhereThePolicyLetsIt(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	before := files{"a.pdf": "a", "notes.txt": "Pay the old bill.\n"}
	w, b := newWorld(t, "review"), newBrowser(t)
	w.write(before)
	b.openApps(w.inspect())
	tidy := []args{move("a.pdf", "Paid/a.pdf"), planEdit("notes.txt", "old", "new")}

	app := b.proposeInApp(tidy...)
	contains(t, app.text(), "a.pdf", "Paid", "notes.txt", "outside this chat", "remit approve")
	equal(t, app.buttons(), "")
	app.check("app-shown")

	w.configure(inClient)
	w.atTerminal("y\n", "trust").wants(0)
	b.activate(buttonSaying("Back to Input"))
	app = b.proposeInApp(planWith(planWrite("run.sh", "echo hello\n"), "executable", true))
	contains(t, app.text(), "run.sh", "cannot be approved in the chat")
	equal(t, app.buttons(), "")
	app.check("app-needs-a-person")

	b.activate(buttonSaying("Back to Input"))
	app = b.proposeInApp(planTrash("a.pdf"))
	app.press("reject")
	app.reaches("rejected")
	equal(t, planTree(w), before)

	b.activate(buttonSaying("Back to Input"))
	app = b.proposeInApp(tidy...)
	equal(t, app.buttons(), "reject,approveAndApply")
	app.check("app-waiting")
	b.activate(`document.querySelector("[aria-label='Toggle color scheme']")`)
	app.until(`document.documentElement.style.colorScheme == "dark"`)
	app.check("app-waiting-dark")
	equal(t, planTree(w), before)
	app.press("approveAndApply")
	app.reaches("applied")
	equal(t, app.buttons(), "")
	app.check("app-applied")
	equal(t, planTree(w), files{"Paid/a.pdf": "a", "notes.txt": "Pay the new bill.\n"})
	applied := decode[[]proposal](t, w.run("list", "--json", "--status", "applied").wants(0).stdout)
	if len(applied) != 1 {
		t.Fatalf("%d plans are applied, want one", len(applied))
	}
	equal(t, channelsOf(w, applied[0].ID), []string{"approve client", "apply_proposal client", "apply_proposal client"})
}
