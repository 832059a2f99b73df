package hosted

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/google"
)

func textOf(result *mcp.CallToolResult) string {
	var text strings.Builder
	for _, block := range result.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}

// contentOf returns a result as JSON. One that is only text becomes a string.
func contentOf(result *mcp.CallToolResult) ([]byte, error) {
	if result.StructuredContent != nil {
		return json.Marshal(result.StructuredContent)
	}
	if text := textOf(result); !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return json.Marshal(text)
	}
	return []byte(textOf(result)), nil
}

const (
	deniedByUser       = "UserDeniedAction"
	failedPrecondition = "FAILED_PRECONDITION"
)

// failures gives the status that the REST APIs would have, by a reason or by words
// that show one. Google documents the shape of few of these, so the first that fits counts.
var failures = []struct {
	reason string
	status int
	words  []string
}{
	{deniedByUser, http.StatusForbidden, []string{"user denied", "denied by the user", "user declined"}},
	{"AdminPolicyBlock", http.StatusForbidden, []string{"admin policy", "administrator"}},
	{failedPrecondition, http.StatusPreconditionFailed, []string{"etag", "precondition"}},
	{"exportSizeLimitExceeded", http.StatusForbidden, []string{"too large"}},
	{"INVALID_ARGUMENT", http.StatusBadRequest, []string{"unable to parse", "invalid"}},
	{"RESOURCE_EXHAUSTED", http.StatusTooManyRequests, []string{"quota exceeded", "rate limit"}},
	{"NOT_FOUND", http.StatusNotFound, []string{"not found"}},
	{"PERMISSION_DENIED", http.StatusForbidden, []string{"permission", "ineligible"}},
	{"UNAVAILABLE", http.StatusServiceUnavailable, nil},
	{"DEADLINE_EXCEEDED", http.StatusGatewayTimeout, nil},
	{"INTERNAL", http.StatusInternalServerError, []string{"internal error", "backend error"}},
}

// problemOf reads a result that is an error.
func problemOf(result *mcp.CallToolResult) *google.Problem {
	var stated struct {
		Status  string
		Details []struct{ Reason string }
	}
	encoded, _ := json.Marshal(result.Meta["google.com/error"]) // it came from JSON
	_ = json.Unmarshal(encoded, &stated)                        // and is often absent
	message, reasons := textOf(result), stated.Status
	for _, detail := range stated.Details {
		reasons += " " + detail.Reason
	}
	for _, fits := range []func(reason string, words []string) bool{
		func(reason string, _ []string) bool { return strings.Contains(reasons, reason) },
		func(reason string, _ []string) bool { return strings.Contains(message, reason) },
		func(_ string, words []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(message), word) })
		},
	} {
		for _, kind := range failures {
			if fits(kind.reason, kind.words) {
				return &google.Problem{Status: kind.status, Reason: kind.reason, Message: message}
			}
		}
	}
	return &google.Problem{Status: http.StatusBadRequest, Reason: cmp.Or(stated.Status, "INVALID_ARGUMENT"), Message: message}
}

func problemOfRPC(err *jsonrpc.Error) *google.Problem {
	if err.Code == jsonrpc.CodeInternalError {
		return &google.Problem{Status: http.StatusInternalServerError, Message: err.Message}
	}
	return &google.Problem{Status: http.StatusUnprocessableEntity, Message: err.Message}
}
