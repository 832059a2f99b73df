package changetools

import (
	"context"

	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

func proposeUndo() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:          "propose_undo",
		Title:         "Plan undo",
		OnStoredPlans: true,
		NeedsWrites:   true,
		Description:   "Plan the undo of an applied or interrupted plan; approved and applied like any other.",
		Effect:        tools.Proposes,
	}, func(ctx context.Context, call *tools.Call, args proposalArg) (proposalview.Proposal, error) {
		p, err := call.ProposeUndo(ctx, args.ProposalID)
		if err != nil {
			return proposalview.Proposal{}, proposalview.ExplainError(ctx, call, err, args.ProposalID)
		}
		return proposalview.Page(ctx, call, p, 0, 0)
	})
}
