//go:build unix

package e2e

import (
	"encoding/json"
	"image/color"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const opensBrowser = "approval: {open_browser: true}\nworkspaces:\n  w: {path: '$ROOT', writes: review}\n"

// await asks for a plan once the person has decided on it.
func (c *client) await(id string) proposal {
	c.t.Helper()
	return result[struct{ Proposal proposal }](c.call("get_proposal", args{"proposal_id": id, "wait_seconds": 20})).Proposal
}

// awaitStatus asks again, as an assistant is told to, until the plan has a status.
func (c *client) awaitStatus(id, status string) (p proposal) {
	c.t.Helper()
	for range 10 {
		if p = c.await(id); p.Status == status {
			break
		}
	}
	equal(c.t, p.Status, status)
	return p
}

func (c *client) listed() (names []string) {
	c.t.Helper()
	for tool, err := range c.session.Tools(c.t.Context(), nil) {
		must(c.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// The server is started as the bundle's manifest says, and no command is run until the checks at the end.
func TestBundleGoesFromAFirstStartToAnUndonePlanWithNoTerminal(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.root = filepath.Join(w.base, "Downloads")
	hill := stripedPhoto(t, 160, color.RGBA{R: 70, G: 140, B: 70, A: 255})
	w.write(files{"IMG_2041.jpg": hill, "IMG_2041 (1).jpg": hill, "invoice-april.txt": "4", "tenancy.docx": "t"})
	before := snapshot(t, w.root)
	system := w.withOpener("0")
	c := w.serve(bundleArguments(t, w.root)...)

	p := c.propose(planTrash("IMG_2041 (1).jpg"), move("IMG_2041.jpg", "Photos/"),
		move("invoice-april.txt", "Invoices/"), move("tenancy.docx", "Contracts/"))
	contains(t, p.Next, "opened in the person's browser", "wait_seconds")
	lacks(t, p.Next, "terminal")
	link := system.next()
	b.open(link)
	b.until("document.querySelector('#plan')?.dataset.id == '" + p.ID + "'")
	b.shows(".twin", "IMG_2041.jpg")
	b.until("document.querySelector('.twin img')?.naturalWidth")
	b.screenshot("cover", 1100, 900)
	b.click(step(7))
	b.shows("#totals", "5 steps of 7")
	b.press("approveAndApply")
	applied := c.awaitStatus(p.ID, "applied")
	contains(t, applied.Next, "has been applied")
	contains(t, strings.Join(applied.Notes, " "), "A person skipped 2 steps")
	equal(t, planTree(w), files{"Photos/IMG_2041.jpg": hill, "Invoices/invoice-april.txt": "4", "tenancy.docx": "t"})

	b.until("document.querySelector('#plan')?.dataset.state == 'applied'")
	undo := result[proposal](c.call("propose_undo", args{"proposal_id": p.ID}))
	b.open(system.next())
	b.until("document.querySelector('#plan')?.dataset.id == '" + undo.ID + "'")
	b.press("approveAndApply")
	c.awaitStatus(undo.ID, "applied")
	equal(t, snapshot(t, w.root), before)
	equal(t, len(system.opened()), 2)

	b.open(link)
	b.shows("main", "has been used")
	must(t, c.session.Close())
	exported, err := json.Marshal(w.audit())
	must(t, err)
	for _, opened := range system.opened() {
		lacks(t, p.Next+p.ReviewURL+undo.Next+c.stderr.String()+string(exported), path.Base(opened))
		equal(t, planHomeHolds(w, path.Base(opened)), false)
	}
	equal(t, channelsOf(w, p.ID), []string{"approve browser", "apply browser", "apply browser"})
}

func TestBundleWithNoFolderCanBeGivenOneOnThePage(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	system := w.withOpener("0")
	c := w.serve(bundleArguments(t, "${user_config.folders}")...)
	contains(t, c.call("workspace_roots", args{}).text, "open_review")
	equal(t, c.call("open_review", args{"page": "folders"}).failed, false)
	system.next()

	// A folder that its settings name later is offered at once, and not served until it is accepted.
	c = w.serve(bundleArguments(t, w.root)...)
	contains(t, system.next(), "/link/")
	c.call("fs_list", args{}).fails("unknown_workspace", "open_review")
}

func TestReviewAndTheChatAgreeOnWhatMayBeApprovedWhere(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.configure(strings.Replace(opensBrowser, "{", "{in_client: true, ", 1) + "limits: {call_timeout: 5s}\n")
	w.write(files{"a": "a", "b": "b", "twin": "same", "twin (1)": "same"})
	system := w.withOpener("0")
	c := connect(t, w.command("serve"), newMCPClient(showsApps()), nil)

	// A plan that the chat cannot show opens in the browser, and one that it can does not.
	contains(t, c.propose(planWrite("long", strings.Repeat("x\n", 150_000))).Next, "opened in the person's browser")
	b.open(system.next())
	p := c.propose(move("a", "a2"), move("b", "b2"), planTrash("twin (1)"))
	contains(t, p.Next, "shown in this chat")
	shown := c.show("get_proposal", args{"proposal_id": p.ID})

	// The chat cannot leave a step out, so unticking one takes the plan away from it.
	b.until("document.querySelector('#plan')")
	b.open(p.ReviewURL)
	b.shows(".twin", "twin")
	b.click(step(2))
	b.shows("#unticking", "nothing will run")
	c.spend(p.ID, shown.Ticket).fails("approval_required")
	equal(t, c.show("get_proposal", args{"proposal_id": p.ID}).Ticket, "")
	equal(t, len(system.opened()), 1)

	// The copy that was said to stay is looked for again.
	must(t, os.Remove(w.path("twin")))
	b.press("approve")
	b.shows("#problem", "can no longer be found")
	equal(t, b.inView("#problem") && b.inView("[data-do=approve]") && b.text(".twin") == "", true)
	b.press("approve")
	b.shows("h1", "approved")

	// An approved plan that has gone stale waits for the person again.
	must(t, os.Remove(w.path("a")))
	contains(t, c.await(p.ID).Next, "Its files have changed")
	b.reload()
	b.until(`document.querySelector("#held").innerHTML.includes("has been moved or deleted")`)
}

func TestBrowserOpensOnceForEachPlanThatWaits(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.configure(opensBrowser + "  auto: {path: '$BASE/auto', writes: auto}\nlimits: {call_timeout: 5s}\n")
	w.write(files{"a": "a", "../auto/b": "b"})
	w.workspace = "w"
	system := w.withOpener("0")
	c := w.serve()

	p := c.propose(move("a", "a2"))
	system.next()
	c.apply(p.ID).fails("approval_required", "They need no terminal")
	w.serve().apply(p.ID).fails("approval_required", "They need no terminal")
	equal(t, c.await(p.ID).Status, "pending") // the wait ends before the call's deadline
	c.propose(move("missing", "x"))
	c.call("propose_operations", args{"workspace": "auto", "ops": []args{move("b", "b2")}})
	w.run("call", "propose_operations", `{"workspace": "w", "ops": [{"op": "trash", "path": "a"}]}`).wants(0, "terminal")
	w.host().dial(w.token("t"), nil).call("propose_operations", args{"workspace": "w", "ops": []args{move("a", "a3")}})
	equal(t, len(system.opened()), 1)

	// The address that the assistant is given signs nobody in.
	response, err := http.Get(p.ReviewURL)
	must(t, err)
	defer response.Body.Close()
	equal(t, response.StatusCode, http.StatusUnauthorized)

	w.run("reject", p.ID).wants(0)
	contains(t, c.await(p.ID).Next, "turned down")

	var last reply
	for range 30 {
		if last = c.call("open_review", args{"page": "trash"}); last.failed {
			break
		}
	}
	last.fails("limit_exceeded", "several times")
}

func TestModelCannotApproveByOpeningTheBrowserOnTheDefaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "review")
	w.write(files{"a": "a"})
	system := w.withOpener("0")
	c := w.serve(bundleArguments(t, w.root)...) // the flag changes no configuration that exists
	contains(t, c.propose(move("a", "a2")).Next, "in a terminal")
	c.call("open_review", args{}).fails("tool_not_allowed", "approval.open_browser")
	equal(t, slices.Contains(c.listed(), "open_review"), false)

	w.configure(opensBrowser) // and the key counts only once it is trusted
	c.call("open_review", args{}).fails("config_changed")
	equal(t, system.opened(), []string{})
}

func TestPageCanBeOpenedToMendTheConfiguration(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.configure(opensBrowser)
	system := w.withOpener("0")
	c := w.serve()
	equal(t, slices.Contains(c.listed(), "open_review"), true)
	for config, code := range map[string]string{
		opensBrowser + "limits: {call_timeout: 5s}\n": "config_changed",
		"workspaces: [": "configuration_error",
	} {
		w.configure(config)
		c.call("fs_list", args{}).fails(code, `open_review with page "folders"`)
		equal(t, c.call("open_review", args{"page": "folders"}).failed, false)
		contains(t, system.next(), "/link/")
	}
}

func TestAStatusIsAFactWhenNoBrowserOpens(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.configure(opensBrowser)
	w.write(files{"a": "a"})
	system := w.withOpener("3")
	c := w.serve()
	p := c.propose(move("a", "a2"))
	if strings.Contains(p.Next, "has been opened") {
		t.Skip("the opener took so long to fail that it passed for a browser")
	}
	contains(t, p.Next, "In a terminal")
	response, err := http.Get(system.next())
	must(t, err)
	defer response.Body.Close()
	equal(t, response.StatusCode, http.StatusForbidden) // the link that nobody opened has ended
}

// bundleArguments returns what follows `serve` when a client starts the bundle with some folders.
func bundleArguments(t *testing.T, folders ...string) []string {
	t.Helper()
	written, err := os.ReadFile("../../packaging/manifest.json")
	must(t, err)
	manifest := decode[struct {
		Server struct {
			Config struct{ Args []string } `json:"mcp_config"`
		}
	}](t, string(written))
	given := manifest.Server.Config.Args
	equal(t, []string{given[0], given[len(given)-1]}, []string{"serve", "${user_config.folders}"})
	return append(given[1:len(given)-1], folders...)
}
