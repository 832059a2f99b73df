package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"remit/internal/google/emulator"
)

// A visit is a browser that is signed in to a world's review page.
type visit struct {
	*browser
	origin    string
	principal string // the passkey's name, or "" if it signed in by a link
}

func visitByLink(w *world) visit {
	b := newBrowser(w.t)
	return visit{browser: b, origin: b.review(w)}
}

func visitWithPasskey(w *world) visit {
	b := newBrowser(w.t)
	b.enrol(w)
	origin, _, _ := strings.Cut(w.startAtTerminal("review").link(), "/link/")
	b.signIn(origin)
	return visit{browser: b, origin: strings.TrimSuffix(origin, "/"), principal: "laptop"}
}

// onBothVisits runs a test with a passkey and without.
func onBothVisits(t *testing.T, test func(t *testing.T, begin func(*world) visit)) {
	skipIfShort(t)
	t.Parallel()
	for name, begin := range map[string]func(*world) visit{"link": visitByLink, "passkey": visitWithPasskey} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, begin)
		})
	}
}

func (v visit) page(path string) { v.open(v.origin + path) }

// look checks a page's layout, once for both kinds of visit.
func (v visit) look(name string) {
	v.t.Helper()
	if v.principal == "" {
		v.checkLayout(name)
	}
}

// post sends a request that no passkey has confirmed, and returns the answer. secret is an expression.
func (v visit) post(path, body, secret string) string {
	v.t.Helper()
	const script = `(await fetch(%q, {method: "POST", body: %q, headers: {"Remit-Key": %s}})).text()`
	return v.eval(fmt.Sprintf(script, path, body, secret))
}

// refusesUnconfirmed checks that a request is refused without the passkey, if there is one.
func (v visit) refusesUnconfirmed(path, body string) {
	v.t.Helper()
	if v.principal != "" {
		contains(v.t, v.post(path, body, "localStorage.secret"), `"code":"approval_invalid"`)
	}
}

// agree waits for a dialog, and presses the button that says yes.
func (v visit) agree() {
	v.t.Helper()
	v.click("dialog[open] [value=yes]")
}

// applyShownPlan approves and applies the plan whose page is opening, and returns its id.
func (v visit) applyShownPlan(w *world) string {
	v.t.Helper()
	v.press("approveAndApply")
	v.until(`document.getElementById("plan")?.dataset.state == "applied"`)
	id := v.eval(`document.getElementById("plan").dataset.id`)
	equal(v.t, planStatuses(w)[id], "applied")
	return id
}

// rows returns the outcome of each audit row that the page wrote under an action's name, with its reason if any.
func (v visit) rows(w *world, action string) (outcomes []string) {
	v.t.Helper()
	for _, row := range w.audit() {
		if row.Actor == "review" && row.Tool == action {
			equal(v.t, row.Principal, v.principal)
			if row.ReasonCode != "approval_invalid" {
				outcomes = append(outcomes, strings.TrimSpace(row.Outcome+" "+row.ReasonCode))
			}
		}
	}
	return outcomes
}

func restoreButton(name string) string { return fmt.Sprintf("[aria-label='Restore %s']", name) }

