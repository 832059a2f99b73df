package proposalview

import (
	"context"
	"slices"

	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
)

// A proposal is shown a page at a time, small enough for any client.
const (
	PageSteps = 50
	PageBytes = 16_000
)

// Page returns the page of p that starts at offset, leaving spare bytes of the reply free.
//
// The steps are paged, unless the plan is one step with details. Then that step is on every page, and
// its details are paged.
func Page(ctx context.Context, call *tools.Call, p store.Proposal, offset, spare int) (Proposal, error) {
	first := offset
	if p.StepCount == 1 {
		first = 0
	}
	steps, err := call.StepsOf(p, first, PageSteps)
	if err != nil {
		return Proposal{}, err
	}

	var details []string
	if p.StepCount == 1 {
		details = detailLines(steps)
		if len(details) == 0 && offset > 0 {
			steps = nil
		}
	}

	total := max(p.StepCount, len(details), p.RejectedCount)
	details = details[min(offset, len(details)):]

	rejected, err := call.RejectionsOf(p.ID, offset, PageSteps)
	if err != nil {
		return Proposal{}, err
	}
	p.Failure = tools.ForTeam(p.Failure, call.Page)
	for i := range rejected {
		rejected[i].Detail = tools.ForTeam(rejected[i].Detail, call.Page)
	}
	people, err := PeopleOf(call, p)
	if err != nil {
		return Proposal{}, err
	}
	url := call.Page.URL(p.ID)
	next, err := NextAction(ctx, call, p)
	if p.RejectedCount > 0 && (p.Status == store.Pending || p.Status == store.Applied) {
		next = RejectedNote(p) + " " + next
	}
	room := min(PageBytes, call.Limits().PageBytes) - spare
	showsCells := mayShowCells(call)
	kept := KeptNote(call, p)
	fitted := tools.Fit(room, min(max(total-offset, 0), PageSteps), func(n int) Proposal {
		page := describe(p, tools.First(steps, n), tools.First(details, n), tools.First(rejected, n))
		if IsLong(p) {
			page.Preview = briefPreview(tools.First(steps, n))
		}
		if showsCells {
			page.Preview = append(page.Preview, cellLines(tools.First(steps, n))...)
		}
		if kept != "" {
			page.Notes = append(slices.Clone(page.Notes), kept)
		}
		page.People = people
		page.ReviewURL = url
		page.Next = next
		page.NextOffset = tools.PageOf(offset, n, total).NextOffset
		return page
	})
	for _, step := range steps[:len(fitted.Ops)] {
		if showsCells && p.Local && len(changedCells(step)) > 0 {
			call.Entry.Files = append(call.Entry.Files, step.Body.Preview().Source())
		}
	}
	return fitted, err
}

// mayShowCells reports whether a reply may say what some cells of a workbook held. That is a way to read, so
// it may not if the operator has taken fs_read from any workspace of files.
func mayShowCells(call *tools.Call) bool {
	return !slices.ContainsFunc(call.Workspaces.Policy.Workspaces, func(w policy.Workspace) bool {
		return call.Workspaces.HoldsFiles(w) && !w.AllowsTool(policy.ReadTool)
	})
}

// IsLong reports whether a plan has more steps than one page shows. Replies say each such step only once.
func IsLong(p store.Proposal) bool { return p.StepCount > PageSteps }

// briefPreview returns the preview lines of only those steps that ops does not describe in full.
func briefPreview(steps []plan.Step) []string {
	lines := []string{"The steps are in ops. Only those with a size or a warning are repeated here."}
	for _, step := range steps {
		preview := step.Body.Preview()
		if !preview.NamesOnlyPaths() || step.Irreversible != "" || step.Warning != "" {
			lines = append(lines, stepLine(step, preview))
		}
	}
	return append(lines, draftLines(steps)...)
}
