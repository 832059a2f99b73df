package e2e

import (
	"context"
	"encoding/json"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const inClient = "approval: {in_client: true}\nworkspaces:\n  w: {path: '$ROOT', writes: review}\n"

// channelsOf returns the action and the channel of each audit row of a plan that has a channel.
func channelsOf(w *world, id string) (rows []string) {
	for _, row := range w.audit() {
		if row.ProposalID == id && row.Channel != "" {
			rows = append(rows, row.Tool+" "+row.Channel)
		}
	}
	return rows
}

// showsApps returns the options of a client that declares MCP Apps.
func showsApps() *mcp.ClientOptions {
	can := &mcp.ClientCapabilities{}
	can.AddExtension("io.modelcontextprotocol/ui", args{"mimeTypes": []string{"text/html;profile=mcp-app"}})
	return &mcp.ClientOptions{Capabilities: can}
}

// A shownPlan is what the App is given.
type shownPlan struct{ ID, Hash, State, HTML, Ticket, Elsewhere string }

// show calls a tool, and returns what its result has for the App. It checks that the model is given no ticket.
func (c *client) show(tool string, arguments args) shownPlan {
	c.t.Helper()
	called, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(c.t, err)
	forApp, err := json.Marshal(called.Meta["remit/plan"])
	must(c.t, err)
	shown := decode[shownPlan](c.t, string(forApp))
	called.Meta = nil
	if forModel, _ := json.Marshal(called); shown.Ticket != "" {
		lacks(c.t, string(forModel), shown.Ticket)
	}
	return shown
}

func (c *client) showNew(ops ...args) shownPlan {
	c.t.Helper()
	return c.show("propose_operations", args{"ops": ops})
}

func (c *client) spend(id, ticket string) reply {
	c.t.Helper()
	return c.call("approve_in_client", args{"proposal_id": id, "ticket": ticket})
}

func TestModelCannotApproveInAClientWithoutThePlansOwnTicket(t *testing.T) {
	t.Parallel()
	image := markupName("<img>")
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		w := emptyWorld(t)
		w.configure(inClient)
		w.write(files{"a": "old words\n", "b": "b", "c": "c", image: "d"})
		c := connect(t, w.command("serve"), newMCPClient(showsApps()), &mcp.ClientSessionOptions{ProtocolVersion: version})

		first, second := c.showNew(planEdit("a", "old", "new")), c.showNew(move("b", "b2"), move(image, "d"))
		contains(t, first.HTML, "new")
		contains(t, second.HTML, html.EscapeString(image))
		c.spend(first.ID, "guess").fails("approval_invalid")
		c.spend(first.ID, second.Ticket).fails("approval_invalid")
		c.spend(second.ID, second.Ticket).fails("approval_invalid") // a wrong try spends it
		c.apply(first.ID).fails("approval_required")

		equal(t, c.spend(first.ID, first.Ticket).failed, false)
		c.spend(first.ID, first.Ticket).fails("approval_invalid")
		equal(t, result[proposal](c.apply(first.ID)).Status, "applied")
		equal(t, w.read("a"), "new words\n")
		equal(t, channelsOf(w, first.ID), []string{"approve client", "apply_proposal client", "apply_proposal client"})

		// A ticket is for one version of a plan, and for files as they were.
		second = c.show("get_proposal", args{"proposal_id": second.ID})
		w.atTerminal("\n", "approve", second.ID, "--skip", "1").wants(1)
		c.spend(second.ID, second.Ticket).fails("approval_invalid")
		stale := c.showNew(move("c", "c2"))
		w.write(files{"c": "changed"})
		c.spend(stale.ID, stale.Ticket).fails("plan_stale")

		stale = c.show("get_proposal", args{"proposal_id": stale.ID})
		c.call("approve_in_client", args{"proposal_id": stale.ID, "ticket": stale.Ticket, "reject": true})
		equal(t, c.show("get_proposal", args{"proposal_id": stale.ID}).State, "rejected")
		undo := c.show("propose_undo", args{"proposal_id": first.ID})
		equal(t, undo.ID != first.ID && undo.Ticket != "", true)
	}
}

