package projecttools

import (
	"context"
	"strings"

	"remit/internal/document/extract"
	"remit/internal/read/match"
	"remit/internal/read/search"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
)

type searchTextArgs struct {
	projectview.ScopeArgs
	Query         string `json:"query" required:"true"`
	Regex         bool   `json:"regex" default:"true"`
	CaseSensitive bool   `json:"case_sensitive"`
	Before        int    `json:"before" min:"0" max:"20"`
	After         int    `json:"after" min:"0" max:"20"`
	MaxDepth      int    `json:"max_depth" min:"0"`
	MaxMatches    int    `json:"max_matches" default:"200" min:"1" max:"1000"`
	Offset        int    `json:"offset" min:"0"`
}

type searchTextResult struct {
	Hits        []textHit          `json:"hits"`
	Total       int                `json:"total"`
	Truncated   bool               `json:"truncated"`
	NextOffset  int                `json:"next_offset,omitempty"`
	NotSearched search.NotSearched `json:"not_searched,omitempty"`
	projectview.Report
}

type textHit struct {
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Text   string   `json:"text"`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

func searchText(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "search_text",
		Title: "Search by regex",
		Description: "Find lines by RE2 regex, in any case by default. " +
			"Like fs_search_content, with several globs, exclusions and a depth.",
	}, func(ctx context.Context, call *tools.Call, args searchTextArgs) (searchTextResult, error) {
		w, scope, err := projectview.OpenScope(ctx, call, args.ScopeArgs, args.MaxDepth)
		if err != nil {
			return searchTextResult{}, err
		}
		query := match.Query{
			Pattern:    args.Query,
			Regex:      args.Regex,
			IgnoreCase: !args.CaseSensitive,
			Before:     args.Before,
			After:      args.After,
		}

		found, err := search.Content(ctx, w, scope, query, search.Page{Offset: args.Offset, Limit: args.MaxMatches},
			search.Documents{Reader: documents.WithLimits(call.Limits())})
		hits := tools.Map(found.Items, func(hit search.Hit) textHit {
			return textHit{
				File:   hit.Path,
				Line:   hit.Line,
				Text:   hit.Preview,
				Before: hit.Before,
				After:  hit.After,
			}
		})

		warnings := projectview.WalkWarnings(found.TimedOut, 0)
		warnings.AddNotSearched(found.NotSearched)
		for i, warning := range warnings { // the notes spell it as fs_search_content does
			warnings[i] = strings.Replace(warning, "includeIgnored", "include_ignored", 1)
		}
		warnings.AddIf(found.NotSearched.NeedsDocuments(), "Only fs_search_content takes documents.")
		warnings.AddUnmatched(args.Query, found.Total)
		report := projectview.NewReport(call, 0, warnings...)
		result, shown := tools.FitCount(w.Limits.PageBytes, len(hits), func(n int) searchTextResult {
			page := tools.PageOf(args.Offset, n, found.Total)
			return searchTextResult{
				Hits:        hits[:n],
				Total:       n,
				Truncated:   page.Truncated || found.TimedOut,
				NextOffset:  page.NextOffset,
				NotSearched: tools.ShortExamples(found.NotSearched),
				Report:      report,
			}
		})
		call.RecordHits(w, found.Items[:shown])
		return result, err
	})
}
