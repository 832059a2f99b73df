package drivetools

import (
	"context"
	"errors"
	"sync"

	"remit/internal/policy"
	"remit/internal/tools"
	"remit/internal/tree"
	"remit/internal/workspace"
)

type listFolderArgs struct {
	tools.WorkspaceArg
	FolderID   string `json:"folder_id"`
	Recursive  bool   `json:"recursive"`
	MaxResults int    `json:"max_results" default:"100" min:"1" max:"100000"`
	PageToken  string `json:"page_token"`
}

func driveListFolder() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "drive_list_folder",
		Title:       "List Drive folder",
		Kinds:       []policy.Kind{policy.Drive},
		Description: "List a Drive folder, by default the workspace's root, with ids and checksums.",
	}, func(ctx context.Context, call *tools.Call, args listFolderArgs) (none driveFilesResult, err error) {
		from, err := parsePageToken(args.PageToken)
		if err != nil {
			return none, err
		}
		resumed := call.Workspaces
		resumed.Resume = from.From
		w, err := call.OpenAmong(ctx, resumed, args.Workspace, tools.PathOfID(args.FolderID), tools.ForReading)
		if err != nil {
			return none, err
		}

		// No more entries are read than could fit in a page, if each were as short as can be.
		const shortestEntry = len(`{"name":"a","parents":[]}`)
		limit := min(args.MaxResults, w.Limits.PageBytes/shortestEntry+1)
		listing, err := w.List(ctx, tools.PathOfID(args.FolderID), from.Skip, limit+1)
		var note tools.Notes
		if err == nil && args.Recursive {
			listing.Entries, note, err = listRecursive(ctx, w, listing.Path, from.Skip, limit+1)
		}
		timedOut := errors.Is(err, context.DeadlineExceeded) && args.Recursive
		if err != nil && !timedOut {
			return none, err
		}

		note.AddIf(timedOut, "Time ran out. Go on with next_page_token.")
		if listing.Total == 0 && !timedOut {
			note.Add(call.VisibilityNote(w))
		}
		files := tools.Map(listing.Entries, driveFileOf)
		suspend := sync.OnceValue(w.Suspend)
		return tools.Fit(w.Limits.PageBytes, min(limit, len(files)), func(n int) driveFilesResult {
			page := driveFilesResult{Files: files[:n], Truncated: timedOut || n < len(files), Note: note.String()}
			if page.Truncated {
				page.NextPageToken = pageToken{From: suspend(), Skip: from.Skip + n}.String()
			}
			return page
		}), nil
	})
}

// listRecursive returns about limit of the items under a folder at any depth, in order of path, after
// the first skip.
func listRecursive(
	ctx context.Context, w *workspace.Workspace, folder string, skip, limit int,
) (found []workspace.Listed, note tools.Notes, err error) {
	describe := func(ctx context.Context, items []workspace.Item) []workspace.Listed {
		return tools.Map(items, func(item workspace.Item) workspace.Listed {
			info, err := item.Stat(ctx)
			if err != nil {
				info = tree.Info{Kind: item.Kind}
			}
			return workspace.Listed{Path: item.Path, Info: info}
		})
	}
	collect := func(batch []workspace.Listed) bool {
		passed := min(skip, len(batch))
		found = append(found, batch[passed:]...)
		skip -= passed
		return len(found) < limit
	}
	scope := workspace.Scope{Path: folder, IncludeIgnored: true, Folders: true}
	skipped, err := workspace.Walk(ctx, w, scope, describe, collect)
	note.AddUnread(skipped, "folder")
	return found, note, err
}
