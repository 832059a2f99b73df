package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"remit/internal/document"
)

// equation returns Office Math on one line, much as it would be typed: (a+b)/2, x^2, √(x+1).
func (c *container) equation(e element) string {
	var line equationLine
	for inner := range e.children() {
		switch inner.name {
		case "t":
			line.add(c.Symbols("", inner.text()), false)
		case "sym":
			code, _ := strconv.ParseInt(inner.attr("char"), 16, 32)
			line.add(c.Symbols(inner.attr("font"), string(rune(code))), false)
		case "del", "moveFrom":
			c.Caveat(document.DeletionsCaveat)
		case "f", "sSup", "sSub", "sSubSup", "sPre", "limLow", "limUpp", "nary", "func", "rad":
			line.add(c.mathObject(inner), true)
		case "d", "m", "mr", "eqArr", "acc", "bar":
			line.add(c.mathObject(inner), false)
		default:
			line.add(c.equation(inner), false)
		}
	}
	c.Spend(int64(line.Len()))
	return line.String()
}

// An equationLine joins the terms of an equation.
type equationLine struct {
	strings.Builder
	open bool // the last term ends in an operand, which a letter or digit would seem to continue
}

// add adds a term. A compound one, such as a fraction, is kept apart from the letters and digits beside it.
func (l *equationLine) add(term string, compound bool) {
	if term == "" {
		return
	}
	first, _ := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(l.String())
	joinsNumber := compound && unicode.IsDigit(last) && unicode.IsDigit(first)
	if joinsNumber || (l.open && isAlphanumeric(first)) {
		l.WriteByte(' ')
	}
	l.WriteString(term)
	l.open = compound
}

// operand returns an operator and its operand, which is in brackets unless it is a single symbol.
func operand(operator, text string) string {
	switch utf8.RuneCountInString(text) {
	case 0:
		return ""
	case 1:
		return operator + text
	}
	return operator + "(" + text + ")"
}

// mathObject returns a fraction, a root, a matrix or another object that has arguments.
func (c *container) mathObject(e element) string {
	var list []string // the bases, or a matrix's rows
	arguments := map[string]string{}
	settings := map[string]string{"begChr": "(", "sepChr": "|", "endChr": ")"}
	for inner := range e.children() {
		switch {
		case strings.HasSuffix(inner.name, "Pr"):
			for setting := range inner.children() {
				settings[setting.name] = setting.attr("val")
			}
		case inner.name == "e":
			list = append(list, c.equation(inner))
		case inner.name == "mr":
			list = append(list, c.mathObject(inner))
		default:
			arguments[inner.name] = c.equation(inner)
		}
	}
	base := strings.Join(list, "")
	scripts := operand("_", arguments["sub"]) + operand("^", arguments["sup"])
	switch e.name {
	case "f":
		if settings["type"] == "noBar" { // one above the other, as in a binomial coefficient
			return operand("", arguments["num"]) + operand("¦", arguments["den"])
		}
		return operand("", arguments["num"]) + operand("/", arguments["den"])
	case "sPre":
		return scripts + " " + base
	case "limLow":
		return base + operand("_", arguments["lim"])
	case "limUpp":
		return base + operand("^", arguments["lim"])
	case "nary":
		return cmp.Or(settings["chr"], "∫") + scripts + " " + base
	case "func":
		return arguments["fName"] + " " + base
	case "rad":
		return radical(arguments["deg"], base)
	case "d":
		if !c.Spend(int64(len(list) * len(settings["sepChr"]))) {
			return ""
		}
		return settings["begChr"] + strings.Join(list, settings["sepChr"]) + settings["endChr"]
	case "mr":
		return strings.Join(list, ", ")
	case "m", "eqArr":
		return strings.Join(list, "; ")
	case "acc":
		return operand("", base) + cmp.Or(settings["chr"], combiningCircumflex)
	case "bar":
		if settings["pos"] == "top" {
			return operand("", base) + combiningOverline
		}
		return operand("", base) + combiningLowLine
	}
	return base + scripts
}

const (
	combiningCircumflex = "\u0302"
	combiningOverline   = "\u0305"
	combiningLowLine    = "\u0332"
)

// radical returns a square root, or with a degree another root, which is written as a power.
func radical(degree, base string) string {
	if degree == "" {
		return "√" + operand("", base)
	}
	return operand("", base) + "^(1" + operand("/", degree) + ")"
}

// mathML returns a MathML formula as it was typed if the file has that, and otherwise as equation would.
func (c *container) mathML(e element) string {
	switch e.name {
	case "mi", "mn", "mo", "mtext", "ms":
		return strings.TrimSpace(e.text())
	case "annotation-xml":
		return ""
	}
	var line equationLine
	var terms []string
	for inner := range e.children() {
		if inner.name == "annotation" {
			return inner.text()
		}
		term := c.mathML(inner)
		terms = append(terms, term)
		line.add(term, slices.Contains([]string{"mfrac", "msup", "msub", "msubsup", "msqrt"}, inner.name))
	}
	c.Spend(int64(line.Len()))
	var first [3]string
	copy(first[:], terms)
	switch e.name {
	case "mfrac":
		return operand("", first[0]) + operand("/", first[1])
	case "msup", "mover":
		return first[0] + operand("^", first[1])
	case "msub", "munder", "msubsup", "munderover":
		return first[0] + operand("_", first[1]) + operand("^", first[2])
	case "msqrt":
		return radical("", line.String())
	case "mroot":
		return radical(first[1], first[0])
	case "mfenced":
		return cmp.Or(e.attr("open"), "(") + strings.Join(terms, ", ") + cmp.Or(e.attr("close"), ")")
	case "mtr":
		return strings.Join(terms, ", ")
	case "mtable":
		return strings.Join(terms, "; ")
	}
	return line.String()
}
