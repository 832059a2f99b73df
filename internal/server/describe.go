package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/tools"
)

// Describe returns a tool as clients see it. The title is among the annotations, because the protocol has
// every client look there, while older clients do not know the tool's own title field.
func Describe(tool tools.Tool) *mcp.Tool {
	hints := &mcp.ToolAnnotations{
		Title:         tool.Title,
		ReadOnlyHint:  tool.Effect == tools.Reads,
		OpenWorldHint: new(tool.Effect == tools.Reports || tool.Effect == tools.Executes),
	}
	if !hints.ReadOnlyHint {
		hints.DestructiveHint = new(tool.Effect == tools.Applies || tool.Effect == tools.Executes)
	}
	return &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema, Annotations: hints}
}

// shortAnnotations is mcp.ToolAnnotations without the two hints that the SDK writes even when they are
// false, which is their default.
type shortAnnotations struct {
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	IdempotentHint  bool   `json:"idempotentHint,omitempty"`
	OpenWorldHint   *bool  `json:"openWorldHint,omitempty"`
	ReadOnlyHint    bool   `json:"readOnlyHint,omitempty"`
	Title           string `json:"title,omitempty"`
}

// A shortTool is a tool as it is sent. In JSON its Annotations take the place of the embedded tool's.
type shortTool struct {
	Annotations shortAnnotations `json:"annotations"`
	*mcp.Tool
}

func shorten(tool *mcp.Tool) shortTool {
	return shortTool{Annotations: shortAnnotations(*tool.Annotations), Tool: tool}
}

// A shortToolList is the answer to tools/list as it is sent.
type shortToolList struct {
	*mcp.ListToolsResult
	Tools []shortTool `json:"tools"`
}

// shortenToolList is middleware that leaves out of the tool list the hints that only repeat a default.
func shortenToolList(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		list, isList := result.(*mcp.ListToolsResult)
		if err != nil || !isList {
			return result, err
		}
		return shortToolList{ListToolsResult: list, Tools: tools.Map(list.Tools, shorten)}, nil
	}
}
