package projecttools

import (
	"cmp"
	"context"
	"fmt"

	"remit/internal/fault"
	"remit/internal/feature/organize"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
	"remit/internal/workspace"
)

type classifyArgs struct {
	projectview.WorkspaceArgs
	Paths          []string `json:"paths" max:"500"`
	FileIDs        []string `json:"file_ids" max:"500"`
	IncludeContent bool     `json:"include_content" default:"true"`
}

type classifyResult struct {
	Result    []classified `json:"result"`
	Truncated bool         `json:"truncated"`
	projectview.Report
}

type classified struct {
	Path       string   `json:"path"`
	FileID     string   `json:"file_id,omitempty"`
	Category   string   `json:"category"`
	Topics     []string `json:"topics"`
	Confidence float64  `json:"confidence"`
	Rationale  string   `json:"rationale"`
}

func classifyDocuments(organizer *organize.Organizer) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "classify_documents",
		Title: "Classify documents",
		Description: "Give each file a category and topics, from its name and the start of its text. " +
			"To move files, use propose_organization.",
	}, func(ctx context.Context, call *tools.Call, args classifyArgs) (classifyResult, error) {
		hasPaths := len(args.Paths) > 0
		hasIDs := len(args.FileIDs) > 0
		if hasPaths == hasIDs {
			return classifyResult{}, fault.New(fault.InvalidArgument,
				"Give either paths or file_ids, with at least one item.")
		}
		open := call.Open
		if hasIDs {
			open = call.OpenByID
			args.Paths = tools.Map(args.FileIDs, tools.PathOfID)
		}

		w, err := open(ctx, args.ID(), tools.SubjectOfMany(args.Paths), tools.ForReading)
		if err != nil {
			return classifyResult{}, err
		}
		if err := checkFiles(ctx, call, w, args.Paths); err != nil {
			return classifyResult{}, err
		}

		query := organize.ClassifyQuery{Paths: args.Paths, Content: args.IncludeContent, Entry: call.Entry}
		labels, err := organizer.Classify(ctx, w, call.Workspaces.Policy.Organizer, query)
		if err != nil {
			return classifyResult{}, err
		}
		all := make([]classified, len(labels))
		for i, label := range labels {
			all[i] = classified{
				Path:       args.Paths[i],
				Category:   label.Category,
				Topics:     tools.OrEmpty(label.Topics),
				Confidence: label.Confidence,
				Rationale:  label.Rationale,
			}
			if w.Features().ItemIDs {
				place, err := w.Stat(ctx, args.Paths[i])
				if err != nil {
					return classifyResult{}, err
				}
				all[i].Path = place.Asked
				all[i].FileID = place.Info.ID
			}
		}

		report := projectview.NewReport(call, len(all))
		return tools.Fit(w.Limits.PageBytes, len(all), func(n int) classifyResult {
			page := classifyResult{Result: all[:n], Truncated: n < len(all), Report: report}
			if page.Truncated {
				page.Warnings = []string{fmt.Sprintf("Only the first %d paths fit in a reply. "+
					"Call again with the rest.", n)}
			}
			return page
		}), nil
	})
}

// checkFiles returns the error of the first path that leads to no readable file, and records every
// such path in the audit entry.
func checkFiles(ctx context.Context, call *tools.Call, w *workspace.Workspace, paths []string) (first error) {
	for _, path := range paths {
		if _, err := w.File(ctx, path); err != nil {
			call.RecordWithheld(w, path, fault.From(err).Code)
			first = cmp.Or(first, err)
		}
	}
	return first
}
