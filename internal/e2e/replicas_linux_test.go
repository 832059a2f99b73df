package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/google/emulator"
	"remit/internal/store/pgtest"
)

// A fleet is three replicas on one database and one emulator. Its own world is an operator's shell, with a
// fourth home. They serve a Drive folder as "w" and a spreadsheet as "s".
type fleet struct {
	*cloud
	database  *pgtest.Database
	sheet     string
	replicas  []*replica
	driveKeys string // more of them for "w", each after a comma
	dropHeld  bool   // the write that stall holds is lost, and takes no effect
}

// A replica is a server with a home of its own, which reaches the database through a proxy of its own.
type replica struct {
	*client
	host  host
	proxy *pgtest.Proxy
}

// shortLease is as short as a busy machine can still renew.
const shortLease = "2s"

// newFleet starts the replicas, with more top-level keys in their configuration.
func newFleet(t *testing.T, route, lease, more string) *fleet {
	t.Helper()
	f := prepareFleet(t, route, lease)
	f.start(more, "0", "0", "0")
	return f
}

func prepareFleet(t *testing.T, route, lease string) *fleet {
	t.Helper()
	skipIfShort(t)
	f := &fleet{database: pgtest.New(t), cloud: newCloud(t, route)}
	f.sheet = f.google.AddSpreadsheet(emulator.Item{Name: "Budget", Hidden: true}, "Data")
	f.env = slices.Concat(f.env, f.database.Env(), []string{"REMIT_LEASE=" + lease})
	return f
}

// start starts a replica on each port, with a client that has one of Remit's own tokens.
func (f *fleet) start(more string, ports ...string) {
	f.t.Helper()
	config := "workspaces:\n  w: {drive: '$FOLDER', writes: review, " + everyDriveOp + f.driveKeys + "}\n" +
		"  s: {sheets: ['" + f.sheet + "'], writes: review}\n" + more
	f.declare(config, "")
	token := f.token("agent")
	for _, port := range ports {
		own := *f.cloud
		own.world = emptyWorld(f.t)
		proxy := f.database.NewProxy()
		own.env = append(slices.Clone(f.env), "REMIT_DATABASE_URL="+proxy.URL)
		own.declare(config, "")
		h := own.host("--http", port)
		f.replicas = append(f.replicas, &replica{client: h.dial(token, nil), host: h, proxy: proxy})
	}
}

func (r *replica) signal(signal syscall.Signal) {
	r.t.Helper()
	must(r.t, r.host.server.Process.Signal(signal))
}

// freeze stops the replica's process, and returns once it has stopped.
func (r *replica) freeze() { halt(r.t, r.host.server.Process.Pid, syscall.SIGSTOP) }

// tryApply is apply for a replica that may die or lose its database. It returns whatever was said.
func (r *replica) tryApply(id string) string {
	call := &mcp.CallToolParams{Name: "apply_proposal", Arguments: args{"proposal_id": id, "dry_run": false}}
	answer, err := r.session.CallTool(r.t.Context(), call)
	if err != nil {
		return err.Error()
	}
	text, _ := answer.Content[0].(*mcp.TextContent)
	return text.Text
}

// startApply begins a call of tryApply, and returns where its answer will come.
func (r *replica) startApply(id string) <-chan string {
	answered := make(chan string, 1)
	go func() { answered <- r.tryApply(id) }()
	return answered
}

// applyUntil asks for a plan to be applied until the answer has one of some texts, and returns that answer.
func (r *replica) applyUntil(id string, texts ...string) (answer string) {
	r.t.Helper()
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(100 * time.Millisecond) {
		answer = r.tryApply(id)
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(answer, text) }) {
			return answer
		}
	}
	r.t.Fatalf("never got %q, but: %s", texts, answer)
	return ""
}

// What apply_proposal says.
const (
	saysApplied        = `"status":"applied"`
	saysAlreadyApplied = "already applied"
	saysMayBeFrozen    = "may be frozen or cut off"
)

func (r *replica) finish(id string) {
	r.t.Helper()
	r.applyUntil(id, saysApplied, saysAlreadyApplied)
}

func (r *replica) status(id string) string {
	r.t.Helper()
	return result[planState](r.call("get_proposal", args{"proposal_id": id})).Proposal.Status
}

// A fleetPlan is a stored plan, and what it must leave.
type fleetPlan struct {
	id     string
	steps  int
	before int    // how many requests the emulator had answered
	check  func() // that the workspace is as the plan leaves it
}

