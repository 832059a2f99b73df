// Package proposalview presents a proposal as JSON, for tools and for the command line, and tells the
// assistant what to do about it next. It never changes a proposal.
package proposalview

import (
	"fmt"

	"remit/internal/engine"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tools"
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
	KeptBytes int64          `json:"kept_bytes"` // what it puts in Remit's home
	Undoes    string         `json:"undoes,omitempty"`
	// OtherWorkspaces has the further workspaces of a plan that spans several.
	OtherWorkspaces []string `json:"other_workspaces,omitempty"`
	Failure         string   `json:"failure,omitempty"`
	// Author is the principal who proposed it, if it came over HTTP.
	Author string `json:"author,omitempty"`
}

// Summarise returns a proposal's Summary.
func Summarise(p store.Proposal) Summary {
	return Summary{
		ID:        p.ID,
		Workspace: p.Workspace,
		Kind:      p.Kind,
		Status:    p.Status,
		CreatedAt: tools.Timestamp(p.CreatedAt),
		PlanHash:  p.PlanHash,
		StepCount: p.StepCount,
		Totals:    p.Totals,
		KeptBytes: p.KeptBytes,
		Undoes:    p.Undoes,
		Failure:   p.Failure,
		Author:    p.Principal,

		OtherWorkspaces: p.WorkspaceIDs()[1:],
	}
}

// A Proposal is a proposal as clients and scripts see it. It holds no file content but the cells that it changes.
type Proposal struct {
	Summary
	People
	Ops        []stepView   `json:"ops"`
	Preview    []string     `json:"preview"`
	NextOffset int          `json:"next_offset,omitempty"`
	Validation validation   `json:"validation"`
	Routine    *routineView `json:"routine,omitempty"`
	Warnings   []string     `json:"warnings,omitempty"`
	Notes      []string     `json:"notes,omitempty"`
	ReviewURL  string       `json:"review_url,omitempty"`
	Next       string       `json:"next,omitempty"`
}

type stepView struct {
	Index  int    `json:"index"`
	Op     string `json:"op"`
	Path   string `json:"path"`
	To     string `json:"to,omitempty"`
	FileID string `json:"file_id,omitempty"`

	Workspace   string `json:"workspace,omitempty"`    // in which Path lies, unless that is the proposal's own
	ToWorkspace string `json:"to_workspace,omitempty"` // in which To lies, unless that is the same as for Path
}

// A routineView is the routine that stands once a plan has been applied.
type routineView struct {
	Name     string   `json:"name"`
	Schedule string   `json:"schedule"`
	Rules    []string `json:"rules"`
}

type validation struct {
	OK            bool             `json:"ok"`
	Accepted      int              `json:"accepted"`
	RejectedCount int              `json:"rejected_count"`
	Rejected      []plan.Rejection `json:"rejected"`
}

// Describe returns a proposal with all of its steps and rejections.
func Describe(p store.Proposal, steps []plan.Step, rejected []plan.Rejection) Proposal {
	return describe(p, steps, append(detailLines(steps), cellLines(steps)...), rejected)
}

// describe returns a proposal with some of its steps, some of their details, and some rejections.
func describe(p store.Proposal, steps []plan.Step, details []string, rejected []plan.Rejection) Proposal {
	described := Proposal{
		Summary: Summarise(p),
		Ops:     make([]stepView, len(steps)),
		Preview: make([]string, len(steps)),
		Validation: validation{
			OK:            engine.Runnable(p),
			Accepted:      p.StepCount,
			RejectedCount: p.RejectedCount,
			Rejected:      rejected,
		},
		Warnings: p.Warnings,
		Notes:    p.Notes,
	}
	if routine, err := (engine.Plan{Proposal: p}).Saves(); err == nil && routine != nil {
		described.Routine = &routineView{Name: routine.Name, Schedule: routine.Schedule(), Rules: routine.Rules}
	}

	for i, step := range steps {
		preview := step.Body.Preview()
		described.Ops[i] = stepView{
			Index:  step.Number,
			Op:     step.Op,
			Path:   preview.Path,
			To:     preview.To,
			FileID: preview.ItemID,
		}
		if preview.Workspace != p.Workspace {
			described.Ops[i].Workspace = preview.Workspace
		}
		if preview.ToWorkspace != preview.Workspace {
			described.Ops[i].ToWorkspace = preview.ToWorkspace
		}
		described.Preview[i] = stepLine(step, preview)
	}
	described.Preview = append(append(described.Preview, draftLines(steps)...), details...)
	return described
}

