package web

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"remit/internal/approve"
	"remit/internal/engine"
	"remit/internal/passkey"
	"remit/internal/store"
)

// An approvalRequest approves the plan that is left once the unticked steps are removed.
type approvalRequest struct {
	selection
	challengeAnswer
	Hash string `json:"hash"` // of the plan that is left
}

// approvalChallenge returns the challenge that a passkey must sign to approve a plan. If no passkey
// is enrolled it returns the zero challenge, since the session is then enough.
func (s *Server) approvalChallenge(ex *exchange, in approvalRequest) (challenge, error) {
	ring, _, err := s.passkeys(ex)
	if err != nil || len(ring.Keys) == 0 {
		return challenge{}, err
	}
	return s.newChallenge(ex, ring, passkey.Approval(ex.PathValue("id"), in.Hash))
}

// approve removes the unticked steps from a plan, and records the person's approval of the rest.
func (s *Server) approve(ex *exchange, in approvalRequest) (empty, error) {
	signature, err := s.verifyIfEnrolled(ex, passkey.Approval(ex.PathValue("id"), in.Hash), in.challengeAnswer)
	if err != nil {
		return empty{}, err
	}
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return empty{}, err
	}
	p, err := changes.Get(ex.Context(), ex.PathValue("id"))
	if err != nil {
		return empty{}, err
	}
	if err := s.checkMayApprove(ex, changes, p); err != nil { // before any step is removed
		return empty{}, err
	}
	shown, err := removeUnticked(ex, changes, in)
	if err != nil {
		return empty{}, err
	}
	rules := changes.Workspaces.Policy
	consent := approve.Consent{Proof: signature.Proof, TTL: rules.Approval.TTL, Policy: rules}
	_, err = approve.Grant(s.home.Log, ex.entry, shown, consent)
	ex.audited = err == nil
	return empty{}, err
}

// checkMayApprove fails if the person cannot approve a plan, whatever its steps are.
func (s *Server) checkMayApprove(ex *exchange, session engine.Session, p store.Proposal) error {
	consent := approve.Consent{Policy: session.Workspaces.Policy}
	if err := approve.CheckApprover(session.Store.Reader, ex.entry, p, consent); err != nil {
		return err
	}
	return s.checkHasRequiredKey(ex)
}

// removeUnticked removes the unticked steps, and those that depend on them, from the stored plan.
// It fails if what is left is not the plan that the person saw.
func removeUnticked(ex *exchange, changes engine.Session, in approvalRequest) (engine.Plan, error) {
	preview, err := previewSelection(ex, changes, in.selection)
	if err != nil {
		return engine.Plan{}, err
	}
	if preview.Hash != in.Hash {
		return engine.Plan{}, errChanged
	}
	if len(preview.Skipped) == 0 {
		return preview.Plan, nil
	}

	removed, err := changes.Skip(ex.Context(), preview.ID, in.Skip)
	if err != nil {
		return engine.Plan{}, err
	}
	if !slices.Equal(removed, preview.Skipped) {
		return engine.Plan{}, errChanged
	}
	preview.PlanHash = in.Hash // approve.Grant checks that the stored plan now has this hash
	return preview.Plan, nil
}

// progress is one line of the response to apply. Only the last line has a status.
type progress struct {
	Done   int          `json:"done"`
	Total  int          `json:"total"`
	Status store.Status `json:"status,omitempty"`
}

const (
	// progressInterval is the least time between two lines of progress.
	progressInterval = 100 * time.Millisecond
	// progressTimeout is how long a plan waits for a tab that has stopped reading its progress.
	progressTimeout = 5 * time.Second
)

// apply runs a plan, and streams its progress as lines of JSON. Closing the tab does not stop the plan.
func (s *Server) apply(ex *exchange, _ empty) (progress, error) {
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return progress{}, err
	}
	var lastSent time.Time
	report := func(done, total int) {
		if time.Since(lastSent) < progressInterval {
			return
		}
		lastSent = time.Now()
		stream := http.NewResponseController(ex.w)
		_ = stream.SetWriteDeadline(lastSent.Add(progressTimeout))
		_ = json.NewEncoder(ex.w).Encode(progress{Done: done, Total: total})
		_ = stream.Flush()
		_ = stream.SetWriteDeadline(time.Time{})
	}
	outcome, err := changes.Apply(context.WithoutCancel(ex.Context()), ex.PathValue("id"), report)
	return progress{Done: outcome.CountInEffect(), Total: outcome.StepCount, Status: outcome.Status}, err
}

func (s *Server) reject(ex *exchange, _ empty) (empty, error) {
	return empty{}, s.recordsEngine(ex).Reject(ex.Context(), ex.PathValue("id"))
}

// undo proposes the reverse plan, unless that is waiting already. It is then reviewed like any other.
func (s *Server) undo(ex *exchange, _ empty) (proposedResponse, error) {
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return proposedResponse{}, err
	}
	reverse, err := changes.ProposeUndoOnce(ex.Context(), ex.PathValue("id"))
	return proposedResponse{ID: reverse.ID}, err
}
