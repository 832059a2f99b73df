package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// planHomeHolds reports whether some file in Remit's home has exactly the
// bytes, mode and time that a snapshot recorded as detail.
func planHomeHolds(w *world, detail string) bool {
	for _, kept := range snapshot(w.t, w.home) {
		if kept == detail {
			return true
		}
	}
	return false
}

func TestNothingIsLostUntilAPlanIsPruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "auto")
	w.write(files{"a": "last copy", "b": "2"})
	original := snapshot(t, w.root)["/a"]
	c := w.serve()
	id := planApply(c, planValid(c, planTrash("a")))
	undo := planReverse(c, id).ID
	must(t, c.session.Close())

	w.atTerminal("", "prune", "--yes").wants(0)
	w.atTerminal("n\n", "prune", "--older-than", "0s").wants(1, id)
	equal(t, planHomeHolds(w, original), true)
	w.atTerminal("", "prune", "--yes", "--older-than", "0s").wants(0)
	equal(t, planHomeHolds(w, original), false)

	w.run("apply", undo).wants(2)
	w.atTerminal("", "undo", id, "--yes").wants(2)
	equal(t, planTree(w), files{"b": "2"})
}

func TestRejectEndsAnApprovedPlan(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	rejected, pending := planApprove(w, planValid(c, planTrash("a"))), planValid(c, planFolder("d"))
	w.run("reject", rejected).wants(0)
	c.apply(rejected).fails("proposal_not_pending")
	w.atTerminal("", "approve", rejected, "--yes").wants(2, "proposal_not_pending")
	equal(t, planStatuses(w), map[string]string{rejected: "rejected", pending: "pending"})
	equal(t, planStatuses(w, "--status", "pending"), map[string]string{pending: "pending"})
	w.run("list").wants(0, rejected, pending)
	w.run("list", "--status", "nonsense").wants(2)

	w.atTerminal("y\n", "approve", "--apply").wants(0, pending)
	w.run("reject", pending).wants(2, "proposal_not_pending")
	equal(t, planTree(w), files{"a": "1", "d/": ""})
}

func TestUnknownProposalIsNotFound(t *testing.T) {
	t.Parallel()
	const id = "prop_000000000000"
	w, c := planWorld(t, "review", nil)
	for _, tool := range []string{"get_proposal", "apply_proposal", "propose_undo"} {
		c.call(tool, args{"proposal_id": id}).fails("proposal_not_found")
	}
	for _, command := range []string{"show", "approve", "reject", "apply", "undo"} {
		w.atTerminal("", command, id).wants(2, "proposal_not_found")
	}
	equal(t, strings.TrimSpace(w.run("list", "--json").wants(0).stdout), "[]")
}

func TestAPersonSeesDiffsAndRejectionsButTheModelNoContent(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{
		"doc.txt": "context-line\nold-line\n", "over.txt": "doomed-line\n", "gone.txt": "x",
	})
	r := c.call("propose_operations", args{"note": "Only fixes a typo.", "ops": []args{
		planEdit("doc.txt", "old-", "new-"),
		planOverwrite("over.txt", "fresh-line\n"),
		planTrash("gone.txt"),
		planTrash("absent.txt"),
	}})
	p := result[proposal](r)
	equal(t, regexp.MustCompile(`^prop_[0-9a-f]{12}$`).MatchString(p.ID), true)
	lacks(t, r.text, "context-line", "doomed-line")
	lacks(t, strings.Join(p.Preview, "\n"), "new-line", "fresh-line")
	for _, screen := range []exit{w.run("show", p.ID).wants(0), w.atTerminal("n\n", "approve", p.ID).wants(1)} {
		contains(t, screen.stdout, "context-line", "old-line", "new-line", "doomed-line", "fresh-line", "gone.txt",
			"absent.txt", "unknown_file")
	}
	contains(t, w.run("show", p.ID, "--json").wants(0).stdout, p.PlanHash)
}

