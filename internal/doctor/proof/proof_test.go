package proof

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/document/worker/workertest"
	"remit/internal/e2e/disktest"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/target/files"
	"remit/internal/tree"
)

func TestMain(m *testing.M) { workertest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRoot returns a new folder with a given name, in which a person has one file.
func newRoot(t *testing.T, parent, name string) string {
	t.Helper()
	parent, err := filepath.EvalSymlinks(parent)
	must(t, err)
	root := filepath.Join(parent, name)
	must(t, os.Mkdir(root, 0o755))
	must(t, os.WriteFile(filepath.Join(root, "mine.txt"), []byte("mine"), 0o644))
	return root
}

func openHome(t *testing.T, writes policy.Writes, roots ...string) *app.App {
	t.Helper()
	t.Setenv("REMIT_KEYRING", "off")
	home, err := app.Open(t.TempDir(), time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, home.Close()) })
	_, err = home.Config.Init(policy.Declaration{Dirs: roots, Writes: writes})
	must(t, err)
	return home
}

func prove(ctx context.Context, home *app.App, id string) (Report, error) {
	entry := home.Log.Begin(audit.CLI, "prove")
	return Run(ctx, home, &entry, id)
}

// wantNoTrace fails unless the root holds only the person's file, and the home no plan and no undo data.
func wantNoTrace(t *testing.T, home *app.App, root string) {
	t.Helper()
	found := contents{}
	must(t, lookInto(found, "", root))
	must(t, contents{"mine.txt": file("mine")}.compare(found))
	plans, err := home.Log.Store.Proposals("")
	must(t, err)
	kept, err := home.Keep.Usage()
	must(t, err)
	left, err := scratches(home)
	must(t, err)
	if len(plans)+len(kept)+len(left) > 0 {
		t.Errorf("the home has the plans %v, the undo data %v and the leftovers %v", plans, kept, left)
	}
}

// systemMishandles reports whether a trial is of a name that the system's plain calls get wrong too. ntfs-3g leaves a
// stray file when a rename replaces a very long name, and Wine cannot store a name of over 255 bytes.
func systemMishandles(t *testing.T, parent, trialName string) bool {
	trials := nameTrials()
	i := slices.IndexFunc(trials, func(one trial) bool { return one.name == trialName })
	if i < 0 || strings.Contains(trials[i].ops[0].Path, "/") {
		return false
	}
	folder := newRoot(t, parent, trialName)
	name := trials[i].ops[0].Path
	path := filepath.Join(folder, name)
	if os.WriteFile(path, nil, 0o644) != nil || os.Rename(filepath.Join(folder, "mine.txt"), path) != nil {
		return true
	}
	entries, err := os.ReadDir(folder)
	must(t, err)
	return len(entries) != 1 || entries[0].Name() != name
}

// This test also fails if a kind of step or an operation has no trial: see checkCoverage.
func TestEveryStepIsProvedOnEachDisk(t *testing.T) {
	home := openHome(t, policy.WritesReview, newRoot(t, t.TempDir(), "here"))
	check := func(t *testing.T, root string, want map[string]string) {
		report, err := prove(t.Context(), home, filepath.Base(root))
		must(t, err)
		must(t, report.Cleanup)
		for _, found := range slices.Concat(report.Disk, report.Trials) {
			t.Logf("%s: %s", found.Name, found.Detail)
			if found.Err != nil && systemMishandles(t, filepath.Dir(root), found.Name) {
				t.Logf("the proof is right to report: %v", found.Err)
				continue
			}
			if found.Err != nil || !strings.Contains(found.Detail, want[found.Name]) {
				t.Errorf("%s: got %q (%v), want %q", found.Name, found.Detail, found.Err, want[found.Name])
			}
			delete(want, found.Name)
		}
		if len(want) > 0 {
			t.Errorf("nothing is said of %v", want)
		}
		wantNoTrace(t, home, root)
	}
	t.Run("the home's", func(t *testing.T) {
		set, err := home.Workspaces()
		must(t, err)
		check(t, set.Served[0].Path, map[string]string{"trash": "by a rename", coverage: "all "})
	})

	for format, want := range map[disktest.Format]map[string]string{
		disktest.ExFAT: {
			"type": "exfat", "letter case": "one item", "links": "not supported", "hard links": "not supported",
			"modes": "not supported", "ids": "not lasting", "a name with a colon": "refused",
			"a name of 90 Chinese characters": "done", "edit of a hard link": "not tried", coverage: "all ",
		},
		disktest.NTFS: {
			"type": "ntfs", "letter case": "different items", "times": "100ns", "edit of a hard link": "done",
			"the name of a Windows device": "refused", "keeping extended attributes": "done", coverage: "all ",
		},
	} {
		t.Run(string(format), func(t *testing.T) {
			if testing.Short() {
				t.Skip("this test mounts a real disk")
			}
			root := newRoot(t, disktest.New(t, format).Dir, string(format))
			edit, err := home.Config.Add(policy.Declaration{Dirs: []string{root}})
			must(t, err)
			must(t, edit.Commit())
			check(t, root, want)
		})
	}
}

func TestAKindWithoutATrialIsReported(t *testing.T) {
	steps, operations := map[files.Op]bool{}, map[files.Op]bool{}
	for _, op := range files.StepKinds() {
		steps[op] = op != files.Revert
	}
	for _, op := range files.OperationKinds() {
		operations[op] = op != files.MoveMatching
	}
	err := checkCoverage(steps, operations).Err
	if err == nil || !strings.Contains(err.Error(), "move_matching revert") {
		t.Errorf("got %v", err)
	}
}

