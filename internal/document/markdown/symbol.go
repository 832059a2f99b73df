package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A symbol font draws its own signs for the codes of ordinary letters: "m" in Symbol is μ. Files store such a
// code either as it is or added to symbolBase, in Unicode's private use area.
const (
	symbolBase = 0xF000
	symbolLast = 0xF0FF
)

// A symbolFont holds the character that each code stands for, or 0 where that is not known.
type symbolFont [256]rune

// newSymbolFont makes a font from runs of characters, each under the code of its first.
func newSymbolFont(runs map[int]string) *symbolFont {
	var font symbolFont
	for first, characters := range runs {
		copy(font[first:], []rune(characters))
	}
	return &font
}

var (
	symbol = newSymbolFont(map[int]string{
		0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?",
		0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
		0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
		0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
		0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
		0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
		0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
	})
	// Every empty square that forms use as a tick box is given as ☐.
	wingdings = newSymbolFont(map[int]string{
		0x21: "✏✂✁👓🔔📖🕯☎✆✉✉📪📫📬📭",
		0x30: "📁📂📄🗏🗐🗄⌛⌨🖰🖲💻🖴🖫🖬✇✍",
		0x40: "✍✌👌👍👎☜☞☝☟🖐☺😐☹💣☠⚐",
		0x50: "🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉",
		0x60: "♊♋♌♍♎♏♐♑♒♓&&●❍■☐",
		0x70: "☐☐☐⬧⧫◆❖⬥☒⮹⌘❀✿❝❞",
		0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
		0x9E: "·•▪○○○◉◎○▪☐",
		0xAA: "✦★✶✴✹✵",
		0xD5: "⌫⌦⮘➢",
		0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
		0xFB: "✗✓☒☑",
	})
	wingdings2 = newSymbolFont(map[int]string{
		0x4F: "✗✓☒☑☒☒",
		0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
		0x95: "•••●○",
		0xA1: "■■☐",
	})
	wingdings3 = newSymbolFont(map[int]string{0x21: "←→↑↓↖↗↙↘", 0x70: "▲▼△▽◀▶◁▷◣◢◤◥◀▶"})
	webdings   = newSymbolFont(map[int]string{0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"})
	dingbats   = newSymbolFont(map[int]string{
		0x21: "✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏✐✑✒✓✔✕✖✗✘✙✚✛✜✝✞✟",
		0x40: "✠✡✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿",
		0x60: "❀❁❂❃❄❅❆❇❈❉❊❋●❍■☐☐☐☐▲▼◆❖◗❘❙❚❛❜❝❞",
		0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿",
		0xD4: "➔→↔↕",
	})
)

// symbolFonts holds the fonts by name, in lower case and without spaces.
var symbolFonts = map[string]*symbolFont{
	"symbol":            symbol,
	"symbolmt":          symbol,
	"standardsymbolsl":  symbol,
	"standardsymbolsps": symbol,
	"wingdings":         wingdings,
	"wingdings-regular": wingdings,
	"wingdings2":        wingdings2,
	"wingdings3":        wingdings3,
	"webdings":          webdings,
	"zapfdingbats":      dingbats,
	"itczapfdingbats":   dingbats,
	"monotypesorts":     dingbats,
	"mtextra":           {},
	"marlett":           {},
	"bookshelfsymbol7":  {},
	"msoutlook":         {},
}

// symbolFontNamed returns the symbol font of that name, or nil. Of a list of names it takes the first.
func symbolFontNamed(name string) *symbolFont {
	const longestName = 64
	if name == "" {
		return nil
	}
	name = name[:min(len(name), longestName)]
	if end := strings.IndexAny(name, ",;"); end >= 0 {
		name = name[:end]
	}
	return symbolFonts[strings.ToLower(strings.ReplaceAll(strings.Trim(name, `'" `), " ", ""))]
}

// IsSymbolFont reports whether a font, such as Symbol or Wingdings, draws signs in place of letters. A reader
// of 8-bit text passes the bytes in such a font to Symbols as Latin-1, whatever the file's code page.
func IsSymbolFont(name string) bool { return symbolFontNamed(name) != nil }

func isPrivateSymbol(r rune) bool { return r >= symbolBase && r <= symbolLast }

// DecodeSymbols returns text as the named font draws it, with U+FFFD for a sign that is not known. Text in an
// ordinary font is unchanged, except that a code in U+F000 to U+F0FF is not known there.
func DecodeSymbols(fontName, text string) (decoded string, known bool) {
	font := symbolFontNamed(fontName)
	if font == nil && !strings.ContainsFunc(text, isPrivateSymbol) {
		return text, true
	}
	known = true
	decoded = strings.Map(func(r rune) rune {
		code, coded := symbolCode(r)
		switch {
		case !coded, font == nil && !isPrivateSymbol(r):
			return r
		case code == ' ':
			return ' '
		case font != nil && font[code] != 0:
			return font[code]
		}
		known = false
		return utf8.RuneError
	}, text)
	return decoded, known
}

// symbolCode returns the code in a symbol font that r selects. White space and the characters that have no
// such code are drawn as themselves.
func symbolCode(r rune) (code byte, ok bool) {
	switch {
	case isPrivateSymbol(r):
		return byte(r - symbolBase), true
	case r < ' ' || unicode.IsSpace(r):
		return 0, false
	case r <= unicode.MaxLatin1:
		return byte(r), true
	}
	return charmap.Windows1252.EncodeRune(r)
}

// Symbols is DecodeSymbols with a caveat for a sign that is not known, and with Ticked for every box that is
// ticked. A reader passes all its text through it, with the name of the font or "", on the way to
// Inline.Add.
func (b *Budget) Symbols(fontName, text string) string {
	decoded, known := DecodeSymbols(fontName, text)
	if !known {
		b.Caveat("Some signs in a symbol font are not known, and are shown as \uFFFD. " +
			"Open the document, or a PDF of it, to see them.")
	}
	if decoded == text {
		return text
	}
	const tickInBox = "☑"
	b.sawTickInBox = b.sawTickInBox || strings.Contains(decoded, tickInBox)
	b.sawCrossInBox = b.sawCrossInBox || strings.Contains(decoded, Ticked)
	if b.sawTickInBox && b.sawCrossInBox {
		b.Caveat("The document has both boxes with a tick and boxes with a cross, and both are shown as ☒. " +
			"Open it, or a PDF of it, to tell them apart.")
	}
	return strings.ReplaceAll(decoded, tickInBox, Ticked)
}

// BulletMarker returns the marker for Builder.Item of a list whose bullet is the given text in the given
// font. That is "-", followed by the bullet if it is a tick box, a tick or a cross.
func BulletMarker(fontName, bullet string) string {
	decoded, _ := DecodeSymbols(fontName, strings.TrimSpace(bullet))
	switch decoded {
	case Unticked, "□", "❏", "❐", "❑", "❒", "◻", "⬜":
		return "- " + Unticked
	case Ticked, "☑", "✅", "⊠":
		return "- " + Ticked
	case "✓", "✔", "✗", "✘":
		return "- " + decoded
	}
	return PlainBullet
}
