package office

import (
	"cmp"

	"remit/internal/document/markdown"
)

// A font is the properties of a run of text, or of a style, that affect its Markdown. A field that is zero is
// inherited.
type font struct {
	name         string
	struck       toggle
	doubleStruck toggle
	hidden       toggle
	position     position
	link         string
}

// A toggle is a property that is inherited, on or off.
type toggle uint8

const (
	switchedOn toggle = iota + 1
	switchedOff
)

func switchOf(on bool) toggle {
	if on {
		return switchedOn
	}
	return switchedOff
}

// A position is a markdown.Position that may also be inherited.
type position uint8

const (
	onBaseline position = iota + 1
	raised
	lowered
)

// positionNamed reads the value of a vertAlign element.
func positionNamed(name string) position {
	switch name {
	case "superscript":
		return raised
	case "subscript":
		return lowered
	}
	return onBaseline
}

// positionAt returns the position of text that is shifted up by an offset. A shift of less than least only
// adjusts its looks.
func positionAt(offset, least float64) position {
	switch {
	case offset >= least:
		return raised
	case offset <= -least:
		return lowered
	}
	return onBaseline
}

// inherit returns f with the properties that it does not set taken from outer.
func (f font) inherit(outer font) font {
	return font{
		name:         cmp.Or(f.name, outer.name),
		struck:       cmp.Or(f.struck, outer.struck),
		doubleStruck: cmp.Or(f.doubleStruck, outer.doubleStruck),
		hidden:       cmp.Or(f.hidden, outer.hidden),
		position:     cmp.Or(f.position, outer.position),
		link:         cmp.Or(f.link, outer.link),
	}
}

func (f font) style() markdown.Style {
	style := markdown.Style{
		Struck: f.struck == switchedOn || f.doubleStruck == switchedOn,
		Hidden: f.hidden == switchedOn,
		Link:   f.link,
	}
	switch f.position {
	case raised:
		style.Position = markdown.Raised
	case lowered:
		style.Position = markdown.Lowered
	default:
	}
	return style
}

// longestStyleChain bounds inheritance, since styles may be based on each other in a circle.
const longestStyleChain = 20
