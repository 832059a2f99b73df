package web

import (
	"github.com/dustin/go-humanize"

	"remit/internal/approve"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/text"
)

// A selection is the steps that a person has unticked, in the plan that they were shown.
type selection struct {
	Shown string `json:"shown"` // that plan's hash
	Skip  []int  `json:"skip"`
}

var errChanged = fault.New(fault.PlanStale,
	"The plan or its files have changed since this page was drawn, so nothing was approved. Reload it and look again.")

// previewSelection returns what a selection would leave of the plan in the URL, and changes
// nothing. It fails if the stored plan is no longer the one that was shown.
func previewSelection(ex *exchange, changes engine.Session, in selection) (engine.SkipPreview, error) {
	preview, err := changes.PreviewSkip(ex.Context(), ex.PathValue("id"), in.Skip)
	if err == nil && preview.PlanHash != in.Shown {
		err = errChanged
	}
	return preview, err
}

// A planStatus is what the script needs to tell whether the page that it drew is still true.
type planStatus struct {
	State  string `json:"state"`
	MayRun bool   `json:"mayRun"`
	Stored string `json:"stored"` // the hash of the plan as it is stored
}

func (s *Server) planStatus(ex *exchange, _ empty) (planStatus, error) {
	c, err := s.requestedCard(ex)
	return planStatus{State: c.State(), MayRun: c.MayRun(), Stored: c.PlanHash}, err
}

// A withdrawResponse says whether the plan was free to run until this request stopped it.
type withdrawResponse struct {
	Withdrawn bool `json:"withdrawn"`
}

// withdraw is called for every step that is unticked. It makes sure that the plan cannot run as it is stored, with
// that step in it. It writes an audit row only if it changes something.
func (s *Server) withdraw(ex *exchange, _ empty) (withdrawResponse, error) {
	c, err := s.requestedCard(ex)
	if err != nil {
		return withdrawResponse{}, err
	}
	if !c.Open() {
		return withdrawResponse{}, errTooLate
	}
	// A client's App shows the whole plan, and has no way to leave a step out.
	inClient := s.recordsEngine(ex).Workspaces.Policy.AllowsInClient() && c.ReviewReason == ""
	if !c.MayRun() && !inClient {
		return withdrawResponse{}, nil
	}
	ex.entry.Tool = "withdraw"
	err = approve.Withdraw(s.home.Log, ex.entry, c.ID)
	if fault.Is(err, fault.ProposalNotPending) {
		err = errTooLate
	}
	return withdrawResponse{Withdrawn: err == nil}, err
}

var errTooLate = fault.New(fault.ProposalNotPending, "That step could not be unticked: the plan was no longer waiting.")

// A skipResponse describes what a selection would leave. No step is removed until the plan is approved.
type skipResponse struct {
	planStatus
	Hash     string         `json:"hash"`
	Skipped  []int          `json:"struck"`  // the steps that would be removed
	Stale    map[int]string `json:"stale"`   // why steps cannot run without those that are unticked
	Changed  map[int]string `json:"changed"` // why steps cannot run even with none unticked
	Empty    bool           `json:"empty"`   // no step would be left
	Totals   string         `json:"totals"`
	Headline string         `json:"headline"`
	Keeping  string         `json:"keeping"`
	Outline  string         `json:"outline"` // HTML
}

// previewSkip tells the script what the person's selection would leave of a plan.
func (s *Server) previewSkip(ex *exchange, in selection) (skipResponse, error) {
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return skipResponse{}, err
	}
	preview, err := previewSelection(ex, changes, in)
	if err != nil {
		return skipResponse{}, err
	}
	whole := preview // what is left with no step unticked
	if len(in.Skip) > 0 {
		if whole, err = previewSelection(ex, changes, selection{Shown: in.Shown}); err != nil {
			return skipResponse{}, err
		}
	}

	out := skipResponse{
		Hash:     preview.Hash,
		Skipped:  append([]int{}, preview.Skipped...),
		Stale:    reasonsOf(preview.Stale),
		Changed:  reasonsOf(whole.Stale),
		Empty:    len(preview.Staying) == 0 && len(preview.Skipped) > 0,
		Totals:   describeTotal(len(preview.Staying), len(preview.Skipped)),
		Headline: headlineOf(preview.Proposal, preview.Staying),
		Keeping:  describeKeeping(preview.Staying),
	}
	outlines := outlinesOf(preview.Status, preview.Remaining(), preview.Staying)
	if out.Outline, err = fragment("outlines", outlines); err != nil {
		return skipResponse{}, err
	}
	out.planStatus, err = s.planStatus(ex, empty{})
	return out, err
}

// reasonsOf returns the reason why each stale step cannot run, by the step's number.
func reasonsOf(stale []plan.Rejection) map[int]string {
	reasons := map[int]string{}
	for _, step := range stale {
		reasons[step.Index] = forPerson(text.Escape(step.Detail))
	}
	return reasons
}

// describeTotal counts the steps that are left, as in "3 steps" or "3 steps of 5".
func describeTotal(staying, skipped int) string {
	if skipped == 0 {
		return text.Count(staying, "step")
	}
	return text.Count(staying, "step") + " of " + humanize.Comma(int64(staying+skipped))
}

// describeKeeping says how much room it takes to let steps be undone, or is "" if they need none.
func describeKeeping(steps []plan.Step) string {
	kept := plan.KeptBytes(steps)
	if kept == 0 {
		return ""
	}
	return "Remit keeps what this trashes or replaces (" + text.Size(kept) + "), so that you can undo it."
}
