package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestNothingIsLostToKillsAtRandomMoments(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	killEverywhere(t, plainLayouts, effort(3, 1500))
}

// killEverywhere goes on in each layout until so many kills have left a plan interrupted. Each round
// kills a plan, and then whatever finishes or undoes it, up to five times. Disks are replugged after
// each kill.
func killEverywhere(t *testing.T, layouts []layout, interruptions int) {
	var prefixes []string
	for i := range 6 {
		prefixes = append(prefixes, fmt.Sprintf("d%d/", i))
	}
	var kills, midRun atomic.Int64
	t.Cleanup(func() { t.Logf("%d kills, of which %d left a plan interrupted", kills.Load(), midRun.Load()) })
	// Each check reads all of a home's undo data and its log, so a home serves for only a few rounds.
	const perHome = 10
	homes := (interruptions + perHome - 1) / perHome
	for seed, place := range slices.Repeat(layouts, homes) {
		t.Run(place.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			r := place.lay(t, prefixes...)
			c := r.serve()
			timed := planValid(c, r.ops...)
			began := time.Now()
			r.run("apply", timed).wants(0)
			span := time.Since(began) // only to spread the kills over a run
			r.restore(timed, true)

			for left := min(interruptions, perHome); left > 0 && !t.Failed(); {
				id := planValid(c, r.ops...)
				running := id
				for range 5 {
					run := r.command("apply", running)
					must(t, run.Start())
					delay := time.Duration(random.Int64N(int64(span)))
					timer := time.AfterFunc(delay, func() { _ = run.Process.Kill() })
					status := exitStatus(t, run.Wait())
					if killed := !timer.Stop(); killed && status == killedStatus {
						kills.Add(1)
					} else {
						equal(t, status, 0)
					}
					r.replug()
					r.checkNothingIsLost()
					state := planGet(c, running).Proposal.Status
					if state == "interrupted" {
						midRun.Add(1)
						left--
					}
					if state == "applied" && running != id {
						break
					}
					if running == id && (state == "applied" || state == "interrupted" && random.IntN(3) == 0) {
						running = planReverse(c, id).ID
					}
				}
				r.restore(id, random.IntN(2) == 0)
			}
		})
	}
}
