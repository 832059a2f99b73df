package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
)

// script runs statements in the page, with the page's own send and sign, and
// returns what they return or the message of what they throw.
func (b *browser) script(format string, values ...any) string {
	b.t.Helper()
	return b.eval(`import("/assets/server.js").then(async ({send, sign}) => {` + fmt.Sprintf(format, values...) +
		`}).catch(error => error.message)`)
}

// signFor keeps, as the page's variable signed, a passkey's answer for a plan.
func (b *browser) signFor(p proposal) {
	b.t.Helper()
	equal(b.t, b.script(`window.signed = await sign(await send("/plans/%s/challenge", {hash: %q})); return "ok"`, p.ID,
		p.PlanHash), "ok")
}

func (b *browser) approveWith(p proposal, answer string) string {
	b.t.Helper()
	return b.script(`await send("/plans/%s/approve", {shown: %[2]q, hash: %[2]q, ...%s}); return "approved"`, p.ID,
		p.PlanHash, answer)
}

func TestModelCannotApproveWithAnotherAssertion(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	w.write(files{"a": "a", "b": "b"})
	b.enrol(w)
	c := w.serve()
	first, second := c.propose(move("a", "a2")), c.propose(move("b", "b2"))
	b.signIn(first.ReviewURL)
	b.open(b.eval("location.origin") + "/passkeys") // a plan's own page would reload as the plan changes
	const refused = "was not accepted"
	fresh := func(p proposal) string {
		return fmt.Sprintf(`{...signed, id: (await send("/plans/%s/challenge", {hash: %q})).id}`, p.ID, p.PlanHash)
	}

	contains(t, b.approveWith(first, "{}"), refused)
	contains(t, b.approveWith(first, `await sign(await send("/sign-in/challenge"))`), refused)
	b.signFor(first)
	contains(t, b.approveWith(second, "signed"), refused)
	contains(t, b.approveWith(second, fresh(second)), refused)
	b.signFor(first)
	equal(t, b.approveWith(first, "signed"), "approved")
	contains(t, b.approveWith(first, "signed"), refused)
	contains(t, b.approveWith(first, fresh(first)), refused)
	c.apply(second.ID).fails("approval_required")

	// The stored assertion is verified again, so it cannot be lent to another plan.
	w.alterStore(fmt.Sprintf(
		`INSERT INTO approvals (proposal_id, plan_hash, approver, approved_at, expires_at, state, proof)
		SELECT '%s', '%s', approver, approved_at, expires_at, state, proof FROM approvals`, second.ID, second.PlanHash))
	c.apply(second.ID).fails("approval_invalid", "No enrolled passkey has signed")
	equal(t, result[proposal](c.apply(first.ID)).Status, "applied")

	for _, fault := range []webauthn.SetResponseOverrideBitsParams{
		{IsBadUV: new(true)}, {IsBogusSignature: new(true)}, {},
	} {
		fault.AuthenticatorID = b.reader
		_, err := chromedp.Call(b.ctx, webauthn.SetResponseOverrideBits, fault)
		must(t, err)
		b.signFor(second)
		answer := b.approveWith(second, "signed")
		lacks(t, answer, "<nil>", "Error")
		equal(t, answer == "approved", fault.IsBadUV == nil && fault.IsBogusSignature == nil)
	}
	w.atTerminal("y\n", "passkey", "remove", "laptop").wants(0, "Removed laptop")
	c.apply(second.ID).fails("approval_invalid")
	contains(t, b.approveWith(second, "{}"), "signed out")
}

const strict = "approval: {require_passkey: true}\nworkspaces:\n  w: {path: '$ROOT', writes: review}\n"

