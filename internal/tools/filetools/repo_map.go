package filetools

import (
	"context"
	"fmt"

	"remit/internal/read/survey"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
)

type repoMapArgs struct {
	projectview.ScopeArgs
	MaxDepth   int  `json:"max_depth" min:"0"`
	TopDirs    int  `json:"top_dirs" default:"50" min:"0" max:"1000"`
	ByLanguage bool `json:"by_language" default:"true"`
}

type repoMapResult struct {
	projectview.FileMap
	projectview.Report
}

const largestFiles = 20

func repoMap() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "repo_map",
		Title: "Folder overview",
		Description: "Sum up a folder tree: size by subfolder, file types, languages, largest files. Start here if " +
			"it is unfamiliar.",
	}, func(ctx context.Context, call *tools.Call, args repoMapArgs) (repoMapResult, error) {
		w, scope, err := projectview.OpenScope(ctx, call, args.ScopeArgs, args.MaxDepth)
		if err != nil {
			return repoMapResult{}, err
		}
		found, err := survey.Map(ctx, w, scope, survey.MapQuery{Folders: args.TopDirs, Largest: largestFiles})
		if !args.ByLanguage {
			found.Languages = nil
		}

		warnings := projectview.OverviewWarnings(found)
		warnings.AddIf(found.TotalFolders > len(found.Folders),
			fmt.Sprintf("top_dirs keeps the largest %d of %d folders.", len(found.Folders), found.TotalFolders))
		report := projectview.NewReport(call, found.Scanned, warnings...)
		longest := max(len(found.Folders), len(found.Extensions), len(found.Languages), len(found.Largest))
		return tools.Fit(w.Limits.PageBytes, longest, func(n int) repoMapResult {
			return repoMapResult{
				FileMap: projectview.FileMapOf(found, n),
				Report: report.
					WarnIfCut("top", n, len(found.Folders)).
					WarnIfCut("extensions", n, len(found.Extensions)).
					WarnIfCut("languages", n, len(found.Languages)).
					WarnIfCut("largest_files", n, len(found.Largest)),
			}
		}), err
	})
}
