package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	filestarget "remit/internal/target/files"
)

// A routeList is a router that only notes the patterns.
type routeList []string

func (l *routeList) Handle(pattern string, _ http.Handler) { *l = append(*l, pattern) }

// interrupt leaves an approved plan as a replica does that is killed just after it has claimed it.
func (r *teamRig) interrupt(p store.Proposal) {
	noError(r.t, r.home.Log.Store.Update(store.Durable, func(tx store.Tx) error {
		p.Status, p.Runs, p.LockName = store.Applying, 1, "dead"
		if _, err := tx.ClaimApproval(p.ID, p.PlanHash, r.home.Log.Now()); err != nil {
			return err
		}
		return tx.UpdateProposal(p)
	}))
}

// walk asks for every route of a team's page, with each plan. It returns the replies by request.
func (v *visitor) walk(plans []store.Proposal) map[string]reply {
	var routes routeList
	new(Server).teamRoutes(&routes)
	replies := map[string]reply{}
	for _, route := range routes {
		method, pattern, _ := strings.Cut(route, " ")
		if pattern == "" || strings.HasPrefix(pattern, "/sign-") {
			continue
		}
		for _, p := range plans {
			path := strings.NewReplacer("{$}", "", "{id}", p.ID, "{number}", "1", "{page}", "1").Replace(pattern)
			if method == http.MethodGet {
				replies[path] = v.get(path)
				continue
			}
			replies["POST "+path] = v.post(path, map[string]any{
				"shown": p.PlanHash, "hash": p.PlanHash, "steps": []int{1}, "answer": "ran",
			})
		}
	}
	return replies
}

func TestAPersonOfAnotherWorkspaceFindsNothingOnAnyRoute(t *testing.T) {
	r := newTeamRig(t)
	bob := r.as("bob")
	across := func(name string) store.Proposal {
		return r.propose("sub:agent", "legal",
			filestarget.Operation{Op: filestarget.Copy, Path: name, To: name, ToWorkspace: "budget"})
	}
	plans := []store.Proposal{
		r.propose("sub:agent", "budget", trashing("hidden-applied.txt")),
		across("hidden-copied.txt"),
		r.propose("sub:agent", "budget", trashing("hidden-interrupted.txt")),
		r.propose("sub:agent", "budget", trashing("hidden-waiting.png")),
		across("hidden-across.txt"),
	}
	bob.approveAndApply(plans[0])
	bob.approveAndApply(plans[1])
	bob.approve(plans[2]).wants(http.StatusOK)
	r.interrupt(plans[2])
	for _, entry := range []audit.Entry{
		{Workspace: "budget", Files: []string{"hidden-read.txt"}},
		{Workspace: "*", Subject: "budget, legal", Files: []string{"budget:hidden-found.txt", "legal:contract.txt"}},
		{Subject: "hidden-nowhere.txt"},
	} {
		entry.Actor, entry.Tool, entry.Principal = audit.Client, "fs_read", "sub:bob"
		noError(t, r.home.Log.Close(entry, nil))
	}
	bob.get("/audit").wants(http.StatusOK, "hidden-read", "hidden-found", "hidden-nowhere", plans[1].ID)
	bob.get("/trash").wants(http.StatusOK, "hidden-applied", "That takes")
	bob.post("/health/checks", empty{}).wants(http.StatusOK, plans[2].ID)
	before, err := r.home.Log.Store.Proposals("")
	noError(t, err)

	eve := r.as("eve")
	replies := eve.walk(plans)
	for _, path := range []string{
		"/audit?workspace=legal", "/audit?file=txt", "/activity?file=txt", "/trash?q=txt",
		"/activity/file?workspace=legal&path=contract.txt",
	} {
		replies[path] = eve.get(path).wants(http.StatusOK)
	}
	replies["/audit"].wants(http.StatusOK, "contract.txt", "sub:eve")
	replies["/trash"].wants(http.StatusOK, "The trash is empty")
	for request, got := range replies {
		got.lacks("hidden-", "budget", "Bob", "The Agent")
		for _, p := range plans {
			if strings.Contains(request, p.ID) {
				got.wants(http.StatusNotFound)
			} else {
				got.lacks(p.ID)
			}
		}
	}
	eve.get("/audit?plan="+plans[1].ID).wants(http.StatusOK).lacks("hidden-", "propose_operations")
	eve.get("/activity/file?workspace=budget&path=hidden-applied.txt").wants(http.StatusOK).lacks(plans[0].ID)

	after, err := r.home.Log.Store.Proposals("")
	noError(t, err)
	if encoded(t, after) != encoded(t, before) {
		t.Error("the plans have changed")
	}
}

func TestATeamHasNoPageForTheHost(t *testing.T) {
	bob := newTeamRig(t).as("bob")
	for _, path := range []string{"/folders", "/drive", "/routines", "/link/x"} {
		bob.get(path).wants(http.StatusNotFound)
	}
	for _, path := range []string{
		"/folders/add", "/folders/trust", "/passkeys/switch", "/trash/destroy", "/trash/statement", "/health/prove",
		"/health/clear", "/routines/run", "/sign-in", "/sign-in/challenge", "/link/x",
	} {
		bob.post(path, empty{}).wants(http.StatusNotFound)
	}
}