func TestTrashRestoresOneItemAndTheRestCanStillBeUndone(t *testing.T) {
	notes := markupName("<b>notes.txt")
	onBothVisits(t, func(t *testing.T, begin func(*world) visit) {
		w, c := planWorld(t, "review", files{
			"Tax/return 2024.pdf": "tax", notes: "notes", "todo.md": "old\n", "Old photos/1.jpg": "1",
			"Old photos/2.jpg": "2", "keep.txt": "keep", "setup.dmg": strings.Repeat("x", 300_000),
		})
		before := snapshot(t, w.root)
		id := planApply(c, planApprove(w, planValid(c, planTrash("Tax/return 2024.pdf"), planTrash(notes),
			planOverwrite("todo.md", "new\n"), planTrash("Old photos"), planTrash("setup.dmg"),
			planMove("keep.txt", "Kept/"))))
		v := begin(w)
		v.page("/trash")
		equal(t, v.text(".kept .name"), "return 2024.pdf|"+notes+"|todo.md|Old photos|setup.dmg")
		contains(t, v.text(".kept"), "4 trashed items and 1 earlier version", "/Tax · 3 B", "2 files, 2 B")
		contains(t, v.text("#trash-total"), "5 items", "293 KiB")
		v.look("trash")

		w.write(files{"setup.dmg": "another"})
		v.click(restoreButton("setup.dmg"))
		v.shows("#problem", `"setup.dmg" already exists`)
		equal(t, w.read("setup.dmg"), "another")
		must(t, os.Remove(w.path("setup.dmg")))

		v.click(restoreButton("return 2024.pdf"))
		v.until(`location.pathname.startsWith("/plans/")`)
		first := v.eval("location.pathname")
		v.look("trash-restore")
		v.page("/trash?q=RETURN")
		equal(t, v.text(".kept .name"), "return 2024.pdf")
		v.click(restoreButton("return 2024.pdf"))
		equal(t, "/plans/"+v.applyShownPlan(w), first)
		equal(t, planTree(w), files{"Tax/return 2024.pdf": "tax", "todo.md": "new\n", "Kept/keep.txt": "keep"})
		equal(t, planStatuses(w)[id], "partly_undone")

		v.page("/trash")
		for _, number := range []int{3, 4} {
			v.eval(fmt.Sprintf(`document.querySelector(".kept input[value='%d']").focus()`, number))
			v.do(chromedp.KeyEvent(" "))
		}
		v.press("restoreTicked")
		v.applyShownPlan(w)
		equal(t, w.read("todo.md")+w.read("Old photos/2.jpg"), "old\n2")

		v.page("/plans/" + id)
		v.press("undo")
		v.until(fmt.Sprintf("!location.pathname.endsWith(%q)", id))
		v.applyShownPlan(w)
		equal(t, snapshot(t, w.root), before)
		equal(t, planStatuses(w)[id], "undone")
		equal(t, v.rows(w, "undo"), []string{"refused plan_rejected", "ok", "ok", "ok", "ok"})
	})
}

func TestTrashDestroysOnlyWhatItShowed(t *testing.T) {
	onBothVisits(t, func(t *testing.T, begin func(*world) visit) {
		w, c := planWorld(t, "auto", files{"a.txt": "aaa", "b.txt": "bb", "c.txt": "c", "d.txt": "d"})
		first := planApply(c, planValid(c, planTrash("a.txt"), planOverwrite("b.txt", "new")))
		planApply(c, planValid(c, planTrash("c.txt")))
		v := begin(w)
		v.page("/trash")
		v.press("destroyOld")
		v.shows("dialog[open]", "nothing to destroy")
		v.do(chromedp.KeyEvent(kb.Escape))

		destroyFirst := fmt.Sprintf("[data-plan=%s] [data-do=destroyPlan]", first)
		v.click(destroyFirst)
		v.shows("dialog[open]", "Destroy 2 files (5 B) for good?")
		equal(t, v.text("dialog .name"), "a.txt|b.txt")
		contains(t, v.text("dialog[open]"), "1 trashed item and 1 earlier version")
		v.look("trash-destroy")
		v.do(chromedp.KeyEvent(kb.Enter)) // the focus starts on the button that keeps them
		v.until(`!document.querySelector("dialog[open]")`)
		statement := v.post("/trash/statement", fmt.Sprintf(`{"plan": %q}`, first), "localStorage.secret")
		v.refusesUnconfirmed("/trash/destroy",
			fmt.Sprintf(`{"plan": %q, "digest": %q}`, first, decode[struct{ Digest string }](t, statement).Digest))

		v.press("destroyAll")
		v.shows("dialog[open]", "Destroy 3 files")
		planApply(c, planValid(c, planTrash("d.txt")))
		v.agree()
		v.shows("#problem", "nothing was destroyed")
		equal(t, v.text(".kept .name"), "d.txt|c.txt|a.txt|b.txt")

		v.click(destroyFirst)
		v.agree()
		v.shows("#done", "Destroyed 2 files (5 B), and the text of 1 plan.")
		equal(t, v.text(".kept .name"), "d.txt|c.txt")
		v.press("destroyAll")
		v.agree()
		v.shows("#done", "Destroyed 2 files (2 B), and the text of 2 plans.")
		v.shows(".empty", "The trash is empty")
		v.look("trash-empty")
		left, err := os.ReadDir(filepath.Join(w.home, "kept"))
		must(t, err)
		equal(t, len(left), 0)
		equal(t, v.rows(w, "prune"), []string{"refused plan_stale", "started", "ok", "started", "ok"})
	})
}

