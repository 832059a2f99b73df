package e2e

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"remit/internal/google/emulator"
	"remit/internal/target/mail/mailtest"
)

// A serviceTrial is a plan on Drive, Sheets or mail, which is killed again and again.
type serviceTrial struct {
	*world
	// propose stores the plan, and returns its id.
	propose func(c *client) string
	// needsPerson is set if each run must be approved.
	needsPerson bool
	// state describes all that the plan or its undo could change.
	state func() string
	// watch has the service call atRequest at each request from now on. The function that it returns ends that, and
	// waits until the service has nothing under way.
	watch func(atRequest func()) (stop func())
}

// applyAndKill applies a plan, and kills the process at its nth request. It returns how many requests there were.
func (r serviceTrial) applyAndKill(id string, n int) int {
	if r.needsPerson {
		planApprove(r.world, id)
	}
	run, started := r.command("apply", id), make(chan struct{})
	var requests atomic.Int64
	stop := r.watch(func() {
		if requests.Add(1) == int64(n) {
			<-started
			_ = run.Process.Kill()
		}
	})
	must(r.t, run.Start())
	close(started)
	status := exitStatus(r.t, run.Wait())
	stop()
	if int(requests.Load()) < n {
		equal(r.t, status, 0)
	}
	return int(requests.Load())
}

// killAtRandomRequests kills the plan, its recovery and its undo, until so many kills have been made. Each time the
// plan must end as it does when it is left alone, and its undo must restore what was there.
func (r serviceTrial) killAtRandomRequests(kills int) {
	t, c := r.t, r.serve()
	random := rand.New(rand.NewPCG(4, 4))
	before := r.state()
	id := r.propose(c)
	requests := r.applyAndKill(id, math.MaxInt)
	after := r.state()
	if after == before {
		t.Fatal("the plan changes nothing")
	}
	r.applyAndKill(planReverse(c, id).ID, math.MaxInt)
	equal(t, r.state(), before)

	found := map[string]int{}
	// finish kills a plan up to twice, and then lets it end.
	finish := func(id string) {
		for range 2 {
			if n := 1 + random.IntN(requests); r.applyAndKill(id, n) < n {
				return
			}
			status := planGet(c, id).Proposal.Status
			found[status]++
			kills--
			if status == "applied" {
				return
			}
		}
		r.applyAndKill(id, math.MaxInt)
	}
	for kills > 0 && !t.Failed() {
		must(t, c.session.Close())
		c = r.serve() // each process has a minute's quota of Google's
		id := r.propose(c)
		finish(id)
		equal(t, r.state(), after)
		finish(planReverse(c, id).ID)
		equal(t, r.state(), before)
		equal(t, planGet(c, id).Proposal.Status, "undone")
	}
	r.run("audit", "verify").wants(0)
	t.Log("the kills left plans:", found)
}

// watchRequests is a serviceTrial's watch for Google. A request still takes effect after its sender is killed.
func (w *cloud) watchRequests(atRequest func()) (stop func()) {
	w.google.Inject(func(request emulator.Request) emulator.Fault {
		if !strings.HasPrefix(request.Method, "/") {
			atRequest()
		}
		return emulator.Fault{}
	})
	return func() {
		w.google.Inject(nil)
		for w.google.UnderWay() > 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

func TestNothingIsLostToKillsOnDrive(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, func(_ *testing.T, w *cloud) {
		w.put(files{"a": "A", "b": "B", "c": "C", "dir/x": "X", "f1": "1", "f2": "2"})
		w.declare("workspaces:\n  w: {drive: '$FOLDER', writes: auto, "+everyDriveOp+"}", "")
		originals := slices.Collect(maps.Values(w.layout()))
		serviceTrial{
			world: w.world,
			propose: func(c *client) string {
				return planValid(c, planRename("a", "t"), planRename("b", "a"), planRename("t", "b"),
					planCopy("dir", "copy"), planTrash("dir"), planMove("c", "done/"), planGlob("f*", "d/e"))
			},
			state: func() string {
				// What the plan makes has a new id each time.
				ids := w.layout()
				maps.DeleteFunc(ids, func(_, id string) bool { return !slices.Contains(originals, id) })
				return fmt.Sprint(w.tree(), ids)
			},
			watch: w.watchRequests,
		}.killAtRandomRequests(effort(2, 150))
	})
}

func TestNothingIsLostToKillsOnSheets(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, func(_ *testing.T, w *cloud) {
		b := w.book("review")
		b.types("Data!A1", `[["=B2", "'007", 3], ["a", "", "2026-01-01"]]`)
		serviceTrial{
			world: w.world,
			propose: func(c *client) string {
				b.client = c
				updated := b.sheets("update_values", args{"range": "Data!B1", "values": raw(`[["b", 2], ["c", 3]]`)})
				return result[written](updated).ProposalID
			},
			needsPerson: true,
			state:       func() string { return w.google.Grid(b.id) },
			watch:       w.watchRequests,
		}.killAtRandomRequests(effort(2, 50))
	})
}

func TestNothingIsLostToKillsInMail(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, settings := range map[string][]string{"with MOVE": nil, "without": {mailtest.Without("MOVE")}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newInvoiceWorld(t, "auto", settings...)
			serviceTrial{
				world: w.world,
				propose: func(c *client) string {
					w.c = c
					invoices := w.search("Invoice")
					return w.propose(saveInTaxes(invoices), fileAsInvoices(invoices),
						args{"op": "mark", "paths": invoices, "seen": true},
						args{"op": "trash", "paths": w.search("Lunch")}).ID
				},
				needsPerson: true,
				state:       func() string { return fmt.Sprint(w.person.State(), planTree(w.world)) },
				watch:       w.watchCommands,
			}.killAtRandomRequests(effort(2, 100))
		})
	}
}

// watchCommands is a serviceTrial's watch for mail. The server has answered each command that it meets.
func (w invoiceWorld) watchCommands(atRequest func()) (stop func()) {
	w.proxy.Reset()
	for n := range 200 {
		w.proxy.After(mailtest.Numbered(n+1), atRequest)
	}
	return w.proxy.Reset
}
