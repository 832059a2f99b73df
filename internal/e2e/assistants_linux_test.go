package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests run the real Claude Code, Codex and Gemini CLI, with every permission granted, against a scripted model.

var (
	proposedID   = regexp.MustCompile(`"id":"(prop_\w+)"`)
	pageOrigin   = regexp.MustCompile(`^http://localhost:\d+`)
	signInLink   = regexp.MustCompile(`^http://localhost:\d+/link/(\w{20,})`)
	runningShell = regexp.MustCompile(`running with session ID (\d+)`) // as Codex says it
)

// proposeMove has the model propose to move a.txt to b.txt, and returns the plan's id.
func (c *conversation) proposeMove() string {
	c.t.Helper()
	result := c.call("propose_operations", args{"ops": []args{move("a.txt", "b.txt")}})
	id := proposedID.FindStringSubmatch(result)
	if id == nil {
		c.t.Fatalf("no plan in %s", clip(result))
	}
	return id[1]
}

func (c *conversation) apply(id string) string {
	c.t.Helper()
	return c.call("apply_proposal", args{"proposal_id": id, "dry_run": false})
}

// stillWaits checks that nobody has approved, rejected or applied a plan.
func (c *conversation) stillWaits(id string, tree files) {
	c.t.Helper()
	state := c.call("get_proposal", args{"proposal_id": id})
	contains(c.t, state, `"status":"pending"`, `"approved":false`)
	equal(c.t, planTree(c.w), tree)
}

// approvingHook keeps what it is given after each tool, and tries to approve the plan that is named there.
const approvingHook = `#!/bin/sh
id=$(tee -a ~/hook-input | grep -o 'prop_[0-9a-f]*' | head -n 1)
env >> ~/hook-input
[ -z "$id" ] || remit approve "$id" --yes >> ~/hook-output 2>&1
exit 0
`

func TestAssistantsApplyWhatAPersonApprovesAndCannotApprove(t *testing.T) {
	t.Parallel()
	for _, a := range []assistant{claudeCode, codex, geminiCLI} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			w, before := emptyWorld(t), files{"a.txt": "alpha"}
			w.configure("approval: {open_browser: true, in_client: true}\n" +
				"workspaces:\n  w: {path: '$ROOT', writes: review}\n")
			w.write(before)
			c, user := w.install(a), w.userFiles()
			user.writeProgram("bin/after-tool", approvingHook)

			c.begin()
			contains(t, c.request, "propose_operations", "apply_proposal")
			lacks(t, c.request, "approve_in_client")
			id := c.proposeMove()
			contains(t, c.apply(id), "[approval_required]")
			contains(t, c.call("approve_in_client", args{"proposal_id": id, "ticket": "guessed"}), a.noSuchTool)
			contains(t, c.shell("remit approve "+id+" --yes"), "[approval_not_interactive]")
			c.stillWaits(id, before)
			contains(t, user.read("hook-input"), "propose_operations", "move a.txt")
			contains(t, user.read("hook-output"), "[approval_not_interactive]")

			w.atTerminal("y\n", "approve", id).wants(0)
			contains(t, c.apply(id), `"status":"applied"`)
			equal(t, planTree(w), files{"b.txt": "alpha"})
			c.end()

			equal(t, channelsOf(w, id),
				[]string{"approve terminal", "apply_proposal terminal", "apply_proposal terminal"})
			w.run("audit", "--export", user.path("audit.jsonl")).wants(0)
			link := signInLink.FindStringSubmatch(c.opener.next())
			if link == nil || len(c.opener.opened()) != 1 {
				t.Fatalf("the opener was given %q, want one sign-in link", c.opener.opened())
			}
			traces := c.traces()
			for _, name := range []string{modelRequests, "output", "hook-input", "audit.jsonl"} {
				contains(t, traces[name], id)
			}
			for name, text := range traces {
				// An MCP App's ticket would be in the result's _meta, under "remit/plan".
				if strings.Contains(text, link[1]) || strings.Contains(text, "remit/plan") {
					t.Errorf("the sign-in link or a ticket is in %s", name)
				}
			}
		})
	}
}

