package e2e

import (
	"fmt"
	"testing"
)

// unticked lists the numbers of the steps that the page shows as struck.
func (b *browser) unticked() string {
	b.t.Helper()
	return b.eval("[...document.querySelectorAll('.steps input:not(:checked)')].map(box => box.value).sort()")
}

// reason returns why the page says that a step will not run.
func (b *browser) reason(number int) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf("document.querySelector(%q).parentNode.dataset.why", step(number)))
}

// back presses Back, and returns once the earlier page has been drawn afresh. The browser may first show it from
// memory, with all that it said before, until its script reloads it.
func (b *browser) back() {
	b.t.Helper()
	left := b.eval("performance.timeOrigin")
	_, _ = b.try("history.back()") // the page may be gone before it can answer
	b.until("performance.timeOrigin > " + left)
}

func TestReviewKeepsWhatWasUnticked(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"precious": "1", "a": "a", "b": "b"})
	b := newBrowser(t)
	id := planValid(c, planTrash("precious"), move("a", "a2"), move("b", "b2"))
	origin := b.review(w)
	b.open(origin + "/plans/" + id)
	b.click(step(1))
	b.shows("#totals", "2 steps of 3")

	w.write(files{"b": "edited since"})
	b.press("approveAndApply")
	b.shows("#problem", "Reload")
	for _, comeBack := range []func(){
		b.reload,
		func() {
			b.open(origin + "/history")
			b.back()
		},
		func() {
			b.press("signOut")
			b.shows("h1", "Sign in")
			b.review(w)
			b.open(origin + "/plans/" + id)
		},
	} {
		comeBack()
		b.shows("#totals", "1 step of 3")
		equal(t, b.unticked(), "1,3")
	}

	b.press("approveAndApply")
	b.shows("h1", "applied")
	equal(t, planTree(w), files{"precious": "1", "a2": "a", "b": "edited since"})
}

func TestReviewUntickingStopsAPlanThatCouldRun(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for writes, refusal := range map[string]string{"review": "approval_invalid", "auto": "approval_required"} {
		t.Run(writes, func(t *testing.T) {
			w, c := planWorld(t, writes, files{"precious": "1", "a": "a"})
			b := newBrowser(t)
			id := planValid(c, planTrash("precious"), move("a", "a2"))
			b.open(b.review(w) + "/plans/" + id)
			if writes == "review" {
				b.press("approve")
			}
			b.shows("#consent", "assistant can apply")

			b.click(step(1))
			b.shows("#totals", "1 step of 2")
			equal(t, b.text("h1 .pill")+b.text("#consent")+b.text("[data-do=apply]"), "waiting")
			contains(t, b.text("#unticking"), "nothing will run until you approve")
			b.checkLayout("withdrawn-" + writes)
			c.apply(id).fails(refusal)
			rows := w.audit()
			equal(t, rows[len(rows)-2].Tool, "withdraw")

			b.press("approve")
			b.shows("h1", "approved")
			planApply(c, id)
			equal(t, planTree(w), files{"precious": "1", "a2": "a"})
		})
	}
}

func TestReviewShowsWhatWillRunAfterAnApprovalElsewhere(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "a", "b": "b", "c": "c"})
	b := newBrowser(t)
	id := planValid(c, planTrash("a"), planTrash("b"), planTrash("c"))
	b.open(b.review(w) + "/plans/" + id)
	b.click(step(1))
	b.shows("#totals", "2 steps of 3")

	planApprove(w, id)
	b.shows("#unticking", "ticked again")
	equal(t, b.text("h1 .pill")+b.unticked(), "approved")

	b.click(step(2))
	b.shows("#totals", "1 step of 3")
	equal(t, b.unticked(), "1,2")
	c.apply(id).fails("approval_invalid")
}

func TestReviewSaysWhenUntickingCameTooLate(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "a", "b": "b"})
	b := newBrowser(t)
	id := planValid(c, planTrash("a"), planTrash("b"))
	b.open(b.review(w) + "/plans/" + id)
	b.until("!document.querySelector('[data-do=approve]').disabled")
	b.stopFollowing()
	planApprove(w, id, "--apply")
	b.click(step(1))
	b.shows("h1", "applied")
	b.shows("#problem", "could not be unticked")
}

func TestReviewGivesEachStepsRealReason(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", planMany(60, "f%d"))
	b := newBrowser(t)
	// Steps 1 and 3 make the folders that 2 and 4 need.
	ops := []args{move("f0", "x/"), move("f1", "y/"), move("f2", "g2")}
	for i := 3; i < 60; i++ {
		ops = append(ops, planTrash(fmt.Sprint("f", i)))
	}
	id := planValid(c, ops...)
	b.open(b.review(w) + "/plans/" + id)
	b.click(step(1))
	b.shows("#totals", "60 steps of 62")
	equal(t, b.inView("#stale"), false)

	w.write(files{"f1": "edited since", "f2": "edited since"})
	b.click(step(62))
	b.shows("#totals", "56 steps of 62")
	b.screenshotView("stale")
	equal(t, b.inView("#stale"), true)
	contains(t, b.text("#stale"), "Files have changed")
	contains(t, b.reason(2), "depends on a step")
	contains(t, b.reason(3), "No step that is left needs it")
	contains(t, b.reason(4), `"f1" has changed`)
	contains(t, b.reason(5), `"f2" has changed`)
}
