package e2e

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
)

// settingsActions has the routes of the pages of folders and passkeys that a passkey must confirm.
var settingsActions = []string{
	"/folders/add", "/folders/accept", "/folders/remove", "/folders/writes", "/folders/bundle", "/folders/trust",
	"/passkeys/switch", "/passkeys/invite", "/passkeys/remove",
}

func TestReviewManagesPasskeysAndTheirSwitches(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	w.write(files{"a": "a", "../more/": ""})
	origin := b.review(w)
	b.until("!document.getElementById('passkey-offer').hidden")
	b.press("dismissPasskeyOffer")
	b.reload()
	equal(t, b.eval("document.getElementById('passkey-offer').hidden"), "true")
	b.open(origin + "/passkeys")
	b.checkLayout("passkeys-none")
	contains(t, b.script(`await send("/passkeys/switch/preview", {setting: "require_passkey", on: true})`),
		"you have none")
	b.click("[data-setting=in_client]")
	b.agreeTo("is now on")
	contains(t, w.configText(), "in_client: true")

	b.fillIn("passkey-name", " laptop ")
	b.press("addPasskey")
	b.shows("#done", "is added")
	equal(t, b.text("#passkeys h2"), "laptop")
	b.click("[data-setting=require_passkey]")
	b.agreeTo("“Require a passkey” is now on")
	contains(t, b.text("main"), "cannot be removed", "two passkeys")
	b.checkLayout("passkeys-required")
	confirmed := func(path, body string) string {
		return b.script(`await (await import("/assets/server.js")).sendConfirmed(%q, %s)`, path, body)
	}
	contains(t, confirmed("/passkeys/invite", `{name: "laptop"}`), "already a passkey")

	// The session alone changes nothing now.
	before := w.configText()
	for _, path := range settingsActions {
		contains(t, b.script(`await send(%q)`, path), "was not accepted")
	}
	contains(t, b.script(`await send("/passkeys/add")`), "not asked for")
	equal(t, w.configText(), before)
	b.open(origin + "/folders")
	b.press("openChooser")
	b.click("#chooser-list [data-path$=more]")
	b.shows("#chooser-list", "no folders")
	b.press("addFolder")
	b.agreeTo("is added")

	// The first key confirms the second, which another device makes.
	p := w.serve("root").propose(move("a", "b"))
	b.signFor(p)
	equal(t, b.approveWith(p, "signed"), "approved")
	b.open(origin + "/passkeys")
	b.press("addPasskey")
	contains(t, b.asksAbout(), "make the new passkey")
	_, err := chromedp.Call(b.ctx, webauthn.RemoveVirtualAuthenticator,
		webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: b.reader})
	must(t, err)
	b.plugIn(webauthn.AuthenticatorTransportUsb)
	b.agreeTo("is added")
	b.checkLayout("passkeys-two")
	lastKey := b.eval(`JSON.stringify(document.querySelector("[data-name=key-1]").dataset)`)
	contains(t, confirmed("/passkeys/remove", `{name: "laptop", added: "1"}`), "removed already")
	b.click("[data-do=removePasskey][data-name=laptop]")
	b.agreeTo("“laptop” is removed")
	equal(t, b.text("#passkeys h2"), "key-1")
	w.serve().apply(p.ID).fails("approval_invalid")
	contains(t, confirmed("/passkeys/remove", lastKey), "Add another first")

	b.click("[data-setting=require_passkey]")
	b.agreeTo("is now off")
	b.press("removePasskey")
	b.agreeTo("“key-1” is removed")
	b.click("[data-setting=open_browser]")
	b.agreeTo("is now on")

	var done []string
	for _, row := range w.settingsRows() {
		if strings.Contains(row, " ok") && !strings.HasPrefix(row, "approve") {
			done = append(done, row)
		}
	}
	equal(t, done, []string{
		"trust approval.in_client ok", "passkey add laptop ok", "trust approval.require_passkey ok laptop",
		"add more ok laptop", "passkey add key-1 ok laptop", "passkey remove laptop ok key-1",
		"trust approval.require_passkey ok key-1", "passkey remove key-1 ok key-1", "trust approval.open_browser ok",
	})

	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: "delete window.PublicKeyCredential"})
	must(t, err)
	b.reload()
	b.until("!document.getElementById('no-passkeys').hidden && document.getElementById('new-passkey').hidden")
}

func TestReviewSettingsNeedTheSessionsSecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "review")
	before := w.configText()
	others := []string{"/folders/browse", "/folders/check", "/folders/decline", "/folders/add/preview", "/passkeys/add"}
	for _, path := range append(others, settingsActions...) {
		// Each refusal ends its session, so each request needs another.
		link := w.startAtTerminal("review").link()
		origin, _, _ := strings.Cut(link, "/link/")
		jar, _ := cookiejar.New(nil)
		cookieOnly := &http.Client{Jar: jar}
		contains(t, fetch(t, cookieOnly, "GET", link, ""), "200 OK")
		contains(t, fetch(t, cookieOnly, "POST", origin+path, `{"workspace": "w"}`, "Origin", origin), "401")
	}
	equal(t, w.configText(), before)
	contains(t, fmt.Sprint(w.settingsRows()), "remove error auth_required", "passkey add error auth_required")
}
