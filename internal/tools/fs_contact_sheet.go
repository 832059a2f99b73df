package tools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"golang.org/x/sync/errgroup"

	"remit/internal/document"
	"remit/internal/document/worker"
	"remit/internal/fault"
	"remit/internal/search"
	"remit/internal/tree"
	"remit/internal/workspace"
)

const (
	maxTiles   = 48
	imageNames = "*.{png,jpg,jpeg,gif,webp,bmp,tif,tiff}"
)

type contactSheetArgs struct {
	where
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

func fsContactSheet() Tool {
	return declare(Tool{
		Name:        "fs_contact_sheet",
		Description: "Look at up to 48 images at once, as one sheet of numbered thumbnails. Give paths, or a directory and perhaps a glob.",
	}, func(ctx context.Context, call *Call, args contactSheetArgs) (contactSheetResult, error) {
		w, err := call.open(args.where, cmp.Or(args.Directory, strings.Join(args.Paths, ", ")), false)
		if err != nil {
			return contactSheetResult{}, err
		}
		paths, total, err := args.choose(ctx, w)
		if err != nil {
			return contactSheetResult{}, err
		}
		items, tiles := call.thumbnails(ctx, w, paths, args.Cell)
		columns := min(cmp.Or(args.Columns, int(math.Ceil(math.Sqrt(float64(len(tiles)))))), len(tiles))
		sheet, err := call.Documents.Sheet(ctx, tiles, args.Cell, columns)
		call.attach(sheet)
		next := pageOf(args.Offset, len(paths), total).NextOffset
		return contactSheetResult{items, columns, (len(tiles) + columns - 1) / columns, total - len(paths), next}, err
	})
}

// choose returns the files to show, and how many were asked for.
func (a contactSheetArgs) choose(ctx context.Context, w *workspace.Workspace) (paths []string, total int, err error) {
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
	found, err := search.Names(ctx, w, scope, cmp.Or(a.Glob, imageNames), search.Page{Offset: a.Offset, Limit: maxTiles})
	if err = cmp.Or(err, ctx.Err()); err == nil && len(found.Items) == 0 {
		err = fault.New(fault.NotFound, "No image is there. Check directory and glob with fs_search_files.")
	}
	return found.Items, found.Total, err
}

// thumbnails renders each file that it can, a few at a time.
func (c *Call) thumbnails(ctx context.Context, w *workspace.Workspace, paths []string, cell int) ([]sheetItem, []document.Tile) {
	items, tiles := make([]sheetItem, len(paths)), make([]document.Tile, len(paths))
	var rendering errgroup.Group
	rendering.SetLimit(worker.Size / 2)
	for i, path := range paths {
		items[i], tiles[i].Label = sheetItem{Index: i + 1, Path: fmt.Sprintf("%.300s", path), Status: "ok"}, fmt.Sprint(i+1, " ", tree.Name(path))
		fail := func(err error) { items[i].Status, items[i].Error = "failed", fmt.Sprintf("%.200s", fault.From(err)) }
		f, err := c.openFile(w, path)
		if err != nil {
			fail(err)
			continue
		}
		rendering.Go(func() error {
			defer f.Close()
			image, err := f.documents.Image(ctx, f.File, document.ImageOptions{MaxDim: cell})
			if tiles[i].Data = image.Data; err != nil {
				fail(err)
			}
			return nil
		})
	}
	_ = rendering.Wait() // each failure is in its item
	return items, tiles
}
