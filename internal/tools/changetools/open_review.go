package changetools

import (
	"context"

	"remit/internal/tools"
)

type openReviewArgs struct {
	Page       string `json:"page" enum:"waiting,history,trash,activity,folders,routines,passkeys,health"`
	ProposalID string `json:"proposal_id"`
}

type openReviewResult struct {
	Opened bool   `json:"opened"`
	Next   string `json:"next"`
}

func openReview() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:          tools.OpenReview,
		Title:         "Open review",
		OnStoredPlans: true,
		AlwaysListed:  true,
		Description:   "Open the review page in the person's browser, in place of any remit command.",
		Effect:        tools.OpensBrowser,
	}, func(ctx context.Context, call *tools.Call, args openReviewArgs) (openReviewResult, error) {
		path := "/"
		switch {
		case args.ProposalID != "":
			p, err := call.Get(ctx, args.ProposalID)
			if err != nil {
				return openReviewResult{}, err
			}
			path = "/plans/" + p.ID
		case args.Page != "waiting":
			path += args.Page
		}
		if err := call.Page.Open(path); err != nil {
			return openReviewResult{}, err
		}
		return openReviewResult{Opened: true, Next: "Tell the person to look in their browser."}, nil
	})
}
