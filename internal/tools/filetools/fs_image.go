package filetools

import (
	"context"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type imageArgs struct {
	fileview.Args
	Frame     int    `json:"frame" min:"0" doc:"Or a PDF's page, from 0"`
	FitMaxDim int    `json:"fitMaxDim" min:"1" max:"65535"`
	Format    string `json:"format" enum:"png,jpeg"`
	Member    string `json:"member"`
}

type imageResult struct {
	Path string `json:"path"`
	fileview.Image
	SHA256 string `json:"sha256"`
}

func fsImage(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_image",
		Title:       "View image",
		Description: "Look at an image or a PDF's page, such as a scan, upright and shrunk to fit.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args imageArgs,
	) (result imageResult, err error) {
		if args.Member != "" {
			f, err = fileview.OpenMember(ctx, call, f, args.Member)
			if err != nil {
				return result, err
			}
			defer f.Close()
		}
		result.Path = f.Path
		result.Image, err = fileview.AttachImage(ctx, call, f, document.ImageOptions{
			Frame:  args.Frame,
			MaxDim: args.FitMaxDim,
			Format: args.Format,
		})
		if err != nil {
			return result, err
		}
		result.SHA256, err = f.Hash(ctx)
		return result, err
	}))
}
