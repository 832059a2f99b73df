package filetools

import (
	"cmp"
	"context"
	"fmt"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/read/duplicates"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tree"
	"remit/internal/workspace"
)

type duplicatesArgs struct {
	tools.FolderArgs
	Strategy       duplicates.Strategy `json:"strategy" default:"checksum" enum:"checksum,metadata,similar"`
	Recursive      bool                `json:"recursive"`
	Limit          int                 `json:"limit" default:"50" min:"1" max:"100000"`
	Offset         int                 `json:"offset" min:"0"`
	FileOffset     int                 `json:"file_offset" min:"0"`
	IncludeIgnored bool                `json:"include_ignored"`
}

type duplicatesResult struct {
	Strategy         duplicates.Strategy `json:"strategy"`
	Scanned          int                 `json:"scanned"`
	Compared         int                 `json:"compared,omitempty"`
	Pending          int                 `json:"pending,omitempty"`
	TotalGroups      int                 `json:"total_groups"`
	WastedBytes      int64               `json:"wasted_bytes"`
	Groups           []duplicateGroup    `json:"groups"`
	Unscannable      []unscannableFile   `json:"unscannable"`
	TotalUnscannable int                 `json:"total_unscannable,omitempty"`
	Skipped          int                 `json:"skipped,omitempty"`
	Truncated        bool                `json:"truncated"`
	NextOffset       int                 `json:"next_offset,omitempty"`
	NextFileOffset   int                 `json:"next_file_offset,omitempty"`
	TimedOut         bool                `json:"timed_out,omitempty"`
	Note             string              `json:"note,omitempty"`
}

type duplicateGroup struct {
	Reason     string          `json:"reason"`
	Confidence string          `json:"confidence"`
	Key        string          `json:"key"`
	Files      []duplicateFile `json:"files"`
}

type duplicateFile struct {
	Workspace    string `json:"workspace,omitempty"`
	Path         string `json:"path"`
	Name         string `json:"name"`
	Size         int64  `json:"size"`
	ModifiedTime string `json:"modified_time"`
	ID           string `json:"id,omitempty"`
	Width        int    `json:"width,omitempty"`
	Height       int    `json:"height,omitempty"`
}

