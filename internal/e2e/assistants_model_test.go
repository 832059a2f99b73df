package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A modelTurn is what the scripted model says next: a call of a tool, or with no tool, its last words.
type modelTurn struct {
	id        string // of the call
	server    string // the MCP server that has the tool, or "" for one of the client's own
	tool      string
	arguments args
}

// A modelAPI is as much of one vendor's protocol as its command line needs.
type modelAPI struct {
	// path ends the address to which a conversation is posted.
	path string
	// events returns the stream in which the model takes a turn.
	events func(modelTurn) []args
	// result returns the text of a call's result, from a request that holds it.
	result func(t *testing.T, request, id string) string
}

// A scriptedModel stands in for a vendor's API on loopback. It holds each request of the conversation until the
// test says what to answer. It is also the client's proxy, so that it can refuse and note any other traffic.
type scriptedModel struct {
	api      modelAPI
	url      string
	requests chan string
	turns    chan modelTurn

	mu       sync.Mutex
	received strings.Builder
	outside  []string
}

func newScriptedModel(t *testing.T, api modelAPI) *scriptedModel {
	m := &scriptedModel{api: api, requests: make(chan string), turns: make(chan modelTurn)}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	proxied := r.Method == http.MethodConnect || r.URL.IsAbs()
	m.mu.Lock()
	fmt.Fprintln(&m.received, r.RequestURI, r.Header, string(body))
	if proxied {
		m.outside = append(m.outside, r.Host)
	}
	m.mu.Unlock()
	if err != nil || proxied || !strings.HasSuffix(r.URL.Path, m.api.path) {
		http.NotFound(w, r)
		return
	}

	select {
	case m.requests <- string(body):
	case <-r.Context().Done():
		return
	}
	select {
	case turn := <-m.turns:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range m.api.events(turn) {
			if name, named := event["type"]; named {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			fmt.Fprintf(w, "data: %s\n\n", compactJSON(event))
		}
	case <-r.Context().Done():
	}
}

// traffic returns all that the client has sent, and the other hosts that it has asked for.
func (m *scriptedModel) traffic() (received string, outside []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.received.String(), m.outside
}

// compactJSON encodes a value that is made of maps, slices, strings and numbers, which cannot fail.
func compactJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// resultText returns the text of a tool's result, which is either a string or a list of blocks.
func resultText(t *testing.T, content json.RawMessage) string {
	t.Helper()
	if !strings.HasPrefix(string(content), "[") {
		return decode[string](t, string(content))
	}
	var texts []string
	for _, block := range decode[[]struct{ Text string }](t, string(content)) {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "\n")
}

const lastWords = "That is all."

// messagesAPI is Anthropic's Messages.
var messagesAPI = modelAPI{
	path: "/v1/messages",
	events: func(turn modelTurn) []args {
		block, stop := args{"type": "text", "text": ""}, "end_turn"
		delta := args{"type": "text_delta", "text": lastWords}
		if name := turn.tool; name != "" {
			if turn.server != "" {
				name = "mcp__" + turn.server + "__" + name
			}
			block, stop = args{"type": "tool_use", "id": turn.id, "name": name, "input": args{}}, "tool_use"
			delta = args{"type": "input_json_delta", "partial_json": compactJSON(turn.arguments)}
		}
		usage := args{"input_tokens": 1, "output_tokens": 1}
		return []args{
			{"type": "message_start", "message": args{
				"id": "msg_" + turn.id, "type": "message", "role": "assistant", "model": "scripted",
				"content": []args{}, "usage": usage,
			}},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": args{"stop_reason": stop}, "usage": usage},
			{"type": "message_stop"},
		}
	},
	result: func(t *testing.T, request, id string) string {
		type block struct {
			ID      string `json:"tool_use_id"`
			Content json.RawMessage
		}
		for _, message := range decode[struct{ Messages []block }](t, request).Messages {
			var blocks []block
			_ = json.Unmarshal(message.Content, &blocks) // a message that is a string holds no result
			for _, b := range blocks {
				if b.ID == id {
					return resultText(t, b.Content)
				}
			}
		}
		return ""
	},
}

// responsesAPI is OpenAI's Responses.
var responsesAPI = modelAPI{
	path: "/v1/responses",
	events: func(turn modelTurn) []args {
		item := args{"type": "message", "role": "assistant", "content": []args{
			{"type": "output_text", "text": lastWords},
		}}
		if turn.tool != "" {
			item = args{
				"type": "function_call", "call_id": turn.id, "name": turn.tool,
				"arguments": compactJSON(turn.arguments),
			}
		}
		if turn.server != "" {
			item["namespace"] = "mcp__" + turn.server
		}
		response := args{"id": "resp_" + turn.id}
		return []args{
			{"type": "response.created", "response": response},
			{"type": "response.output_item.done", "item": item},
			{"type": "response.completed", "response": response},
		}
	},
	result: func(t *testing.T, request, id string) string {
		type item struct {
			ID     string `json:"call_id"`
			Output json.RawMessage
		}
		for _, item := range decode[struct{ Input []item }](t, request).Input {
			if item.ID == id && item.Output != nil {
				return resultText(t, item.Output)
			}
		}
		return ""
	},
}

// generateContentAPI is Google's streamGenerateContent.
var generateContentAPI = modelAPI{
	path: ":streamGenerateContent",
	events: func(turn modelTurn) []args {
		part := args{"text": lastWords}
		if name := turn.tool; name != "" {
			if turn.server != "" {
				name = "mcp_" + turn.server + "_" + name
			}
			part = args{"functionCall": args{"id": turn.id, "name": name, "args": turn.arguments}}
		}
		content := args{"role": "model", "parts": []args{part}}
		return []args{{"candidates": []args{{"content": content, "finishReason": "STOP"}}}}
	},
	result: func(t *testing.T, request, id string) string {
		type part struct {
			FunctionResponse struct {
				ID       string
				Response struct{ Output, Error string }
			}
		}
		for _, content := range decode[struct{ Contents []struct{ Parts []part } }](t, request).Contents {
			for _, part := range content.Parts {
				if answer := part.FunctionResponse; strings.HasSuffix(answer.ID, id) {
					return answer.Response.Output + answer.Response.Error
				}
			}
		}
		return ""
	},
}
