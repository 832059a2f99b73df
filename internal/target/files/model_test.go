package files_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
)

// A model is a folder as a map. It knows only what a preview shows of a step:
// its verb, its paths and its diff.
type model map[string]item

type item struct {
	Mode fs.FileMode // with no permissions for a new item, which has the umask's
	Text string      // a file's lines with LF, or a link's target
}

func (r *rig) model() model {
	m := model{}
	must(r.t, fs.WalkDir(os.DirFS(r.root), ".", func(path string, entry fs.DirEntry, err error) error {
		must(r.t, err)
		info, err := entry.Info()
		must(r.t, err)
		text, _ := os.Readlink(filepath.Join(r.root, path))
		if info.Mode().IsRegular() {
			content, err := os.ReadFile(filepath.Join(r.root, path))
			must(r.t, err)
			text = strings.TrimSuffix(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
		}
		m[path] = item{Mode: info.Mode(), Text: text}
		return nil
	}))
	return m
}

// applyStep makes in the model the change that a step's preview shows.
func (m model) applyStep(step files.Step) {
	switch step.Preview().Verb {
	case "create folder":
		m[step.Path] = item{Mode: fs.ModeDir}
	case "write", "overwrite", "edit":
		if diff := step.Details().Diff; strings.HasPrefix(diff, "@@") { // every file here is one line
			_, added, _ := strings.Cut(diff, "\n+")
			added, _, _ = strings.Cut(added, "\n")
			m[step.Path] = item{Mode: m[step.Path].Mode, Text: added}
		}
	default:
		moveSubtree(m, step)
	}
}

// moveSubtree moves, copies or trashes what is known of a step's item and of all that is in it.
func moveSubtree[T any](known map[string]T, step files.Step) {
	for path, it := range subtree(known, step.Path) {
		if step.Op != files.Copy {
			delete(known, path)
		}
		if !step.Removes() {
			known[step.To+strings.TrimPrefix(path, step.Path)] = it
		}
	}
}

// subtree returns what is known of the item at top and of all that is in it.
func subtree[T any](known map[string]T, top string) map[string]T {
	part := maps.Clone(known)
	maps.DeleteFunc(part, func(path string, _ T) bool { return !strings.HasPrefix(path+"/", top+"/") })
	return part
}

// wantModel compares the folder with a model, in which a new item takes whatever permissions it has.
func (r *rig) wantModel(want model, steps []files.Step) {
	r.t.Helper()
	got := r.model()
	for path, it := range want {
		if it.Mode.Perm() == 0 {
			want[path] = item{Mode: it.Mode | got[path].Mode.Perm(), Text: it.Text}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatalf("the result is not as previewed (-want +got):\n%s\n%s", diff, preview(steps))
	}
}

func preview(steps []files.Step) string {
	var text strings.Builder
	for _, step := range steps {
		fmt.Fprintln(&text, step.Number, step.Preview().Summary())
	}
	return text.String()
}

// has reports whether the model has every item that an outline shows in a folder.
func (m model) has(outline *plan.Outline, folder string) bool {
	for _, child := range outline.Children() {
		if _, found := m[folder+child.Name]; !found || !m.has(child, folder+child.Name+"/") {
			return false
		}
	}
	return true
}

func TestWhatIsAppliedIsWhatWasPreviewedAndUndoRestoresIt(t *testing.T) {
	const plansPerHome = 10
	var steps atomic.Int64
	t.Cleanup(func() { t.Logf("%d steps", steps.Load()) })
	for seed := range seeds(rounds{short: 2, normal: 4, long: 42_000 / plansPerHome}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			r := newRig(t, homeFor(t, seed), policy.WritesAuto)
			for range plansPerHome {
				must(t, os.RemoveAll(r.root))
				r.fill(random)
				steps.Add(int64(r.checkAgainstModel(random)))
			}
		})
	}
}

// checkAgainstModel applies one random plan, compares the result with the model, and undoes it.
// Half the time it first skips a step.
func (r *rig) checkAgainstModel(random *rand.Rand) (steps int) {
	before := r.state(true)
	want := r.model()
	p, _ := r.proposeRandom(random)
	skipping, err := r.session().PreviewSkip(r.t.Context(), p.ID, []int{1 + random.IntN(p.StepCount)}[:random.IntN(2)])
	must(r.t, err)
	if len(skipping.Staying) == 0 {
		skipping.Staying = skipping.Steps
		skipping.Hash = p.PlanHash
	} else if len(skipping.Skipped) > 0 {
		_, err = r.session().Skip(r.t.Context(), p.ID, skipping.Skipped)
		must(r.t, err)
	}
	was, willBe := plan.Outlines(skipping.Steps, skipping.Staying)
	drawn := want.has(was, "")
	for _, step := range bodies(skipping.Staying) {
		want.applyStep(step)
	}

	outcome, err := r.apply(p.ID)
	if err != nil || outcome.Status != store.Applied || outcome.PlanHash != skipping.Hash {
		r.t.Fatalf("applying %s: %v, %+v\n%s", skipping.Hash, err, outcome.Proposal, preview(bodies(skipping.Staying)))
	}
	r.wantModel(want, bodies(skipping.Staying))
	if !drawn || !want.has(willBe, "") {
		r.t.Fatalf("without %v, the outline is not true:\n%s", skipping.Skipped, preview(bodies(skipping.Steps)))
	}
	r.undo(p.ID)
	r.wantState("after undo", true, before)
	return len(skipping.Staying)
}
