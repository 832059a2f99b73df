package markdown

import (
	"fmt"
	"strconv"
	"strings"
)

// A NumeralFormat is a way to write the number of a list's item. The values are Word's names, where it has one.
type NumeralFormat string

// The formats.
const (
	Decimal      NumeralFormat = "decimal"
	DecimalZero  NumeralFormat = "decimalZero" // 01
	LowerLetter  NumeralFormat = "lowerLetter"
	UpperLetter  NumeralFormat = "upperLetter"
	LowerRoman   NumeralFormat = "lowerRoman"
	UpperRoman   NumeralFormat = "upperRoman"
	Ordinal      NumeralFormat = "ordinal"               // 2nd
	CardinalText NumeralFormat = "cardinalText"          // Two
	OrdinalText  NumeralFormat = "ordinalText"           // Second
	Circled      NumeralFormat = "decimalEnclosedCircle" // ②
	NoNumeral    NumeralFormat = "none"
	Bulleted     NumeralFormat = "bullet"

	// After z, Word's letters go on aa, bb, cc. These, which are those of HTML and OpenDocument, go on aa, ab, ac.
	LowerAlphabetic NumeralFormat = "lowerAlphabetic"
	UpperAlphabetic NumeralFormat = "upperAlphabetic"
)

// Numeral returns n in a format. Words and suffixes are English. It falls back on digits.
func Numeral(n int, format NumeralFormat) string {
	const letters, lastLettered, lastRoman = 26, 780, 3999
	const lastCircled, lastSpelt = 20, 99
	switch {
	case format == NoNumeral || format == Bulleted:
		return ""
	case format == DecimalZero:
		return fmt.Sprintf("%02d", n)
	case format == UpperLetter:
		return strings.ToUpper(Numeral(n, LowerLetter))
	case format == UpperAlphabetic:
		return strings.ToUpper(Numeral(n, LowerAlphabetic))
	case format == LowerAlphabetic && n >= 1:
		return alphabetic(n)
	case format == UpperRoman:
		return strings.ToUpper(Numeral(n, LowerRoman))
	case format == LowerLetter && n >= 1 && n <= lastLettered:
		return strings.Repeat(string(rune('a'+(n-1)%letters)), (n-1)/letters+1)
	case format == LowerRoman && n >= 1 && n <= lastRoman:
		return roman(n)
	case format == Circled && n >= 1 && n <= lastCircled:
		return string(rune('①' + n - 1))
	case (format == CardinalText || format == OrdinalText) && n >= 1 && n <= lastSpelt:
		word := spell(n, format == OrdinalText)
		return strings.ToUpper(word[:1]) + word[1:]
	case format == Ordinal || format == OrdinalText:
		return strconv.Itoa(n) + ordinalSuffix(n)
	}
	return strconv.Itoa(n)
}

func alphabetic(n int) string {
	const letters = 26
	var name string
	for ; n > 0; n = (n - 1) / letters {
		name = string(rune('a'+(n-1)%letters)) + name
	}
	return name
}

func roman(n int) string {
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	var b strings.Builder
	for i, symbol := range [...]string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"} {
		b.WriteString(strings.Repeat(symbol, n/values[i]))
		n %= values[i]
	}
	return b.String()
}

func ordinalSuffix(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n/10%10 != 1 {
		return [...]string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

var (
	cardinals = strings.Fields(`one two three four five six seven eight nine ten
		eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	ordinals = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth
		eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth`)
	tens = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

// spell returns a number from 1 to 99 in words.
func spell(n int, ordinal bool) string {
	switch {
	case n <= len(ordinals) && ordinal:
		return ordinals[n-1]
	case n <= len(cardinals):
		return cardinals[n-1]
	case n%10 != 0:
		return tens[n/10-2] + "-" + spell(n%10, ordinal)
	case ordinal:
		return strings.TrimSuffix(tens[n/10-2], "y") + "ieth"
	}
	return tens[n/10-2]
}
