package tools

import (
	"context"

	"remit/internal/match"
	"remit/internal/search"
	"remit/internal/tree"
	"remit/internal/workspace"
)

type searchContentArgs struct {
	where
	Query           string `json:"query" required:"true"`
	Regex           bool   `json:"regex"`
	CaseInsensitive bool   `json:"caseInsensitive"`
	Glob            string `json:"glob"`
	Path            string `json:"path"`
	Context         int    `json:"context" min:"0" max:"20"`
	Limit           int    `json:"limit" default:"200" min:"1" max:"1000"`
	Offset          int    `json:"offset" min:"0"`
	IncludeIgnored  bool   `json:"includeIgnored"`
}

type searchContentResult struct {
	Matches []lineMatch `json:"matches"`
	searchEnd
}

type lineMatch struct {
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Preview string   `json:"preview"`
	Before  []string `json:"before,omitempty"`
	After   []string `json:"after,omitempty"`
}

func fsSearchContent() Tool {
	return declare(Tool{
		Name:        "fs_search_content",
		Description: "Find lines by text or RE2 regex in all files under path, like grep. Prefer it to reading many files. context adds lines around each.",
	}, func(ctx context.Context, call *Call, args searchContentArgs) (searchContentResult, error) {
		w, err := call.open(args.where, args.Path, false)
		if err != nil {
			return searchContentResult{}, err
		}
		scope := workspace.Scope{Path: args.Path, IncludeIgnored: args.IncludeIgnored}
		if scope.Select, err = tree.Select(args.Glob); err != nil {
			return searchContentResult{}, err
		}
		query := match.Query{Pattern: args.Query, Regex: args.Regex, IgnoreCase: args.CaseInsensitive, Before: args.Context, After: args.Context}
		found, err := search.Content(ctx, w, scope, query, search.Page{Offset: args.Offset, Limit: args.Limit})
		matches := each(found.Items, func(hit search.Hit) lineMatch {
			return lineMatch{hit.Path, hit.Line, hit.Preview, hit.Before, hit.After}
		})
		return fit(w.Limits.PageBytes, len(matches), func(n int) searchContentResult {
			return searchContentResult{matches[:n], endOf(found, args.Offset, n, nil)}
		}), err
	})
}
