package tools

import (
	"context"
	"fmt"
	"strings"
)

type classifyArgs struct {
	projectWhere
	Paths          []string `json:"paths" required:"true" min:"1" max:"500"`
	IncludeContent bool     `json:"include_content" default:"true"`
}

type classifyResult struct {
	Result    []classified `json:"result"`
	Truncated bool         `json:"truncated"`
	report
}

type classified struct {
	Path       string   `json:"path"`
	Category   string   `json:"category"`
	Topics     []string `json:"topics"`
	Confidence float64  `json:"confidence"`
	Rationale  string   `json:"rationale"`
}

func classifyDocuments() Tool {
	return declare(Tool{
		Name:        "classify_documents",
		Description: "Give each file a category and topics, from its name and the start of its text. To move files, use propose_organization.",
	}, func(ctx context.Context, call *Call, args classifyArgs) (classifyResult, error) {
		w, err := call.open(args.in(), strings.Join(args.Paths, ", "), false)
		if err != nil {
			return classifyResult{}, err
		}
		labels, err := call.Organizer.Classify(ctx, w, call.Workspaces.Policy.Organizer, args.Paths, args.IncludeContent)
		if err != nil {
			return classifyResult{}, err
		}
		all := make([]classified, len(labels))
		for i, label := range labels {
			all[i] = classified{args.Paths[i], label.Category, append([]string{}, label.Topics...), label.Confidence, label.Rationale}
		}
		whole := call.report(len(all))
		return fit(w.Limits.PageBytes, len(all), func(n int) classifyResult {
			page := classifyResult{all[:n], n < len(all), whole}
			if page.Truncated {
				page.Warnings = []string{fmt.Sprintf("Only the first %d paths fit in a reply. Call again with the rest.", n)}
			}
			return page
		}), nil
	})
}
