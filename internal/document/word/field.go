package word

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"remit/internal/document/markdown"
)

// NumberingCaveat is for the kinds of automatic number that are not worked out.
const NumberingCaveat = "Some automatic paragraph numbers are left out. Save the document as PDF to read them."

// A Field is the instruction for some text that Word works out, such as HYPERLINK "https://example.com". A file
// usually stores the result too.
type Field struct {
	Name string // in upper case

	instruction string
	arguments   []string
	switches    map[string]string // the word after each switch that takes one, such as \l
}

var (
	// instructionWord matches a word of an instruction, which may be in quotes.
	instructionWord = regexp.MustCompile(`"[^"]*"?|[^\s"]+`)
	// rubyBase matches the text under a reading aid, as in EQ \o\ad(\s\up 9(aid),text).
	rubyBase = regexp.MustCompile(`\\o.*\\s\\up.*\)[,;](.*)\)$`)
)

// ParseField splits an instruction into its name, arguments and switches.
func ParseField(instruction string) Field {
	const mostWords = 256
	f := Field{instruction: strings.TrimSpace(instruction), switches: map[string]string{}}
	var pending string // the switch that takes the next word
	for i, word := range instructionWord.FindAllString(instruction, mostWords) {
		value := strings.ReplaceAll(strings.Trim(word, `"`), `\\`, `\`)
		switch {
		case i == 0:
			f.Name = strings.ToUpper(word)
		case pending != "":
			f.switches[pending] = value
			pending = ""
		case len(word) != 2 || word[0] != '\\':
			f.arguments = append(f.arguments, value)
		case strings.ContainsAny(strings.ToLower(word), "lotfs*"):
			pending = strings.ToLower(word)
		}
	}
	return f
}

// Link returns the address of a HYPERLINK field that leads out of the document, or "".
func (f Field) Link() string {
	if f.Name != "HYPERLINK" || len(f.arguments) == 0 || f.arguments[0] == "" {
		return ""
	}
	if place := f.switches[`\l`]; place != "" {
		return f.arguments[0] + "#" + place
	}
	return f.arguments[0]
}

// Text returns what a field shows that is stored without a result, or "". font names the font that it stands in.
// If Word would show a paragraph's number, the budget gets a caveat instead.
func (f Field) Text(budget *markdown.Budget, font string) string {
	switch f.Name {
	case "SYMBOL":
		return budget.Symbols(cmp.Or(f.switches[`\f`], font), f.symbol())
	case "MACROBUTTON", "GOTOBUTTON": // a name, and then the button's text
		return strings.Join(f.arguments[min(len(f.arguments), 1):], " ")
	case "EQ":
		if ruby := rubyBase.FindStringSubmatch(f.instruction); ruby != nil {
			return ruby[1]
		}
		return "{" + f.instruction + "}"
	case "AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM":
		budget.Caveat(NumberingCaveat)
	}
	return ""
}

// symbol returns the character whose code a field such as SYMBOL 109 or SYMBOL 0x6D gives, or "".
func (f Field) symbol() string {
	if len(f.arguments) == 0 {
		return ""
	}
	base := 10
	digits, isHex := strings.CutPrefix(strings.ToLower(f.arguments[0]), "0x")
	if isHex {
		base = 16
	}
	code, err := strconv.ParseUint(digits, base, 16)
	if err != nil || code < ' ' {
		return ""
	}
	return string(rune(code))
}
