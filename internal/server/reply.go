package server

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/fault"
	"remit/internal/tools"
)

// maxErrorText bounds an error, which may quote a caller's arguments.
const maxErrorText = 4000

// firstStateless is the protocol revision from which results say their type.
const firstStateless = "2026-07-28"

// A reply is a tool's result on the wire. mcp.CallToolResult has the same form,
// but its nested marshallers scan the text again at each level, which costs more
// than all the rest of a small read.
type reply struct {
	mcp.ResultBase
	Content           []block             `json:"content"`
	StructuredContent json.RawMessage     `json:"structuredContent,omitempty"`
	IsError           bool                `json:"isError,omitempty"`
	ResultType        string              `json:"resultType,omitempty"`
	InputRequests     mcp.InputRequestMap `json:"inputRequests,omitempty"`
	RequestState      string              `json:"requestState,omitempty"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Data     []byte `json:"data,omitempty"`
	MIMEType string `json:"mimeType,omitempty"`
}

func newReply(request *mcp.CallToolRequest, output tools.Output, err error) *reply {
	r := &reply{Content: []block{{Type: "text", Text: string(output.JSON)}}, StructuredContent: output.JSON}
	for _, image := range output.Images {
		// Some clients show the model only the structured content, if there is any.
		r.Content, r.StructuredContent = append(r.Content, block{Type: "image", Data: image.Data, MIMEType: "image/" + image.Format}), nil
	}
	if err != nil {
		r = &reply{Content: []block{{Type: "text", Text: fmt.Sprintf("%.*s", maxErrorText, fault.From(err))}}, IsError: true}
	}
	if request.ProtocolVersion() >= firstStateless {
		r.ResultType = "complete"
	}
	return r
}

// refusal is the answer to a request that reached no handler. A nil id is null.
func refusal(id json.RawMessage, code int64, message string) json.RawMessage {
	encoded, _ := json.Marshal(struct { // id is valid JSON
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
	return encoded
}

func tooLarge(limit int64) error {
	return fault.New(fault.LimitExceeded, "The request is over %d bytes (limits.max_request_bytes). Send it in smaller parts.", limit)
}
