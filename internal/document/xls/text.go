package xls

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"

	"remit/internal/document/ole"
	"remit/internal/document/workbook"
)

const westernCodePage = 1252

// The flags of a BIFF8 string.
const (
	stringWide     = 0x01 // it has two bytes to a character, and not just the low one
	stringPhonetic = 0x04
	stringRich     = 0x08
)

// A richText is a string whose parts may have fonts of their own.
type richText struct {
	plain string
	runs  []textRun // nil if it is all in the cell's font
}

type textRun struct {
	text string
	font int // or cellFont
}

// A fontChange says in which font a string goes on from one of its code units.
type fontChange struct{ at, font int }

const cellFont = -1

// codeUnits reads count UTF-16 code units. Wherever they go on in a Continue record, it starts with new flags.
func (c *record) codeUnits(count, flags int) []uint16 {
	units := make([]uint16, 0, min(count, c.left()))
	for len(units) < count {
		width := 1 + flags&stringWide
		if len(c.data) >= width {
			units = append(units, uint16(c.unsigned(width)))
			continue
		}
		if !c.nextPart() {
			c.short = true
			break
		}
		flags = c.uint8()
	}
	return units
}

func decodeUnits(units []uint16) string { return string(utf16.Decode(units)) }

// readString reads a string whose length, in characters, has been read.
func (r *reader) readString(c *record, count int) string {
	if count == 0 && c.left() == 0 { // some programs leave out the flags of an empty string
		return ""
	}
	if !r.biff8 {
		return r.decodeBytes(c.bytes(count), font{})
	}
	return readRichString(c, count).plain
}

// readRichString reads a BIFF8 string whose length has been read. It drops any phonetic reading.
func readRichString(c *record, count int) richText {
	flags := c.uint8()
	var changeCount, phoneticBytes int
	if flags&stringRich != 0 {
		changeCount = c.uint16()
	}
	if flags&stringPhonetic != 0 {
		phoneticBytes = c.length()
	}
	units := c.codeUnits(count, flags)
	changes := readFontChanges(c, changeCount, 2, 0)
	c.skip(phoneticBytes)
	return splitRuns(len(units), changes, func(from, to, _ int) string { return decodeUnits(units[from:to]) })
}

// readFontChanges reads count pairs of numbers of the given width, each followed by padding.
func readFontChanges(c *record, count, width, padding int) []fontChange {
	var changes []fontChange
	for len(changes) < count && c.left() > 0 {
		changes = append(changes, fontChange{at: int(c.unsigned(width)), font: int(c.unsigned(width))})
		c.skip(padding)
	}
	return changes
}

// splitRuns divides a string of the given length at its changes of font. decode returns a part of it.
func splitRuns(length int, changes []fontChange, decode func(from, to, font int) string) richText {
	if len(changes) == 0 {
		return richText{plain: decode(0, length, cellFont)}
	}
	var runs []textRun
	var plain strings.Builder
	current := fontChange{font: cellFont}
	for _, next := range append(changes, fontChange{at: length}) {
		next.at = min(max(next.at, current.at), length)
		if next.at > current.at {
			text := decode(current.at, next.at, current.font)
			runs = append(runs, textRun{text: text, font: current.font})
			plain.WriteString(text)
		}
		current = next
	}
	return richText{plain: plain.String(), runs: runs}
}

// readLabel reads the text of a Label or an RString record.
func (r *reader) readLabel(c *record, base font) richText {
	count := c.uint16()
	if count == 0 {
		return richText{}
	}
	if r.biff8 {
		units := c.codeUnits(count, c.uint8())
		var changes []fontChange
		if c.kind == recordRString && c.left() > 0 {
			changes = readFontChanges(c, c.uint16(), 2, 0)
		}
		return splitRuns(len(units), changes, func(from, to, _ int) string { return decodeUnits(units[from:to]) })
	}
	encoded := c.bytes(count)
	var changes []fontChange
	if c.kind == recordRString && c.left() > 0 {
		changes = readFontChanges(c, c.uint8(), 1, 0)
	}
	return splitRuns(len(encoded), changes, func(from, to, index int) string {
		return r.decodeBytes(encoded[from:to], r.fontOr(index, base))
	})
}

// decodeBytes decodes text from before BIFF8, which is in its font's code page or else the workbook's.
func (r *reader) decodeBytes(encoded []byte, f font) string {
	if f.symbolName != "" {
		return ole.Decode(charmap.ISO8859_1, encoded)
	}
	encoding, known := ole.CodePage(cmp.Or(f.codePage, r.codePage))
	if !known {
		r.budget.Caveat(codePageCaveat)
	}
	return ole.Decode(encoding, encoded)
}

// textCell returns a cell that shows text in the given font, or in those of its runs.
func (r *reader) textCell(text richText, base font) workbook.Cell {
	if text.runs == nil {
		cell := workbook.TextCell(r.budget.Symbols(base.symbolName, printable(text.plain)))
		cell.Shown = r.budget.Styled(cell.Shown, base.style)
		return cell
	}
	inline := r.budget.NewInline()
	for _, run := range text.runs {
		f := r.fontOr(run.font, base)
		inline.Add(r.budget.Symbols(f.symbolName, printable(run.text)), f.style)
	}
	cell := workbook.TextCell(inline.Plain())
	cell.Shown = inline.String()
	return cell
}

// printable drops the control characters that are not white space.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && (r < '\t' || r > '\r') {
			return -1
		}
		return r
	}, text)
}
