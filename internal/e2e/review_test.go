package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func move(path, to string) args { return args{"op": "move", "path": path, "to": to} }

func step(number int) string { return fmt.Sprintf(".steps input[value='%d']", number) }

// stopFollowing keeps the page from learning of changes by itself, as if each came just before a click.
func (b *browser) stopFollowing() {
	b.t.Helper()
	b.eval(`Object.defineProperty(document, "hidden", {value: true})`)
}

func TestReviewEnrolUntickApproveApplyAndUndo(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.root = filepath.Join(w.base, "Downloads")
	w.configure("workspaces:\n  downloads: {path: '$ROOT', writes: review}\n")
	w.write(files{
		"invoice-march.pdf":     "3",
		"invoice-april.pdf":     "4",
		"IMG_2041.jpg":          "a",
		"IMG_2042.jpg":          "b",
		"tenancy.docx":          "t",
		"invoice-april (1).pdf": "4",
		"todo.md":               "# To do\n- file the invoices\n- renew the tenancy\n",
		".env":                  "KEY=1",
	})
	before, c := snapshot(t, w.root), w.serve()
	request := args{"note": "I sorted the loose files by kind, and trashed one exact copy.", "ops": []args{
		move("invoice-march.pdf", "Invoices/"),
		move("invoice-april.pdf", "Invoices/"),
		move("IMG_2041.jpg", "Photos/"),
		move("IMG_2042.jpg", "Photos/"),
		move("tenancy.docx", "Contracts/"),
		{"op": "trash", "path": "invoice-april (1).pdf"},
		{"op": "edit", "path": "todo.md", "old_text": "- file the invoices", "new_text": "- pay the April invoice"},
		move(".env", "Other/"),
	}}
	equal(t, result[proposal](c.call("propose_operations", args{"ops": []args{move("todo.md", "x.md")}})).ReviewURL, "")

	b.enrol(w)
	p := result[proposal](c.call("propose_operations", request))
	contains(t, p.Next, p.ReviewURL)
	b.open(p.ReviewURL)
	lacks(t, b.eval("document.documentElement.outerHTML"), "invoice")
	b.checkLayout("sign-in")
	b.signIn(p.ReviewURL)
	contains(t, b.text(".words"), "own words", "I sorted the loose files")
	equal(t, b.text(".diff .text"),
		"# To do\n- file the invoices\n- renew the tenancy\n|# To do\n- pay the April invoice\n- renew the tenancy\n")
	b.shows(".twin", "invoice-april.pdf")
	contains(t, b.text(".rejected"), ".env", "off limits")

	// Step 7 makes the folder that only step 8 needs, and step 4 the one that 5 and 6 need.
	b.click(step(8))
	b.shows("#totals", "8 steps of 10")
	b.click(step(4))
	b.shows("#totals", "5 steps of 10")
	equal(t, b.eval("[...document.querySelectorAll('.steps input:not(:checked)')].map(box => box.value)"), "4,5,6,7,8")
	equal(t, b.eval("[...document.querySelectorAll('[zgotmplz]')]"), "") // html/template's mark of a bad attribute
	b.click(step(4))
	b.shows("#totals", "8 steps of 10")
	b.click(step(6))
	b.shows("#totals", "7 steps of 10")
	equal(t, b.text("#outlines section:last-child .name"),
		"Invoices|invoice-april.pdf|invoice-march.pdf|Photos|IMG_2041.jpg|IMG_2042.jpg|tenancy.docx|todo.md")
	b.checkLayout("plan")
	contains(t, w.run("show", p.ID).stdout, p.PlanHash) // unticking alone changes nothing

	b.press("approve")
	b.shows("h1", "approved")
	equal(t, snapshot(t, w.root), before)
	b.press("apply")
	b.shows("h1", "applied")
	equal(t, w.read("Photos/IMG_2041.jpg")+w.read("IMG_2042.jpg")+w.read("tenancy.docx"), "abt")

	b.open(b.eval("location.origin") + "/history")
	b.checkLayout("history")
	b.press("undo")
	b.shows("h1", "Undo: Moves 3 files back")
	b.press("approveAndApply")
	b.shows("h1", "applied")
	equal(t, snapshot(t, w.root), before)

	b.open(b.eval("location.origin"))
	b.checkLayout("pending")
	b.open(b.eval("document.querySelector('.card a').href"))
	b.press("reject")
	b.shows("h1", "rejected")

	b.open(b.eval("location.origin") + "/audit")
	b.shows("#chain", "The chain is sound")
	b.checkLayout("audit")
	b.open(b.eval("location.origin") + "/audit?actor=review&outcome=ok")
	equal(t, b.text(".log td:nth-child(4)"), "reject|apply|approve|undo|apply|approve|sign in")
	contains(t, b.text(".log td:nth-child(3)"), "review laptop")
	w.alterStore("UPDATE audit SET tool = 'x' WHERE id = 2")
	b.do(chromedp.Reload())
	b.shows("#chain", "broken: row 2")
}