func TestTrashRoutinesAndHealthNeedTheSessionsSecret(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := withRoutine(t, "7d")
	approvedIn := lastPlan(w).ID
	w.write(files{"in/old.txt": "old", "in/b.pdf": "B"})
	id := planApply(c, planApprove(w, planValid(c, planTrash("old.txt"))))
	v, unchanged, statuses := visitWithPasskey(w), planBaseline(w), planStatuses(w)
	v.page("/trash") // which, unlike the first page, sends no requests of its own
	body := fmt.Sprintf(`{"steps": [1], "olderThan": "0s", "name": "tidy", "approvedIn": %q}`, approvedIn)
	for _, path := range []string{
		"/trash/restore/" + id, "/trash/statement", "/trash/destroy", "/routines/run", "/routines/renew",
		"/routines/remove", "/health/checks", "/health/settle/" + id,
	} {
		contains(t, v.post(path, body, `""`), `"code":"auth_required"`)
		// That ended the session.
		equal(t, v.script(`const answer = await sign(await send("/sign-in/challenge"));
			localStorage.secret = (await send("/sign-in", answer)).secret;
			return "signed in"`), "signed in")
	}
	v.page("/trash")
	equal(t, v.text(".kept .name"), "old.txt")
	unchanged()
	equal(t, planStatuses(w), statuses)
	w.run("routine", "list").wants(0, "tidy")
}

func TestTrashIsPagedAndListsWhatIsInDrive(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := newCloud(t, "rest")
	w.put(files{"Reports/draft.txt": "draft", "other.txt": "other"})
	w.write(planMany(150, "%03d.log"))
	w.declare("workspaces:\n  team: {drive: '$FOLDER', writes: auto, "+everyDriveOp+"}\n"+
		"  logs: {path: $ROOT, writes: auto}\ntoolsets: [all]", "")
	c := w.serve()
	for _, request := range []args{
		{"workspace": "logs", "ops": []args{planWith(planTrash("."), "glob", "*.log")}},
		{"workspace": "team", "ops": []args{planTrash("Reports/draft.txt"), planTrash("other.txt")}},
	} {
		planApply(c, planApprove(w.world, result[proposal](c.call("propose_operations", request)).ID))
	}

	v := visitByLink(w.world)
	v.page("/trash")
	contains(t, v.text(".kept:first-of-type"), "team/Reports", "in Drive", "Remit trash")
	lacks(t, v.text(".kept:first-of-type"), "Destroy…")
	contains(t, v.text(".trash-pages"), "1 to 100 of 152")
	v.open(v.eval(`document.querySelector("[rel=next]").href`))
	equal(t, v.eval(`document.querySelectorAll(".kept li").length`), "52")
	contains(t, v.text(".kept li:first-child"), "098.log")
	v.page("/trash?page=99&q=t")
	v.look("trash-drive")
	v.press("destroyAll")
	v.shows("dialog[open]", "It leaves 2 items in Google Drive")
	v.do(chromedp.KeyEvent(kb.Escape))

	v.click(restoreButton("draft.txt"))
	v.applyShownPlan(w.world)
	equal(t, w.tree()["Reports/draft.txt"], "draft")
	v.page("/trash?q=txt")
	equal(t, v.text(".kept .name"), "other.txt")

	w.alterStore("UPDATE proposals SET created_at = 0 WHERE key_id <> ''")
	w.run("list").wants(0) // any command erases what is that old
	v.reload()
	contains(t, v.text("main"), "0 items found", "may hold older items")
}

