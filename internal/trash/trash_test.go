package trash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
	"remit/internal/trash"
)

// A rig is a real home, with one folder in which plans need no approval.
type rig struct {
	t         testing.TB
	home      *app.App
	root      string
	workspace string
}

// newRig makes files that each hold their own name.
func newRig(t testing.TB, names ...string) rig {
	home, err := app.Open(t.TempDir(), time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, home.Close()) })
	r := rig{t: t, home: home, root: t.TempDir()}
	for _, name := range names {
		r.write(name, name)
	}
	declared, err := home.Config.Init(policy.Declaration{Dirs: []string{r.root}, Writes: policy.WritesAuto})
	must(t, err)
	r.workspace = declared[0].ID
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func (r rig) write(name, content string) {
	must(r.t, os.MkdirAll(filepath.Dir(filepath.Join(r.root, name)), 0o750))
	must(r.t, os.WriteFile(filepath.Join(r.root, name), []byte(content), 0o600))
}

func (r rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.root, name))
	return string(content)
}

func (r rig) session() engine.Session {
	return r.home.RecordsSession(new(r.home.Log.Begin(audit.CLI, "test")))
}

// apply runs the plan that has just been proposed, and returns its id.
func (r rig) apply(p store.Proposal, err error) string {
	r.t.Helper()
	must(r.t, err)
	outcome, err := r.session().Apply(r.t.Context(), p.ID, nil)
	must(r.t, err)
	equal(r.t, outcome.Status, store.Applied)
	return p.ID
}

func (r rig) do(ops ...files.Operation) string {
	r.t.Helper()
	session := r.session()
	w, err := session.Workspaces.Open(r.t.Context(), r.workspace, true)
	must(r.t, err)
	defer w.Close()
	return r.apply(files.Propose(r.t.Context(), session.Limited(), w, files.Request{Ops: ops}))
}

func (r rig) undo(id string) string { return r.apply(r.session().ProposeUndo(r.t.Context(), id)) }

func (r rig) restore(id string, steps ...int) (store.Proposal, error) {
	return r.session().ProposeRestore(r.t.Context(), id, steps)
}

// listed returns a line for each group, with the paths of its items. An earlier version ends with "~".
func (r rig) listed() (lines []string) {
	r.t.Helper()
	listing, err := trash.List(r.t.Context(), r.home, r.session())
	must(r.t, err)
	for _, group := range listing.Groups {
		must(r.t, group.Unreadable)
		var paths []string
		for _, item := range group.Items {
			paths = append(paths, item.Path+map[bool]string{true: "~"}[item.Version])
		}
		lines = append(lines, strings.Join(paths, " "))
	}
	return lines
}

func trashing(path string) files.Operation { return files.Operation{Op: files.Trash, Path: path} }

func moving(path, to string) files.Operation {
	return files.Operation{Op: files.Move, Path: path, To: to}
}

func writing(path, content string) files.Operation {
	return files.Operation{Op: files.Write, Path: path, Content: &content, Overwrite: true}
}

func TestEachKeptItemIsListedOnceThroughUndoAndRedo(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	id := r.do(trashing("a"), writing("b", "new"), writing("folder/d", "d"))
	r.do(trashing("c"))
	equal(t, r.listed(), []string{"c", "a b~"})

	undo := r.undo(id)
	equal(t, r.listed(), []string{"folder/d b~", "c"})
	r.undo(undo)
	equal(t, r.listed(), []string{"a b~", "c"})
	r.apply(r.restore(id, 1))
	equal(t, r.listed(), []string{"b~", "c"})
	equal(t, r.read("a")+r.read("b"), "anew")

	must(t, os.Remove(filepath.Join(string(r.home.Keep), id, "2")))
	equal(t, r.listed(), []string{"c"})
}

func TestListingReadsNoPlanThatKeepsNothing(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.do(moving("a", "x/"))
	r.do(writing("new", "new"))
	r.undo(r.do(trashing("b")))
	r.do(trashing("c"))

	var decoded []string
	decode := r.home.Engine.Kinds[0].DecodeStep
	r.home.Engine.Kinds[0].DecodeStep = func(body []byte) (plan.Step, error) {
		step, err := decode(body)
		decoded = append(decoded, step.Summary())
		return step, err
	}
	equal(t, r.listed(), []string{"c"})
	equal(t, decoded, []string{"trash c"})
}

