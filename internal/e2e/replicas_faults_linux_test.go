package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"remit/internal/google/emulator"
)

func TestReplicasRaceOnOneApproval(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "rest", "15s", "")
	for round := range effort(1, 20) {
		p := f.approved(f.proposeFiling(f.replicas[round%3].client, fmt.Sprint("r", round)))
		var calls []<-chan string
		for i := range 6 {
			calls = append(calls, f.replicas[i%3].startApply(p.id))
		}
		won := 0
		for _, answered := range calls {
			if answer := <-answered; strings.Contains(answer, saysApplied) {
				won++
			} else {
				contains(t, answer, "[proposal_not_pending]")
			}
		}
		equal(t, won, 1)
		f.verify(p, f.replicas[1])
	}
}

func TestReplicaThatIsKilledLeavesAPlanThatAnotherFinishes(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "rest", shortLease, "")
	first, second, third := f.replicas[0], f.replicas[1], f.replicas[2]

	// The request for a folder dies with its replica, so the step is made by another, with no person's word.
	p := f.approved(f.proposeFiling(first.client, "lost"))
	f.dropHeld = true
	_, release := f.stall(first, p, 2)
	contains(t, second.tryApply(p.id), "is being applied now", "try again in")
	first.signal(syscall.SIGKILL)
	release()
	second.finish(p.id)
	f.verify(p, third)

	// An append arrives after its replica has died, and another tells it from the same row that was there before.
	p = f.approved(f.proposeAppend(third.client))
	f.dropHeld = false
	_, release = f.stall(second, p, 1)
	second.signal(syscall.SIGKILL)
	release()
	third.finish(p.id)
	f.verify(p, third)
	planUndo(f.world, p.id)
	cells, err := f.google.Entered(f.sheet, "Data!A1:A5")
	must(t, err)
	equal(t, strings.Count(cells, "rent"), 1)
}

func TestReplicaThatIsFrozenAndWakesDoublesNothing(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "rest", shortLease, "")
	first, second, third := f.replicas[0], f.replicas[1], f.replicas[2]

	// Its request for a folder is still on its way when another looks, so that one waits until it is seen.
	p := f.approved(f.proposeFiling(second.client, "late"))
	answered, release := f.stall(first, p, 1)
	first.freeze()
	contains(t, second.applyUntil(p.id, saysMayBeFrozen), "[workspace_unavailable]", "Step 1", "remit settle")
	equal(t, third.status(p.id), "interrupted")
	release()
	third.finish(p.id)
	first.signal(syscall.SIGCONT)
	contains(t, <-answered, "lost its lease")
	f.verify(p, first)

	// Its append never arrives. That is made again only once the replica has woken, and said that it has stopped.
	p = f.approved(f.proposeAppend(third.client))
	f.dropHeld = true
	answered, release = f.stall(first, p, 1)
	first.freeze()
	release()
	second.applyUntil(p.id, saysMayBeFrozen)
	first.signal(syscall.SIGCONT)
	contains(t, <-answered, "lost its lease")
	second.finish(p.id)
	f.verify(p, first)
}

func TestReplicaThatIsCutOffStopsAndAnotherFinishes(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "mcp", shortLease, "")
	first, second := f.replicas[0], f.replicas[1]
	p := f.approved(f.proposeFiling(first.client, "cut"))
	answered, release := f.stall(first, p, 5)
	first.proxy.Cut()
	release()
	second.finish(p.id)
	lacks(t, <-answered, saysApplied)
	first.proxy.Mend()
	f.verify(p, first)
}