type unscannableFile struct {
	Workspace string `json:"workspace,omitempty"`
	Path      string `json:"path"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	FileID    string `json:"file_id,omitempty"`
}

func findDuplicates(documents *extract.Service, finder *duplicates.Finder) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "find_duplicates",
		Title: "Find duplicates",
		Description: "Group identical files, oldest first, most wasted space first. " +
			"metadata only guesses, by name and size; similar, by how pictures look. " +
			"Subfolders need recursive. workspace * compares all.",
	}, func(ctx context.Context, call *tools.Call, args duplicatesArgs) (duplicatesResult, error) {
		workspaces, path, leftOut, err := openForDuplicates(ctx, call, args.FolderArgs)
		if err != nil {
			return duplicatesResult{}, err
		}
		found, err := finder.FindAcross(ctx, workspaces, duplicates.Query{
			Path:           path,
			Recursive:      args.Recursive,
			IncludeIgnored: args.IncludeIgnored,
			Strategy:       args.Strategy,
			Pictures:       documents.WithLimits(call.Limits()),
		})
		if err != nil {
			return duplicatesResult{}, err
		}
		for _, unlisted := range found.Unlisted {
			leftOut.AddLeftOut(unlisted.Workspace, unlisted.Err)
		}
		budget := call.Limits().PageBytes
		return duplicatesPage(found, duplicatesSummary(found, args, leftOut, budget), args, budget), nil
	})
}

// openForDuplicates opens the one workspace that in names, or for "*" all of them, with a note on each that
// is left out.
func openForDuplicates(
	ctx context.Context, call *tools.Call, in tools.FolderArgs,
) (workspaces []*workspace.Workspace, path string, leftOut tools.Notes, err error) {
	if in.Workspace != tools.AllWorkspaces {
		w, path, err := call.OpenFolder(ctx, in, tools.ForReading)
		return []*workspace.Workspace{w}, path, nil, err
	}
	workspaces, leftOut, err = call.OpenAll(ctx)
	if err == nil && (in.FolderID != "" || cmp.Or(in.Path, tree.Root) != tree.Root) {
		err = fault.New(fault.InvalidArgument,
			`workspace "*" starts at the root of each. Leave out path and folder_id, or name one workspace.`)
	}
	return workspaces, tree.Root, leftOut, err
}

// workspaceOf returns the workspace to show for a file, which is "" unless the call compares them all.
func (a duplicatesArgs) workspaceOf(file duplicates.File) string {
	if a.Workspace == tools.AllWorkspaces {
		return file.Workspace
	}
	return ""
}

// duplicatesPage fits whole groups in a page. A group too large for a page has
// one to itself, so that next_offset always moves on.
func duplicatesPage(found duplicates.Report, base duplicatesResult, args duplicatesArgs, budget int) duplicatesResult {
	wanted := tools.First(tools.Skip(found.Groups, args.Offset), args.Limit)
	groups := tools.Map(wanted, func(group duplicates.Group) duplicateGroup {
		return groupOf(group, args)
	})
	if len(groups) == 0 {
		return base
	}

	first := groups[0]
	first.Files = tools.Skip(first.Files, args.FileOffset)
	groups[0] = first
	page := tools.Fit(budget, len(groups), func(n int) duplicatesResult {
		result := base
		end := tools.PageOf(args.Offset, n, len(found.Groups))
		result.Groups = groups[:n]
		result.Truncated = base.Truncated || end.Truncated
		result.NextOffset = end.NextOffset
		return result
	})
	if len(page.Groups) > 1 {
		return page
	}

	return tools.Fit(budget, len(first.Files), func(n int) duplicatesResult {
		if n == len(first.Files) {
			return page
		}
		result := page
		result.Groups = []duplicateGroup{{
			Reason:     first.Reason,
			Confidence: first.Confidence,
			Key:        first.Key,
			Files:      first.Files[:n],
		}}
		result.Truncated = true
		result.NextFileOffset = args.FileOffset + n
		var note tools.Notes
		note.Add(page.Note)
		note.Add(fmt.Sprintf("This group has %s. For the rest pass offset %d and file_offset %d.",
			text.Count(len(first.Files)-n, "more file"), args.Offset, result.NextFileOffset))
		result.Note = note.String()
		return result
	})
}

// duplicatesSummary returns what every page says, starting with note. Unscannable files get a
// quarter of it at most.
func duplicatesSummary(found duplicates.Report, args duplicatesArgs, note tools.Notes, budget int) duplicatesResult {
	all := tools.Map(found.Unscannable, func(file duplicates.Unscannable) unscannableFile {
		return unscannableFile{
			Workspace: args.workspaceOf(file.File),
			Path:      file.Path,
			Name:      file.Name(),
			Reason:    file.Reason,
			FileID:    file.ID,
		}
	})
	shown := tools.Fit(budget/4, len(all), func(n int) []unscannableFile { return all[:n] })
	note.AddIf(args.Strategy == duplicates.Similar && len(found.Groups) > 0,
		"These pictures only look alike, and may differ in ways that matter, so wasted_bytes counts none. "+
			"Have the person look at them before any is removed.")
	note.AddIf(args.Workspace == tools.AllWorkspaces && !args.Recursive,
		"Only the top folder of each workspace was compared. Pass recursive: true for the rest.")
	note.AddIf(found.TimedOut && found.Listed,
		"Time ran out, so this is partial. Repeat the call to carry on from what was read.")
	note.AddIf(found.TimedOut && !found.Listed,
		"Time ran out before all files were listed, so this is partial. Ask for a smaller path.")
	note.AddUnread(found.Skipped, "folder")
	note.AddIf(found.Parts > 0,
		"Files inside packages, such as .app or .photoslibrary, and files named ._* are parts of other items, "+
			"and were not compared. Give a package as the path to look inside it.")
	note.AddNotSearched(found.Online)
	note.AddIf(len(shown) < len(all),
		"Only the first unscannable files are listed. Ask for a smaller path to see others.")
	result := duplicatesResult{
		Strategy:         args.Strategy,
		Scanned:          found.Scanned,
		Compared:         found.Compared,
		Pending:          found.Pending,
		TotalGroups:      len(found.Groups),
		Groups:           []duplicateGroup{},
		Unscannable:      shown,
		TotalUnscannable: len(all),
		Skipped:          found.Skipped,
		Truncated:        found.TimedOut,
		TimedOut:         found.TimedOut,
		Note:             note.String(),
	}

	if args.Strategy != duplicates.Similar {
		for _, group := range found.Groups {
			result.WastedBytes += group.Wasted()
		}
	}
	return result
}

func groupOf(group duplicates.Group, args duplicatesArgs) duplicateGroup {
	shown := duplicateGroup{Reason: "same content", Confidence: "exact", Key: group.Key}
	switch args.Strategy {
	case duplicates.Metadata:
		shown.Reason, shown.Confidence = "same title, size and type", "heuristic"
	case duplicates.Similar:
		shown.Reason, shown.Confidence = "pictures that look alike", "heuristic"
	}
	shown.Files = tools.Map(group.Files, func(file duplicates.File) duplicateFile {
		return duplicateFile{
			Workspace:    args.workspaceOf(file),
			Path:         file.Path,
			Name:         file.Name(),
			Size:         file.Size,
			ModifiedTime: tools.Timestamp(file.Modified),
			ID:           file.ID,
			Width:        file.Width,
			Height:       file.Height,
		}
	})
	return shown
}
