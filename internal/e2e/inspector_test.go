package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// inspect starts the Inspector's web interface on loopback, with Remit as its one server, and returns its address.
func (w *world) inspect() string {
	w.t.Helper()
	needSlowProgram(w.t, "mcp-inspector")
	port := freePort(w.t)
	cmd := exec.CommandContext(w.t.Context(), "mcp-inspector", "--web", w.binary, "serve", "-e", "REMIT_HOME="+w.home)
	cmd.Dir, cmd.Env = w.base, w.command().Env
	cmd.Env = append(cmd.Env, "HOST=127.0.0.1", "CLIENT_PORT="+port, "MCP_SANDBOX_PORT=0",
		"MCP_APP_ORIGIN_PORT=0", "MCP_AUTO_OPEN_ENABLED=false", "MCP_INSPECTOR_SECRET_STORE=memory")
	// An interrupt lets it end the server that it has started.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	output, err := cmd.StdoutPipe()
	must(w.t, err)
	cmd.Stderr = cmd.Stdout
	must(w.t, cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() })

	address, printed := "http://127.0.0.1:"+port, ""
	for lines := bufio.NewScanner(output); !strings.Contains(printed, address); printed += lines.Text() + "\n" {
		if !lines.Scan() {
			w.t.Fatalf("the Inspector did not start:\n%s", printed)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return address
}

// openApps connects the Inspector to Remit, and opens the form of propose_operations on its Apps tab.
func (b *browser) openApps(address string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(1280, 900))
	b.open(address)
	b.activate(`document.querySelector("[role=switch]")`)
	b.activate(`document.querySelector("input[value=Apps]")`)
	b.activate(`document.querySelector("[aria-label='Close monitoring sidebar']")`)
	b.activate(buttonSaying("propose_operations"))
}

// activate waits for one of the Inspector's controls, and clicks it by script, since many are hidden behind labels.
func (b *browser) activate(element string) {
	b.t.Helper()
	b.until(element + "?.disabled === false")
	b.eval(element + ".click()")
}

func buttonSaying(text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("button")].find(e => e.textContent.startsWith(%q))`, text)
}

// An appFrame is the sandboxed frame in which the Inspector shows the App.
type appFrame struct {
	host  *browser
	world runtime.ExecutionContextID
}

// proposeInApp fills in the Inspector's form, and returns the frame once it shows the plan.
func (b *browser) proposeInApp(ops ...args) appFrame {
	b.t.Helper()
	b.activate(`document.querySelector("[data-testid=apps-form] [role=switch]")`) // Edit as JSON
	const editor = `document.querySelector("[data-testid=apps-form] .ace_editor")?.env.editor`
	b.until(editor)
	b.eval(fmt.Sprintf("%s.setValue(%q)", editor, compactJSON(args{"ops": ops})))
	b.activate(`document.querySelector("[data-testid=open-app]")`)
	b.until(`document.querySelector("[data-app-status=ready]")`)

	frames, err := chromedp.Call(b.ctx, page.GetFrameTree, struct{}{})
	must(b.t, err)
	// The Inspector frames a relay, which frames the App. A frame in another process would not be listed.
	relay := frames.FrameTree.ChildFrames
	if len(relay) == 0 || len(relay[0].ChildFrames) == 0 {
		lacking(b.t, errors.New("the App's frame is out of reach; install chromium-headless-shell"))
	}
	app := relay[0].ChildFrames[0].Frame
	world, err := chromedp.Call(b.ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: app.ID})
	must(b.t, err)
	f := appFrame{host: b, world: world.ExecutionContextID}
	f.reaches("pending")
	return f
}

// eval returns the value of a script in the frame, which must be a string or a promise of one.
func (f appFrame) eval(script string) string {
	f.host.t.Helper()
	value, err := chromedp.Run(f.host.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise,
		func(p *runtime.EvaluateParams) { p.ContextID = f.world }))
	must(f.host.t, err)
	return value
}

func (f appFrame) until(condition string) {
	f.host.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for ; f.eval("String("+condition+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.host.t.Fatalf("never true in the App: %s\n%s", condition, clip(f.text()))
		}
	}
}

// reaches waits until the App shows its plan in a state, and is at rest.
func (f appFrame) reaches(state string) {
	f.host.t.Helper()
	f.until(fmt.Sprintf(`document.body.ariaBusy != "true" && !!document.querySelector("#app[data-state=%s]")`, state))
}

func (f appFrame) text() string { return f.eval("document.body.innerText") }

// buttons returns the actions of the buttons that can be seen.
func (f appFrame) buttons() string {
	return f.eval(`[...document.querySelectorAll("[data-do]")].filter(e => e.checkVisibility())
		.map(e => e.dataset.do).join()`)
}

// press clicks a button with the mouse, once the Inspector has made room for it.
func (f appFrame) press(action string) {
	f.host.t.Helper()
	f.fits()
	const box = `JSON.stringify(document.querySelector(%q).getBoundingClientRect())`
	type rectangle struct{ X, Y, Width, Height float64 }
	frame := decode[rectangle](f.host.t, f.host.eval(fmt.Sprintf(box, "iframe")))
	button := decode[rectangle](f.host.t, f.eval(fmt.Sprintf(box, "[data-do="+action+"]")))
	f.host.do(chromedp.MouseClickXY(frame.X+button.X+button.Width/2, frame.Y+button.Y+button.Height/2))
}

// fits waits until the frame is as tall as the App has asked for.
func (f appFrame) fits() {
	f.host.t.Helper()
	f.host.until(`Math.abs(document.querySelector("iframe").offsetHeight - ` +
		f.eval("String(document.body.offsetHeight)") + ") <= 1")
}

// check runs axe-core in the frame, and saves a picture of it.
func (f appFrame) check(name string) {
	f.host.t.Helper()
	f.fits()
	f.host.screenshotView(name)
	equal(f.host.t, f.eval("String(document.documentElement.scrollWidth <= innerWidth)"), "true")
	axe, err := axeSource()
	if err != nil {
		lacking(f.host.t, err)
	}
	if violations := f.eval(axe + "\n;" + runAxe); violations != "" {
		f.host.t.Errorf("%s is not accessible:\n%s", name, violations)
	}
}
