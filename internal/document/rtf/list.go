package rtf

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

// oldNumeralFormats holds the control words that give the format of a list in Word 95's style.
var oldNumeralFormats = map[string]markdown.NumeralFormat{
	"pndec": markdown.Decimal, "pnucrm": markdown.UpperRoman, "pnlcrm": markdown.LowerRoman,
	"pnucltr": markdown.UpperLetter, "pnlcltr": markdown.LowerLetter,
}

// lists holds a document's lists. Most programs also write each item's label before its text.
type lists struct {
	byID       map[int]*word.List
	byOverride map[int]*word.List // by the number that paragraphs give
	old        *word.List         // the current one in Word 95's style, or nil
}

func newLists() lists { return lists{byID: map[int]*word.List{}, byOverride: map[int]*word.List{}} }

func newList() *word.List { return &word.List{Counts: &word.Counts{}} }

// readLists reads the table of lists, or the table of overrides through which paragraphs refer to them.
func (r *reader) readLists() {
	const listCost = 1024
	for t := range r.lexer.rest() {
		switch {
		case t.is("list") && r.budget.Spend(listCost):
			r.readList()
		case t.is("listoverride") && r.budget.Spend(listCost):
			r.readListOverride()
		}
	}
}

func (r *reader) readList() {
	l := newList()
	level := 0
	for t := range r.lexer.rest() {
		switch {
		case t.is("listlevel") && level < word.ListLevels:
			l.Levels[level] = r.readListLevel(1)
			level++
		case t.is("listid"):
			r.lists.byID[t.number] = l
		}
	}
}

// readListOverride reads an entry that stands for a list. If it changes any level, it counts its own items.
func (r *reader) readListOverride() {
	var base *word.List
	own := newList()
	level := -1
	changed := false
	for t := range r.lexer.rest() {
		switch {
		case t.is("listid") && r.lists.byID[t.number] != nil:
			base = r.lists.byID[t.number]
			own.Levels = base.Levels
		case t.is("lfolevel"):
			level++
		case t.is("ls") && changed:
			r.lists.byOverride[t.number] = own
		case t.is("ls"):
			r.lists.byOverride[t.number] = base
		case level < 0 || level >= word.ListLevels || own.Levels[level] == nil:
		case t.is("levelstartat"):
			restarted := *own.Levels[level]
			restarted.Start = t.number
			own.Levels[level] = &restarted
			changed = true
		case t.is("listlevel"):
			own.Levels[level] = r.readListLevel(own.Levels[level].Start)
			changed = true
		}
	}
}

func (r *reader) readListLevel(start int) *word.Level {
	level := &word.Level{Start: start, RestartLimit: word.ListLevels}
	for t := range r.lexer.rest() {
		switch {
		case t.is("levelnfc"), t.is("levelnfcn"):
			level.Format = word.NumeralFormat(t.number)
		case t.is("levellegal"):
			level.Legal = t.on()
		case t.is("levelnorestart") && t.on():
			level.RestartLimit = 0
		case t.is("levelstartat"):
			level.Start = t.number
		case t.is("f"):
			level.Font = r.fonts[t.number].symbolName
		case t.is("leveltext"):
			level.Pattern = r.readPattern()
		}
	}
	return level
}

// readPattern reads the text of a level, which starts with its length and ends with a semicolon.
func (r *reader) readPattern() string {
	r.keepControls = true
	text := []rune(strings.TrimSuffix(strings.TrimLeft(r.readName(), " "), ";"))
	r.keepControls = false
	if len(text) == 0 {
		return ""
	}
	const longest = 100
	return string(text[1:min(len(text), longest)])
}

// readOldList reads the numbering of a paragraph in Word 95's style.
func (r *reader) readOldList() {
	level := word.Level{Start: 1}
	var before, after string
	var listed, bulleted bool
	for t := range r.lexer.rest() {
		switch {
		case t.kind != controlWord:
		case t.is("pnlvlblt"), t.is("pnlvlbody"), t.is("pnlvl"):
			listed = true
			bulleted = t.is("pnlvlblt")
		case t.is("pnstart"):
			level.Start = t.number
		case t.is("pnf"):
			level.Font = r.fonts[t.number].symbolName
		case t.is("pntxtb"):
			before = fmt.Sprintf("%.32s", r.readName())
		case t.is("pntxta"):
			after = fmt.Sprintf("%.32s", r.readName())
		default:
			level.Format = cmp.Or(oldNumeralFormats[t.text], level.Format)
		}
	}
	level.Pattern = before
	if bulleted {
		level.Format = markdown.Bulleted
	} else {
		level.Pattern += "\x00" + after
	}
	if listed {
		r.story.oldList = &level
	}
}

// readListLabel reads the label that the writing program worked out for the current paragraph.
func (r *reader) readListLabel() {
	text := markdown.OneLine(fmt.Sprintf("%.100s", r.readPlain()))
	font := r.fonts[r.format.font].symbolName
	const hollowBullet = "o" // Word's second level
	label, _ := markdown.DecodeSymbols(font, text)
	numbered := strings.ContainsFunc(label, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) })
	if label != "" && (!numbered || label == hollowBullet) {
		label = markdown.BulletMarker(font, text)
	}
	r.story.label = label
}

// nextLabel counts a paragraph and returns its label, or "" if it is in no list. It prefers the label that the
// file gives, except for a bullet, whose font only the list is sure to name.
func (ls *lists) nextLabel(format paragraphFormat, oldList *word.Level, given string) string {
	l := ls.byOverride[format.list]
	level := format.listLevel
	switch {
	case l != nil && l.Levels[level] != nil:
	case oldList != nil:
		if ls.old == nil || *ls.old.Levels[0] != *oldList {
			ls.old = newList()
			ls.old.Levels[0] = oldList
		}
		l = ls.old
		level = 0
	default:
		ls.old = nil
		return given
	}

	counted := l.Next(level)
	givesTickBox := strings.HasPrefix(given, markdown.PlainBullet+" ")
	if l.Levels[level].Format == markdown.Bulleted && !givesTickBox {
		return counted
	}
	return cmp.Or(given, counted)
}