func TestModelCannotApproveAtAPseudoTerminalWhenPasskeysAreRequired(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.configure(strict)
	w.write(files{"a.pdf": "a", "b.pdf": "b", "c.pdf": "c"})
	c := w.serve()
	p := c.propose(args{"op": "trash", "path": "a.pdf"})
	for _, command := range []string{
		"approve", "approve " + p.ID, "undo " + p.ID, "trust", "add .", "tidy root", "prune", "review",
		"settle " + p.ID + " ran",
		"passkey list", "passkey remove x", "auth logout", "grant", "workspace init", "workspace seed",
		"token create t", "import x", "remove w",
	} {
		w.atTerminal("y\n", strings.Fields(command)...).wants(2, "[approval_required]", "remit passkey add")
	}
	b.enrol(w)

	approving := w.startAtTerminal("approve", p.ID, "--yes", "--apply")
	b.open(approving.link())
	contains(t, b.text("#ask"), "remit approve", "trash a.pdf", p.PlanHash)
	b.checkLayout("confirm")
	c.apply(p.ID).fails("approval_required")
	b.script(`await send(location.pathname, {id: "x"})`) // what a program that has the link can do
	approving.end().wants(2, "[approval_invalid]")
	approving = w.startAtTerminal("approve", p.ID, "--yes", "--apply")
	b.answer(approving, "answer")
	approving.end().wants(0, "Applied 1 step")

	two := c.propose(move("b.pdf", "b2.pdf"), move("c.pdf", "c2.pdf"))
	before, config := snapshot(t, w.root), w.configText()
	for _, command := range []string{
		"undo -y " + p.ID,
		"add -y .",
		"remove -y w",
		"tidy -y root",
		"prune -y --older-than 0s",
		"approve -y --skip 1 " + two.ID,
		"passkey list",
		"passkey add",
		"auth logout -y",
		"token create t",
	} {
		waiting := w.startAtTerminal(strings.Fields(command)...)
		b.answer(waiting, "decline")
		waiting.end().wants(1, "Declined")
	}
	equal(t, snapshot(t, w.root), before)
	equal(t, w.configText(), config)
	equal(t, planGet(c, two.ID).Proposal.PlanHash, two.PlanHash)
	w.atTerminal("y\n", "passkey", "remove", "laptop").wants(2, "Add another first")

	// It is the pin that counts, and a damaged one is taken to be strict.
	w.configure(strings.Replace(strict, "true", "false", 1))
	must(t, os.WriteFile(filepath.Join(w.home, "pin.json"), []byte("{"), 0o600))
	trusting := w.startAtTerminal("trust", "--yes")
	b.answer(trusting, "decline")
	trusting.end().wants(1)
	trusting = w.startAtTerminal("trust", "--yes")
	b.answer(trusting, "answer")
	trusting.end().wants(0, "Pinned")
	w.atTerminal("", "passkey", "list").wants(0, "laptop")

	// Neither an approval nor a question from before the rule outlives it.
	late := c.propose(move("b.pdf", "b2.pdf"))
	w.atTerminal("y\n", "approve", late.ID).wants(0)
	lingering := w.startAtTerminal("passkey", "remove", "laptop")
	lingering.awaitQuestion()
	w.configure(strict)
	w.atTerminal("y\n", "trust").wants(0)
	lingering.types("y\n")
	lingering.end().wants(2, "since this command began")
	c.apply(late.ID).fails("approval_invalid", "without a passkey")
	w.configure(strings.Replace(strict, "true", "false", 1))
	trusting = w.startAtTerminal("trust", "--yes")
	b.answer(trusting, "decline")
	trusting.end().wants(1, "approval.require_passkey")

	// Recovery from a lost key, as the manual gives it.
	must(t, os.Remove(filepath.Join(w.home, "pin.json")))
	w.atTerminal("y\n", "passkey", "remove", "laptop").wants(0)
}

