package tools

import (
	"fmt"

	"remit/internal/change"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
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
	return Proposal{
		Summary: Summarise(p),
		Ops: each(steps, func(step plan.Step) stepView {
			return stepView{step.Number, step.Op, step.Path, step.To, step.Drive.Item}
		}),
		Preview:    each(steps, previewOf),
		Validation: validation{change.Runnable(p), p.StepCount, p.RejectedCount, rejected},
		Notes:      p.Notes,
	}
}

func previewOf(step plan.Step) string {
	if step.Final != "" {
		return fmt.Sprintf("%d. %s (cannot be undone: %s)", step.Number, step.Summary(), step.Final)
	}
	return fmt.Sprintf("%d. %s", step.Number, step.Summary())
}

// proposal returns the page of p that starts at offset, leaving spare bytes free.
func (c *Call) proposal(p store.Proposal, offset, spare int) (Proposal, error) {
	steps, err := c.Changes.StepsOf(p.ID, offset, proposalPageSteps)
	if err != nil {
		return Proposal{}, err
	}
	rejected, err := c.Changes.RejectionsOf(p.ID, offset, proposalPageSteps)
	if err != nil {
		return Proposal{}, err
	}
	next, err := c.next(p)
	return fit(min(proposalPageBytes, c.limits().PageBytes)-spare, max(len(steps), len(rejected)), func(n int) Proposal {
		page := Describe(p, steps[:min(n, len(steps))], rejected[:min(n, len(rejected))])
		page.Next, page.NextOffset = next, pageOf(offset, n, max(p.StepCount, p.RejectedCount)).NextOffset
		return page
	}), err
}

// next says what to do about a proposal now.
func (c *Call) next(p store.Proposal) (string, error) {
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
