package e2e

import (
	"regexp"
	"testing"
)

func TestModelCannotApproveAPlanOtherThanTheOneShown(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	id := planValid(c, planCopy("a", "backup"), planFolder("d"), planTrash("a"))
	sayYes := planAsk(t, w.command("approve", id))
	w.atTerminal("\n", "approve", id, "--skip", "1").wants(1)
	sayYes()
	equal(t, planGet(c, id).Approval.Approved, false)
	equal(t, c.apply(id).failed, true)
	equal(t, planTree(w), files{"a": "1"})
}

func TestNextCommandWorksAsPasted(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.home += " of O'Neil & $co"
	w.configure("workspaces:\n  w: {path: $ROOT, writes: review}\n")
	c := w.serve()
	p := c.propose(planFolder("d"))
	command := regexp.MustCompile("`([^`]*approve[^`]*)`").FindStringSubmatch(p.Next)
	if command == nil {
		t.Fatalf("no command in %q", p.Next)
	}
	planAsk(t, w.pastedIntoShell(command[1]))()
	if planGet(c, p.ID).Proposal.Status != "applied" {
		planApply(c, p.ID)
	}
	equal(t, planTree(w), files{"d/": ""})
}
