package mediatools

import (
	"cmp"
	"context"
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
	Glob      string   `json:"glob" doc:"By default, the directory's own images"`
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
			"Give paths, or a directory and perhaps a glob.",
	}, func(ctx context.Context, call *tools.Call, args contactSheetArgs) (contactSheetResult, error) {
		target := args.Directory
		if len(args.Paths) > 0 {
			target = tools.SubjectOfMany(args.Paths)
		}
		w, err := call.Open(ctx, args.Workspace, target, tools.ForReading)
		if err != nil {
			return contactSheetResult{}, err
		}

		paths, total, err := args.selectFiles(ctx, w)
		if err != nil {
			return contactSheetResult{}, err
		}
		items, tiles := thumbnails(ctx, call, documents, w, paths, args)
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
		}, err
	})
}

// selectFiles returns the files to show, and how many there are in all.
func (a contactSheetArgs) selectFiles(
	ctx context.Context, w *workspace.Workspace,
) (paths []string, total int, err error) {
	if len(a.Paths) > 0 {
		if a.Directory != "" || a.Glob != "" || a.Offset != 0 {
			err = fault.New(fault.InvalidArgument, "Give either paths, or directory with glob and offset.")
		}
		return a.Paths, len(a.Paths), err
	}
	scope := workspace.Scope{Path: a.Directory}
	if a.Glob == "" {
		scope.MaxDepth = 1
	}
	found, err := search.Names(ctx, w, scope, cmp.Or(a.Glob, imageNames),
		search.Page{Offset: a.Offset, Limit: maxTiles})
	err = cmp.Or(err, ctx.Err())
	if err == nil && len(found.Items) == 0 {
		err = fault.New(fault.NotFound, "No image is there. Check directory and glob with fs_search_files.")
	}
	return found.Items, found.Total, err
}

// thumbnails renders each file that it can, a few at a time, and records each in the audit entry.
func thumbnails(
	ctx context.Context,
	call *tools.Call,
	documents *extract.Service,
	w *workspace.Workspace,
	paths []string,
	args contactSheetArgs,
) ([]sheetItem, []document.Tile) {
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
		files[i], failures[i] = fileview.Open(ctx, call, documents, w, path)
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
