package filetools

import (
	"context"
	"sync/atomic"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/read/match"
	"remit/internal/read/search"
	"remit/internal/tools"
	"remit/internal/workspace"
)

type searchContentArgs struct {
	tools.WorkspaceArg
	Query           string `json:"query" required:"true"`
	Regex           bool   `json:"regex"`
	CaseInsensitive bool   `json:"caseInsensitive"`
	Glob            string `json:"glob"`
	Path            string `json:"path"`
	Context         int    `json:"context" min:"0" max:"20"`
	Documents       bool   `json:"documents" doc:"Also in documents, scans, pictures, mail and attachments"`
	Limit           int    `json:"limit" default:"200" min:"1" max:"1000"`
	Offset          int    `json:"offset" min:"0"`
	IncludeIgnored  bool   `json:"includeIgnored"`
}

type searchContentResult struct {
	Matches            []lineMatch `json:"matches"`
	RemainingDocuments int         `json:"remainingDocuments,omitempty"`
	searchStatus
}

type lineMatch struct {
	Path    string        `json:"path"`
	Member  string        `json:"member,omitempty"`
	View    document.View `json:"view,omitempty"`
	Line    int           `json:"line"`
	Preview string        `json:"preview"`
	Before  []string      `json:"before,omitempty"`
	After   []string      `json:"after,omitempty"`
}

func fsSearchContent(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_search_content",
		Title: "Search in files",
		Description: "Grep all files under path for text or an RE2 regex. Prefer it to reading many files. context " +
			"adds nearby lines.",
	}, func(ctx context.Context, call *tools.Call, args searchContentArgs) (searchContentResult, error) {
		w, err := call.Open(ctx, args.Workspace, args.Path, tools.ForReading)
		if err != nil {
			return searchContentResult{}, err
		}
		scope := workspace.Scope{Path: args.Path, IncludeIgnored: args.IncludeIgnored}
		scope.Select, err = search.Select(ctx, w, scope, args.Glob)
		if err != nil {
			return searchContentResult{}, err
		}

		query := match.Query{
			Pattern:    args.Query,
			Regex:      args.Regex,
			IgnoreCase: args.CaseInsensitive,
			Before:     args.Context,
			After:      args.Context,
		}

		inDocuments := documentOptions(call, documents, args.Documents)
		wanted := search.Page{Offset: args.Offset, Limit: args.Limit}
		found, err := search.Content(ctx, w, scope, query, wanted, inDocuments)
		matches := tools.Map(found.Items, func(hit search.Hit) lineMatch {
			return lineMatch{
				Path:    hit.Path,
				Member:  hit.Member,
				View:    hit.View,
				Line:    hit.Line,
				Preview: hit.Preview,
				Before:  hit.Before,
				After:   hit.After,
			}
		})

		var note tools.Notes
		if found.NotSearched.Count(search.NeedsOCR) > 0 {
			note.Add(inDocuments.Reader.MissingOCR(ctx))
		}
		note.AddUnmatched(args.Query, found.Total)
		page, shown := tools.FitCount(w.Limits.PageBytes, len(matches), func(n int) searchContentResult {
			return searchContentResult{
				Matches:            matches[:n],
				RemainingDocuments: found.NotSearched.Count(search.Pending),
				searchStatus:       statusOf(found, args.Offset, n, note),
			}
		})
		call.RecordHits(w, found.Items[:shown])
		return page, err
	})
}

// documentOptions returns how a search treats documents. If it looks inside them, it reports its progress.
func documentOptions(call *tools.Call, documents *extract.Service, lookInside bool) search.Documents {
	var done atomic.Int64
	return search.Documents{
		Reader: documents.WithLimits(call.Limits()),
		Search: lookInside,
		Done:   func() { call.Progress(int(done.Add(1)), "documents searched") },
	}
}
