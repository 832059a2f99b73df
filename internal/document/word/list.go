package word

import (
	"strings"

	"remit/internal/document/markdown"
)

// ListLevels is how many levels a list has.
const ListLevels = 9

// A Level says how the items at one level of a list are labelled.
type Level struct {
	Format markdown.NumeralFormat
	Start  int
	// Pattern is the label, in which a character from 0 to 8 stands for the number at that level. For the format
	// markdown.Bulleted, it is the bullet.
	Pattern string
	Font    string // of the bullet
	Legal   bool   // every number in the label is written in digits
	// RestartLimit makes the count restart only after an item of a level above this one. It is ListLevels for a
	// level that restarts as usual, and 0 for one that never does.
	RestartLimit int
}

// numeralFormats holds the formats of numbers by the codes that doc and RTF files give them.
var numeralFormats = map[int]markdown.NumeralFormat{
	1: markdown.UpperRoman, 2: markdown.LowerRoman, 3: markdown.UpperLetter, 4: markdown.LowerLetter,
	5: markdown.Ordinal, 6: markdown.CardinalText, 7: markdown.OrdinalText, 18: markdown.Circled,
	22: markdown.DecimalZero, 23: markdown.Bulleted, 255: markdown.NoNumeral,
}

// NumeralFormat returns the format that a code in a doc or RTF file stands for. One that is not known gives digits.
func NumeralFormat(code int) markdown.NumeralFormat { return numeralFormats[code] }

// Counts holds the current number at each level. The lists that use one definition share it, so that each goes
// on from where the last one stopped.
type Counts struct {
	numbers [ListLevels]int
	started [ListLevels]bool
}

// A List numbers its items as Word does. Documents cite their own clauses by these numbers, but a file does not
// store them.
type List struct {
	Levels   [ListLevels]*Level // nil for a level that is not defined, which has plain bullets
	Counts   *Counts
	Restarts map[int]int // by level: the number of the list's first item there, whatever the count has reached
}

// Next counts an item at a level, from 0, and returns its label.
func (l *List) Next(level int) string {
	l.count(level)
	own := l.Levels[level]
	switch {
	case own == nil:
		return markdown.PlainBullet
	case own.Format == markdown.Bulleted:
		return markdown.BulletMarker(own.Font, own.Pattern)
	}
	var label strings.Builder
	for _, char := range own.Pattern {
		switch i := int(char); {
		case char >= ' ' || char == '\t':
			label.WriteRune(char)
		case i <= level && l.Levels[i] != nil:
			format := l.Levels[i].Format
			if own.Legal && format != markdown.DecimalZero { // "Section 1.01" keeps its zero
				format = markdown.Decimal
			}
			label.WriteString(markdown.Numeral(l.Counts.numbers[i], format))
		}
	}
	return markdown.OneLine(label.String())
}

// count counts an item at a level, starts the levels above it that have had no item, and restarts those below it.
func (l *List) count(level int) {
	c := l.Counts
	c.numbers[level]++
	for i, defined := range l.Levels {
		switch {
		case defined == nil:
		case i <= level && !c.started[i]:
			c.numbers[i] = defined.Start
			c.started[i] = true
		case i > level && level < defined.RestartLimit:
			c.started[i] = false
		}
	}
	if start, ok := l.Restarts[level]; ok {
		c.numbers[level] = start
		delete(l.Restarts, level)
	}
}
