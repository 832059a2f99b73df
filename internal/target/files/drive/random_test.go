package drive_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"remit/internal/google/emulator"
	"remit/internal/target/files"
	"remit/internal/target/files/drive"
)

// ids returns the id of each item outside Remit's trash, by its path without a closing slash.
func (w *world) ids() map[string]string {
	ids := map[string]string{}
	for path, item := range w.Tree(w.root) {
		if !strings.HasPrefix(path, drive.TrashFolder) {
			ids[strings.TrimSuffix(path, "/")] = item.ID
		}
	}
	return ids
}

// afterSteps returns what a plan's steps make of some ids. A new item has the id "".
func afterSteps(ids map[string]string, p proposed) map[string]string {
	ids = maps.Clone(ids)
	for _, envelope := range p.steps {
		step := files.StepOf(envelope)
		if step.Op == files.CreateFolder && !strings.HasPrefix(step.Path, drive.TrashFolder) {
			ids[step.Path] = ""
			continue
		}
		for path, id := range maps.Clone(ids) {
			if !strings.HasPrefix(path+"/", step.Path+"/") {
				continue
			}
			if step.Op == files.Copy {
				id = ""
			} else {
				delete(ids, path)
			}
			if !step.Removes() {
				ids[step.To+strings.TrimPrefix(path, step.Path)] = id
			}
		}
	}
	return ids
}

func TestRandomPlansDoWhatTheirStepsSayAndAreUndoneExactly(t *testing.T) {
	trees := 1
	if os.Getenv("REMIT_LONG") != "" {
		trees = 150
	}
	const plansPerTree = 10
	onEachRoute(t, func(t *testing.T, w *world) {
		random, steps := rand.New(rand.NewPCG(1, 6)), 0
		for range trees {
			w.declare(w.AddFolder(emulator.MyDrive, "Random"), "drive")
			w.put("a/", "a/b/", "a/b/1", "a/2", "c/", "c/3", "c/d/", "4", "5")
			before, paths := w.ids(), w.Paths(w.root)
			for plans := 0; plans < plansPerTree; {
				ops := append(randomOperations(random, paths), []files.Operation{
					{Op: files.Rename, Path: "4", NewName: new("6")},
					{Op: files.MoveMatching, Glob: "[1-3]", Recursive: true, To: "numbers"},
					copyOf("a", "c/twin"),
					newFolder("e/f"),
				}[random.IntN(4)])
				random.Shuffle(len(ops), func(i, j int) { ops[i], ops[j] = ops[j], ops[i] })
				p := w.propose(ops...)
				if len(p.steps) == 0 {
					continue
				}
				w.mustApply(p)
				want, got := afterSteps(before, p), w.ids()
				for path, id := range want {
					if id == "" && got[path] != "" {
						want[path] = got[path]
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("after %+v (-want +got):\n%s", p.steps, diff)
				}
				w.mustApply(w.proposeUndo(p))
				if diff := cmp.Diff(before, w.ids()); diff != "" {
					t.Fatalf("after undoing %+v (-want +got):\n%s", p.steps, diff)
				}
				plans++
				steps += len(p.steps)
			}
		}
		t.Logf("%d plans, of %d steps", trees*plansPerTree, steps)
	})
}