func stepLine(step plan.Step, preview plan.Preview) string {
	line := fmt.Sprintf("%d. %s", step.Number, preview.Summary())
	if step.Irreversible != "" {
		line += " (cannot be undone: " + step.Irreversible + ")"
	}
	if step.Warning != "" {
		line += " (warning: " + text.Escape(step.Warning) + ")"
	}
	return line
}

// draftLines has the headers and the whole text of each draft of a message.
func draftLines(steps []plan.Step) (lines []string) {
	for _, step := range steps {
		if !step.Body.Preview().Mail {
			continue
		}
		for i, effect := range step.Body.Details().Effects {
			if i == 0 {
				lines = append(lines, fmt.Sprintf("The draft of step %d:", step.Number))
			}
			lines = append(lines, text.Escape(effect))
		}
	}
	return lines
}

// detailLines has a line for each effect and each cell of a plan that is one step. A diff is
// never among them, since it is a file's content.
func detailLines(steps []plan.Step) (lines []string) {
	if len(steps) != 1 || steps[0].Body.Preview().InTree {
		return nil
	}
	details := steps[0].Body.Details()
	for _, effect := range details.Effects {
		lines = append(lines, text.Escape(fmt.Sprintf("%.1000s", effect)))
	}
	for _, cell := range details.Cells {
		lines = append(lines, fmt.Sprintf("%s: %.300s → %.300s", cell.Name, cell.Before, cell.After))
	}
	return lines
}

// cellsShown is how many of the cells that a step changes in a file are listed.
const cellsShown = 12

// cellLines has a line for each of the first cells that each step changes in an existing file.
func cellLines(steps []plan.Step) (lines []string) {
	for _, step := range steps {
		cells := changedCells(step)
		for _, cell := range tools.First(cells, cellsShown) {
			lines = append(lines,
				fmt.Sprintf("Step %d, %s: %.60s → %.60s", step.Number, cell.Name, cell.Before, cell.After))
		}
		if more := len(cells) - cellsShown; more > 0 {
			lines = append(lines, fmt.Sprintf("Step %d: and %s.", step.Number, text.Count(more, "more cell")))
		}
	}
	return lines
}

func changedCells(step plan.Step) []plan.Cell {
	if preview := step.Body.Preview(); !preview.InTree || preview.Effect != plan.Alters {
		return nil
	}
	return step.Body.Details().Cells
}

// KeptNote says that what a plan trashes still takes room, or returns "" if it trashes nothing of any size.
func KeptNote(call *tools.Call, p store.Proposal) string {
	isLive := p.Status == store.Pending || p.Status == store.Applying || p.Status == store.Applied
	if p.KeptBytes == 0 || p.Totals["trash"] == 0 || !isLive {
		return ""
	}
	destroys := "a person runs `remit prune " + p.ID + "`"
	switch {
	case call.Page.IsPublic():
		destroys = "the operator prunes it"
	case call.Page.CanOpen():
		destroys = "a person destroys it under Trash on the review page"
	}
	return fmt.Sprintf("What it trashes or replaces (%s) is kept in Remit's trash, so that it can be undone. "+
		"No space is freed until %s.", text.Size(p.KeptBytes), destroys)
}

// RejectedNote says that a plan does only part of what was asked for, or returns "" if nothing was rejected.
func RejectedNote(p store.Proposal) string {
	if p.RejectedCount == 0 {
		return ""
	}
	return fmt.Sprintf("This plan is only part of what was asked: it leaves out %s, which get_proposal lists.",
		text.Count(p.RejectedCount, "rejected item"))
}

// MaxNoteBytes bounds the free text that is stored with a proposal: its note, and its idempotency key.
const MaxNoteBytes = 4096
