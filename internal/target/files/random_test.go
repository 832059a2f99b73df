package files_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"remit/internal/e2e/disktest"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
)

// rounds says how many seeds a random test tries: with -short, by default, and with REMIT_LONG set.
type rounds struct{ short, normal, long int }

// seeds returns how many seeds to try in this run of the tests.
func seeds(count rounds) int {
	switch {
	case os.Getenv("REMIT_LONG") != "":
		return count.long
	case testing.Short():
		return count.short
	}
	return count.normal
}

// A nameSet is the names that random trees and plans are made of. It has so few that operations
// often meet.
type nameSet []string

var plainNames = nameSet{"a", "b", "c", "d"}

func (v nameSet) path(random *rand.Rand) string {
	names := make([]string, 1+random.IntN(2)+random.IntN(2)*random.IntN(2))
	for i := range names {
		names[i] = v[random.IntN(len(v))]
	}
	return strings.Join(names, "/")
}

// fill makes a random tree. What collides with an earlier item is left out. Each file has a time of its own,
// since an undo cannot tell apart two that have one name, size and time.
func (r *rig) fill(random *rand.Rand) {
	for i := range 14 {
		path := filepath.Join(r.root, r.names.path(random))
		_ = os.MkdirAll(filepath.Dir(path), 0o750)
		if i == 13 {
			_ = os.Symlink("a", path)
		} else {
			_ = os.WriteFile(path, fmt.Appendf(nil, "text %d\r\n", i), os.FileMode(0o600+0o40*random.IntN(2)))
			_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(i+1)*time.Minute))
		}
	}
}

func randomOps(random *rand.Rand) []files.Operation { return plainNames.ops(random) }

func (v nameSet) ops(random *rand.Rand) []files.Operation {
	ops := make([]files.Operation, 40)
	for i := range ops {
		path, to := v.path(random), v.path(random)+[]string{"", "/"}[random.IntN(2)]
		name, _, _ := strings.Cut(to, "/")
		text := fmt.Sprint("text ", 100+i)
		ops[i] = []files.Operation{
			{Op: files.CreateFolder, Path: path},
			{Op: files.Move, Path: path, To: to},
			{Op: files.Rename, Path: path, NewName: &name},
			{Op: files.MoveMatching, Path: path, Glob: name, To: to, Recursive: true},
			{Op: files.Copy, Path: path, To: to},
			{Op: files.Write, Path: path, Content: &text, Overwrite: true},
			{Op: files.Edit, Path: path, OldText: "text", NewText: &text},
			{Op: files.Trash, Path: path},
		}[random.IntN(8)]
	}
	return ops
}

// proposeAny proposes what draw returns, again and again until at least one operation is accepted.
func (r *rig) proposeAny(draw func() []files.Operation) store.Proposal {
	for range 200 {
		if p := r.propose(draw()...); p.StepCount > 0 {
			return p
		}
	}
	r.t.Fatal("no operation is ever accepted")
	return store.Proposal{}
}

// proposeRandom proposes random operations, of which at least one is accepted.
func (r *rig) proposeRandom(random *rand.Rand) (p store.Proposal, ops []files.Operation) {
	p = r.proposeAny(func() []files.Operation {
		if r.others == nil {
			ops = r.names.ops(random)
		} else {
			ops = r.names.spanningOps(random)
		}
		return ops
	})
	return p, ops
}

// steps returns all of a proposal's steps.
func (r *rig) steps(id string) []files.Step {
	r.t.Helper()
	p, err := r.home.Log.Store.Proposal(id)
	must(r.t, err)
	steps, err := r.home.Engine.StepsOf(p, 0, store.NoLimit)
	must(r.t, err)
	return bodies(steps)
}

func bodies(envelopes []plan.Step) []files.Step {
	steps := make([]files.Step, len(envelopes))
	for i, envelope := range envelopes {
		steps[i] = files.StepOf(envelope)
	}
	return steps
}