// filingSteps is the size of the plan that proposeFiling makes: folders, moves, a copy, a folder, and moves.
const filingSteps = 2 + 12 + 1 + 1 + 4

// proposeFiling stores a plan on Drive, under a new folder, in which some steps could double and some could not.
func (f *fleet) proposeFiling(through *client, under string) fleetPlan {
	f.t.Helper()
	f.put(planMany(16, under+"/f%02d"))
	ops := []args{planFolder(under + "/a"), planFolder(under + "/b")}
	want := []string{"a/", "b/", "c/", "b/copy"}
	for i := range 16 {
		name, to := fmt.Sprintf("f%02d", i), "a/"
		if i == 12 {
			ops = append(ops, planCopy(under+"/f15", under+"/b/copy"), planFolder(under+"/c"))
		}
		if i >= 12 {
			to = "c/"
		}
		ops = append(ops, planMove(under+"/"+name, under+"/"+to))
		want = append(want, to+name)
	}
	slices.Sort(want)
	p := result[proposal](through.call("propose_operations", args{"workspace": "w", "ops": ops}))
	equal(f.t, p.StepCount, filingSteps)
	check := func() { equal(f.t, f.google.Paths(f.ids[under]), want) }
	return fleetPlan{id: p.ID, steps: filingSteps, before: len(f.google.Requests()), check: check}
}

// proposeAppend stores a plan that appends a row to a tab which already has one just like it.
func (f *fleet) proposeAppend(through *client) fleetPlan {
	f.t.Helper()
	must(f.t, f.google.Type(f.sheet, "Data!A1", `[["rent"]]`))
	row := args{"spreadsheetId": f.sheet, "range": "Data", "values": [][]string{{"rent"}}, "dry_run": true}
	id := result[written](through.call("sheets_append_values", row)).ProposalID
	check := func() {
		cells, err := f.google.Entered(f.sheet, "Data!A1:A5")
		must(f.t, err)
		equal(f.t, strings.Count(cells, "rent"), 2)
	}
	return fleetPlan{id: id, steps: 1, before: len(f.google.Requests()), check: check}
}

// approved has a person approve a plan at a terminal.
func (f *fleet) approved(p fleetPlan) fleetPlan {
	f.t.Helper()
	planApprove(f.world, p.id)
	return p
}

// holdWrite keeps the nth write from now, and all later ones, waiting at the emulator. reached is closed when that
// one has arrived.
func (f *fleet) holdWrite(nth int) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	fault := emulator.Fault{Until: released, Drop: f.dropHeld}
	f.google.Inject(func(r emulator.Request) emulator.Fault {
		if !r.Write {
			return emulator.Fault{}
		}
		switch nth--; {
		case nth > 0:
			return emulator.Fault{}
		case nth < 0:
			return emulator.Fault{Until: released}
		}
		close(arrived)
		return fault
	})
	release = sync.OnceFunc(func() { close(released) })
	f.t.Cleanup(release)
	return arrived, release
}

// stall has a replica apply a plan as far as its nth write, which the emulator holds until release is called.
func (f *fleet) stall(r *replica, p fleetPlan, nth int) (answered <-chan string, release func()) {
	f.t.Helper()
	reached, release := f.holdWrite(nth)
	for range 5 { // a busy machine may cost a replica its lease before then
		answered = r.startApply(p.id)
		select {
		case <-reached:
			return answered, release
		case answer := <-answered:
			f.t.Logf("before write %d: %s", nth, answer)
			time.Sleep(time.Second)
		}
	}
	f.t.Fatal("the plan never got that far")
	return nil, nil
}

// verify checks that a plan is applied, that each of its steps reached Google exactly once, and that the chain holds.
func (f *fleet) verify(p fleetPlan, through *replica) {
	f.t.Helper()
	for f.google.UnderWay() > 0 {
		time.Sleep(time.Millisecond)
	}
	var sent []string
	for _, r := range f.google.Requests()[p.before:] {
		if r.Write && r.Status != 0 { // one that was lost has no status
			sent = append(sent, fmt.Sprintf("%s %s %s: %s", r.Method, r.Params.Get("fileId"), r.Body,
				http.StatusText(r.Status)))
		}
	}
	if len(sent) != p.steps {
		f.t.Errorf("%d steps made %d writes:\n%s", p.steps, len(sent), strings.Join(sent, "\n"))
	}
	p.check()
	equal(f.t, through.status(p.id), "applied")
	f.run("audit", "verify").wants(0)
}
