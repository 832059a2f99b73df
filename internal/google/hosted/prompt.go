package hosted

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/fault"
	"remit/internal/google"
)

// maxRounds bounds the prompts of one call.
const maxRounds = 8

func paramsOf(tool string, args json.RawMessage, answer *google.Answer) *mcp.CallToolParams {
	params := &mcp.CallToolParams{Name: tool, Arguments: args}
	if answer != nil {
		params.RequestState = answer.Prompt.State
	}
	if answer != nil && answer.Prompt.Name != "" {
		params.InputResponses = mcp.InputResponseMap{answer.Prompt.Name: &mcp.ElicitResult{Action: answer.Action, Content: answer.Content}}
	}
	return params
}

// answerTo gets a person's answer to a result that asks for one.
func answerTo(talk *google.Conversation, call string, result *mcp.CallToolResult) (*google.Answer, error) {
	prompt := google.Prompt{Call: call, State: result.RequestState}
	if len(result.InputRequests) == 0 {
		return &google.Answer{Prompt: prompt}, nil // it only asks to be called again
	}
	for name, request := range result.InputRequests {
		if form, ok := request.(*mcp.ElicitParams); ok && form.URL == "" && len(result.InputRequests) == 1 {
			prompt.Name, prompt.Message = name, form.Message
			prompt.Form, _ = json.Marshal(form.RequestedSchema) // it came from JSON
		}
	}
	if prompt.Name == "" {
		return nil, unapproved("Google asks for something that Remit cannot show.")
	}
	if answer := talk.Put(prompt); answer != nil {
		return answer, nil
	}
	// Its words may name an item that the caller must not learn of.
	return nil, unapproved("Google asks a person to approve this, and Remit never answers for one.")
}

func unapproved(why string) error {
	return fault.Mark(google.Fail(google.ErrLater, fault.GoogleApprovalRequired,
		"%s A person can answer Google in a terminal, with `remit apply` for a plan or `remit call` for anything else.", why), google.ErrUnmade)
}