func TestRoutinesAreRunRenewedAndRemovedOnThePage(t *testing.T) {
	onBothVisits(t, func(t *testing.T, begin func(*world) visit) {
		w, _ := withRoutine(t, "7d")
		v := begin(w)
		v.page("/routines")
		contains(t, v.text(".routine"), "tidy", "every 7 days", `Move each file matching "*"`,
			"Next run", "Made 2 changes")
		w.write(files{"in/b.pdf": "B"})
		v.press("runRoutine")
		v.shows("#done", "has run")
		contains(t, v.text(".last-run"), "Made 1 change.")
		equal(t, w.read("out/pdf/b.pdf"), "B")

		w.write(planMany(40, "in/%d.pdf"))
		v.press("runRoutine")
		v.shows(".waiting-run", "40 steps")
		contains(t, v.eval(`document.querySelector(".waiting-run a").href`), lastPlan(w).ID)
		lacks(t, v.text("main, #problem"), "prop_", "remit ")
		v.look("routines")

		w.configure("workspaces:\n  in: {path: $ROOT/in, writes: review}\n  out: {path: $ROOT/out, writes: auto}\n")
		v.reload()
		v.shows("main", "No routine can run until")
		w.atTerminal("y\n", "trust").wants(0)
		v.reload()
		v.shows(".routine", "It has stopped, since the configuration has changed")
		v.look("routines-stopped")
		outdated := v.eval(`JSON.stringify(document.querySelector(".routine").dataset)`)
		v.press("renewRoutine")
		v.until(`location.pathname.startsWith("/plans/")`)
		renewal := v.eval("location.pathname")
		v.page("/routines")
		v.press("renewRoutine")
		equal(t, "/plans/"+v.applyShownPlan(w), renewal)
		equal(t, len(planTree(w)), 43)

		for _, action := range []string{"run", "renew", "remove"} {
			contains(t, v.post("/routines/"+action, outdated, "localStorage.secret"), "has been replaced")
		}
		v.page("/routines")
		v.press("removeRoutine")
		v.agree()
		v.shows(".empty", "ask your assistant")
		v.look("routines-empty")
		w.run("routine", "list").wants(0, "No routines")
		equal(t, v.rows(w, "routine"), []string{"started", "ok", "refused approval_required", "refused plan_stale"})
		equal(t, v.rows(w, "routine renew"), []string{"ok", "ok", "refused plan_stale"})
		equal(t, v.rows(w, "routine remove"), []string{"refused plan_stale", "ok"})
	})
}

func TestHealthShowsWhatDoctorSeesAndSettlesAStepInDoubt(t *testing.T) {
	onBothVisits(t, func(t *testing.T, begin func(*world) visit) {
		w := newCloud(t, "rest")
		sheet := w.book("auto")
		id := result[written](sheet.sheets("append_values",
			args{"range": "Data", "values": `[["same"]]`, "dry_run": true})).ProposalID
		// The append lands and has no answer, and Google stays away for as long as its process could check.
		w.failWrites(emulator.Fault{Status: 500, After: true}, emulator.Fault{Status: 403}, true)
		contains(t, sheet.apply(id).text, `"status":"interrupted"`)
		w.google.Inject(nil)

		v := begin(w.world)
		v.page("/health")
		v.shows("#verdict", "2 problems")
		diagnosis := decode[struct{ Checks []struct{ Detail string } }](t, w.run("doctor", "--json").stdout)
		for _, check := range diagnosis.Checks {
			contains(t, v.text("#findings"), strings.ReplaceAll(strings.TrimPrefix(check.Detail, "Warning: "), "`", ""))
		}
		contains(t, v.text("#problems"), "cannot tell whether a change was made", "A plan stopped part-way")
		equal(t, v.eval(`document.querySelector("#problems li:last-child > p > a").pathname`), "/plans/"+id)
		v.look("health")

		hash := v.eval(`document.querySelector(".doubt").dataset.hash`)
		v.refusesUnconfirmed("/health/settle/"+id, fmt.Sprintf(`{"answer": "ran", "hash": %q, "steps": [1]}`, hash))
		v.eval(`document.querySelector(".doubt [data-step]").dataset.step = 2`) // as though another had been shown
		v.click("[data-answer=ran]")
		v.agree()
		v.shows("#problem", "nothing was recorded")
		equal(t, planStatuses(w.world)[id], "interrupted")

		v.reload()
		v.click("[data-answer=ran]")
		v.agree()
		v.shows("#verdict", "no problem")
		equal(t, planStatuses(w.world)[id], "applied")
		equal(t, v.rows(w.world, "settle"), []string{"refused proposal_not_pending", "ok"})

		w.declare("workspaces:\n  other: {path: $ROOT}", "")
		v.reload()
		v.shows("#problems", "not the ones you trusted")
		equal(t, v.eval(`document.querySelector("#problems a").pathname`), "/folders")
	})
}