func TestModelCannotApproveInAClientWhatNeedsMore(t *testing.T) {
	t.Parallel()
	const folder = "workspaces:\n  w: {path: '$ROOT', writes: review}\n"
	routine := args{"ops": []args{planGlob("*.txt", "Text")}, "save_as": "tidy"}
	for name, tc := range map[string]struct {
		config    string
		arguments args
		shown     bool
	}{
		"the defaults": {config: folder, arguments: args{"ops": []args{move("a.txt", "b.txt")}}, shown: true},
		"a required passkey": {
			config:    "approval: {in_client: true, require_passkey: true}\n" + folder,
			arguments: args{"ops": []args{move("a.txt", "b.txt")}},
			shown:     true,
		},
		"a protected path": {config: inClient, arguments: args{"ops": []args{planWrite(".mcp.json", "{}")}}, shown: true},
		"a routine":        {config: inClient, arguments: routine, shown: true},
		"too long":         {config: inClient, arguments: args{"ops": []args{planWrite("n", strings.Repeat("x\n", 150_000))}}},
		"no reading": {
			config:    strings.Replace(inClient, "review}", "review, tools: [changes]}", 1),
			arguments: args{"ops": []args{planEdit("a.txt", "old", "new")}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := emptyWorld(t)
			w.configure(tc.config)
			w.write(files{"a.txt": "old and private\n"})
			c := connect(t, w.command("serve"), newMCPClient(showsApps()), nil)
			shown := c.show("propose_operations", tc.arguments)
			equal(t, []bool{shown.Ticket == "", shown.Elsewhere != "", shown.HTML != ""}, []bool{true, true, tc.shown})
			equal(t, c.spend(shown.ID, "none").failed, true)
			c.apply(shown.ID).fails("approval_required")
		})
	}
}

func TestAppIsOfferedOnlyToClientsThatDeclareIt(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.configure(inClient)
	w.write(files{"a": "a"})
	server := w.host()
	token := w.token("one")
	with, without := server.dial(token, showsApps()), server.dial(token, nil)

	listed, err := with.session.ListTools(t.Context(), nil)
	must(t, err)
	ui := map[string]string{}
	for _, tool := range listed.Tools {
		if tool.Meta != nil {
			encoded, _ := json.Marshal(tool.Meta["ui"])
			ui[tool.Name] = string(encoded)
		}
	}
	const drawn = `{"resourceUri":"ui://remit/plan"}`
	equal(t, ui, map[string]string{
		"propose_operations": drawn, "propose_organization": drawn, "propose_undo": drawn,
		"approve_in_client": `{"visibility":["app"]}`,
	})
	page, err := with.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ui://remit/plan"})
	must(t, err)
	equal(t, page.Contents[0].MIMEType, "text/html;profile=mcp-app")
	contains(t, page.Contents[0].Text, "ui/initialize")

	listed, err = without.session.ListTools(t.Context(), nil)
	must(t, err)
	equal(t, slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Meta != nil }), false)
	equal(t, without.session.InitializeResult().Capabilities.Resources, nil)
	shown := with.showNew(move("a", "b"))
	equal(t, without.show("get_proposal", args{"proposal_id": shown.ID}), shownPlan{})
	_, err = without.session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "approve_in_client", Arguments: args{"proposal_id": shown.ID, "ticket": shown.Ticket},
	})
	if err == nil || strings.Count(err.Error(), "approve_in_client") != 1 {
		t.Errorf("a client with no App got %v", err)
	}
	server.dial(w.token("two"), showsApps()).spend(shown.ID, shown.Ticket).fails("approval_invalid") // another token's
}

func TestClientOffersThePasskeyPageAndItsAnswerApprovesNothing(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := emptyWorld(t), newBrowser(t)
	w.configure("workspaces:\n  w: {path: '$ROOT', writes: review}\n")
	w.write(files{"2025-11-25": "a", "2026-07-28": "b"})
	var offered []string
	var answer func(url string) string
	options := &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{
			Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}},
		},
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			offered = append(offered, request.Params.URL)
			return &mcp.ElicitResult{Action: answer(request.Params.URL)}, nil
		},
	}
	c := connect(t, w.command("serve"), newMCPClient(options), nil)
	c.apply(c.propose(planFolder("d")).ID).fails("approval_required")
	equal(t, len(offered), 0) // with no passkey there is no page that a link could lead to
	b.enrol(w)
	b.signIn(c.propose(planFolder("d")).ReviewURL)

	for version, button := range map[string]string{"2025-11-25": "approve", "2026-07-28": "approveAndApply"} {
		c := connect(t, w.command("serve"), newMCPClient(options), &mcp.ClientSessionOptions{ProtocolVersion: version})
		p := c.propose(move(version, "done/"))
		offered = nil
		for _, refusal := range []string{"decline", "cancel"} {
			answer = func(string) string { return refusal }
			c.apply(p.ID).fails("approval_required", p.ReviewURL)
		}
		equal(t, offered, []string{p.ReviewURL, p.ReviewURL})

		answer = func(url string) string {
			b.open(url)
			b.press(button)
			b.until("document.querySelector('#plan').dataset.state != 'pending'")
			return "accept"
		}
		equal(t, result[struct{ Applied bool }](c.apply(p.ID)).Applied, true)
		equal(t, channelsOf(w, p.ID)[0], "approve passkey")
	}

	w.configure("limits: {call_timeout: 3s}\nworkspaces:\n  w: {path: '$ROOT', writes: review}\n")
	w.atTerminal("y\n", "trust").wants(0)
	answer = func(string) string { return "accept" }
	c.apply(c.propose(planFolder("d")).ID).fails("approval_required")
	equal(t, planTree(w), files{"done/2025-11-25": "a", "done/2026-07-28": "b"})
}
