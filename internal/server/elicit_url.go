package server

import (
	"context"
	"crypto/rand"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/fault"
	"remit/internal/tools"
)

// When an assistant asks to run a plan that nobody has approved, a client that can open links is asked to offer the
// plan's page to the person. The page needs a passkey, so its address holds no authority, and neither does the client's
// answer: "accept" only makes the call wait for what the person does there, and any other answer changes nothing.

// pageRequestName names the link among a result's input requests.
const pageRequestName = "review_page"

// pageInvitation is what the client shows with the link. It has no text of the assistant's or of a file's, since
// some clients render it as Markdown.
const pageInvitation = "A plan waits for you. Open the review page to read it, and to approve it with your passkey."

// canElicitURL reports whether the client can offer a link to its user.
func canElicitURL(request *mcp.CallToolRequest) bool {
	can := request.ClientCapabilities()
	return can != nil && can.Elicitation != nil && can.Elicitation.URL != nil
}

// callOfferingPage is callGate for apply_proposal, from a client that can offer links.
func (s *Server) callOfferingPage(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	call := gateRequest(ctx, request)
	if answer, answered := request.Params.InputResponses[pageRequestName].(*mcp.ElicitResult); answered {
		offered, known := s.offeredPlans.take(s.gate, request.Params.RequestState)
		if known && answer.Action == "accept" {
			call.Reviewing = offered
		}
		return resultOf(s.gate.call(ctx, call))
	}

	end := s.gate.call(ctx, call)
	url := s.passkeyPage(end)
	if url == "" {
		return resultOf(end)
	}
	call.Reviewing = tools.PlanRef{ID: end.entry.ProposalID, Hash: end.entry.PlanHash}
	// The newest protocol has dropped the id, but Codex refuses a link without one.
	link := &mcp.ElicitParams{Mode: "url", Message: pageInvitation, URL: url, ElicitationID: rand.Text()}
	if request.ProtocolVersion() >= firstStateless {
		state, err := s.offeredPlans.put(s.gate, call.Reviewing)
		if err != nil {
			return resultOf(end) // which names the page too
		}
		return inputRequired(pageRequestName, link, state), nil
	}

	if answer, err := request.Session.Elicit(ctx, link); err != nil || answer.Action != "accept" {
		return resultOf(end)
	}
	end = s.gate.call(ctx, call)
	complete := &mcp.ElicitationCompleteParams{ElicitationID: link.ElicitationID}
	_ = request.Session.NotifyElicitationComplete(ctx, complete) // a client that has gone will miss the result too
	return resultOf(end)
}

// passkeyPage returns the page on which a passkey can give the approval that a call lacked, or "".
func (s *Server) passkeyPage(end callResult) string {
	if !fault.Is(end.err, fault.ApprovalRequired) && !fault.Is(end.err, fault.ApprovalInvalid) {
		return ""
	}
	if set, _ := s.gate.workspaces(); set.Policy.ServesTeam() {
		// The client's user is offered the page only if they can approve there.
		if person, _ := set.Policy.PersonOf(s.gate.person); !person.Approves {
			return ""
		}
		return reviewPage{gate: s.gate, public: set.Policy.HTTP.URL}.URL(end.entry.ProposalID)
	}
	if keys, _ := s.gate.home.Log.Store.Passkeys(); len(keys) == 0 {
		return ""
	}
	return reviewPage{gate: s.gate}.URL(end.entry.ProposalID)
}