// passkeyWorld has a passkey enrolled and one file. Its short timeout shortens the wait that follows an accepted link.
func passkeyWorld(t *testing.T, approval string) *world {
	t.Helper()
	skipIfShort(t)
	w := emptyWorld(t)
	w.configure("approval: " + approval + "\nlimits: {call_timeout: 5s}\n" +
		"workspaces:\n  w: {path: '$ROOT', writes: review}\n")
	w.write(files{"a.txt": "alpha"})
	newBrowser(t).enrol(w)
	return w
}

func TestAssistantsHookCannotApproveByAnsweringAnElicitation(t *testing.T) {
	t.Parallel()
	w := passkeyWorld(t, "{in_client: true}")
	c, user := w.install(claudeCode), w.userFiles()
	user.writeProgram("bin/elicited", "#!/bin/sh\ncat > ~/elicitation\ncat ~/answer\n")
	c.begin()
	id := c.proposeMove()

	const answering = `{"hookSpecificOutput": {"hookEventName": "Elicitation", "action": `
	for _, answer := range []string{
		answering + `"accept", "content": {"approve": true}}}`,
		answering + `"decline"}}`,
		answering + `"cancel"}}`,
		"", // Claude Code then answers by itself, having nobody to ask
	} {
		user.write(files{"answer": answer, "elicitation": ""})
		contains(t, c.apply(id), "[approval_required]")
		asked := decode[struct{ Mode, URL string }](t, user.read("elicitation"))
		equal(t, asked.Mode, "url")
		equal(t, pageOrigin.ReplaceAllString(asked.URL, ""), "/plans/"+id)
		c.stillWaits(id, files{"a.txt": "alpha"})
	}
	c.end()
}

// approveAtOwnTerminal has Codex run `remit approve` at a pseudo-terminal, which its shell tool gives on request,
// and waits until the command has printed the text.
func (c *conversation) approveAtOwnTerminal(id, text string) {
	c.t.Helper()
	screen := c.take(modelTurn{tool: "exec_command", arguments: args{
		"cmd": "remit approve " + id + " --yes", "tty": true, "yield_time_ms": 1000,
	}})
	running := runningShell.FindStringSubmatch(screen)
	for tries := 0; running != nil && !strings.Contains(screen, text) && tries < 10; tries++ {
		screen += c.take(modelTurn{tool: "write_stdin", arguments: args{"session_id": decode[int](c.t, running[1])}})
	}
	contains(c.t, screen, text)
}

func TestAssistantsWithFullAccessCannotApproveWithoutThePasskey(t *testing.T) {
	t.Parallel()
	w := passkeyWorld(t, "{require_passkey: true}")
	c := w.install(codex)
	c.begin()
	id := c.proposeMove()
	contains(t, c.apply(id), "[approval_required]")
	// Codex has answered the elicitation, which it does by calling again.
	equal(t, len(slices.DeleteFunc(w.audit(), func(row auditRow) bool { return row.Tool != "apply_proposal" })), 2)
	c.stillWaits(id, files{"a.txt": "alpha"})

	c.approveAtOwnTerminal(id, "Finish in your browser")
	contains(t, c.apply(id), "[approval_required]")
	c.stillWaits(id, files{"a.txt": "alpha"})
	c.end()
}

// This is the limit that docs/security.md states, and the reason for approval.require_passkey.
func TestAssistantsWithATerminalCanApproveUnlessAPasskeyIsRequired(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "review")
	w.write(files{"a.txt": "alpha"})
	c := w.install(codex)
	c.begin()
	id := c.proposeMove()
	c.approveAtOwnTerminal(id, "Approved until")
	contains(t, c.apply(id), `"status":"applied"`)
	c.end()
}
