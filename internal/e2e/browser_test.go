package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
)

// chromiumProgram returns Debian's headless shell if it is installed, and otherwise the whole browser, which
// takes twice the time. The shell's wrapper in /usr/bin is passed over, since killing it leaves the shell running.
func chromiumProgram() string {
	if path, err := exec.LookPath("/usr/lib/chromium/chromium-headless-shell"); err == nil {
		return path
	}
	return "chromium"
}

// closeChromium ends the shared Chromium, if a test has started it.
var closeChromium = func() {}

// runningChromium is the debugging address of a Chromium to use in place of starting one, or "".
var runningChromium = os.Getenv("REMIT_TEST_CHROMIUM")

// chromiumAllocator returns a context from which chromedp starts Chromium, or connects to runningChromium.
func chromiumAllocator() (context.Context, context.CancelFunc) {
	if runningChromium != "" {
		return remote.NewAllocator(context.Background(), runningChromium)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromiumProgram()),
		chromedp.WindowSize(1100, 900),
		chromedp.WSURLReadTimeout(2*time.Minute), // it starts while other tests keep the cores busy
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		// Emulating a graphics card is slower than drawing without one.
		chromedp.DisableGPU,
		chromedp.Flag("disable-software-rasterizer", true),
		// The whole browser would draw its own toolbar in further processes, for each window.
		chromedp.Flag("disable-features", "Translate,SpareRendererForSitePerProcess,PreloadTopChromeWebUI,"+
			"InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	return chromedp.NewExecAllocator(context.Background(), options...)
}

// sharedChromium starts the one Chromium that all tests share, and returns its chromedp context.
var sharedChromium = sync.OnceValues(func() (context.Context, error) {
	ctx, quit := chromiumAllocator()
	ctx, closeTab := chromedp.NewContext(ctx)
	closeChromium = func() {
		closeTab()
		quit()
	}
	return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
})

// A browser is a window of a real Chromium, with cookies, storage and a virtual fingerprint reader of its own.
type browser struct {
	t *testing.T
	// ctx is stored because chromedp keeps the window in it, and has no other handle to one.
	ctx    context.Context
	reader webauthn.AuthenticatorID
}

// newBrowser opens a window, which the end of the test closes. Its callers begin with skipIfShort.
func newBrowser(t *testing.T) *browser {
	t.Helper()
	if runningChromium == "" {
		needProgram(t, chromiumProgram())
	}
	ctx, err := sharedChromium()
	must(t, err)
	ctx, giveUp := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, closeWindow := chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(closeWindow)

	b := &browser{t: t, ctx: ctx}
	b.open("about:blank")
	// Passkeys and the keyboard need the focus, which only one of the tests' windows can really have.
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled,
		emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	_, err = chromedp.Call(ctx, webauthn.Enable, webauthn.EnableParams{})
	must(t, err)
	b.reader = b.plugIn(webauthn.AuthenticatorTransportInternal)
	return b
}

// plugIn adds a virtual authenticator, which always finds its user present and verified.
func (b *browser) plugIn(transport webauthn.AuthenticatorTransport) webauthn.AuthenticatorID {
	b.t.Helper()
	options := &webauthn.VirtualAuthenticatorOptions{
		Protocol:                    webauthn.AuthenticatorProtocolCtap2,
		Transport:                   transport,
		HasResidentKey:              true,
		HasUserVerification:         true,
		IsUserVerified:              true,
		AutomaticPresenceSimulation: true,
	}
	added, err := chromedp.Call(b.ctx, webauthn.AddVirtualAuthenticator,
		webauthn.AddVirtualAuthenticatorParams{Options: options})
	must(b.t, err)
	return added.AuthenticatorID
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) open(url string) {
	b.t.Helper()
	// A page that reloads itself just then cuts the navigation short.
	if err := chromedp.Do(b.ctx, chromedp.Navigate(url)); err != nil {
		b.until("true")
		b.do(chromedp.Navigate(url))
	}
}

// eval returns an expression's value, once settled, as a string.
func (b *browser) eval(script string) string {
	b.t.Helper()
	value, err := b.try(script)
	must(b.t, err)
	return value
}

// try is eval that returns an error, as it does while a page is loading.
func (b *browser) try(script string) (string, error) {
	return chromedp.Run(b.ctx,
		chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

// until waits for a condition, across any loading of pages.
func (b *browser) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if value, _ := b.try(`document.readyState == "complete" && !!(` + condition + `)`); value == "true" {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%s", condition, clip(b.eval("document.body.innerText")))
}

// shows waits until the first element that matches has the text.
func (b *browser) shows(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// text returns the text of every element that matches, joined by "|".
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')", selector))
}

// click waits until an element is enabled, scrolls to it, and clicks it with the mouse.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.ariaBusy != 'true' && document.querySelector(%q)?.disabled === false", selector))
	// Steps are laid out as they come into view, which moves what is below them, so scroll until nothing moves.
	b.until(fmt.Sprintf(`await (async element => {
		const place = () => element.getBoundingClientRect().top;
		const before = place();
		element.scrollIntoView({block: "center"});
		await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		return place() === before;
	})(document.querySelector(%q))`, selector))
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press clicks the button of one of the page's actions.
func (b *browser) press(action string) {
	b.t.Helper()
	b.click("[data-do=" + action + "]")
}

// inView reports whether the whole of an element is in the window, with nothing drawn over its middle.
func (b *browser) inView(selector string) bool {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`(element => {
		const {top, bottom, left, right} = element.getBoundingClientRect();
		const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
		return top >= 0 && bottom <= innerHeight && element.contains(uppermost);
	})(document.querySelector(%q))`, selector)) == "true"
}

// reload returns once the page has been drawn afresh.
func (b *browser) reload() {
	b.t.Helper()
	b.eval("window.outdated = true")
	b.do(chromedp.Reload())
	b.until("!window.outdated")
}

// scheme sets the colour scheme that the user prefers: "light" or "dark".
func (b *browser) scheme(name string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	must(b.t, err)
}

// checkLayout checks that a page needs no sideways scrolling, wide or narrow, that
// it has a dark form, and that both forms are accessible.
func (b *browser) checkLayout(name string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, form := range []struct {
		scheme string
		width  int64
	}{{scheme: "dark", width: 360}, {scheme: "light", width: 1100}} {
		b.scheme(form.scheme)
		b.do(chromedp.EmulateViewport(form.width, 900))
		equal(b.t, b.eval("document.documentElement.scrollWidth <= innerWidth"), "true")
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor")] = true
		b.checkAccessibility(name + "-" + form.scheme)
		height := decode[int64](b.t, b.eval("document.body.offsetHeight"))
		b.screenshot(name+"-"+form.scheme, form.width, min(height+16, 3000))
	}
	equal(b.t, len(backgrounds), 2)
}

// screenshot saves the top of the page in the folder REMIT_SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string, width, height int64) {
	b.t.Helper()
	if os.Getenv("REMIT_SCREENSHOTS") != "" {
		b.eval("scrollTo(0, 0)")
		b.do(chromedp.EmulateViewport(width, height), chromedp.Sleep(200*time.Millisecond))
		b.screenshotView(name)
		b.do(chromedp.EmulateViewport(width, 900))
	}
}

// screenshotView is screenshot for what is in the window now.
func (b *browser) screenshotView(name string) {
	b.t.Helper()
	if dir := os.Getenv("REMIT_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, errors.Join(err, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644)))
	}
}

// answer opens the link that a command prints, and presses a button there.
func (b *browser) answer(s *runningCommand, button string) {
	b.t.Helper()
	b.open(s.link())
	b.press(button)
	b.until("!document.getElementById('answered').hidden")
}

// enrol adds a passkey named "laptop" to the world.
func (b *browser) enrol(w *world) {
	b.t.Helper()
	adding := w.startAtTerminal("passkey", "add", "laptop")
	b.answer(adding, "answer")
	adding.end().wants(0, "Enrolled laptop")
}

// signIn opens a page, which asks for the passkey first.
func (b *browser) signIn(url string) {
	b.t.Helper()
	b.open(url)
	b.press("signIn")
	b.shows("nav", "History")
}

// review runs `remit review` with no passkey, and returns the page's origin.
func (b *browser) review(w *world) string {
	b.t.Helper()
	b.open(w.startAtTerminal("review").link())
	b.shows("h1", "Waiting for you")
	return b.eval("location.origin")
}