func TestReplicaThatLosesItsLeaseTakesNothingMoreBack(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "rest", shortLease, "")
	first, second := f.replicas[0], f.replicas[1]
	f.put(files{"a": "a"})
	ops := []args{planRename("a", "b"), planRename("b", "c"), planCopy("c", "refused")}
	id := result[proposal](first.call("propose_operations", args{"workspace": "w", "ops": ops})).ID
	planApprove(f.world, id)

	// The copy is refused, and the replica freezes while the first step of its rollback is under way.
	reached, released, sent := make(chan struct{}), make(chan struct{}), 0
	f.google.Inject(func(r emulator.Request) (fault emulator.Fault) {
		if !r.Write {
			return fault
		}
		if sent++; strings.Contains(string(r.Body), "refused") {
			sent, fault.Status = -1, http.StatusBadRequest
		} else if sent == 0 {
			close(reached)
			fault.Until = released
		}
		return fault
	})
	answered := first.startApply(id)
	<-reached
	first.freeze()
	close(released)
	for second.status(id) != "interrupted" {
		time.Sleep(100 * time.Millisecond)
	}
	f.google.Inject(nil)
	second.finish(id)
	late := f.cost(func() {
		first.signal(syscall.SIGCONT)
		contains(t, <-answered, "lost its lease")
	})
	equal(t, len(late), 0)
	equal(t, f.google.Paths(f.folder), []string{"c", "refused"})
	equal(t, first.status(id), "applied")
}

// It is not parallel, since every test's database is on the one server.
func TestReplicaOutlastsARestartOfItsDatabase(t *testing.T) {
	f := prepareFleet(t, "rest", "30s")
	f.env = append(f.env, "GOOGLE_WORKSPACE_CLI_CREDENTIALS_FILE=") // so each request needs the sign-in that is stored
	f.start("", "0", "0")
	f.inBrowser("auth").wants(0)
	for _, nth := range []int{2, 3} { // what comes next is a write of the journal, and then more steps of a wave
		p := f.approved(f.proposeFiling(f.replicas[0].client, fmt.Sprint("restart", nth)))
		answered, release := f.stall(f.replicas[0], p, nth)
		f.database.Stop()
		release()
		f.database.Start()
		contains(t, <-answered, saysApplied)
		f.verify(p, f.replicas[1])
	}
}

// Each blow falls just after a write that the seed chooses has reached Google. It is not parallel, for the restarts.
func TestReplicasSurviveBlowsAtSeededPoints(t *testing.T) {
	if !fullSize {
		t.Skip("it needs REMIT_LONG")
	}
	blows := []string{"kill", "freeze", "cut", "silence", "restart", "outage"}
	for seed := range 60 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		blow, route, nth := blows[seed%len(blows)], routes[seed/len(blows)%2], 1+random.IntN(filingSteps)
		t.Run(fmt.Sprintf("%02d %s %s at %d", seed, blow, route, nth), func(t *testing.T) {
			f := newFleet(t, route, shortLease, "")
			struck, other := f.replicas[0], f.replicas[1]
			p := f.approved(f.proposeFiling(other.client, "seeded"))
			answered, release := f.stall(struck, p, nth)
			if random.IntN(2) == 0 { // the run goes on for a moment, so the blow falls anywhere
				release()
				time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
			}
			mend := f.strike(struck, blow)
			release()
			f.replicas[2].startApply(p.id)
			if blow != "outage" {
				other.applyUntil(p.id, saysApplied, saysAlreadyApplied, saysMayBeFrozen)
			}
			mend()
			other.finish(p.id)
			<-answered
			f.verify(p, other)
		})
	}
}

// strike does something to a replica or its database, and returns what puts that right.
func (f *fleet) strike(r *replica, blow string) (mend func()) {
	switch blow {
	case "kill":
		r.signal(syscall.SIGKILL)
	case "freeze":
		r.freeze()
		return func() { r.signal(syscall.SIGCONT) }
	case "cut":
		r.proxy.Cut()
	case "silence":
		r.proxy.Silence()
	case "restart":
		f.database.Restart()
	case "outage":
		f.database.Stop()
		return func() {
			time.Sleep(3 * time.Second) // past the lease
			f.database.Start()
		}
	}
	return r.proxy.Mend
}