func TestReviewWorksByKeyboard(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	w.write(files{"a": "a", "b": "b"})
	w.serve().propose(move("a", "a2"), move("b", "b2"))
	b.review(w)
	reach := func(selector, key string) {
		t.Helper()
		for range 30 {
			b.do(chromedp.KeyEvent(kb.Tab))
			if b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
				b.do(chromedp.KeyEvent(key))
				return
			}
		}
		t.Fatalf("Tab never reaches %s", selector)
	}
	reach(".card a", kb.Enter)
	b.until("document.querySelector('[data-do=approve]')?.disabled === false")
	reach(step(1), " ")
	b.shows("#totals", "1 step of 2")
	reach("[data-do=approveAndApply]", kb.Enter)
	b.shows("h1", "applied")
	equal(t, w.read("a")+w.read("b2"), "ab")
}

func TestReviewShowsNamesAndContentAsText(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	markup := markupName(`<img src=x onerror="document.title='ran'">`)
	w.write(files{"a\u202egpj.exe": "a"})
	p := result[proposal](w.serve().call("propose_operations", args{"note": "</blockquote>" + markup, "ops": []args{
		move("a\u202egpj.exe", markup+"/b"),
		move(markup+"2", "c"),
		{
			"op":      "write",
			"path":    "CLAUDE.md",
			"content": "</pre><script>alert(1)</script>\x1b[2J\n" + strings.Repeat("w", 500),
		},
	}}))
	b.open(b.review(w) + "/plans/" + p.ID)
	b.click(step(3))
	b.shows("#totals", "2 steps of 3")
	equal(t, b.eval("document.querySelectorAll('main img, main script').length"), "0")
	for selector, want := range map[string]string{
		".words":       markup,
		"#outlines":    markup,
		".steps":       `a\u202egpj.exe`,
		".rejected":    markupName("<img"),
		".diff":        `</pre><script>alert(1)</script>\x1b[2J`,
		".steps .warn": "Only you can approve this",
	} {
		contains(t, b.text(selector), want)
	}
	b.checkLayout("hostile")
}

func TestReviewNeverApprovesWhatWasNotShown(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	w.write(files{"a": "a", "b": "b", "c": "c"})
	p := w.serve().propose(move("a", "a2"), move("b", "b2"), move("c", "c2"))
	b.open(b.review(w) + "/plans/" + p.ID)
	b.until("!document.querySelector('[data-do=approve]').disabled")
	w.write(files{"b": "edited since"})
	b.press("approveAndApply")
	b.shows("#problem", "nothing was approved")

	b.do(chromedp.Reload())
	b.shows("#totals", "2 steps of 3")
	contains(t, b.text("#stale")+b.eval("document.querySelector('[data-why]').dataset.why"), "can no longer run", `"b"`)
	b.stopFollowing()
	w.atTerminal("\n", "approve", p.ID, "--skip", "3").wants(1)
	b.press("approveAndApply")
	b.shows("#problem", "nothing was approved")

	b.do(chromedp.Reload())
	b.press("approveAndApply")
	b.shows("h1", "applied")
	equal(t, w.read("a2")+w.read("b")+w.read("c"), "aedited sincec")
}

func TestReviewShowsCellsAsAGrid(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	book, b := newCloud(t, "rest").book("review"), newBrowser(t)
	book.types("Data!B2:C3", `[["Rent", 900], ["Water", 31]]`)
	p := result[written](book.sheets("update_values", args{"range": "Data!B2:C4", "valueInputOption": "USER_ENTERED",
		"values": raw(`[["Rent", 950], ["<b>Power</b>", 64], ["Total", "=SUM(C2:C3)"]]`)})).Proposal
	b.open(b.review(book.world) + "/plans/" + p.ID)
	equal(t, b.text(".grid th"), "B|C|2|3|4")
	contains(t, b.text(".grid del"), `900|"Water"|31`)
	contains(t, b.text(".grid ins"), "<b>Power</b>")
	equal(t, b.text(".grid .same span"), `"Rent" as typed`)
	lacks(t, b.text(".grid :is(ins, del)"), "Rent")
	equal(t, b.text(".grid .formula"), "formula =SUM(C2:C3)")
	b.checkLayout("cells")
	b.press("approveAndApply")
	b.shows("h1", "applied")
	book.holds("Data!C2", `[[950]]`)
}

func longPlan(w *world, steps int) proposal {
	tree := files{}
	for i := range steps - 1 {
		tree[fmt.Sprintf("scan-%05d.pdf", i)] = ""
	}
	w.write(tree)
	return w.serve().propose(args{"op": "move_matching", "glob": "*.pdf", "to": "Scans"})
}

func TestReviewOfThousandsOfStepsHasEachAndShowsProgress(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	thousands := effort(2, 10)
	p := longPlan(w, thousands*1000)
	b.open(b.review(w) + "/plans/" + p.ID)
	equal(t, b.eval("document.querySelectorAll('.steps input').length"), fmt.Sprint(thousands*1000))
	contains(t, b.text("summary"), fmt.Sprintf("and %d,995 more from 1 folder", thousands-1))
	if !fullSize { // axe-core would take minutes over so many rows
		b.checkLayout("long")
	}
	b.eval("new MutationObserver(() => localStorage.said += totals.textContent).observe(totals, {childList: true})")
	b.press("approveAndApply")
	b.shows("h1", "applied")
	contains(t, b.eval("localStorage.said"), fmt.Sprintf(" of %d,000", thousands))
}
