package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// planPages follows next_offset from the first page, checking each page's size.
func planPages(c *client, id string) []proposal {
	c.t.Helper()
	type rawPage struct {
		Proposal struct {
			Ops, Preview json.RawMessage
			Validation   struct{ Rejected json.RawMessage }
		}
	}
	var pages []proposal
	for offset := 0; len(pages) == 0 || offset > 0; {
		r := c.call("get_proposal", args{"proposal_id": id, "offset": offset})
		page, raw := result[planState](r).Proposal, result[rawPage](r).Proposal
		size := len(raw.Ops) + len(raw.Preview) + len(raw.Validation.Rejected)
		if size > 16<<10 || len(page.Ops) > 50 || len(page.Validation.Rejected) > 50 ||
			page.NextOffset != 0 && page.NextOffset <= offset {
			c.t.Fatalf("the page at %d has %d bytes, %d steps, %d rejections and next_offset %d",
				offset, size, len(page.Ops), len(page.Validation.Rejected), page.NextOffset)
		}
		pages, offset = append(pages, page), page.NextOffset
	}
	return pages
}

func TestLongPlansArePagedWithEachEntryOnce(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, test := range []struct {
		name, stem        string
		steps, rejections int
	}{
		{"many steps", "f", effort(1000, 5000), 0},
		{"long names", strings.Repeat("é&", 70), 120, 300},
		{"only rejections", "f", 0, 130},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w, c := planWorld(t, "review", planMany(test.steps, test.stem+"%04d.txt"))
			w.write(files{"d/": ""})
			var ops []args
			for i := range test.rejections {
				ops = append(ops, planTrash(fmt.Sprint(test.stem, i)))
			}
			if test.steps > 0 {
				ops = append(ops, planGlob("*.txt", "d"))
			}
			p := c.propose(ops...)
			var steps, rejections int
			for _, page := range planPages(c, p.ID) {
				for _, step := range page.Ops {
					steps++
					equal(t, step.Index, steps)
				}
				for _, rejection := range page.Validation.Rejected {
					equal(t, rejection.Index, rejections)
					rejections++
				}
			}
			equal(t, []int{steps, p.StepCount}, []int{test.steps, test.steps})
			equal(t, []int{rejections, p.Validation.RejectedCount}, []int{test.rejections, test.rejections})
			if dry := c.call("apply_proposal", args{"proposal_id": p.ID}); len(dry.text) > 32<<10 ||
				dry.failed != (steps == 0) {
				t.Errorf("the dry run's %d bytes: %s", len(dry.text), clip(dry.text))
			}
		})
	}
}

func TestPlansPastALimitAreRefused(t *testing.T) {
	t.Parallel()
	w, c := planConfigured(t,
		"workspaces:\n  w: {path: $ROOT, writes: auto}\nlimits: {max_steps: 3, max_write_bytes: 10}\n",
		files{"a.txt": "aaaa", "b.txt": "2", "c.txt": "3", "big": "more than ten bytes"})
	unchanged := planBaseline(w)
	for _, op := range []args{planGlob("*.txt", "d"), planFolder("1/2/3/4")} {
		c.call("propose_operations", args{"ops": []args{op}}).fails("limit_exceeded", "max_steps")
	}
	for _, op := range []args{
		planWrite("n", "éééééé"), planWith(planEdit("a.txt", "a", "aaa"), "all", true), planEdit("big", "more", ""),
	} {
		r := c.call("propose_operations", args{"ops": []args{op}})
		contains(t, r.text, "max_write_bytes")
		if r.code() != "limit_exceeded" {
			equal(t, result[proposal](r).StepCount, 0)
		}
	}
	unchanged()
	planApply(c, planValid(c, planWrite("1/2/n", "0123456789")))
}

func TestARunOutlastsItsCall(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	count := effort(1000, 3000)
	if raceEnabled {
		count /= 5 // or checking the plan could use up the few seconds that a late call has for it
	}
	w, c := planWorld(t, "auto", planMany(count, "f%04d"))
	id := planValid(c, planGlob("f*", "d"))
	w.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\nlimits: {call_timeout: 20ms}\n")
	w.atTerminal("y\n", "trust").wants(0)
	c = w.serve()
	answer := c.apply(id)
	// On a busy machine, a call can time out before its plan has begun.
	for tries := 1; tries < 5 && answer.code() == "timeout"; tries++ {
		answer = c.apply(id)
	}
	run := result[planRun](answer)
	equal(t, run.Status, "applying")
	equal(t, run.Applied, false)

	status := run.Status
	for tries := 0; tries < 1000 && (status == "applying" || status == "pending"); tries++ {
		status = planStatuses(w)[id]
	}
	equal(t, status, "applied")
	equal(t, planTree(w), planMany(count, "d/f%04d"))
}

func TestTidyingThreeHundredFilesLeavesNoFolderBehind(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	tree := files{}
	for i := range 300 {
		tree[fmt.Sprintf("file %d.e%d", i, i%17)] = fmt.Sprint(i)
	}
	w, c := planWorld(t, "review", tree)
	restored := planBaseline(w)
	p := c.propose(planGlob("*", "sorted/{ext}"))
	equal(t, p.Totals, map[string]int{"create_folder": 18, "move": 300})
	planApply(c, planApprove(w, p.ID))
	equal(t, w.read("sorted/e11/file 11.e11"), "11")
	planUndo(w, p.ID)
	restored()
}

func TestGoSourceTreeIsReorganisedAndRestored(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	needProgram(t, "go")
	goroot, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	must(t, err)
	w := newWorld(t, "review")
	parts := []string{"fmt", "net", "math", "os"}
	if fullSize {
		parts = []string{"."}
	}
	for _, part := range parts {
		must(t, os.CopyFS(w.path(part), os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src", part))))
	}
	c, restored := w.serve(), planBaseline(w)
	const signature = "func Println(a ...any) (n int, err error) {"
	search := func() string { return c.call("fs_search_content", args{"query": signature}).text }
	contains(t, search(), `"fmt/print.go"`)

	p := c.propose(
		planEdit("fmt/print.go", signature, signature+" // edited"),
		planWith(planGlob("*.{go,s}", "sorted/{ext}"), "recursive", true),
		planTrash("net"),
	)
	if p.Totals["move"] < effort(300, 3000) || p.Totals["edit"] != 1 || p.Totals["trash"] != 1 ||
		p.Validation.RejectedCount == 0 {
		t.Fatalf("want many moves and some clashing names, got %v and %d rejections", p.Totals,
			p.Validation.RejectedCount)
	}
	planApprove(w, p.ID, "--apply")
	contains(t, search(), signature+" // edited")
	moved, err := filepath.Glob(w.path("sorted/*/*"))
	must(t, err)
	equal(t, len(moved), p.Totals["move"])
	planUndo(w, p.ID)
	restored()
}
