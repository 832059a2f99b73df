package emulator

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

const protocol = "2026-07-28"

// A tool is one of a hosted server's.
type tool struct {
	arguments string // their names, with * after those that are required
	writes    bool
	serve     func(*call, object) answer
}

// An rpc is a request to a hosted server.
type rpc struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Meta           object `json:"_meta"`
		Name           string
		Arguments      object
		RequestState   string
		InputResponses map[string]struct {
			Action  string
			Content map[string]string
		}
	}
}

// prompts is the state of Google's own approvals.
type prompts struct {
	wanted  func(Request) bool
	open    map[string]string // the call that each state was given to
	always  map[string]bool   // tools
	choices []string
}

// Prompt has the hosted servers ask for approval of the calls that wanted picks.
// It must not call the Server. Nil ends that.
func (s *Server) Prompt(wanted func(Request) bool) {
	defer s.locked()()
	s.prompts = prompts{wanted: wanted, open: map[string]string{}, always: map[string]bool{}}
}

// Choices returns the answers that prompts have had since Prompt, in order.
func (s *Server) Choices() []string {
	defer s.locked()()
	return slices.Clone(s.prompts.choices)
}

func (s *Server) routeHosted(c *call, tools map[string]tool) {
	var r rpc
	err := json.Unmarshal(c.Body, &r)
	if c.Method = "/" + r.Method; r.Method == "tools/call" {
		c.Method, c.Write = r.Params.Name, tools[r.Params.Name].writes
		for name, value := range r.Params.Arguments {
			if text, isText := value.(string); isText {
				c.Params.Set(name, text)
			}
		}
	}
	c.serve = func(c *call) answer {
		header := c.http.Header
		switch c.token = s.bearer(c); {
		case c.http.Method != http.MethodPost:
			return answer{status: http.StatusMethodNotAllowed}
		case r.ID == nil && err == nil:
			return answer{status: http.StatusAccepted}
		case err != nil || header.Get("Mcp-Method") != r.Method || header.Get("Mcp-Name") != r.Params.Name ||
			header.Get("Mcp-Protocol-Version") != protocol || r.Params.Meta["io.modelcontextprotocol/protocolVersion"] != protocol:
			c.Violation = fmt.Errorf("the headers or _meta of %s are not those of %s", r.Method, protocol)
			return r.fail(-32020, c.Violation.Error())
		case r.Method == "server/discover":
			return s.reply(r, object{"supportedVersions": list{protocol}, "capabilities": object{"tools": object{}}})
		case r.Method == "tools/list":
			return s.reply(r, object{"tools": s.describeTools(tools)})
		case c.token == nil || s.quirks.Unflagged:
			return sheetsProblem(http.StatusUnauthorized, "", "Request had invalid authentication credentials.")
		case r.Method != "tools/call" || tools[c.Method].serve == nil || c.Method == s.quirks.MissingTool:
			return r.fail(-32602, "Unknown tool")
		}
		return s.callTool(c, r, tools[c.Method])
	}
}

func (r rpc) fail(code int, message string) answer {
	return answer{status: http.StatusBadRequest, json: object{"jsonrpc": "2.0", "id": r.ID, "error": object{"code": code, "message": message}}}
}

func (s *Server) reply(r rpc, result object) answer {
	result["resultType"] = cmp.Or(result["resultType"], "complete")
	a := ok(object{"jsonrpc": "2.0", "id": r.ID, "result": result})
	if s.quirks.Streams {
		return answer{status: http.StatusOK, bytes: fmt.Appendf(nil, "event: message\ndata: %s\n\n", a.body()), header: http.Header{"Content-Type": {"text/event-stream"}}}
	}
	return a
}

func (s *Server) describeTools(tools map[string]tool) (described list) {
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		properties := object{}
		for argument := range strings.FieldsSeq(strings.ReplaceAll(tools[name].arguments, "*", "")) {
			properties[argument] = object{}
		}
		if name != s.quirks.MissingTool {
			described = append(described, object{"name": name, "inputSchema": object{"type": "object", "properties": properties}})
		}
	}
	return described
}

func (s *Server) callTool(c *call, r rpc, t tool) answer {
	known := strings.Fields(t.arguments)
	for name := range r.Params.Arguments {
		if !slices.Contains(known, name) && !slices.Contains(known, name+"*") {
			c.Violation = fmt.Errorf("there is no argument %s", name)
		}
	}
	for _, name := range known {
		if name, required := strings.CutSuffix(name, "*"); required && r.Params.Arguments[name] == nil {
			c.Violation = fmt.Errorf("%s is required", name)
		}
	}
	if c.Violation != nil {
		return s.reply(r, s.toolResult(sheetsProblem(http.StatusBadRequest, "", "Invalid argument: %v", c.Violation)))
	}
	if a, stopped := s.approve(c, r); stopped {
		return a
	}
	return s.reply(r, s.toolResult(t.serve(c, r.Params.Arguments)))
}

// approve stops a call that needs an approval and does not bring one.
func (s *Server) approve(c *call, r rpc) (a answer, stopped bool) {
	p, this := &s.prompts, c.Method+string(ok(r.Params.Arguments).body())
	if p.wanted == nil || p.always[c.Method] || !p.wanted(c.Request) {
		return answer{}, false
	}
	if capabilities := r.Params.Meta["io.modelcontextprotocol/clientCapabilities"]; dig(capabilities, "elicitation.form") == nil {
		return r.fail(-32021, "The client cannot elicit."), true
	}
	if given, answered := r.Params.InputResponses["approval_choice"]; answered && p.open[r.Params.RequestState] == this {
		delete(p.open, r.Params.RequestState)
		choice := cmp.Or(given.Content["approval_choice"], given.Action)
		p.choices, p.always[c.Method] = append(p.choices, choice), choice == "ALLOW_TOOL_ALWAYS"
		if given.Action == "accept" && strings.HasPrefix(choice, "ALLOW_") {
			return answer{}, false
		}
		return s.reply(r, object{"isError": true, "content": list{object{"type": "text", "text": "The action was not permitted."}},
			"_meta": object{"google.com/error": object{"code": 7, "status": "PERMISSION_DENIED", "details": list{object{"reason": "UserDeniedAction"}}}}}), true
	}
	state := rand.Text()
	p.open[state] = this
	return s.reply(r, object{"resultType": "input_required", "requestState": state, "inputRequests": object{"approval_choice": object{
		"method": "elicitation/create", "params": object{"mode": "form", "message": "Allow **" + c.Method + "** on a shared item?",
			"requestedSchema": object{"type": "object", "required": list{"approval_choice"}, "properties": object{"approval_choice": object{
				"type": "string", "title": "Approval", "enum": list{"ALLOW_ONCE", "ALLOW_TOOL_ALWAYS", "DENY_ONCE"},
				"enumNames": list{"Allow once", "Always allow this tool", "Deny"}}}}}}}}), true
}

// toolResult turns an answer of the REST APIs' into a tool's.
func (s *Server) toolResult(a answer) object {
	if !a.failed() {
		result := object{"content": list{object{"type": "text", "text": string(a.body())}}}
		if !s.quirks.BareResults {
			result["structuredContent"] = a.json
		}
		return result
	}
	result := object{"isError": true, "content": list{object{"type": "text", "text": dig(a.json, "error.message")}}}
	if a.status != http.StatusForbidden && !s.quirks.BareResults {
		result["_meta"] = object{"google.com/error": object{"status": statusNames[a.status]}}
	}
	return result
}
