package tesseract

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"slices"

	"remit/internal/document"
)

// Shades of grey, of which 255 is white.
const (
	inkShade   = 128 // anything darker is ink
	paperShade = 215 // anything lighter is paper
)

// pgmHeader is the start of a binary PGM file, given its width and height.
const pgmHeader = "P5\n%d %d\n255\n"

// A bitmap is a page in shades of grey.
type bitmap struct {
	width, height int
	pixels        []byte
	dpi           int // 0 if it is not known
}

// newBitmap checks a scan, which is untrusted since a worker made it.
func newBitmap(scan document.Scan) (bitmap, error) {
	const maxSide = 1<<15 - 1
	b := bitmap{dpi: scan.DPI}
	rest := bytes.NewBuffer(scan.Data)
	_, err := fmt.Fscanf(rest, pgmHeader, &b.width, &b.height)
	b.pixels = rest.Bytes()
	if err != nil || min(b.width, b.height) < 1 || max(b.width, b.height) > maxSide ||
		len(b.pixels) != b.width*b.height {
		return bitmap{}, errors.New("the worker drew a malformed page")
	}
	return b, nil
}

// turned returns the page turned clockwise by some right angles.
func (b bitmap) turned(quarters int) bitmap {
	for range quarters {
		pixels := make([]byte, len(b.pixels))
		for y := range b.height {
			for x, shade := range b.pixels[y*b.width:][:b.width] {
				pixels[x*b.height+b.height-1-y] = shade
			}
		}
		b = bitmap{width: b.height, height: b.width, pixels: pixels, dpi: b.dpi}
	}
	return b
}

// darkerThan counts the pixels that are darker than a shade.
func darkerThan(shade byte, pixels []byte) (count int) {
	for _, pixel := range pixels {
		if pixel < shade {
			count++
		}
	}
	return count
}

// isMostlyPaper tells a printed page from a photograph of something else.
func (b bitmap) isMostlyPaper() bool { return darkerThan(paperShade, b.pixels) < len(b.pixels)/4 }

// without returns the page with the words that were read with fair confidence rubbed out.
func (b bitmap) without(words []word) bitmap {
	const (
		margin = 3 // pixels
		white  = 255
	)
	b.pixels = slices.Clone(b.pixels)
	for _, w := range words {
		if w.confidence < fairConfidence {
			continue
		}
		box := w.box.Inset(-margin).Intersect(image.Rect(0, 0, b.width, b.height))
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				b.pixels[y*b.width+x] = white
			}
		}
	}
	return b
}

// ink counts the page's dark pixels.
func (b bitmap) ink() int { return darkerThan(inkShade, b.pixels) }
