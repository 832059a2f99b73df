package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A firefox is a window of Debian's Firefox, which testdata/firefox.cjs drives with Puppeteer.
type firefox struct {
	t        *testing.T
	commands *json.Encoder
	answers  *json.Decoder
}

// newFirefox starts a headless Firefox with a fresh profile, which the end of the test closes.
func newFirefox(t *testing.T) *firefox {
	t.Helper()
	needSlowProgram(t, "node")
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		lacking(t, err)
	}
	if exec.Command("node", "-e", "require.resolve('puppeteer-core')").Run() != nil {
		lacking(t, errors.New("puppeteer-core is not on NODE_PATH"))
	}

	home := t.TempDir()
	node := exec.Command("node", filepath.Join("testdata", "firefox.cjs"), program, t.TempDir())
	node.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "NODE_PATH=" + os.Getenv("NODE_PATH")}
	var complaints strings.Builder
	node.Stderr = &complaints
	input, err := node.StdinPipe()
	must(t, err)
	output, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() {
		if err := errors.Join(input.Close(), node.Wait()); err != nil {
			t.Errorf("driving Firefox: %v\n%s", err, &complaints)
		}
	})
	return &firefox{t: t, commands: json.NewEncoder(input), answers: json.NewDecoder(output)}
}

// try returns the value of an expression that uses Puppeteer's page. It fails too once a page's script has thrown.
func (f *firefox) try(format string, arguments ...any) (string, error) {
	f.t.Helper()
	var answer struct{ Value, Error string }
	must(f.t, f.commands.Encode(fmt.Sprintf(format, arguments...)))
	must(f.t, f.answers.Decode(&answer))
	if answer.Error != "" {
		return "", errors.New(answer.Error)
	}
	return answer.Value, nil
}

func (f *firefox) do(format string, arguments ...any) string {
	f.t.Helper()
	value, err := f.try(format, arguments...)
	must(f.t, err)
	return value
}

// until waits for a condition, across any loading of pages.
func (f *firefox) until(condition string) {
	f.t.Helper()
	script := `document.readyState == "complete" && document.body.ariaBusy != "true" && !!(` + condition + `)`
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if value, _ := f.try("page.evaluate(%q)", script); value == "true" {
			return
		}
	}
	f.t.Fatalf("never true: %s\n%s", condition, clip(f.do("page.evaluate('document.body.innerText')")))
}

// click waits until an element is enabled, and clicks it with the mouse.
func (f *firefox) click(selector string) {
	f.t.Helper()
	f.until(fmt.Sprintf("(e => e && !e.disabled)(document.querySelector(%q))", selector))
	f.do("page.$eval(%q, e => e.scrollIntoView({block: 'center'}))", selector)
	f.do("page.locator(%q).click()", selector)
}

// checkLayout checks that the page needs no sideways scrolling, narrow or wide. It saves a picture of
// each in the folder REMIT_SCREENSHOTS, if that is set.
func (f *firefox) checkLayout(name string) {
	f.t.Helper()
	for _, width := range []int{360, 1100} {
		f.do("page.setViewport({width: %d, height: 900})", width)
		if f.do("page.evaluate('document.documentElement.scrollWidth <= innerWidth')") != "true" {
			f.t.Errorf("%s is wider than %d pixels", name, width)
		}
		if dir := os.Getenv("REMIT_SCREENSHOTS"); dir != "" {
			path := filepath.Join(dir, fmt.Sprintf("firefox-%s-%d.png", name, width))
			f.do("page.screenshot({path: %q, fullPage: true}).then(() => {})", path)
		}
	}
}

func TestFirefoxUnticksAppliesAndUndoes(t *testing.T) {
	t.Parallel()
	f, w := newFirefox(t), newWorld(t, "review")
	w.write(files{"march.txt": "3", "april.txt": "4", "old.txt": "o", "todo.md": "file the bills\n"})
	before, c := snapshot(t, w.root), w.serve()
	c.call("fs_read", args{"path": "todo.md"})
	p := c.propose(move("march.txt", "Bills/"), move("april.txt", "Bills/"), args{"op": "trash", "path": "old.txt"},
		args{"op": "edit", "path": "todo.md", "old_text": "file", "new_text": "pay"})
	state := func(name string) { f.until(fmt.Sprintf("document.querySelector('#plan')?.dataset.state == %q", name)) }
	planLink := "a[href='/plans/" + p.ID + "']"

	f.do("page.goto(%q)", w.startAtTerminal("review").link())
	f.until(fmt.Sprintf("document.querySelector(%q)", planLink))
	origin := f.do("page.evaluate('location.origin')")
	visit := func(paths ...string) {
		for _, path := range paths {
			equal(t, f.do("page.goto(%q).then(response => response.status())", origin+"/"+path), "200")
			f.until("!document.querySelector('main').innerText.includes('Checking ')") // some pages fill in later
			f.checkLayout(path)
		}
	}
	f.checkLayout("waiting")
	f.click(planLink)
	state("pending")

	// Step 1 makes the folder, and step 3 moves april.txt.
	f.until("document.querySelector('[data-do=approveAndApply]')?.disabled === false")
	f.click(step(3))
	f.until("document.querySelector('#totals').textContent.includes('of 5')")
	f.checkLayout("plan")
	equal(t, snapshot(t, w.root), before)
	f.click("[data-do=approveAndApply]")
	state("applied")
	equal(t, w.read("Bills/march.txt")+w.read("april.txt")+w.read("todo.md"), "34pay the bills\n")
	_, err := os.Stat(w.path("old.txt"))
	equal(t, errors.Is(err, os.ErrNotExist), true)
	f.checkLayout("applied")
	visit("history", "trash", "activity", "audit", "folders", "routines", "passkeys", "health")

	f.do("page.goto(%q)", origin+"/plans/"+p.ID)
	f.click("[data-do=undo]")
	state("pending")
	f.click("[data-do=approveAndApply]")
	state("applied")
	equal(t, snapshot(t, w.root), before)
}
