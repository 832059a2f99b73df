package changetools

import (
	"context"
	"slices"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

type applyArgs struct {
	proposalArg
	DryRun bool `json:"dry_run" default:"true"`
}

type applyResult struct {
	ProposalID    string       `json:"proposal_id"`
	DryRun        bool         `json:"dry_run"`
	Applied       bool         `json:"applied"`
	Status        store.Status `json:"status"`
	Executed      int          `json:"executed"`
	Failed        int          `json:"failed"`
	Results       []stepResult `json:"results"`
	Truncated     bool         `json:"truncated"`
	Note          string       `json:"note,omitempty"`
	CorrelationID string       `json:"correlation_id"`
	Author        string       `json:"author,omitempty"`
	proposalview.People
}

type stepResult struct {
	Index   int        `json:"index"`
	Summary string     `json:"summary"`
	Status  string     `json:"status"`
	Code    fault.Code `json:"code,omitempty"`
	Detail  string     `json:"detail,omitempty"`
}

// sampleSteps is how many steps of a long plan are shown when nothing has gone wrong. The caller has
// seen them in the proposal.
const sampleSteps = 5

// ApplyProposal is the name of the tool that runs a plan.
const ApplyProposal = "apply_proposal"

func applyProposal() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:          ApplyProposal,
		Title:         "Apply plan",
		OnStoredPlans: true,
		NeedsWrites:   true,
		Description: "Check a plan against the files now, or with dry_run false run it, which needs a person's " +
			"approval unless the workspace has writes: auto.",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args applyArgs) (applyResult, error) {
		outcome, err := checkOrApply(ctx, call, args)
		if outcome.Cause == fault.GoogleApprovalRequired {
			err = outcome.Err()
		}
		if err != nil {
			return applyResult{}, proposalview.ExplainError(ctx, call, err, args.ProposalID)
		}

		result := applyResult{
			ProposalID:    outcome.ID,
			DryRun:        args.DryRun,
			Applied:       outcome.Status == store.Applied,
			Status:        outcome.Status,
			CorrelationID: call.Entry.CorrelationID,
			Author:        outcome.Principal,
		}
		result.People, _ = proposalview.PeopleOf(call, outcome.Proposal) // how the run ended matters more
		if !args.DryRun {
			result.Executed = outcome.CountInEffect()
		}

		failure := proposalview.ExpandCommands(call, outcome.Failure)
		outcome.Failure = tools.ForTeam(outcome.Failure, call.Page)
		// The page starts at the step that failed, if it would otherwise miss it.
		steps := outcome.Steps
		hasFailed := func(step plan.Step) bool { return step.Number == outcome.FailedStep }
		if i := slices.IndexFunc(steps, hasFailed); i >= 0 {
			result.Failed = 1
			steps = steps[i-i%proposalview.PageSteps:]
		} else if proposalview.IsLong(outcome.Proposal) && outcome.Status != store.Interrupted {
			steps = tools.First(steps, sampleSteps)
		}

		results := tools.Map(tools.First(steps, proposalview.PageSteps), func(step plan.Step) stepResult {
			return resultOf(step, outcome, args.DryRun)
		})
		return tools.Fit(min(proposalview.PageBytes, call.Limits().PageBytes), len(results), func(n int) applyResult {
			result.Results = results[:n]
			result.Truncated = n < outcome.StepCount
			var note tools.Notes
			note.Add(failure)
			note.Add(proposalview.RejectedNote(outcome.Proposal))
			note.AddIf(result.Applied, proposalview.KeptNote(call, outcome.Proposal))
			note.AddIf(outcome.Status == store.Applying, "It is still running. Follow it with get_proposal.")
			note.AddIf(result.Truncated, "get_proposal pages through all the steps.")
			result.Note = note.String()
			return result
		}), nil
	})
}

// checkOrApply validates a proposal for a dry run, and otherwise applies it.
func checkOrApply(ctx context.Context, call *tools.Call, args applyArgs) (engine.Outcome, error) {
	switch {
	case !args.DryRun && call.Reviewing.ID == args.ProposalID:
		return applyOnceApproved(ctx, call)
	case !args.DryRun:
		return call.Apply(ctx, args.ProposalID, nil)
	}
	review, err := call.Review(ctx, args.ProposalID, false)
	if err != nil {
		return engine.Outcome{}, err
	}
	return engine.Outcome{Plan: review.Plan}, review.Err()
}

// applyOnceApproved waits for the person to whom the client has just offered a plan's page, and then applies the
// plan. If they ran it there, the outcome is that of their run.
func applyOnceApproved(ctx context.Context, call *tools.Call) (engine.Outcome, error) {
	p, err := call.Get(ctx, call.Reviewing.ID)
	runs := p.Runs
	if err == nil && p.PlanHash == call.Reviewing.Hash {
		var now waited
		now, err = awaitPerson(ctx, call, p.ID, maxWait)
		p = now.Proposal
	}
	if err != nil {
		return engine.Outcome{}, err
	}
	if p.Runs == runs && p.Status != store.Applied {
		return call.Apply(ctx, p.ID, nil)
	}
	ran, err := call.Load(p)
	return engine.Outcome{Plan: ran}, err
}

// resultOf says what became of one step, or what would in a dry run.
func resultOf(step plan.Step, outcome engine.Outcome, dryRun bool) stepResult {
	result := stepResult{Index: step.Number, Summary: step.Summary(), Status: "not_run"}
	state := outcome.Journal[step.Number].State
	switch {
	case step.Number == outcome.FailedStep:
		result.Status = "failed"
		result.Code = outcome.Cause
		result.Detail = outcome.Failure
		if state.InDoubt() {
			result.Status = "in_doubt"
		}
	case state.InDoubt():
		result.Status = "in_doubt"
	case state == store.Done:
		result.Status = "applied"
	case dryRun:
		result.Status = "would_apply"
	case state == store.Reversed:
		result.Status = "rolled_back"
	}
	return result
}