// homeFor puts every other home on another file system, where there is one.
func homeFor(t *testing.T, seed int) string {
	if seed%2 == 1 {
		if dir := disktest.OtherFileSystem(t); dir != "" {
			t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
			return dir
		}
	}
	return t.TempDir()
}

// injectAtRandom has the rig crash, or fail once, at a random moment of a run of steps.
func (r *rig) injectAtRandom(random *rand.Rand, steps int, crash bool) {
	left := random.IntN(2 * max(steps, 1))
	r.injectFault = func(bool) error {
		left--
		if left >= 0 {
			return nil
		}
		r.injectFault = func(bool) error { return nil }
		if crash {
			panic("crash")
		}
		return errors.New("injected")
	}
}

func (r *rig) crash(random *rand.Rand, p store.Proposal) {
	r.t.Helper()
	r.injectAtRandom(random, p.StepCount, true)
	if _, err := r.apply(p.ID); !fault.Is(err, fault.Internal) {
		r.t.Fatalf("want a crash, got %v", err)
	}
	r.wantStatus(p.ID, store.Interrupted)
}

func TestNothingIsLostInRandomPlans(t *testing.T) {
	for seed := range seeds(rounds{short: 4, normal: 10, long: 300}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			r := newRig(t, homeFor(t, seed), policy.WritesAuto)
			r.fill(random)
			r.surviveFailuresAndCrashes(random)
		})
	}
}

// surviveFailuresAndCrashes takes one random plan through undo, redo, a rollback and three crashes. It
// leaves the folder as it found it.
func (r *rig) surviveFailuresAndCrashes(random *rand.Rand) {
	before := r.state(true)
	p, ops := r.proposeRandom(random)
	r.wantState("after proposing", true, before)
	r.finish(p.ID)
	after, afterWithTimes := r.state(false), r.state(true)
	undo := r.undo(p.ID)
	r.wantState("after undo", true, before)
	r.undo(undo)
	r.wantState("after redo", true, afterWithTimes)
	r.undo(p.ID)
	r.wantState("after a second undo", true, before)

	p = r.propose(ops...)
	r.injectAtRandom(random, p.StepCount, false)
	_, err := r.apply(p.ID)
	must(r.t, err)
	r.wantStatus(p.ID, store.Failed)
	r.wantState("after a rollback", true, before)

	p = r.propose(ops...)
	r.crash(random, p)
	r.undo(p.ID)
	r.wantState("after undoing an interrupted plan", true, before)

	p = r.propose(ops...)
	r.crash(random, p)
	r.finish(p.ID)
	r.wantState("after finishing an interrupted plan", false, after)

	reverse, err := r.session().ProposeUndo(r.t.Context(), p.ID)
	must(r.t, err)
	r.crash(random, reverse)
	r.finish(reverse.ID)
	r.wantStatus(p.ID, store.Undone)
	r.wantState("after finishing an interrupted undo", true, before)
}

func TestNothingIsLostWhenTheRollbackIsCutShort(t *testing.T) {
	for seed := range seeds(rounds{short: 4, normal: 12, long: 300}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 2))
			r := newRig(t, homeFor(t, seed), policy.WritesAuto)
			r.fill(random)
			r.surviveAShortRollback(random, seed%4 < 2)
		})
	}
}

// surviveAShortRollback fails a random plan's last step, cuts the rollback short by a crash or another
// failure, and undoes what is left.
func (r *rig) surviveAShortRollback(random *rand.Rand, crash bool) {
	before := r.state(true)
	p, _ := r.proposeRandom(random)
	left := 2 * p.StepCount
	r.injectFault = func(bool) error {
		left--
		if left > 0 {
			return nil
		}
		r.injectAtRandom(random, p.StepCount, crash)
		return errors.New("the last step fails")
	}
	_, _ = r.apply(p.ID) // an error or an outcome, by how it is cut short
	r.wantStatus(p.ID, store.Interrupted)
	r.undo(p.ID)
	r.wantState("after undo", true, before)
}
