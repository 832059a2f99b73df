package files_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/document/pdf/pdftest"
	"remit/internal/document/worker/workertest"
	"remit/internal/policy"
	"remit/internal/target/files"
)

func TestMain(m *testing.M) { workertest.Main(m) }

// newSpanningRig returns a rig with a second workspace, called "other", whose root is a new folder in parent.
func newSpanningRig(t *testing.T, homeDir, root, parent string) *rig {
	other := filepath.Join(parent, "other")
	must(t, os.Mkdir(other, 0o755))
	r := newRigAt(t, homeDir, root, policy.WritesAuto, other)
	r.documents = extract.NewService(t.TempDir())
	t.Cleanup(r.documents.Close)
	return r
}

// spanningOps returns random operations of which many reach the other workspace, or make content.
func (v nameSet) spanningOps(random *rand.Rand) []files.Operation {
	ops := v.ops(random)
	for i, op := range ops {
		path, to := v.path(random), v.path(random)
		cells := [][]files.Value{{{Type: document.Number, Text: fmt.Sprint(i)}}}
		if random.IntN(3) == 0 {
			op = []files.Operation{
				{Op: files.Archive, Paths: []string{path}, To: "a.zip", Overwrite: true},
				{Op: files.Extract, Path: "a.zip", To: to},
				{Op: files.Write, Path: "a.xlsx", Values: cells, Overwrite: true},
				{Op: files.SetCells, Path: "a.xlsx", Range: "B2", Values: cells},
				{Op: files.Write, Path: "a.docx", Content: new("some text"), Overwrite: true},
				{Op: files.Edit, Path: "a.docx", OldText: "text", NewText: new("more text"), All: true},
				{Op: files.Move, Path: "a.xlsx", To: to + "/"},
				{Op: files.Trash, Path: path, Glob: "[ab]"},
				{Op: files.Edit, Path: path, Glob: "[cd]", OldText: `t(ex)t`, NewText: new("${1}tra"), Regex: true},
			}[random.IntN(9)]
		}
		if op.To != "" {
			op.OnConflict = []files.OnConflict{"", files.NumberOnConflict, files.SkipOnConflict}[random.IntN(3)]
		}
		canCross := op.To != "" && op.Op != files.Archive || op.Op == files.CreateFolder || op.Op == files.Write
		if canCross && random.IntN(2) == 0 {
			op.ToWorkspace = "other"
		}
		ops[i] = op
	}
	return ops
}

func TestNothingIsLostInRandomPlansAcrossWorkspaces(t *testing.T) {
	for seed := range seeds(rounds{short: 3, normal: 9, long: 300}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			root := t.TempDir()
			// The other workspace is on the same disk, on another, or inside the first.
			parent := []string{t.TempDir(), homeFor(t, 1), root}[seed%3]
			r := newSpanningRig(t, homeFor(t, seed/3), root, parent)
			r.fill(random)
			r.surviveFailuresAndCrashes(random)
			r.surviveAShortRollback(random, seed%2 == 0)
		})
	}
}

func TestRandomPlansOfEveryOperationAreUndoneExactly(t *testing.T) {
	const plansPerHome = 20
	documents := extract.NewService(t.TempDir()) // one for all, since each takes seconds to compile PDFium
	t.Cleanup(documents.Close)
	var count planCounter
	t.Cleanup(func() { t.Logf("%d plans, of %d steps", count.plans.Load(), count.steps.Load()) })
	for seed := range seeds(rounds{normal: 1, long: 2500 / plansPerHome}) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 7))
			r := newSpanningRig(t, homeFor(t, seed/2), t.TempDir(), homeFor(t, seed))
			r.documents = documents
			r.fill(random)
			must(t, os.WriteFile(filepath.Join(r.root, "one.pdf"), pdftest.Make("One"), 0o600))
			before := r.state(true)
			for range plansPerHome {
				p := r.proposeAny(func() []files.Operation {
					ops := r.names.spanningOps(random)
					to := r.names.path(random) + ".pdf"
					ops[random.IntN(len(ops))] = files.Operation{Op: files.MakePDF, Paths: []string{"one.pdf"}, To: to}
					return ops
				})
				r.finish(p.ID)
				r.undo(p.ID)
				r.wantState("after undo", true, before)
				count.plans.Add(1)
				count.steps.Add(int64(p.StepCount))
			}
		})
	}
}
