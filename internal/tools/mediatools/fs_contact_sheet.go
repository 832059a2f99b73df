package mediatools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/document/worker"
	"remit/internal/fault"
	"remit/internal/read/search"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
	"remit/internal/tree"
	"remit/internal/workspace"
)

const (
	maxTiles   = 48
	imageNames = "*.{png,jpg,jpeg,gif,webp,bmp,tif,tiff,heic,heif,hif,avif}"
)

type contactSheetArgs struct {
	tools.WorkspaceArg
	Paths     []string `json:"paths" max:"48"`
	Directory string   `json:"directory"`
	Glob      string   `json:"glob" doc:"By default, the folder's own images"`
	Offset    int      `json:"offset" min:"0"`
	Cell      int      `json:"cell" default:"256" min:"16" max:"1024" doc:"Pixels"`
	Columns   int      `json:"columns" min:"1" max:"48"`
}

type contactSheetResult struct {
	Items      []sheetItem `json:"items"`
	Columns    int         `json:"columns"`
	Rows       int         `json:"rows"`
	Omitted    int         `json:"omitted"`
	NextOffset int         `json:"nextOffset,omitempty"`
	Note       string      `json:"note,omitempty"`
}

type sheetItem struct {
	Index  int    `json:"index"`
	Path   string `json:"path"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

func fsContactSheet(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_contact_sheet",
		Title: "View thumbnails",
		Description: "Look at up to 48 images at once, as one sheet of numbered thumbnails. " +
			"Give paths, or a folder as directory, and perhaps a glob.",
	}, func(ctx context.Context, call *tools.Call, args contactSheetArgs) (contactSheetResult, error) {
		target := args.Directory
		if len(args.Paths) > 0 {
			target = tools.SubjectOfMany(args.Paths)
		}
		w, err := call.Open(ctx, args.Workspace, target, tools.ForReading)
		if err != nil {
			return contactSheetResult{}, err
		}

		found, err := args.selectFiles(ctx, w)
		if err != nil {
			return contactSheetResult{}, err
		}
		paths, total := found.Items, found.Total
		online := found.NotSearched.Online()
		items, tiles := thumbnails(ctx, call, documents, w, paths, args, &online)
		var note tools.Notes
		note.AddNotSearched(online)
		square := int(math.Ceil(math.Sqrt(float64(len(tiles)))))
		columns := min(cmp.Or(args.Columns, square), len(tiles))
		sheet, err := documents.WithLimits(call.Limits()).Sheet(ctx, tiles, args.Cell, columns)
		call.AttachImage(sheet)
		next := tools.PageOf(args.Offset, len(paths), total).NextOffset
		return contactSheetResult{
			Items:      items,
			Columns:    columns,
			Rows:       (len(tiles) + columns - 1) / columns,
			Omitted:    total - len(paths),
			NextOffset: next,
			Note:       note.String(),
		}, err
	})
}

// selectFiles returns the files to show, and how many there are in all.
func (a contactSheetArgs) selectFiles(
	ctx context.Context, w *workspace.Workspace,
) (found search.Found[string], err error) {
	if len(a.Paths) > 0 {
		if a.Directory != "" || a.Glob != "" || a.Offset != 0 {
			err = fault.New(fault.InvalidArgument, "Give either paths, or directory with glob and offset.")
		}
		return search.Found[string]{Items: a.Paths, Total: len(a.Paths)}, err
	}
	scope := workspace.Scope{Path: a.Directory}
	if a.Glob == "" {
		scope.MaxDepth = 1
	}
	found, err = search.Names(ctx, w, scope, cmp.Or(a.Glob, imageNames),
		search.Page{Offset: a.Offset, Limit: maxTiles})
	err = cmp.Or(err, ctx.Err())
	if err == nil && len(found.Items) == 0 {
		note := tools.Notes{"No image is there. Check directory and glob with fs_search_files."}
		note.AddNotSearched(found.NotSearched.Online())
		err = fault.New(fault.NotFound, "%s", note)
	}
	return found, err
}

// thumbnails renders each file that it can, a few at a time, and records each in the audit entry. It adds
// to online the files that it does not download, which are those that the caller did not name.
func thumbnails(
	ctx context.Context,
	call *tools.Call,
	documents *extract.Service,
	w *workspace.Workspace,
	paths []string,
	args contactSheetArgs,
	online *search.NotSearched,
) ([]sheetItem, []document.Tile) {
	open := fileview.Open
	if len(args.Paths) == 0 {
		open = fileview.OpenFound
	}
	tiles := make([]document.Tile, len(paths))
	files := make([]fileview.File, len(paths))
	failures := make([]error, len(paths))
	var rendering errgroup.Group
	rendering.SetLimit(worker.MaxConcurrent / 2)
	for i, path := range paths {
		tiles[i].Label = fmt.Sprint(i+1, " ", tree.Name(path))
		if len(args.Paths) == 0 && !w.Features().Remote {
			path = "./" + path // a walk found this path, so a leading ~ is a real folder's name
		}
		files[i], failures[i] = open(ctx, call, documents, w, path)
		if errors.Is(failures[i], tree.ErrOnlineOnly) {
			online.Add(search.OnlineOnly, paths[i])
		}
		if failures[i] != nil {
			continue
		}
		rendering.Go(func() error {
			defer files[i].Close()
			image, err := files[i].Documents.Image(ctx, files[i].File, document.ImageOptions{MaxDim: args.Cell})
			tiles[i].Data = image.Data
			failures[i] = err
			return nil
		})
	}

	_ = rendering.Wait() // each failure is in failures

	items := make([]sheetItem, len(paths))
	for i, path := range paths {
		items[i] = sheetItem{Index: i + 1, Path: fmt.Sprintf("%.300s", path), Status: "ok"}
		if failures[i] == nil {
			fileview.Record(call, files[i])
			continue
		}
		failure := fault.From(failures[i])
		items[i].Status = "failed"
		items[i].Error = fmt.Sprintf("%.200s", failure)
		call.RecordWithheld(w, path, failure.Code)
	}
	return items, tiles
}