func TestOnlyAPersonWhoApprovesDecides(t *testing.T) {
	r := newTeamRig(t)
	p := r.propose("sub:agent", "budget", trashing("a.txt"))
	reads := []string{"standing", "folder", "twins"}
	agent := r.as("agent")
	for request, got := range agent.walk([]store.Proposal{p}) {
		isRead := slices.Contains(reads, request[strings.LastIndex(request, "/")+1:])
		if strings.HasPrefix(request, "POST") && strings.Contains(request, p.ID) && !isRead {
			got.wants(http.StatusForbidden, "access_denied")
		}
	}
	agent.get("/plans/"+p.ID).wants(http.StatusOK, "a.txt").lacks(`type="checkbox"`, `id="decide"`)

	r.as("ann").approveAndApply(p)
	agent.get("/plans/"+p.ID).wants(http.StatusOK, "Approved by <bdi>Ann Lee")
	agent.get("/activity").wants(http.StatusOK, "Approved by Ann Lee", "By Ann Lee",
		"They were not allowed to decide on that plan. By The Agent.").lacks("What you did", "It is protected")
	agent.get("/trash").wants(http.StatusOK, "a.txt").lacks("Restore…", "Destroy")
	if !slices.ContainsFunc(r.auditRows(), func(row store.AuditRow) bool {
		return row.Tool == "approve" && row.Principal == "sub:ann" && row.ApprovedBy == "sub:ann" &&
			row.Channel == store.ByBrowser
	}) {
		t.Error("no row records the approval")
	}
}

func TestAnAuthorCannotApproveWhereASeparateApproverIsRequired(t *testing.T) {
	r := newTeamRig(t)
	r.editAndTrust("writes: review", "writes: auto, separate_approver: true")
	ann, bob := r.as("ann"), r.as("bob")
	p := r.propose("sub:ann", "budget", trashing("a.txt"), trashing("b.txt"))
	ann.apply(p).wants(http.StatusForbidden, "approval_required")
	ann.get("/plans/"+p.ID).wants(http.StatusOK, "cannot approve it").lacks("data-approves", "data-may-run")
	request := wholePlan(p)
	request.Skip = []int{1}
	request.Hash = decoded[skipResponse](ann.post("/plans/"+p.ID+"/trim", request)).Hash
	ann.post("/plans/"+p.ID+"/approve", request).wants(http.StatusForbidden, "cannot approve it")
	bob.approveAndApply(p) // with the hash that it began with

	undo, err := r.home.Log.Store.Proposal(decoded[proposedResponse](bob.post("/plans/"+p.ID+"/undo", empty{})).ID)
	noError(t, err)
	bob.approve(undo).wants(http.StatusForbidden, "cannot approve it")
	ann.approveAndApply(undo)

	for _, c := range []struct {
		author, principal, name string
		actor                   audit.Actor
		want                    fault.Code
	}{
		{author: "sub:ann", actor: audit.CLI, name: "the operator"},
		{author: "sub:ann", actor: audit.CLI, name: "ann lee", want: fault.ApprovalInvalid},
		{author: "sub:ann", actor: audit.CLI, name: "sub:bob", want: fault.InvalidArgument},
		{author: "", actor: audit.CLI, name: "anyone", want: fault.ApprovalInvalid},
		{author: "sub:ann", actor: audit.Client, principal: "sub:bob"},
		{author: "sub:ann", actor: audit.Client, principal: "sub:ann", want: fault.ApprovalInvalid},
		{author: "sub:ann", actor: audit.Client, principal: "sub:agent", want: fault.ApprovalInvalid},
		{author: "sub:ann", actor: audit.Client, principal: "sub:eve", want: fault.ApprovalInvalid},
		{author: "sub:ann", actor: audit.Client, principal: "a token", want: fault.ApprovalRequired},
	} {
		session := r.session(c.principal)
		session.Entry.Actor = c.actor
		shown := engine.Plan{Proposal: r.propose(c.author, "budget", trashing("c.txt"))}
		consent := approve.Consent{Approver: c.name, Policy: session.Workspaces.Policy}
		_, err := approve.Grant(r.home.Log, *session.Entry, shown, consent)
		if (err == nil) != (c.want == "") || err != nil && !fault.Is(err, c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAnApprovalThatThePolicyNoLongerHonoursDoesNotRun(t *testing.T) {
	for name, change := range map[string][2]string{
		"removed":             {"  ann:", "  someone-else:"},
		"no longer approves":  {"[budget], approves: true", "[budget]"},
		"lost the workspace":  {"[budget], approves", "[legal], approves"},
		"now needs a second":  {"writes: review", "writes: review, separate_approver: true"},
		"now needs a passkey": {"people:", "approval: {require_passkey: true}\npeople:"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTeamRig(t)
			p := r.propose("sub:ann", "budget", trashing("a.txt"))
			r.as("ann").approve(p).wants(http.StatusOK)
			r.editAndTrust(change[0], change[1])
			bob := r.as("bob")
			bob.apply(p).wants(http.StatusForbidden, "approval_invalid")
			bob.get("/plans/"+p.ID).wants(http.StatusOK, `data-state="pending"`).lacks("Approved by")
		})
	}
}

func TestAnInterruptedPlanIsFinishedFromThePage(t *testing.T) {
	r := newTeamRig(t)
	ann := r.as("ann")
	p := r.propose("sub:agent", "budget", trashing("a.txt"))
	ann.approve(p).wants(http.StatusOK)
	r.interrupt(p)
	ann.get("/plans/"+p.ID).wants(http.StatusOK, `data-state="interrupted"`, `data-do="finish"`)
	ann.apply(p).wants(http.StatusOK, `"status":"applied"`)
}
