package files_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"remit/internal/e2e/disktest"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
)

// awkwardNames differ only in letter case or Unicode form, or have a character that some disks refuse.
var awkwardNames = nameSet{"a", "A", "b", "\u00e9", "e\u0301", "\u00c9", "c:d"}

// eachSeed runs check once for each seed, in parallel. Its tests mount real disks, so -short skips
// them.
func eachSeed(t *testing.T, count int, check func(t *testing.T, seed int, random *rand.Rand)) {
	if testing.Short() {
		t.Skip("this test mounts real disks")
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			check(t, seed, rand.New(rand.NewPCG(uint64(seed), 4)))
		})
	}
}

// A planCounter counts the random plans that were compared with the model, and their steps.
type planCounter struct{ plans, steps atomic.Int64 }

func newPlanCounter(t *testing.T) *planCounter {
	count := new(planCounter)
	t.Cleanup(func() {
		t.Logf("%d plans of %d steps were held to the model", count.plans.Load(), count.steps.Load())
	})
	return count
}

// checkAll compares three random plans with the model, and takes two more through failures and
// crashes. It leaves the folder as it found it.
func (r *rig) checkAll(random *rand.Rand, count *planCounter) {
	for range 3 {
		count.steps.Add(int64(r.checkAgainstModel(random)))
		count.plans.Add(1)
	}
	r.surviveFailuresAndCrashes(random)
	r.surviveAShortRollback(random, random.IntN(2) == 0)
}

// prune destroys the undo data of every plan that has ended.
func (r *rig) prune() {
	r.t.Helper()
	proposals, err := r.session().List(r.t.Context(), "")
	must(r.t, err)
	var chainIDs []string
	for _, p := range proposals {
		if p.Undoes == "" && p.Status != store.Pending {
			chainIDs = append(chainIDs, p.ID)
		}
	}
	cutoff := r.now.Add(time.Second)
	old, err := r.home.Engine.Prunable(chainIDs, cutoff)
	must(r.t, err)
	for _, p := range old {
		_, err := r.session().Prune(r.t.Context(), p, cutoff, r.home.Keep.Destroy)
		must(r.t, err)
	}
}

// The disk is replugged before each apply and each undo.
func TestRandomPlansOnExFATAndNTFS(t *testing.T) {
	for _, kind := range []struct {
		name    string
		format  disktest.Format
		options []string
	}{
		{name: "exFAT", format: disktest.ExFAT},
		{name: "NTFS", format: disktest.NTFS},
		{name: "NTFS with the names of Windows", format: disktest.NTFS, options: []string{"windows_names"}},
	} {
		t.Run(kind.name, func(t *testing.T) {
			count := newPlanCounter(t)
			eachSeed(t, seeds(rounds{normal: 1, long: 40}), func(t *testing.T, _ int, random *rand.Rand) {
				disk := disktest.New(t, kind.format, append(kind.options, disktest.NoExecutables)...)
				r := newRigAt(t, t.TempDir(), disk.Dir, policy.WritesAuto)
				r.names = awkwardNames
				r.replug = disk.Replug
				r.fill(random)
				disk.Replug() // so that times are no finer than the disk stores them
				r.checkAll(random, count)
			})
		})
	}
}

func TestRandomPlansOnABindMount(t *testing.T) {
	count := newPlanCounter(t)
	eachSeed(t, seeds(rounds{normal: 2, long: 40}), func(t *testing.T, seed int, random *rand.Rand) {
		root := t.TempDir()
		disktest.Bind(t, t.TempDir(), root)
		r := newRigAt(t, homeFor(t, seed), root, policy.WritesAuto)
		r.fill(random)
		r.checkAll(random, count)
	})
}

// No operation names the file "marker", so only the loss of the whole mount could take it away.
func TestRandomPlansAroundABindMount(t *testing.T) {
	count := newPlanCounter(t)
	eachSeed(t, seeds(rounds{normal: 2, long: 80}), func(t *testing.T, seed int, random *rand.Rand) {
		source := t.TempDir()
		must(t, os.WriteFile(filepath.Join(source, "marker"), []byte("mounted"), 0o600))
		r := newRig(t, homeFor(t, seed), policy.WritesAuto)
		mountPoint := filepath.Join(r.root, r.names.path(random))
		must(t, os.MkdirAll(mountPoint, 0o750))
		disktest.Bind(t, source, mountPoint)
		r.fill(random)
		r.checkAll(random, count)

		for range 3 {
			p, _ := r.proposeRandom(random)
			r.finish(p.ID)
			applied := r.state(true)
			r.prune()
			r.wantState("after pruning", true, applied)
			r.wantFile(filepath.Join(source, "marker"))
		}
	})
}

// wantFile checks that the file at a host path is in the workspace too, under any name.
func (r *rig) wantFile(path string) {
	r.t.Helper()
	want, err := os.Stat(path)
	must(r.t, err)
	found := false
	must(r.t, filepath.Walk(r.root, func(_ string, info fs.FileInfo, err error) error {
		found = found || err == nil && os.SameFile(info, want)
		return err
	}))
	if !found {
		r.t.Fatalf("%s is no longer in the workspace", path)
	}
}

func TestAFolderOnNTFSIsTrashedThoughAFileInItIsOpenForAMoment(t *testing.T) {
	eachSeed(t, 1, func(t *testing.T, _ int, _ *rand.Rand) {
		r := newRigAt(t, t.TempDir(), disktest.New(t, disktest.NTFS).Dir, policy.WritesAuto)
		r.finish(r.propose(files.Operation{Op: files.Write, Path: "a/b", Content: new("text")}).ID)
		p := r.propose(files.Operation{Op: files.Trash, Path: "a"})
		open, err := os.Open(filepath.Join(r.root, "a/b"))
		must(t, err)
		r.injectFault = func(done bool) error {
			if !done {
				time.AfterFunc(200*time.Millisecond, func() { _ = open.Close() })
			}
			return nil
		}
		r.finish(p.ID)
	})
}
