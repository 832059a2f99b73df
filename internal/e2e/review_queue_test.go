package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
)

// cardIDs lists the plans whose cards are on the page.
func (b *browser) cardIDs() string {
	b.t.Helper()
	return b.eval("[...document.querySelectorAll('.card')].map(card => card.dataset.id)")
}

func TestATypedNoRejectsAPlanAndNoAnswerLeavesIt(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1", "b": "2"})
	refused, deferred := planValid(c, planTrash("a")), planValid(c, planFolder("d"))
	approved, stale := planApprove(w, planValid(c, planFolder("e"))), planValid(c, planTrash("b"), planFolder("f"))
	w.write(files{"b": "edited since"})

	w.atTerminal("n\n\n", "approve").wants(1, "Type n to reject", "Rejected "+refused)
	equal(t, planStatuses(w, "--status", "pending"), map[string]string{
		deferred: "pending",
		approved: "pending",
		stale:    "pending",
	})
	w.atTerminal("No\n", "approve", approved).wants(1, "Rejected")
	c.apply(approved).fails("proposal_not_pending")
	w.atTerminal("y\nn\n", "approve").wants(1, "Skip what is stale", "Rejected "+stale)
	w.atTerminal("", "approve").wants(0, "No plan is waiting")
}

func TestReviewQueuesOnlyWhatCanBeDecided(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	b := newBrowser(t)
	empty, refused := c.propose(planTrash("absent")).ID, planValid(c, planTrash("a"))
	// Earlier releases stored a plan with no steps as pending.
	w.alterStore(fmt.Sprintf("UPDATE proposals SET status = 'pending' WHERE id = '%s'", empty))
	w.atTerminal("n\n", "approve", refused).wants(1)

	w.atTerminal("", "approve").wants(0, "No plan is waiting")
	origin := b.review(w)
	b.shows("main", "Nothing is waiting")
	b.open(origin + "/history")
	equal(t, b.text(".card .pill"), "rejected|nothing to run")
}

func TestReviewCanRejectAPlanWhoseStepsAreDamaged(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	b := newBrowser(t)
	damaged, sound := planValid(c, planTrash("a")), planValid(c, planFolder("d"))
	w.alterStore(fmt.Sprintf("UPDATE steps SET body = '{' WHERE proposal_id = '%s'", damaged))
	origin := b.review(w)
	equal(t, b.cardIDs(), sound+","+damaged)

	b.open(origin + "/plans/" + damaged)
	contains(t, b.text("#plan .bad"), "cannot be shown", "do not match")
	equal(t, b.text("#decide button"), "Reject")
	b.press("reject")
	b.shows("h1", "rejected")
	b.open(origin + "/history")
	equal(t, b.cardIDs(), damaged)
}

func TestReviewSaysThatAPlansStepsAreErased(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1"})
	b := newBrowser(t)
	id := planApply(c, planValid(c, planTrash("a")))
	w.alterStore("UPDATE proposals SET status = 'expired'; DELETE FROM steps")
	origin := b.review(w)
	b.open(origin + "/history")
	contains(t, b.cardIDs()+b.text(".card"), id, "1 trashed item")
	b.open(origin + "/plans/" + id)
	contains(t, b.text("#erased"), "have been erased")
	equal(t, b.text("#decide button, #plan .bad"), "")
}

func TestReviewOffersAPlanAgainOnceItsKeyIsRemoved(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	b := newBrowser(t)
	approveWithKey := func(url string) {
		t.Helper()
		b.signIn(url)
		b.press("approve")
		b.shows("h1", "approved")
	}
	b.enrol(w)
	first, second := c.propose(planTrash("a")), c.propose(planFolder("d"))
	approveWithKey(first.ReviewURL)

	_, err := chromedp.Call(b.ctx, webauthn.RemoveVirtualAuthenticator,
		webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: b.reader})
	must(t, err)
	b.plugIn(webauthn.AuthenticatorTransportUsb)
	adding := w.startAtTerminal("passkey", "add", "spare")
	b.answer(adding, "answer")
	adding.end().wants(0)
	b.open(second.ReviewURL)
	b.press("approve")
	b.shows("h1", "approved")

	w.atTerminal("y\n", "passkey", "remove", "laptop").wants(0)
	equal(t, planGet(c, first.ID).Approval.Approved, false)
	equal(t, planGet(c, second.ID).Approval.Approved, true)
	lacks(t, w.atTerminal("\n", "approve").wants(1, first.ID).stdout, second.ID)
	approveWithKey(first.ReviewURL)
	planApply(c, first.ID)
}

func TestReviewOffersAPlanAgainOnceAPasskeyIsRequired(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	b := newBrowser(t)
	b.enrol(w)
	p := c.propose(planTrash("a"))
	planApprove(w, p.ID)
	w.configure(strict)
	w.atTerminal("y\n", "trust").wants(0)

	w.atTerminal("\n", "approve").wants(1, p.ID)
	b.signIn(p.ReviewURL)
	equal(t, b.text("h1 .pill"), "waiting")
	b.press("approveAndApply")
	b.shows("h1", "applied")
}
