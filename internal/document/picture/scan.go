package picture

import (
	"fmt"
	"image"
	"io"
	"math"

	"remit/internal/document"
)

const (
	// MaxScanPixels is the most pixels that a scan has. It is enough for a phone's photograph, or for a page
	// of US Legal at 300 dots to the inch.
	MaxScanPixels = 12 << 20
	// MaxScanSide keeps a scan's coordinates within the 16 bits that tesseract has for them.
	MaxScanSide = 30_000
)

// Scan decodes one frame of a picture for text recognition. With ignoreEXIF, the pixels are taken to be
// upright as they are stored.
func Scan(src *io.SectionReader, index int, ignoreEXIF bool, limits document.Limits) (document.Scan, error) {
	_, img, o, err := decode(src, index, ignoreEXIF, limits)
	if err != nil {
		return document.Scan{}, err
	}
	canvas := shrink(img, Fit(img.Bounds().Size(), MaxScanSide, MaxScanPixels))
	whiten(canvas)
	return PrepareScan(toGray(o.apply(canvas)), 0), nil
}

// toGray converts an opaque image whose top left corner is at the origin.
func toGray(src *image.RGBA) *image.Gray {
	dst := image.NewGray(src.Rect)
	for i := range dst.Pix {
		p := src.Pix[4*i:][:3]
		dst.Pix[i] = byte((77*int(p[0]) + 150*int(p[1]) + 29*int(p[2])) >> 8) // the weights of ITU-R BT.601
	}
	return dst
}

// PrepareScan makes a page as tesseract reads it best: dark on even white, with level lines, letters that
// are not tiny, and no ruled lines. The page's rows must have no padding, and it is changed. dpi is 0 if it
// is not known.
func PrepareScan(page *image.Gray, dpi int) document.Scan {
	const (
		thinStroke  = 2.2 // in pixels; letters with thinner strokes are enlarged
		idealStroke = 3.5
		maxScale    = 3
	)
	grid := tiles(page)
	if isLightOnDark(grid) {
		for i, shade := range page.Pix {
			page.Pix[i] = white - shade
		}
		grid = tiles(page)
	}
	evenOutPaper(page, grid)

	stroke := strokeWidth(page)
	scale := 1.0
	if stroke < thinStroke {
		size := page.Rect.Size()
		room := min(math.Sqrt(MaxScanPixels/float64(area(size))), MaxScanSide/float64(max(size.X, size.Y)))
		scale = max(1, min(idealStroke/stroke, maxScale, room))
	}
	page = transform(page, lineAngle(page), scale)
	eraseRules(page, stroke*scale)

	header := fmt.Appendf(nil, "P5\n%d %d\n255\n", page.Rect.Dx(), page.Rect.Dy())
	return document.Scan{Data: append(header, page.Pix...), DPI: int(float64(dpi) * scale)}
}
