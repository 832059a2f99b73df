package filetools

import (
	"cmp"
	"context"

	"remit/internal/fault"
	"remit/internal/read/search"
	"remit/internal/tools"
	"remit/internal/workspace"
)

type searchFilesArgs struct {
	tools.WorkspaceArg
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	filterArgs
	Limit          int  `json:"limit" default:"200" min:"1" max:"100000"`
	Offset         int  `json:"offset" min:"0"`
	IncludeIgnored bool `json:"includeIgnored"`
}

// filterArgs are the arguments that need each file's size and time.
type filterArgs struct {
	MinBytes       *int64       `json:"minBytes" min:"0"`
	MaxBytes       *int64       `json:"maxBytes" min:"0"`
	ModifiedAfter  string       `json:"modifiedAfter"`
	ModifiedBefore string       `json:"modifiedBefore"`
	Sort           search.Order `json:"sort" enum:"name,largest,oldest,newest"`
}

type searchFilesResult struct {
	Matches      []fileMatch    `json:"matches"`
	Files        []filteredFile `json:"files,omitzero"` // the same files, if there is a filter or an order
	TotalMatched int            `json:"totalMatched"`
	searchStatus
}

type fileMatch struct {
	Path string `json:"path"`
}

type filteredFile struct {
	Path  string `json:"path"`
	Size  int64  `json:"size"`
	Mtime string `json:"mtime"`
}

func fsSearchFiles() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_search_files",
		Title: "Find files",
		Description: "Find files at any depth by size, date, part of a name or a glob (*.{pdf,docx}, src/**/*.go), " +
			"in any case. Heeds .gitignore.",
	}, func(ctx context.Context, call *tools.Call, args searchFilesArgs) (searchFilesResult, error) {
		w, err := call.Open(ctx, args.Workspace, args.Path, tools.ForReading)
		if err != nil {
			return searchFilesResult{}, err
		}
		scope := workspace.Scope{Path: args.Path, IncludeIgnored: args.IncludeIgnored}
		// No more files are kept than could fit in a reply, if each were as short as can be.
		const shortestMatch = len(`{"path":"a"}`)
		page := search.Page{Offset: args.Offset, Limit: min(args.Limit, w.Limits.PageBytes/shortestMatch+1)}
		if args.filterArgs != (filterArgs{}) {
			return searchByFilter(ctx, w, scope, args, page)
		}
		return searchByName(ctx, w, scope, args.Pattern, page)
	})
}

func searchByName(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, pattern string, page search.Page,
) (searchFilesResult, error) {
	if pattern == "" {
		return searchFilesResult{}, fault.New(fault.InvalidArgument,
			`pattern is required, unless there is a size, a date or sort. Use "*" for every file.`)
	}
	found, err := search.Names(ctx, w, scope, pattern, page)
	matches := tools.Map(found.Items, func(path string) fileMatch { return fileMatch{Path: path} })
	var note tools.Notes
	note.AddIf(found.Total == 0, `Only files match. For what is in folders of some name, end the pattern with "/".`)
	return tools.Fit(w.Limits.PageBytes, len(matches), func(n int) searchFilesResult {
		return searchFilesResult{
			Matches:      matches[:n],
			TotalMatched: found.Total,
			searchStatus: statusOf(found, page.Offset, n, note),
		}
	}), err
}

func searchByFilter(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, args searchFilesArgs, page search.Page,
) (searchFilesResult, error) {
	filter, err := args.filter()
	if err != nil {
		return searchFilesResult{}, err
	}
	found, err := search.Files(ctx, w, scope, cmp.Or(args.Pattern, "*"), filter, page)
	matches := tools.Map(found.Items, func(file search.File) fileMatch { return fileMatch{Path: file.Path} })
	files := tools.Map(found.Items, func(file search.File) filteredFile {
		return filteredFile{Path: file.Path, Size: file.Size, Mtime: tools.Timestamp(file.Modified)}
	})
	return tools.Fit(w.Limits.PageBytes, len(files), func(n int) searchFilesResult {
		return searchFilesResult{
			Matches:      matches[:n],
			Files:        files[:n],
			TotalMatched: found.Total,
			searchStatus: statusOf(found, page.Offset, n, nil),
		}
	}), err
}

// filter checks the arguments. Bounds that no file could meet are an error, since an empty
// result would look like an answer.
func (a filterArgs) filter() (search.Filter, error) {
	after, before, err := tools.ParsePeriod("modifiedAfter", a.ModifiedAfter, "modifiedBefore", a.ModifiedBefore)
	if err != nil {
		return search.Filter{}, err
	}
	if a.MinBytes != nil && a.MaxBytes != nil && *a.MinBytes > *a.MaxBytes {
		return search.Filter{}, fault.New(fault.InvalidArgument, "minBytes is more than maxBytes. Swap them.")
	}
	return search.Filter{MinBytes: a.MinBytes, MaxBytes: a.MaxBytes, After: after, Before: before, Order: a.Sort}, nil
}
