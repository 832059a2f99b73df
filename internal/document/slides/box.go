package slides

// A Box is where a shape lies on a slide or a page, in any one unit. The zero value means that its place is not
// known.
type Box struct{ X, Y, Width, Height float64 }

// InPoints converts a box from a unit of which perPoint make a point.
func (b Box) InPoints(perPoint float64) Box {
	return Box{X: b.X / perPoint, Y: b.Y / perPoint, Width: b.Width / perPoint, Height: b.Height / perPoint}
}

// FillsSlide reports whether a picture, whose box is in points, is the background of a slide of any usual size.
func (b Box) FillsSlide() bool {
	const edge, minWidth, minHeight = 5, 700, 390
	return b.X <= edge && b.Y <= edge && b.Width >= minWidth && b.Height >= minHeight
}

// A Transform converts the coordinates that a group gives its shapes to those of the slide.
type Transform struct{ scaleX, scaleY, shiftX, shiftY float64 }

// Identity is the Transform of the shapes that are in no group.
var Identity = Transform{scaleX: 1, scaleY: 1}

// Place returns where a box in the group's coordinates lies on the slide.
func (t Transform) Place(b Box) Box {
	if b == (Box{}) {
		return b
	}
	return Box{
		X:      b.X*t.scaleX + t.shiftX,
		Y:      b.Y*t.scaleY + t.shiftY,
		Width:  b.Width * t.scaleX,
		Height: b.Height * t.scaleY,
	}
}

// Inner returns the Transform of a group within this one, given the group's box on the slide and the same box in
// the group's own coordinates. If either is not known, it returns t.
func (t Transform) Inner(onSlide, own Box) Transform {
	if own.Width <= 0 || own.Height <= 0 || onSlide == (Box{}) {
		return t
	}
	t.scaleX = onSlide.Width / own.Width
	t.scaleY = onSlide.Height / own.Height
	t.shiftX = onSlide.X - own.X*t.scaleX
	t.shiftY = onSlide.Y - own.Y*t.scaleY
	return t
}
