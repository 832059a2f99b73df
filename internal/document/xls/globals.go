package xls

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/workbook"
)

// The fields of a BOF record, which starts the workbook's globals, a sheet or a chart.
const (
	versionBIFF8     = 0x0600
	substreamGlobals = 0x0005
	substreamChart   = 0x0020
	substreamProject = 0x0100 // a workspace, or in Excel 4 a workbook
)

// The kinds of sheet that hold macros.
const (
	macroSheet  = 1
	basicModule = 6
)

// entryCost is what the memory for a font, a format, a name or a shared string takes from the budget, in
// addition to its text.
const entryCost = 48

// A sheetEntry says where a sheet's records are.
type sheetEntry struct {
	name   string
	offset int
	kind   int
	hidden bool
}

func (e sheetEntry) holdsMacros() bool { return e.kind == macroSheet || e.kind == basicModule }

// A font holds the properties of a font that change what text means.
type font struct {
	style      markdown.Style
	symbolName string // its name, if it draws signs in place of letters
	codePage   int    // 0 for the workbook's
}

// A cellFormat is what an XF record says about how a cell looks.
type cellFormat struct{ font, numberFormat int }

// readGlobals reads the records before the first sheet.
func (r *reader) readGlobals() error {
	s := scanner{rest: r.stream}
	if !s.scan() {
		return damaged()
	}
	c := &s.record
	switch c.kind {
	case recordBOF:
	case recordBOF2:
		return tooOld("2")
	case recordBOF3:
		return tooOld("3")
	case recordBOF4:
		return tooOld("4")
	default:
		return damaged()
	}
	r.biff8 = c.uint16() == versionBIFF8
	if substream := c.uint16(); substream != substreamGlobals && substream != substreamProject {
		// Some programs write one sheet and no workbook, with its formats among its own records.
		r.sheets = []sheetEntry{{name: "Sheet1"}}
	}

	decrypted := false
	for s.scan() && c.kind != recordEOF && r.budget.Err() == nil {
		if c.kind == recordFilePass && !decrypted {
			if !r.biff8 || !decrypt(r.stream, c) {
				return ole.Encrypted()
			}
			decrypted = true
		}
		r.readGlobal(c)
	}
	if len(r.sheets) == 0 {
		return cmp.Or(r.budget.Err(), damaged())
	}
	return nil
}

func (r *reader) readGlobal(c *record) {
	const utf16CodePage = 1200
	switch c.kind {
	case recordCodePage:
		if number := c.uint16(); number != utf16CodePage && number != 0 {
			r.codePage = number
		}
	case recordDate1904:
		r.book.Date1904 = c.uint16() != 0
	case recordRecalcID:
		r.namesEngine = true
	case recordBoundSheet:
		r.readSheetEntry(c)
	case recordFont:
		r.readFont(c)
	case recordFormat:
		r.readNumberFormat(c)
	case recordXF:
		r.cellFormats = append(r.cellFormats, cellFormat{font: c.uint16(), numberFormat: c.uint16()})
	case recordSST:
		r.readSharedStrings(c)
	case recordName, recordSupBook, recordExternName, recordExternSheet:
		r.readLink(c)
	default:
		return
	}
	r.budget.Spend(entryCost)
}

func (r *reader) readSheetEntry(c *record) {
	const visibility = 0x03
	entry := sheetEntry{offset: c.length(), hidden: c.uint8()&visibility != 0, kind: c.uint8()}
	entry.name = printable(r.readString(c, c.uint8()))
	r.sheets = append(r.sheets, entry)
}

func (r *reader) readFont(c *record) {
	const (
		struck      = 0x08
		superscript = 1
		subscript   = 2
		unusedIndex = 4 // no font has this index
	)
	var f font
	c.skip(2) // its height
	f.style.Struck = c.uint16()&struck != 0
	c.skip(4) // its colour and weight
	switch c.uint16() {
	case superscript:
		f.style.Position = markdown.Raised
	case subscript:
		f.style.Position = markdown.Lowered
	}
	c.skip(2) // its underline and family
	f.codePage = ole.CharsetCodePage(c.uint8())
	c.skip(1)
	if name := r.readString(c, c.uint8()); markdown.IsSymbolFont(name) {
		f.symbolName = name
	}
	if len(r.fonts) == unusedIndex {
		r.fonts = append(r.fonts, font{})
	}
	r.fonts = append(r.fonts, f)
}

// fontOr returns the font with an index, or fallback if there is none.
func (r *reader) fontOr(index int, fallback font) font {
	if index < 0 || index >= len(r.fonts) {
		return fallback
	}
	return r.fonts[index]
}

// stringLength reads the length of a string that BIFF8 gives in two bytes and earlier versions in one.
func (r *reader) stringLength(c *record) int {
	if r.biff8 {
		return c.uint16()
	}
	return c.uint8()
}

func (r *reader) readNumberFormat(c *record) {
	id := c.uint16()
	r.formatCodes[id] = r.readString(c, r.stringLength(c))
}

// look returns the font and the number format of a cell with the given XF index.
func (r *reader) look(index int) (font, workbook.Format) {
	if index >= len(r.cellFormats) {
		return font{}, workbook.Format{}
	}
	xf := r.cellFormats[index]
	format := workbook.Format{ID: xf.numberFormat, Code: r.formatCodes[xf.numberFormat]}
	if strings.EqualFold(format.Code, "General") {
		format = workbook.Format{}
	}
	return r.fontOr(xf.font, font{}), format
}

// readSharedStrings reads the strings that LabelSst records refer to. Some programs count them wrongly, so it
// reads all that there are.
func (r *reader) readSharedStrings(c *record) {
	c.skip(8)
	for c.left() > 0 {
		text := readRichString(c, c.uint16())
		if c.short || !r.budget.Spend(int64(entryCost*(1+len(text.runs))+len(text.plain))) {
			return
		}
		r.strings = append(r.strings, text)
	}
}