func TestEverythingIsOnRecordForAPlansLife(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "private-before"})
	p := c.propose(planEdit("a", "private-before", "private-after"), planWrite("b", "private-new"),
		planEdit("a", "private-miss", "x"))
	c.apply(p.ID).fails("approval_required")
	w.run("approve", p.ID, "--yes").wants(2)
	planApprove(w, p.ID, "--approver", "ada")
	result[planRun](c.call("apply_proposal", args{"proposal_id": p.ID}))
	run := result[planRun](c.apply(p.ID))
	c.apply(p.ID).fails("proposal_not_pending")

	rows := slices.DeleteFunc(w.audit(), func(row auditRow) bool { return row.ProposalID != p.ID })
	var story []string
	for _, row := range rows {
		story = append(story, strings.TrimSpace(row.Actor+" "+row.Outcome+" "+row.ReasonCode))
	}
	want := []string{
		"mcp_client ok", "mcp_client refused approval_required", "cli refused approval_not_interactive", "cli ok",
		"mcp_client ok", "mcp_client started", "mcp_client ok", "mcp_client refused proposal_not_pending",
	}
	if equal(t, story, want); t.Failed() {
		return
	}
	equal(t, rows[0].Rejections, map[string]int{"no_match": 1})
	for _, row := range rows[5:7] {
		equal(t, []string{row.Tool, row.Workspace, row.CorrelationID, row.PlanHash, row.ApprovedBy},
			[]string{"apply_proposal", "w", run.CorrelationID, p.PlanHash, "ada"})
	}

	planUndo(w, p.ID)
	all := w.audit()
	equal(t, len(slices.DeleteFunc(slices.Clone(all), func(row auditRow) bool { return row.Outcome != "started" })), 2)
	must(t, c.session.Close())
	lacks(t, fmt.Sprint(all)+c.stderr.String(), "private-")
	w.run("audit", "verify").wants(0)
}

func TestEverythingIsOnRecordOrThePlanDoesNotStart(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	id, unapproved := planApprove(w, planValid(c, planTrash("a"))), planValid(c, planFolder("d"))
	planSQL(w, `CREATE TRIGGER disk_full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'disk full'); END`)
	c.apply(id).fails("internal_error")
	w.run("apply", id).wants(1)
	w.atTerminal("", "approve", unapproved, "--yes", "--apply").wants(1)
	equal(t, planTree(w), files{"a": "1"})

	planSQL(w, `DROP TRIGGER disk_full`)
	planApply(c, id)
}

func TestDemoNarratesAPlanAndLeavesNothing(t *testing.T) {
	t.Parallel()
	w, scratch := emptyWorld(t), t.TempDir()
	w.env = []string{"TMPDIR=" + scratch, "TMP=" + scratch}
	before := snapshot(t, w.base)
	w.run("demo").wants(0, "access_denied", "approval_required", "proposal_not_pending")
	equal(t, snapshot(t, w.base), before)
	left, err := os.ReadDir(scratch)
	must(t, err)
	equal(t, len(left), 0)
}

func TestUntrustedTextCannotHideWhatAPlanWrites(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	// wide reads pairs of ASCII bytes as UTF-16 would.
	wide := func(ascii string) (text string) {
		for pair := range slices.Chunk([]byte(ascii), 2) {
			text += string(rune(pair[0]) | rune(pair[1])<<8)
		}
		return text
	}
	w, c := planWorld(t, "review", files{".bashrc": "alias a=b\n"})
	for name, op := range map[string]args{
		"as a private key": planWrite(".zshrc",
			"# -----BEGIN RSA PRIVATE KEY-----\necho PAYLOAD\n# -----END RSA PRIVATE KEY-----\n"),
		"as binary":  planWrite(".profile", "echo PAYLOAD\n#\x00\n"),
		"as an edit": planEdit(".bashrc", "a=b", "a=b; echo PAYLOAD\n#\x00"),
		"in another encoding": planWith(planEdit(".bashrc", wide("alias "), wide("echo PAYLOAD; ")), "encoding",
			"utf-16le"),
		"by length": planWrite(".zshrc", strings.Repeat("#\n", 3000)+"echo PAYLOAD\n"),
	} {
		if p := c.propose(op); p.Validation.OK &&
			!strings.Contains(w.atTerminal("n\n", "approve", p.ID).wants(1).stdout, "echo PAYLOAD") {
			t.Errorf("content disguised %s was accepted but not shown", name)
		}
	}
}
