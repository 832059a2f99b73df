package tesseract

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"remit/internal/document/pdf/pdftest"
)

func TestTheProgramIsGivenEveryPixelAsItIs(t *testing.T) {
	for _, size := range []image.Point{image.Pt(1, 1), image.Pt(701, 303)} {
		want := pdftest.Print(size, 40, "Total\t18.39")
		decoded, err := png.Decode(bytes.NewReader(bitmap{width: size.X, height: size.Y, pixels: want.Pix}.encode()))
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := decoded.(*image.Gray); !ok || got.Rect != want.Rect || !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("a page of %v came back changed", size)
		}
	}
}
