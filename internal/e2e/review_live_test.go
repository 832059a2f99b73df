package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

// lookAgain makes the page ask for news now, as it does when a person comes back to its window.
func (b *browser) lookAgain() {
	b.t.Helper()
	b.eval("dispatchEvent(new Event('focus'))")
}

func TestReviewFollowsWhatIsDecidedElsewhere(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", planMany(12, "f%d"))
	b := newBrowser(t)
	var ids []string
	for i := range 8 {
		ids = append(ids, planValid(c, planTrash(fmt.Sprint("f", i))))
	}
	origin := b.review(w)
	b.do(chromedp.EmulateViewport(1100, 400))
	b.eval("document.getElementById('open-" + ids[2] + "').focus()")
	const place = "document.activeElement.id + ' ' + Math.round(document.activeElement.getBoundingClientRect().top)"
	before := b.eval(place)
	first := result[proposal](c.call("propose_operations", args{"note": "Old drafts.", "ops": []args{
		planTrash("f8"), planTrash("f9"),
	}})).ID
	b.shows(".card", "Puts 2 files in the trash.") // with no prompting
	contains(t, b.text(".card:first-child"), "f8, f9", "Old drafts.")
	equal(t, b.eval(place), before)
	b.checkLayout("waiting")

	b.open(origin + "/plans/" + first)
	second := result[proposal](c.call("propose_operations", args{"replaces": first, "ops": []args{planTrash("f8")}})).ID
	b.lookAgain()
	b.shows("h1", "replaced")
	b.open(b.eval("document.querySelector('#outcome a').href"))
	b.until("!document.querySelector('[data-do=approve]').disabled")
	lacks(t, b.eval("document.querySelector('main').innerText"), first)
	b.eval(fmt.Sprintf("document.querySelector(%q).focus()", step(1)))
	planApprove(w, second)
	b.lookAgain()
	b.shows("h1", "approved")
	equal(t, b.eval("document.activeElement.value"), "1")
	planApply(c, second)
	b.lookAgain()
	b.shows("#outcome", "Done. Remit put 1 file in the trash.")

	undo := func() string {
		b.press("undo")
		b.shows("h1", "Undo: Brings 1 file back from the trash.")
		id := b.eval("document.getElementById('plan').dataset.id")
		b.back()
		b.shows("h1", "applied")
		return id
	}
	reverse := undo()
	equal(t, undo(), reverse)
	planApprove(w, reverse, "--apply")
	b.lookAgain()
	b.shows("#outcome", "It has been undone.")
}

func TestReviewReplacesAWaitingUndoThatIsOutOfDate(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1", "b": "2"})
	b := newBrowser(t)
	id := planApply(c, planValid(c, planTrash("a"), planTrash("b")))
	w.write(files{"b": "in the way"})
	partial := planReverse(c, id).ID
	must(t, os.Remove(w.path("b")))

	b.open(b.review(w) + "/plans/" + id)
	b.press("undo")
	b.shows("h1", "Brings 2 files back")
	equal(t, planStatuses(w)[partial], "rejected")
}

func TestReviewSendsAStepInDoubtToTheHealthPage(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1"})
	b := newBrowser(t)
	id := planApply(c, planValid(c, planRename("a", "b")))
	must(t, os.Rename(w.root, w.root+"-away"))
	w.alterStore("UPDATE proposals SET status = 'interrupted'; UPDATE journal SET state = 'started'")

	b.open(b.review(w) + "/plans/" + id)
	contains(t, b.text("#doubt"), "cannot tell whether 1 step happened")
	equal(t, b.eval("document.querySelector('#doubt a').pathname"), "/health")
	equal(t, b.text("[data-approves]"), "")
	lacks(t, b.eval("document.body.innerText"), "remit ")
	b.checkLayout("doubt")
}
