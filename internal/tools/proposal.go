package tools

import (
	"fmt"
	"math"

	"remit/internal/change"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/workspace"
)

// A proposal is shown a page at a time, small enough for any client.
const (
	proposalPageSteps = 50
	proposalPageBytes = 16_000
)

// A Summary is a proposal without its steps.
type Summary struct {
	ID        string         `json:"id"`
	Workspace string         `json:"workspace"`
	Kind      string         `json:"kind"`
	Status    store.Status   `json:"status"`
	CreatedAt string         `json:"created_at"`
	PlanHash  string         `json:"plan_hash"`
	StepCount int            `json:"step_count"`
	Totals    map[string]int `json:"totals"`
	Undoes    string         `json:"undoes,omitempty"`
	Failure   string         `json:"failure,omitempty"`
}

// Summarise returns a proposal's Summary.
func Summarise(p store.Proposal) Summary {
	return Summary{p.ID, p.Workspace, p.Kind, p.Status, timestamp(p.CreatedAt), p.PlanHash, p.StepCount, p.Totals, p.Undoes, p.Failure}
}

// A Proposal is a proposal as clients and scripts see it. It holds no file content.
type Proposal struct {
	Summary
	Ops        []stepView `json:"ops"`
	Preview    []string   `json:"preview"`
	NextOffset int        `json:"next_offset,omitempty"`
	Validation validation `json:"validation"`
	Notes      []string   `json:"notes,omitempty"`
	ReviewURL  string     `json:"review_url,omitempty"`
	Next       string     `json:"next,omitempty"`
}

type stepView struct {
	Index  int     `json:"index"`
	Op     plan.Op `json:"op"`
	Path   string  `json:"path"`
	To     string  `json:"to,omitempty"`
	FileID string  `json:"file_id,omitempty"`
}

type validation struct {
	OK            bool             `json:"ok"`
	Accepted      int              `json:"accepted"`
	RejectedCount int              `json:"rejected_count"`
	Rejected      []plan.Rejection `json:"rejected"`
}

// Describe returns a proposal with some of its steps and rejections.
func Describe(p store.Proposal, steps []plan.Step, rejected []plan.Rejection) Proposal {
	return describe(p, steps, previewOf(steps, 0, math.MaxInt), rejected)
}

func describe(p store.Proposal, steps []plan.Step, preview []string, rejected []plan.Rejection) Proposal {
	return Proposal{
		Summary: Summarise(p),
		Ops: each(steps, func(step plan.Step) stepView {
			return stepView{step.Number, step.Op, step.Path, step.To, step.Drive.Item}
		}),
		Preview:    preview,
		Validation: validation{change.Runnable(p), p.StepCount, p.RejectedCount, rejected},
		Notes:      p.Notes,
	}
}

// previewOf has a line for each step and, of a step on a spreadsheet, for n of its details from an offset.
func previewOf(steps []plan.Step, offset, n int) []string {
	lines := []string{}
	for _, step := range steps {
		line := fmt.Sprintf("%d. %s", step.Number, step.Summary())
		if step.Final != "" {
			line += " (cannot be undone: " + step.Final + ")"
		}
		lines = append(lines, line)
		for i := offset; i < details(step) && i-offset < n; i++ {
			if deeds := step.Sheet.Deeds; i < len(deeds) {
				lines = append(lines, text.Escape(fmt.Sprintf("%.1000s", deeds[i])))
			} else {
				row := step.Sheet.Row(step.Sheet.Edits[i-len(deeds)])
				lines = append(lines, fmt.Sprintf("%s: %.300s → %.300s", row.Cell, row.Before, row.After))
			}
		}
	}
	return lines
}

func details(step plan.Step) int {
	if step.Sheet == nil {
		return 0
	}
	return len(step.Sheet.Deeds) + len(step.Sheet.Edits)
}

// proposal returns the page of p that starts at offset, leaving spare bytes free.
func (c *Call) proposal(p store.Proposal, offset, spare int) (Proposal, error) {
	// A plan on a spreadsheet has one step, and it is that step's cells that are paged.
	onSheet, first, total := p.Identity == workspace.SheetsIdentity, offset, p.StepCount
	if onSheet {
		first = 0
	}
	steps, err := c.Changes.StepsOf(p.ID, first, proposalPageSteps)
	if err != nil {
		return Proposal{}, err
	}
	rejected, err := c.Changes.RejectionsOf(p.ID, offset, proposalPageSteps)
	if err != nil {
		return Proposal{}, err
	}
	if onSheet && len(steps) > 0 {
		total = max(details(steps[0]), 1)
	}
	total = max(total, p.RejectedCount)
	url := c.ReviewURL(p.ID)
	next, err := c.next(p, url)
	return fit(min(proposalPageBytes, c.limits().PageBytes)-spare, min(max(total-offset, 0), proposalPageSteps), func(n int) Proposal {
		shown := leading(steps, n)
		page := describe(p, shown, previewOf(shown, offset, n), leading(rejected, n))
		page.ReviewURL, page.Next, page.NextOffset = url, next, pageOf(offset, n, total).NextOffset
		return page
	}), err
}

// next says what to do about a proposal now.
func (c *Call) next(p store.Proposal, url string) (string, error) {
	declared, err := c.Workspaces.Find(p.Workspace, false)
	if err != nil {
		return "", err
	}
	approval, err := c.Changes.Store.LatestApproval(p.ID, c.Changes.Now())
	pending := p.Status == store.Pending
	switch {
	case pending && !change.Runnable(p):
		return "Nothing was accepted. Read validation.rejected and propose again.", err
	case pending && (approval.State == store.ApprovalActive || declared.Writes == policy.WritesAuto && p.Hold == ""):
		return "It may run: call apply_proposal with dry_run false. A person can read it first with `" + c.Command("show", p.ID) + "`", err
	case pending && url != "":
		return "Nothing has changed yet. Ask the person to review and approve it at " + url + " and then, unless they applied it there, " +
			"call apply_proposal with dry_run false. In a terminal they can instead run `" + c.Command("approve", p.ID) + "`", err
	case pending:
		return "Nothing has changed yet. Ask the person to review and approve it in a terminal, then call apply_proposal with dry_run false. They run `" +
			c.Command("approve", p.ID) + "`", err
	case p.Status == store.Applying:
		return "It is running. Follow it with get_proposal.", err
	case p.Status == store.Interrupted:
		return "It stopped part-way. Reverse it with propose_undo, or finish it with apply_proposal or `" + c.Command("apply", p.ID) + "`", err
	case p.Status == store.Applied || p.Status == store.PartlyUndone:
		return "To reverse it, call propose_undo, or a person runs `" + c.Command("undo", p.ID) + "`", err
	}
	return "It is closed. Propose again if more is needed.", err
}

// which is the argument of every tool that acts on a proposal.
type which struct {
	ProposalID string `json:"proposal_id" required:"true"`
}

// maxNote bounds the free text that is stored with a proposal.
const maxNote = 4096
