package picture

import (
	"image"
	"math"
	"slices"
)

// Shades of grey.
const (
	white    = 255
	inkShade = 160 // on white paper, anything darker is ink
	// faintShade also takes in pale lines, and the blurred edges of dark ones.
	faintShade = 215
)

// tileSide is the side in pixels of the squares over which the paper's shade is taken to be even.
const tileSide = 24

// A tile summarises the shades of one square of a page.
type tile struct {
	darkest, lightest byte
	sum, count        int
}

// tiles divides a page into squares, row by row.
func tiles(page *image.Gray) [][]tile {
	grid := make([][]tile, (page.Rect.Dy()+tileSide-1)/tileSide)
	for y := range page.Rect.Dy() {
		if y%tileSide == 0 {
			grid[y/tileSide] = slices.Repeat([]tile{{darkest: white}}, (page.Stride+tileSide-1)/tileSide)
		}
		row := row(page, y)
		for column := range grid[y/tileSide] {
			t := grid[y/tileSide][column]
			for _, shade := range row[column*tileSide : min((column+1)*tileSide, len(row))] {
				t.darkest = min(t.darkest, shade)
				t.lightest = max(t.lightest, shade)
				t.sum += int(shade)
				t.count++
			}
			grid[y/tileSide][column] = t
		}
	}
	return grid
}

func row(page *image.Gray, y int) []byte { return page.Pix[y*page.Stride:][:page.Stride] }

// isLightOnDark reports whether most of a page's marks are lighter than their background, as on a dark
// screen. A mark covers less of its tile than the background does, so the mean lies nearer the background.
func isLightOnDark(grid [][]tile) bool {
	const minContrast = 80
	var lightMarks, darkMarks int
	for _, tiles := range grid {
		for _, t := range tiles {
			contrast := int(t.lightest - t.darkest)
			mean := t.sum / t.count
			switch {
			case contrast < minContrast:
			case mean < int(t.darkest)+contrast*2/5:
				lightMarks++
			case mean > int(t.darkest)+contrast*3/5:
				darkMarks++
			}
		}
	}
	return lightMarks > 2*darkMarks
}

// evenOutPaper brightens each part of a page until its paper is white, which removes shadows and tints.
// Tesseract tells ink from paper by one threshold for the whole page. grid is the page's tiles.
func evenOutPaper(page *image.Gray, grid [][]tile) {
	const darkestPaper = 64 // anything darker is a large mark, and is not brightened to white
	columns := len(grid[0])
	gains := make([]float32, columns) // for the current row of pixels, at the middle of each tile
	for y := range page.Rect.Dy() {
		above, below, share := neighbours(y, len(grid))
		for column := range gains {
			paper := float32(grid[above][column].lightest)*(1-share) + float32(grid[below][column].lightest)*share
			gains[column] = white / max(paper, darkestPaper)
		}
		if slices.Max(gains) < 1.01 {
			continue
		}
		row := row(page, y)
		for x, shade := range row {
			left, right, share := neighbours(x, columns)
			row[x] = byte(min(white, float32(shade)*(gains[left]*(1-share)+gains[right]*share)+0.5))
		}
	}
}

// neighbours returns the two tiles, of count in a line, whose middles lie on either side of a pixel, and
// how far the pixel is from the first towards the second.
func neighbours(pixel, count int) (first, second int, share float32) {
	from := max(0, pixel-tileSide/2)
	first = from / tileSide
	return first, min(first+1, count-1), float32(from%tileSide) / tileSide
}

// strokeWidth estimates how many pixels wide the strokes of a page's letters are, as the median amount of
// ink in a mark that a row crosses.
func strokeWidth(page *image.Gray) float64 {
	const everyRows = 3
	var marks []int
	for y := 0; y < page.Rect.Dy(); y += everyRows {
		var ink, darkest int
		for _, shade := range row(page, y) {
			if shade < faintShade {
				ink += white - int(shade)
				darkest = max(darkest, white-int(shade))
				continue
			}
			if darkest > white-inkShade {
				marks = append(marks, ink*white/darkest)
			}
			ink, darkest = 0, 0
		}
	}
	if len(marks) == 0 {
		return math.Sqrt(MaxScanPixels) // so wide that nothing is enlarged or erased
	}
	slices.Sort(marks)
	return float64(marks[len(marks)/2]) / white
}
