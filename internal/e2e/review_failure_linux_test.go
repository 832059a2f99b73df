package e2e

import (
	"fmt"
	"os"
	"testing"
)

func TestReviewKeepsAFailureInView(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, applier := range []string{"person", "assistant"} {
		t.Run(applier, func(t *testing.T) {
			w, b := newWorld(t, "review"), newBrowser(t)
			w.write(planMany(80, "f%d"))
			w.write(files{"locked/": ""})
			w.dropRoot()
			var ops []args
			for i := range 39 {
				ops = append(ops, move(fmt.Sprint("f", 2*i), "kept/"), planTrash(fmt.Sprint("f", 2*i+1)))
			}
			c := w.serve()
			id := planValid(c, append(ops, move("f78", "locked/"), planTrash("f79"))...)
			b.open(b.review(w) + "/plans/" + id)
			b.press("approve")
			b.shows("h1", "approved")
			b.until("!document.querySelector('[data-do=apply]').hidden")
			must(t, os.Chmod(w.path("locked"), 0o555))

			b.eval("scrollTo(0, 1500)")
			if applier == "person" {
				b.eval("document.querySelector('[data-do=apply]').click()") // a press would scroll
			} else {
				c.apply(id)
			}
			b.shows("h1", "failed")
			b.eval("scrollTo(0, 1500)")
			b.screenshotView("failed")
			equal(t, b.inView("#plan .bad"), true)
			contains(t, b.text("#plan .bad"), "Step 80", "failed")
			equal(t, b.text("#plan :is(.moved, .trashed, .new)"), "")
			equal(t, b.eval("document.querySelectorAll('.outcome').length"), "81")
			contains(t, b.text(".outcome"), "taken back", "did not run")
			b.checkLayout("failed")
		})
	}
}

func TestReviewShowsOnlyWhatStandsOfAPartlyUndonePlan(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1", "b": "2"})
	b := newBrowser(t)
	id := planApply(c, planValid(c, planTrash("a"), planTrash("b")))
	w.write(files{"b": "a new file"})
	planUndo(w, id)
	b.open(b.review(w) + "/plans/" + id)
	equal(t, b.text("#outlines .trashed .name"), "b")
	equal(t, b.text(".steps label"), "2trashb|1trashaundone")
	contains(t, b.text("#outcome"), "This still stands: Remit put 1 file in the trash.")
	b.checkLayout("partly-undone")
	b.open(b.eval("location.origin") + "/history")
	contains(t, b.text(".card"), "This still stands: Remit put 1 file in the trash.")
}

func TestReviewOfAnInterruptedPlan(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1", "precious": "2"})
	// Each step needs the one before, so the run is slow enough to be killed.
	ops := []args{planFolder("begun"), planRename("a", "a0")}
	for i := range 300 {
		ops = append(ops, planRename(fmt.Sprint("a", i), fmt.Sprint("a", i+1)))
	}
	id := planApprove(w, planValid(c, append(ops, planTrash("precious"))...))
	planKill(w, id, "begun")
	w.atTerminal("n\n", "approve", id).wants(1, "stays interrupted")

	b := newBrowser(t)
	b.open(b.review(w) + "/plans/" + id)
	contains(t, b.text("#consent"), "The assistant can finish it")
	contains(t, b.text("#outlines"), "If it is finished", "to trash")
	lacks(t, b.text("#outlines"), "moved", "trashed")
	b.click(step(303))
	b.shows("#totals", " of ")
	b.screenshotView("interrupted")
	equal(t, b.inView(".pinned"), true)
	c.apply(id).fails("approval_invalid")

	b.press("approveAndApply")
	b.shows("h1", "applied")
	equal(t, planTree(w), files{"a300": "1", "precious": "2", "begun/": ""})
}
