package filetools

import (
	"context"

	"remit/internal/read/survey"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
)

type openRecentArgs struct {
	projectview.ScopeArgs
	Count      int      `json:"count" default:"50" min:"1" max:"10000"`
	Extensions []string `json:"extensions" max:"100"`
	Since      string   `json:"since" doc:"YYYY-MM-DD or RFC 3339"`
}

type openRecentResult struct {
	Files        []recentFile `json:"files"`
	TotalScanned int          `json:"total_scanned"`
	TotalMatched int          `json:"total_matched"`
	projectview.Report
}

type recentFile struct {
	Path  string `json:"path"`
	Mtime string `json:"mtime"`
	Bytes int64  `json:"bytes"`
}

func openRecent() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "open_recent",
		Title:       "Recent files",
		Description: "List files at any depth, last modified first.",
	}, func(ctx context.Context, call *tools.Call, args openRecentArgs) (openRecentResult, error) {
		w, scope, err := projectview.OpenScope(ctx, call, args.ScopeArgs, 0)
		if err != nil {
			return openRecentResult{}, err
		}
		since, err := tools.ParseTime("since", args.Since)
		if err != nil {
			return openRecentResult{}, err
		}
		found, err := survey.Recent(ctx, w, scope, survey.RecentQuery{
			Count:      args.Count,
			Extensions: args.Extensions,
			Since:      since,
		})

		files := tools.Map(found.Files, func(file survey.File) recentFile {
			return recentFile{Path: file.Path, Mtime: tools.Timestamp(file.Modified), Bytes: file.Size}
		})
		warnings := projectview.WalkWarnings(found.TimedOut, found.Skipped)
		warnings.AddNotSearched(found.Online)
		report := projectview.NewReport(call, found.Scanned, warnings...)
		return tools.Fit(w.Limits.PageBytes, len(files), func(n int) openRecentResult {
			return openRecentResult{
				Files:        files[:n],
				TotalScanned: found.Scanned,
				TotalMatched: found.Matched,
				Report:       report.WarnIfCut("files", n, len(files)),
			}
		}), err
	})
}