func TestASecondPasskeyNeedsTheFirstAndAnotherDevice(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.configure(strict)
	b.enrol(w)
	adding := w.startAtTerminal("passkey", "add")
	b.answer(adding, "answer")
	b.open(adding.link())
	b.press("answer")
	b.shows("#problem", "already has a passkey")
	_, err := chromedp.Call(b.ctx, webauthn.RemoveVirtualAuthenticator,
		webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: b.reader})
	must(t, err)
	b.plugIn(webauthn.AuthenticatorTransportUsb)
	b.press("answer")
	adding.end().wants(0, "Enrolled key-1")
	removing := w.startAtTerminal("passkey", "remove", "laptop", "--yes")
	b.answer(removing, "answer")
	removing.end().wants(0, "Removed laptop")
	rows := w.audit()
	equal(t, rows[len(rows)-1].Principal, "key-1")
}

// fetch returns a response's status, headers and body as one text.
func fetch(t *testing.T, client *http.Client, method, url, body string, headers ...string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	return fmt.Sprintf("%s\n%v\n%s", response.Status, response.Header, answer)
}

func TestReviewAnswersOnlyItsOwnSignedInPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "review")
	w.write(files{"private-name": "a"})
	c := w.serve()
	p := c.propose(move("private-name", "b"))
	w.run("review").wants(2, "approval_not_interactive")
	reviewing := w.startAtTerminal("review")
	link := reviewing.link()
	origin, secret, _ := strings.Cut(link, "/link/")
	w.storesNone(secret)
	jar, _ := cookiejar.New(nil)
	person, stranger := &http.Client{Jar: jar}, http.DefaultClient

	_, key, _ := strings.Cut(fetch(t, person, "GET", link, ""), `data-secret="`)
	key, _, _ = strings.Cut(key, `"`)
	contains(t, fetch(t, stranger, "GET", link, ""), "403", "has been used")
	contains(t, fetch(t, person, "GET", origin+"/plans/"+p.ID, ""), "200 OK", "private-name", "default-src 'none'",
		"frame-ancestors 'none'", "no-store")
	contains(t, fetch(t, person, "GET", origin+"/plans/nothing", ""), "404")
	for _, path := range []string{"/", "/history", "/audit", "/plans/" + p.ID, "/plans/nothing"} {
		answer := fetch(t, stranger, "GET", origin+path, "")
		contains(t, answer, "401", "remit review")
		lacks(t, answer, "private-name")
	}
	contains(t, fetch(t, person, "GET", origin, "", "Host", "rebound.test"), "403")

	approve, verdict := origin+"/plans/"+p.ID+"/approve", fmt.Sprintf(`{"shown": %[1]q, "hash": %[1]q}`, p.PlanHash)
	for _, from := range []string{"", "null", "http://localhost:1", "https://elsewhere.test"} {
		contains(t, fetch(t, person, "POST", approve, verdict, "Origin", from, "Remit-Key", key), "403")
	}
	contains(t, fetch(t, person, "GET", approve, ""), "404")
	contains(t, fetch(t, stranger, "POST", approve, verdict, "Origin", origin, "Remit-Key", key), "401")
	contains(t, fetch(t, person, "POST", origin+"/plans/"+p.ID+"/trim", verdict, "Origin", origin, "Remit-Key", key),
		"200 OK")
	// A server on another port is sent the cookie, but not the key.
	contains(t, fetch(t, person, "POST", approve, verdict, "Origin", origin), "401")
	c.apply(p.ID).fails("approval_required")

	// The port stays, and only a person moves it.
	contains(t, w.atTerminal("", "review").wants(0).stdout, origin+"/link/")
	reviewing.types(interruptKey)
	reviewing.end().wants(0)
	squatter, err := net.Listen("tcp", strings.Replace(origin, "http://localhost", "127.0.0.1", 1))
	must(t, err)
	defer squatter.Close()
	w.atTerminal("", "review").wants(2, "remit review --port")
	w.atTerminal("", "passkey", "add").wants(2, "remit review --port")
	port := freePort(t)
	contains(t, w.startAtTerminal("review", "--port", port).link(), "localhost:"+port)
	contains(t, w.atTerminal("", "review").wants(0).stdout, "localhost:"+port)
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
