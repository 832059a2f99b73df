package proposalview

import (
	"context"
	"slices"
	"strings"

	"remit/internal/engine"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
)

// NextAction tells the assistant what to do about a proposal now. If the plan waits for a person, it also puts
// the plan in front of them where it can.
func NextAction(ctx context.Context, call *tools.Call, p store.Proposal) (string, error) {
	needsNoPerson, err := call.ApprovedByPolicy(ctx, p)
	if err != nil {
		return "", err
	}
	approval, err := call.Approval(p.ID)
	pending := p.Status == store.Pending
	switch {
	case p.StepCount+p.RejectedCount == 0 && !engine.Runnable(p) && !p.Pruned():
		return "There is nothing to do. Its notes say why.", err
	case !engine.Runnable(p) && p.Runs == 0 && !p.Pruned() && p.Undoes != "":
		return "Nothing can be undone as things are. Tell the person what validation.rejected says.", err
	case !engine.Runnable(p) && p.Runs == 0 && !p.Pruned():
		return "Nothing was accepted. Read validation.rejected and propose again.", err
	case pending && (approval.State == store.ApprovalActive || needsNoPerson):
		return "It may run: call apply_proposal with dry_run false. A person can read it first " +
			byPerson(call, "show", p.ID), err
	case pending && approval.State == store.ApprovalExpired:
		return explainExpiry(p.ID, approval) + " Nothing has changed yet. " + askPerson(call, p), err
	case pending:
		return "Nothing has changed yet. " + askPerson(call, p), err
	case p.Status == store.Rejected:
		return "It is closed: it was turned down or withdrawn, and changed nothing. " +
			"Ask the person what they want before you propose again.", err
	case p.Status == store.Failed:
		return "It failed, and what it had changed was put back. Mend the cause in `failure`, and propose again.", err
	case p.Status == store.Undone:
		return "It has been undone, and is closed. Propose again if more is needed.", err
	case p.Status == store.Applying:
		return "It is running. Follow it with get_proposal.", err
	case p.Status == store.Interrupted:
		return "It stopped part-way. Reverse it with propose_undo, or finish it with apply_proposal or " +
			strings.TrimPrefix(byPerson(call, "apply", p.ID), "with "), err
	case engine.Undoable(p) && p.Pruned():
		return "Its undo data was pruned, so whatever it trashed or replaced cannot come back.", err
	case engine.Undoable(p) && isIrreversible(call, p):
		return "It has run, and cannot be undone in full. Its preview says why.", err
	case engine.Undoable(p) && call.Page.IsPublic():
		return standing(p) + " To reverse it, call propose_undo.", err
	case engine.Undoable(p):
		return standing(p) + " To reverse it, call propose_undo, or a person runs `" + call.Command("undo", p.ID) + "`", err
	}
	return "It is closed. Propose again if more is needed.", err
}

// byPerson says how a person does what a command does to a plan: with that command, or on a team's page.
func byPerson(call *tools.Call, command, id string) string {
	if call.Page.IsPublic() {
		return "at " + call.Page.URL(id)
	}
	return "with `" + call.Command(command, id) + "`"
}

// standing says how much of a plan that can be undone is in effect.
func standing(p store.Proposal) string {
	if p.Status == store.Applied {
		return "It has been applied."
	}
	return "Some of it is in effect."
}

// waitAdvice tells the assistant how to learn what the person decides.
const waitAdvice = "call get_proposal with wait_seconds 20 to learn what they decide, a few times if need be."

// askPerson tells the assistant how to have a pending plan approved.
func askPerson(call *tools.Call, p store.Proposal) string {
	if call.Page.IsPublic() {
		return "Ask " + whoApproves(call, p) + " to review and approve it at " + call.Page.URL(p.ID) + " and " +
			waitAdvice + " Unless they applied it there, then call apply_proposal with dry_run false."
	}
	switch call.Page.Present(p) {
	case tools.InBrowser:
		return "The plan has been opened in the person's browser. Tell them so, and " + waitAdvice +
			" If they cannot find it, call " + tools.OpenReview + "."
	case tools.InChat:
		return "The plan is shown in this chat, where the person can approve it. Tell them so, and " + waitAdvice
	case tools.Nowhere:
	}
	command := "`" + call.Command("approve", p.ID) + "`"
	if url := call.Page.URL(p.ID); url != "" {
		return "Ask the person to review and approve it at " + url + " and " + waitAdvice +
			" Unless they applied it there, then call apply_proposal with dry_run false. " +
			"In a terminal they can instead run " + command
	}
	return "Ask the person to review and approve it in a terminal, " +
		"then call apply_proposal with dry_run false. They run " + command
}

// whoApproves describes the people of a team who can approve a plan.
func whoApproves(call *tools.Call, p store.Proposal) string {
	needsAnother := func(w policy.Workspace) bool {
		return w.SeparateApprover && slices.Contains(p.WorkspaceIDs(), w.ID)
	}
	if slices.ContainsFunc(call.Workspaces.Served, needsAnother) {
		return "one of the team's approvers, other than its author,"
	}
	return "one of the team's approvers"
}

// isIrreversible reports whether a step of the plan cannot be undone. Every such step needs a person's
// review, so the steps of a plan with no reason for review are not read.
func isIrreversible(call *tools.Call, p store.Proposal) bool {
	if p.Local || p.ReviewReason == "" {
		return false
	}
	steps, err := call.StepsOf(p, 0, store.NoLimit)
	return err == nil && slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Irreversible != "" })
}