func TestARestoreTakesBackOnlyWhatIsInItsWay(t *testing.T) {
	r := newRig(t, "d/x", "d/y", "other")
	id := r.do(trashing("d/x"), moving("d", "e"), moving("other", "moved"))
	restore, err := r.restore(id, 1)
	r.apply(restore, err)
	equal(t, restore.Notes, []string{"To make way for what you chose, it also takes back 1 later step."})
	equal(t, r.read("d/x")+r.read("d/y")+r.read("moved"), "d/xd/yother")
}

func TestARestoreMakesAMissingFolder(t *testing.T) {
	r := newRig(t, "d/x", "y")
	id := r.do(trashing("d/x"), trashing("y"))
	must(t, os.Remove(filepath.Join(r.root, "d")))
	r.apply(r.restore(id, 1))
	r.undo(id)
	equal(t, r.read("d/x")+r.read("y"), "d/xy")
}

func TestARestoreNeverGoesOverNewerWork(t *testing.T) {
	r := newRig(t, "d/taken", "changed", "free")
	id := r.do(trashing("d/taken"), writing("changed", "new"), trashing("free"), moving("d", "e"))
	r.write("e/taken", "mine")
	r.write("changed", "mine")
	for number, reason := range map[int]string{1: "already exists", 2: "has changed since"} {
		_, err := r.restore(id, number)
		if !fault.Is(err, fault.PlanRejected) || !strings.Contains(err.Error(), reason) {
			t.Fatalf("step %d: %v", number, err)
		}
	}

	// The folder is not moved back for the sake of an item that cannot follow.
	restore, err := r.restore(id, 1, 2, 3)
	r.apply(restore, err)
	equal(t, []int{restore.StepCount, restore.RejectedCount}, []int{1, 2})
	equal(t, r.read("e/taken")+r.read("changed")+r.read("free"), "mineminefree")

	for _, steps := range [][]int{nil, {3}, {99}, {-1}} {
		if _, err := r.restore(id, steps...); err == nil || !fault.From(err).Code.Refusal() {
			t.Fatalf("steps %v: %v", steps, err)
		}
	}
}

func TestEqualRestoresAreOnePlanAndAWholeUndoIsAnother(t *testing.T) {
	r := newRig(t, "a", "b")
	id := r.do(trashing("a"), trashing("b"))
	restores := make([]store.Proposal, 4)
	var asking sync.WaitGroup
	for i := range restores {
		asking.Go(func() { restores[i], _ = r.restore(id, 1) })
	}
	asking.Wait()
	other, err := r.restore(id, 2)
	must(t, err)
	chain, err := r.home.Log.Store.Chain(id)
	must(t, err)
	for _, restore := range restores {
		equal(t, []string{restore.ID, other.ID}, []string{chain[1].ID, chain[2].ID})
	}

	r.undo(id)
	equal(t, r.read("a")+r.read("b"), "ab")
	if _, err := r.session().Apply(t.Context(), other.ID, nil); err == nil {
		t.Fatal("a restore ran after its item had come back")
	}
}

func TestAPruningNoticesChangesAndSparesWhatIsUsedMeanwhile(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	used, idle := r.do(trashing("a"), trashing("b")), r.do(trashing("c"))
	digest := func() (trash.Pruning, string) {
		pruning, err := trash.OlderThan(r.home, r.session(), 0)
		must(t, err)
		sum, err := pruning.Digest()
		must(t, err)
		return pruning, sum
	}
	pruning, shown := digest()
	_, again := digest()
	equal(t, again, shown)

	time.Sleep(2 * time.Millisecond) // times are stored in milliseconds
	r.apply(r.restore(used, 1))
	if _, now := digest(); now == shown {
		t.Fatal("the digest is the same after a restore")
	}
	result, err := pruning.Destroy(t.Context())
	must(t, err)
	equal(t, fmt.Sprint(result), fmt.Sprintf("{[%s] 1 file (1 B) [%s] []}", idle, used))
	equal(t, r.listed(), []string{"b"})
}

// BenchmarkList lists the trash when one plan has trashed 10,000 files.
func BenchmarkList(b *testing.B) {
	names := make([]string, 10_000)
	for i := range names {
		names[i] = fmt.Sprintf("%d.txt", i)
	}
	r := newRig(b, names...)
	r.do(files.Operation{Op: files.Trash, Path: ".", Glob: "*.txt"})
	for b.Loop() {
		equal(b, strings.Count(r.listed()[0], ".txt"), len(names))
	}
}