// openStage returns a stage in a new scratch folder, which stays until the test ends.
func openStage(t *testing.T, home *app.App, root string) (*stage, scratch) {
	t.Helper()
	s := newScratch(home, filepath.Base(root), root)
	must(t, s.make())
	opened, err := openLocalStage(home, s)
	must(t, err)
	return opened, s
}

func TestATrialFailsOnAWrongResultAndCannotLeaveItsFolder(t *testing.T) {
	root := newRoot(t, t.TempDir(), "here")
	home := openHome(t, policy.WritesReview, root)
	opened, s := openStage(t, home, root)
	before := contents{"a.txt": file("one")}
	edit := ops{editOf("a.txt")}
	for i, c := range []struct {
		trial
		want string
	}{
		{trial: trial{ops: edit, after: before}, want: "has the wrong content"},
		{trial: trial{ops: edit}, want: "should not be"},
		{trial: trial{ops: edit, after: contents{"a.txt": emptyFolder()}}, want: "is a file"},
		{trial: trial{ops: edit, after: contents{"a.txt": file("two"), "b": file("")}}, want: "is missing"},
		{trial: trial{ops: ops{{Op: files.Trash, Path: "../../../mine.txt"}}}, want: "outside the workspace"},
	} {
		c.before = before
		found := opened.run(t.Context(), i, c.trial)
		if found.Err == nil || !strings.Contains(found.Err.Error(), c.want) {
			t.Errorf("got %+v, want %q", found, c.want)
		}
	}

	looks := 0
	opened.look = func(folder string) (contents, error) {
		if looks++; looks == 3 { // after the undo
			must(t, os.Chtimes(s.path(first, folder, "a.txt"), time.Now(), time.Now()))
		}
		return s.look(folder)
	}
	found := opened.run(t.Context(), 9, trial{before: before, ops: edit, after: contents{"a.txt": file("two")}})
	if found.Err == nil || !strings.Contains(found.Err.Error(), `in the undo: "a.txt" is dated`) {
		t.Errorf("an undo that loses a time gives %+v", found)
	}
	must(t, opened.Close())
	must(t, s.remove())
	wantNoTrace(t, home, root)
}

func TestAnInterruptedProofLeavesNothing(t *testing.T) {
	root := newRoot(t, t.TempDir(), "here")
	home := openHome(t, policy.WritesReview, root)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	home.Log.Now = func() time.Time { // the throwaway home shares this clock
		if third, _ := fs.Glob(os.DirFS(root), "*/first/3"); len(third) > 0 {
			cancel()
		}
		return time.Now()
	}
	report, err := prove(ctx, home, "")
	must(t, err)
	must(t, report.Cleanup)
	last := report.Trials[len(report.Trials)-1]
	if last.Err == nil || !strings.Contains(last.Err.Error(), "after 2 of") {
		t.Errorf("got %+v", report.Trials)
	}
	wantNoTrace(t, home, root)
}

func TestAProofIsRefusedWhereItMayNotWrite(t *testing.T) {
	parent := t.TempDir()
	plain, obeyed := newRoot(t, parent, "plain"), newRoot(t, parent, "autostart")
	readOnly, writable := openHome(t, policy.WritesOff, plain), openHome(t, policy.WritesAuto, plain, obeyed)
	want := func(home *app.App, id string, code fault.Code) {
		t.Helper()
		if _, err := prove(t.Context(), home, id); !fault.Is(err, code) {
			t.Errorf("%q: got %v, want %s", id, err, code)
		}
		wantNoTrace(t, home, plain)
		wantNoTrace(t, home, obeyed)
	}
	want(readOnly, "", fault.MutationsDisabled)
	want(writable, "", fault.InvalidArgument)
	want(writable, "other", fault.UnknownWorkspace)
	want(writable, "autostart", fault.AccessDenied)
	unlock, err := lock(t.Context(), writable)
	must(t, err)
	want(writable, "plain", fault.Timeout)
	unlock()
}

func TestWhatAKilledProofLeftIsFoundAndCleared(t *testing.T) {
	root := newRoot(t, t.TempDir(), "here")
	home := openHome(t, policy.WritesReview, root)
	opened, s := openStage(t, home, root)
	must(t, opened.Close())

	set, err := home.Workspaces()
	must(t, err)
	w, err := set.Open(t.Context(), "here", false)
	must(t, err)
	defer w.Close()
	if _, err := w.Stat(t.Context(), tree.Join(s.folder().Name(), first)); !fault.Is(err, fault.AccessDenied) {
		t.Errorf("a look into the scratch folder gives %v", err)
	}

	unlock, err := lock(t.Context(), home)
	must(t, err)
	if left, err := Leftovers(t.Context(), home); len(left) > 0 || err != nil {
		t.Errorf("a proof that is running is taken for %v (%v)", left, err)
	}
	unlock()
	left, err := Leftovers(t.Context(), home)
	must(t, err)
	if diff := cmp.Diff([]Leftover{{ID: s.id, Path: s.path()}}, left); diff != "" {
		t.Error(diff)
	}
	must(t, Clear(t.Context(), home, s.id))
	wantNoTrace(t, home, root)

	// A record that names a folder outside the workspace removes nothing there.
	elsewhere := newScratch(home, "here", newRoot(t, t.TempDir(), "elsewhere"))
	must(t, elsewhere.make())
	if err := Clear(t.Context(), home, elsewhere.id); !fault.Is(err, fault.AccessDenied) {
		t.Errorf("got %v", err)
	}
	must(t, os.Remove(elsewhere.path()))
	must(t, Clear(t.Context(), home, elsewhere.id))
	wantNoTrace(t, home, root)
}
