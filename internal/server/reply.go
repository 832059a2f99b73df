package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/fault"
	"remit/internal/tools"
)

// maxErrorText bounds an error, which may quote a caller's arguments.
const maxErrorText = 4000

// resultOf returns how a call ended, for the client. Only an unknown tool is a protocol error: any other failure
// is a result.
func resultOf(end callResult) (mcp.Result, error) {
	switch {
	case errors.Is(end.err, ErrUnknownTool):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fault.From(end.err).Error()}
	case end.err != nil:
		return toolError(end.err), nil
	}
	result := toolResult(end.output)
	if end.forApp != nil {
		result.Meta = mcp.Meta{appMetaKey: end.forApp}
	}
	return result, nil
}

// inputRequired returns the result that asks a client to put something to its user, and to call again with state.
func inputRequired(name string, request *mcp.ElicitParams, state string) *mcp.CallToolResult {
	return &mcp.CallToolResult{
		Content:       []mcp.Content{},
		InputRequests: mcp.InputRequestMap{name: request},
		RequestState:  state,
	}
}

// toolResult returns a tool's output for the client: as text, and again as structured content.
func toolResult(output tools.Output) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(output.JSON)}}}
	for _, image := range output.Images {
		result.Content = append(result.Content, &mcp.ImageContent{Data: image.Data, MIMEType: "image/" + image.Format})
	}
	// Some clients show the model only the structured content if there is any, which would hide the images.
	if len(output.Images) == 0 && len(output.JSON) > 0 {
		result.StructuredContent = json.RawMessage(output.JSON)
	}
	return result
}

// toolError returns a tool's failure as a result, which unlike a protocol error is shown to the model.
func toolError(err error) *mcp.CallToolResult {
	text := fmt.Sprintf("%.*s", maxErrorText, fault.From(err))
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: true}
}

// A refusal is the error response to a request that reached no handler. The SDK's jsonrpc.Response
// will not do: it cuts the fraction off an id, and leaves out one that JSON-RPC 2.0 requires to be null.
type refusal struct {
	Version string         `json:"jsonrpc"`
	ID      any            `json:"id"` // a string, a json.Number or nil
	Error   *jsonrpc.Error `json:"error"`
}

// newRefusal returns a refusal that echoes rawID, the request's id as it was sent. If that is nil,
// or is no string or number, the refusal's id is null.
func newRefusal(rawID json.RawMessage, why *jsonrpc.Error) refusal {
	response := refusal{Version: "2.0", Error: why}
	decoder := json.NewDecoder(bytes.NewReader(rawID))
	decoder.UseNumber() // a float64 would round a large id
	var id any
	_ = decoder.Decode(&id) // which leaves it nil if there is none
	switch id.(type) {
	case string, json.Number:
		response.ID = id
	}
	return response
}

// tooLarge returns the error for a request that is over the limit.
func tooLarge(limit int64) error {
	return fault.New(fault.LimitExceeded,
		"The request is over %d bytes (limits.max_request_bytes). Send it in smaller parts.", limit)
}
