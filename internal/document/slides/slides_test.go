package slides

import (
	"testing"

	"remit/internal/document/markdown"
)

func TestReadingOrder(t *testing.T) {
	at := func(text string, x, y, width float64) Shape {
		return Shape{Text: text, Box: Box{X: x, Y: y, Width: width, Height: 10}}
	}
	for want, shapes := range map[string][]Shape{
		"top a b c d end": {
			at("end", 0, 60, 100), at("c", 55, 20, 45), at("a", 0, 21, 45),
			at("d", 55, 40, 45), at("b", 0, 40, 45), at("top", 0, 0, 100),
		},
		"high low": {at("low", 0, 50, 40), at("high", 60, 0, 40)},
		"panel a b c": {
			at("b", 0, 40, 40), at("c", 60, 20, 40), at("a", 0, 20, 40),
			{Text: "panel", Box: Box{Width: 100, Height: 100}},
		},
		"| a | 1 | | --- | --- | | b | 2 | | c | 3 | | d | 4 |": {
			at("a", 0, 0, 40), at("b", 0, 20, 40), at("c", 0, 40, 40), at("d", 0, 60, 40),
			at("1", 60, 0, 40), at("2", 60, 20, 40), at("3", 60, 40, 40), at("4", 60, 60, 40),
		},
	} {
		m := markdown.NewBudget(1 << 20).NewBuilder()
		WriteInReadingOrder(m, shapes)
		if got := markdown.OneLine(m.String()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGroupsScaleAndShiftTheirShapes(t *testing.T) {
	group := Identity.Inner(Box{X: 100, Y: 50, Width: 200, Height: 100}, Box{X: 10, Y: 10, Width: 20, Height: 20})
	want := Box{X: 200, Y: 100, Width: 100, Height: 50}
	if got := group.Place(Box{X: 20, Y: 20, Width: 10, Height: 10}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := group.Place(Box{}); got != (Box{}) {
		t.Errorf("a shape with no place was put at %+v", got)
	}
}
