package files_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"remit/internal/engine"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
)

func (r *rig) load(id string) engine.Plan {
	r.t.Helper()
	p, err := r.session().Get(r.t.Context(), id)
	must(r.t, err)
	loaded, err := r.home.Engine.Load(p)
	must(r.t, err)
	return loaded
}

// restoreSome restores a random few of the items that a plan keeps, and returns the id of that restore.
// It returns "" if the plan keeps none.
func (r *rig) restoreSome(random *rand.Rand, id string) string {
	r.t.Helper()
	kept := files.Displaced(r.load(id).InEffect())
	if len(kept) == 0 {
		return ""
	}
	var numbers []int
	for _, i := range random.Perm(len(kept))[:1+random.IntN(min(len(kept), 3))] {
		numbers = append(numbers, kept[i].Number)
	}
	restore, err := r.session().ProposeRestore(r.t.Context(), id, numbers)
	must(r.t, err)
	if rejected, _ := r.home.Engine.RejectionsOf(restore.ID, 0, store.NoLimit); len(rejected) > 0 {
		r.t.Fatalf("restoring %v rejects %+v\n%s", numbers, rejected, preview(r.steps(id)))
	}
	again, err := r.session().ProposeRestore(r.t.Context(), id, numbers)
	if err != nil || again.ID != restore.ID {
		r.t.Fatalf("asking twice gave %s and %s (%v)", restore.ID, again.ID, err)
	}

	r.finish(restore.ID)
	after := r.load(id)
	for _, number := range numbers {
		if state := after.Journal[number].State; state != store.Reversed {
			r.t.Fatalf("step %d is %q after it was restored", number, state)
		}
	}
	if len(after.InEffect()) > 0 {
		r.wantStatus(id, store.PartlyUndone)
	}
	return restore.ID
}

func TestRestoringSomeItemsAndUndoingTheRestGivesBackTheTree(t *testing.T) {
	for seed := range seeds(rounds{short: 3, normal: 9, long: 300}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 19))
			var r *rig
			if seed%3 == 2 {
				r = newSpanningRig(t, homeFor(t, seed), t.TempDir(), homeFor(t, seed/6))
			} else {
				r = newRig(t, homeFor(t, seed), policy.WritesAuto)
			}
			r.fill(random)
			before := r.state(true)
			p, _ := r.proposeRandom(random)
			r.finish(p.ID)

			for range 1 + random.IntN(4) {
				earlier := r.state(true)
				if restore := r.restoreSome(random, p.ID); restore != "" && random.IntN(4) == 0 {
					r.undo(restore)
					r.wantState("after undoing a restore", true, earlier)
				}
			}
			if r.load(p.ID).Status != store.Undone {
				r.undo(p.ID)
			}
			r.wantState("after undoing the rest", true, before)
		})
	}
}
