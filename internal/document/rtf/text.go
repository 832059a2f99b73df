package rtf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
)

const (
	noFont = -1

	westernCodePage = 1252
	macCodePage     = 10000
	utf8CodePage    = 65001
)

// extraCharsets holds the code page for the values of \fcharset that ole.CharsetCodePage leaves open. Most are
// those of the classic Mac OS.
var extraCharsets = map[int]int{
	0: westernCodePage, 78: 932, 79: 949, 80: 936, 81: 950, 83: 10005, 84: 10004, 85: 10006, 86: 10081, 87: 10021,
	88: 10029, 89: 10007, 130: 1361, 254: 437,
}

var doubleByteCodePages = []int{932, 936, 949, 950, 1361}

// specialCharacters holds the control words that stand for a character.
var specialCharacters = map[string]string{
	"tab": "\t", "\t": "\t", "line": "\n", "~": "\u00a0", "_": "-", "bullet": "•", "emdash": "—", "endash": "–",
	"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": "\u2003", "enspace": "\u2002",
	"qmspace": "\u2005", "zwj": "\u200d", "zwnj": "\u200c", "column": "\n",
	"pindtabql": "\t", "pindtabqc": "\t", "pindtabqr": "\t", "pmartabql": "\t", "pmartabqc": "\t", "pmartabqr": "\t",
}

type font struct {
	symbolName string // its name, if it draws signs in place of letters
	codePage   int    // 0 for the document's
}

// readFonts reads the font table, whose entries end with a semicolon and may each have a group.
func (r *reader) readFonts() {
	const fontCost = 64
	var name strings.Builder
	var entry font
	number := noFont
	depth := 0 // of the entry
	end := func() {
		if fontName, _, _ := strings.Cut(name.String(), ";"); markdown.IsSymbolFont(fontName) {
			entry.symbolName = fontName
		}
		if number != noFont && r.budget.Spend(fontCost) {
			r.fonts[number] = entry
		}
		name.Reset()
		entry = font{}
	}
	for t := range r.lexer.rest() {
		switch {
		case t.optional:
			r.lexer.skipGroup()
		case t.is("f"):
			end()
			number = t.number
			depth = r.lexer.depth
		case t.is("fcharset"):
			entry.codePage = cmp.Or(entry.codePage, ole.CharsetCodePage(t.number), extraCharsets[t.number])
		case t.is("cpg"):
			entry.codePage = t.number
		case t.kind == characters && r.lexer.depth == depth:
			name.WriteString(t.text)
		}
	}
	end()
}

// applyEncoding acts on a control word that says how bytes become characters, and reports whether t is one.
func (r *reader) applyEncoding(t token) bool {
	switch t.text {
	case "ansicpg":
		r.codePage = cmp.Or(t.number, westernCodePage)
	case "mac":
		r.codePage = macCodePage
	case "pc":
		r.codePage = 437
	case "pca":
		r.codePage = 850
	case "deff":
		r.defaultFont = t.number
		r.format.font = t.number
		r.format.doubleByteFont = noFont
	case "uc":
		r.format.fallbackLength = max(t.number, 0)
	default:
		return false
	}
	return true
}

// currentCodePage returns the code page of the text that is being read.
func (r *reader) currentCodePage() int {
	current := r.fonts[r.format.font]
	eastAsian := r.fonts[r.format.doubleByteFont].codePage
	switch {
	case slices.Contains(doubleByteCodePages, current.codePage):
		return current.codePage
	case r.format.doubleByte && slices.Contains(doubleByteCodePages, eastAsian):
		return eastAsian
	case r.codePage == utf8CodePage && current.codePage == westernCodePage:
		return utf8CodePage
	}
	return cmp.Or(current.codePage, r.codePage)
}

// pendingText is text whose last character may be continued by the next token.
type pendingText struct {
	bytes     []byte
	surrogate rune // the first of a pair
	fallback  int  // how many of the characters after \u have yet to be skipped
}

// takeText reads t if it is text, or the fallback for a Unicode character, and reports whether it was.
func (r *reader) takeText(t token) bool {
	p := &r.pending
	switch {
	case t.kind == characters:
		skipped := min(p.fallback, len(t.text))
		p.fallback -= skipped
		p.bytes = append(p.bytes, t.text[skipped:]...)
	case t.is("u"):
		r.flushText()
		r.writeUnicode(rune(t.number))
		p.fallback = r.format.fallbackLength
	case t.kind == controlWord && p.fallback > 0 && specialCharacters[t.text] != "":
		p.fallback--
	default:
		p.fallback = 0
		return false
	}
	return true
}

// writeUnicode writes the parameter of \u, which is a UTF-16 code unit that may be negative.
func (r *reader) writeUnicode(code rune) {
	const firstLowSurrogate = 0xDC00
	if code < 0 {
		code += 1 << 16
	}
	first := r.pending.surrogate
	r.pending.surrogate = 0
	switch {
	case !utf16.IsSurrogate(code):
		r.write(string(code))
	case code < firstLowSurrogate:
		r.pending.surrogate = code
	default:
		r.write(string(utf16.DecodeRune(first, code)))
	}
}

// flushText decodes and writes the pending bytes.
func (r *reader) flushText() {
	encoded := r.pending.bytes
	if len(encoded) == 0 {
		return
	}
	r.pending.bytes = encoded[:0]
	if slices.Max(encoded) < utf8.RuneSelf {
		r.write(string(encoded))
		return
	}
	if r.fonts[r.format.font].symbolName != "" {
		r.write(ole.Decode(charmap.ISO8859_1, encoded))
		return
	}
	encoding, known := ole.CodePage(r.currentCodePage())
	if !known {
		r.budget.Caveat(codePageCaveat)
	}
	r.write(ole.Decode(encoding, encoded))
}

// write adds text in the current format.
func (r *reader) write(text string) {
	if r.unwrapping && r.format.rtfOnly {
		return
	}
	if r.format.deleted {
		r.budget.Caveat(document.DeletionsCaveat)
		return
	}
	if !r.keepControls {
		text = strings.Map(printable, text)
	}
	if r.plain != nil {
		if r.budget.Spend(int64(len(text))) {
			r.plain.WriteString(text)
		}
		return
	}
	r.writeDecoded(r.budget.Symbols(r.fonts[r.format.font].symbolName, text))
}

// writeDecoded is write for text that the current font does not affect.
func (r *reader) writeDecoded(text string) {
	if r.format.deleted || r.plain != nil {
		return
	}
	if strings.TrimSpace(text) != "" {
		r.field.hasResult = true
		r.sawBodyText = r.sawBodyText || !r.notes.inMargin
	}
	r.notes.anchors.Add(text)
	r.story.text.Add(text, markdown.Style{
		Struck:   r.format.struck,
		Hidden:   r.format.hidden,
		Position: r.format.position,
		Link:     r.story.link,
	})
}

// printable turns the characters that break a line into LF, and drops the other control characters.
func printable(r rune) rune {
	switch {
	case r == '\n', r == '\v', r == '\f', r == '\u2028', r == '\u2029':
		return '\n'
	case r < ' ' && r != '\t', r == unicode.MaxASCII:
		return -1
	}
	return r
}
