package changetools

import (
	"context"
	"time"

	"remit/internal/store"
	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

type getProposalArgs struct {
	ProposalID  string `json:"proposal_id"`
	Offset      int    `json:"offset" min:"0"`
	WaitSeconds int    `json:"wait_seconds" min:"0"`
}

// A getProposalResult has one of its two parts.
type getProposalResult struct {
	*proposalview.WithApproval
	*recentProposals
}

type recentProposals struct {
	Proposals  []proposalview.Summary `json:"proposals"`
	Total      int                    `json:"total"`
	Truncated  bool                   `json:"truncated"`
	NextOffset int                    `json:"next_offset,omitempty"`
}

// proposalsPerPage is the most proposals that one reply lists.
const proposalsPerPage = 20

// GetProposal is the name of the tool that says where a plan stands.
const GetProposal = "get_proposal"

func getProposal() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:          GetProposal,
		Title:         "Check plan",
		OnStoredPlans: true,
		NeedsWrites:   true,
		Description: "Get a plan's status, approval, and a page of steps and rejections. Can wait up to 20 s " +
			"for the person. With no id, list recent ones.",
	}, func(ctx context.Context, call *tools.Call, args getProposalArgs) (result getProposalResult, err error) {
		if args.ProposalID == "" {
			result.recentProposals, err = listRecent(ctx, call, args.Offset)
		} else {
			result.WithApproval, err = describeProposal(ctx, call, args)
		}
		return result, err
	})
}

func describeProposal(ctx context.Context, call *tools.Call, args getProposalArgs) (*proposalview.WithApproval, error) {
	wait := time.Duration(min(args.WaitSeconds, int(maxWait.Seconds()))) * time.Second
	p, err := awaitPerson(ctx, call, args.ProposalID, wait)
	if err != nil {
		return nil, err
	}
	approval, err := call.Approval(p.ID)
	if err != nil {
		return nil, err
	}
	result := &proposalview.WithApproval{Approval: proposalview.DescribeApproval(approval)}
	result.Proposal, err = proposalview.Page(ctx, call, p.Proposal, args.Offset, tools.EncodedSize(result))
	if p.stale {
		result.Proposal.Next = "Its files have changed, so it cannot run. The person can approve what is left, " +
			"or you can propose again."
	}
	return result, err
}

func listRecent(ctx context.Context, call *tools.Call, offset int) (*recentProposals, error) {
	all, err := call.Recent(ctx)
	if err != nil {
		return nil, err
	}
	shown := tools.First(tools.Skip(all, offset), proposalsPerPage)
	summaries := tools.Map(shown, func(p store.Proposal) proposalview.Summary {
		p.Failure = tools.ForTeam(p.Failure, call.Page)
		return proposalview.Summarise(p)
	})
	room := min(proposalview.PageBytes, call.Limits().PageBytes)
	return tools.Fit(room, len(summaries), func(n int) *recentProposals {
		end := tools.PageOf(offset, n, len(all))
		return &recentProposals{
			Proposals:  summaries[:n],
			Total:      len(all),
			Truncated:  end.Truncated,
			NextOffset: end.NextOffset,
		}
	}), nil
}
