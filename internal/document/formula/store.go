package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// marks removes the marks that a file puts before newer functions and their variables.
var marks = strings.NewReplacer("_xlfn.", "", "_xlws.", "", "_xlpm.", "")

// Shown returns a stored formula as Excel shows it, without the leading "=".
func Shown(stored string) string {
	stored = strings.TrimPrefix(stored, "=")
	if !strings.Contains(stored, "_xl") {
		return stored
	}
	var shown strings.Builder
	for stored != "" {
		word := stored[:WordLength(stored)]
		stored = stored[len(word):]
		if word[0] != '"' && word[0] != '\'' {
			word = marks.Replace(word)
		}
		shown.WriteString(word)
	}
	return shown.String()
}

// A Stored is a formula as an xlsx file holds it.
type Stored struct {
	Text string // without the leading "="
	// Array is set if it computes with whole ranges. Unless it is stored as an array formula, a spreadsheet
	// program would take one cell of each range, and give another result.
	Array bool
	// Outside names a function of it that reaches outside the workbook when it is opened, or is empty.
	Outside string
}

// Store returns a formula that a person has typed, without its "=", as a file must hold it. It fails for the
// mistakes of syntax that would make Excel call the whole file damaged. Its error is a clause.
func Store(typed string) (Stored, error) {
	const longest = 8192
	if utf8.RuneCountInString(typed) > longest {
		return Stored{}, fmt.Errorf("it has more than %d characters", longest)
	}
	tokens := tokenize(typed)
	if err := checkSyntax(tokens); err != nil {
		return Stored{}, err
	}
	var stored Stored
	variables := map[string]bool{}
	for _, c := range callsIn(tokens) {
		for _, name := range c.variables() {
			variables[name] = true
		}
		stored.Array = stored.Array || c.spreadsOverRange()
	}
	var text strings.Builder
	for i, t := range tokens {
		function := t.function()
		stored.Array = stored.Array || slices.Contains(arrayFunctions, function) || isRangeOperand(tokens, i)
		if slices.Contains(outsideFunctions, function) {
			stored.Outside = function
		}
		text.WriteString(t.space + t.prefix + t.stored(variables))
	}
	stored.Text = strings.TrimSpace(text.String())
	return stored, nil
}

// stored returns the token's text as a file holds it. variables are those of LET and LAMBDA, in upper case.
func (t token) stored(variables map[string]bool) string {
	function := t.function()
	switch {
	case t.kind == cellsToken:
		return strings.ToUpper(t.text)
	case t.kind == tableToken:
		return spellOutThisRow(t.text)
	case t.prefix == "" && variables[strings.ToUpper(Shown(t.text))]:
		return "_xlpm." + Shown(t.text)
	case function == "FILTER" || function == "SORT":
		return "_xlfn._xlws." + function
	case slices.Contains(newerFunctions, function):
		return "_xlfn." + function
	case t.kind == functionToken && !strings.HasPrefix(t.text, "_"):
		return strings.ToUpper(t.text)
	}
	return t.text
}

// spellOutThisRow returns Sales[@Cost] as Sales[[#This Row],[Cost]]. A file has only the second form.
func spellOutThisRow(text string) string {
	table, columns, found := strings.Cut(strings.TrimSuffix(text, "]"), "[@")
	switch {
	case !found || strings.Contains(table, "["):
		return text
	case columns == "":
		return table + "[#This Row]"
	case columns[0] != '[':
		columns = "[" + columns + "]"
	}
	return table + "[[#This Row]," + columns + "]"
}

// variables returns, in upper case, the names that a call of LET or LAMBDA declares.
func (c call) variables() (names []string) {
	for i, argument := range c.arguments[:len(c.arguments)-1] {
		declares := c.function == "LAMBDA" || (c.function == "LET" && i%2 == 0)
		if declares && len(argument) == 1 && argument[0].kind == nameToken {
			names = append(names, strings.ToUpper(Shown(argument[0].text)))
		}
	}
	return names
}

// spreadsOverRange reports whether a function of one value is given a range, as in LEN(A1:A9).
func (c call) spreadsOverRange() bool {
	return slices.Contains(scalarFunctions, c.function) && len(c.arguments[0]) == 1 && c.arguments[0][0].isRange()
}

// isRangeOperand reports whether the token at i is a range beside an operator, as in A1:A9*2.
func isRangeOperand(tokens []token, i int) bool {
	return tokens[i].isRange() &&
		((i > 0 && tokens[i-1].is(operators)) || (i+1 < len(tokens) && tokens[i+1].is(operators)))
}

func (t token) isRange() bool {
	if t.kind == tableToken {
		lower := strings.ToLower(spellOutThisRow(t.text))
		return !strings.Contains(lower, "[#this row]") && !strings.Contains(lower, "[#totals]")
	}
	return t.kind == cellsToken && strings.Contains(t.text, ":")
}

const operators = "+-*/^&=<>"

// checkSyntax checks that brackets match, and that values and operators take turns.
func checkSyntax(tokens []token) error {
	var open []string // the brackets that are not yet closed
	afterValue := false
	previous := token{kind: literalToken}
	for _, t := range tokens {
		if err := t.check(); err != nil {
			return err
		}
		var inside string
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		var fits bool
		switch {
		case t.kind != symbolToken: // a space between two references is an operator too
			fits = !afterValue || (t.space != "" && t.kind != literalToken && previous.kind != literalToken)
		case t.is("({"):
			fits = !afterValue || previous.kind == functionToken || (previous.is(")") && t.is("("))
			open = append(open, t.text)
		case t.is(")") && inside == "(", t.is("}") && inside == "{":
			fits = afterValue || previous.is("(,")
			open = open[:len(open)-1]
		case t.is(",") && inside != "", t.is(";") && inside == "{":
			fits = afterValue || previous.is("(,")
		case t.is(";"):
			return errors.New("arguments are separated by commas, not semicolons")
		case t.is("+-"):
			fits = true
		case t.is(operators + ":%"):
			pair := previous.text + t.space + t.text
			fits = afterValue || pair == "<=" || pair == ">=" || pair == "<>"
		}
		if !fits {
			return fmt.Errorf("%.40q is out of place", t.text)
		}
		afterValue = t.kind != symbolToken || t.is(")}%")
		previous = t
	}
	if len(open) > 0 || !afterValue {
		return errors.New("it is unfinished, or a bracket is not closed")
	}
	return nil
}

// check finds what is wrong with a token wherever it stands.
func (t token) check() error {
	switch {
	case t.isExternal():
		return errors.New("it refers to another workbook, and Remit cannot make such a link")
	case t.text[0] == '"' && strings.Count(t.text, `"`)%2 == 1:
		return errors.New("a quotation mark is not closed")
	case t.kind == tableToken && t.text[0] == '[':
		return errors.New("a column in square brackets needs its table's name, as in Sales[@Cost]")
	case t.kind == tableToken && WordLength(t.text[nameLength(t.text):]+"  ") > len(t.text)-nameLength(t.text):
		return errors.New("a square bracket is not closed")
	case t.kind != tableToken && t.text[0] != '"' && strings.ContainsFunc(t.text, isUnseen):
		return fmt.Errorf("%+.40q has a no-break space or another character that cannot be seen; type it again", t.text)
	case t.kind == nameToken && strings.Contains(t.text, "$"), t.kind == symbolToken && t.prefix != "":
		return fmt.Errorf("%.40q is not a reference", t.prefix+t.text)
	}
	return nil
}

// isUnseen reports whether a character is one that comes unnoticed with a formula copied from a web page.
func isUnseen(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }
