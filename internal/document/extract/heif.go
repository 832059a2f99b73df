package extract

import (
	"context"
	"io"

	"remit/internal/document"
	"remit/internal/document/heif"
	"remit/internal/document/picture"
	"remit/internal/document/worker"
	"remit/internal/fault"
	"remit/internal/tree"
)

// doOnHEIF has an outside program decode a HEIC or AVIF file, and then runs a request on one frame of the
// result. It also returns the file's description. The caller holds one of the service's cores.
func (r Reader) doOnHEIF(
	ctx context.Context, f *File, request worker.Request,
) (worker.Result, document.Picture, error) {
	described, err := r.Describe(ctx, f)
	if err != nil {
		return worker.Result{}, described, err
	}
	decoded, err := r.decodeHEIF(ctx, f, described)
	if err != nil {
		return worker.Result{}, described, err
	}
	described.Frames = len(decoded.Pictures)
	if request.Image.Frame >= described.Frames {
		return worker.Result{}, described, fault.New(fault.InvalidArgument,
			"The image has no frame %d. Ask for one from 0 to %d.", request.Image.Frame, described.Frames-1)
	}

	data := decoded.Pictures[request.Image.Frame]
	request.Image.Frame = 0
	request.IgnoreEXIF = decoded.Upright
	r.limits.MaxDocumentBytes = max(r.limits.MaxDocumentBytes, int64(len(data))) // that limit is for the file itself
	result, err := r.do(ctx, bitmapFile(data), request)
	return result, described, err
}

// bitmapFile returns a picture that the decoder made as a file in memory.
func bitmapFile(data []byte) *File {
	return &File{Reader: tree.InMemory(data, tree.Info{Size: int64(len(data))}), Kind: document.Bitmap}
}

// decodeHEIF runs the decoder on a file, unless its headers say that it is too large.
func (r Reader) decodeHEIF(ctx context.Context, f *File, described document.Picture) (heif.Decoded, error) {
	if err := picture.CheckSize(described, r.parserLimits()); err != nil {
		return heif.Decoded{}, err
	}
	decoder, missing := r.service.HEIFDecoder()
	if missing != "" {
		return heif.Decoded{}, fault.Mark(fault.New(fault.UnsupportedFormat, "%s", missing), ErrNoProgram)
	}
	content := make([]byte, f.Info().Size)
	if _, err := io.ReadFull(io.NewSectionReader(f, 0, f.Info().Size), content); err != nil {
		return heif.Decoded{}, err
	}
	return heif.Decode(ctx, r.service.runner, decoder, content, described)
}

// heifImage is Image for a HEIC or AVIF file.
func (r Reader) heifImage(ctx context.Context, f *File, options document.ImageOptions) (document.Image, error) {
	ctx, release, err := r.takeCore(ctx)
	if err != nil {
		return document.Image{}, err
	}
	defer release()
	result, described, err := r.doOnHEIF(ctx, f, worker.Request{Op: worker.RenderImage, Image: options})
	result.Image.Source.Format = described.Format
	result.Image.Source.Frames = described.Frames
	return result.Image, err
}
