package xls

import (
	"strconv"
	"strings"

	"remit/internal/document/workbook"
)

// unknownFormula stands for a formula that cannot be written as text.
const unknownFormula = "(formula not shown)"

// A formula is stored as tokens in reverse Polish order.
type formula struct {
	tokens []byte
	extra  record // the values of its array constants
	source int    // the kind of record that holds it, if several cells share it
}

func readFormula(c *record) formula {
	tokens := c.bytes(c.uint16())
	if c.short {
		return formula{}
	}
	return formula{tokens: tokens, extra: *c}
}

// owner returns the cell that holds the formula, if this one only points to it.
func (f formula) owner() (address, bool) {
	c := record{data: f.tokens}
	token := c.uint8()
	cell := address{row: c.uint16(), column: c.uint16()}
	return cell, (token == tokenShared || token == tokenTable) && !c.short
}

// makesLink reports whether the formula may end with a call of HYPERLINK.
func (f formula) makesLink() bool {
	c := record{data: f.tokens[max(len(f.tokens)-2, 0):]}
	return functions[c.uint16()].name == "HYPERLINK"
}

// An expression is a part of a formula as text, with the precedence of its outermost operator.
type expression struct {
	text       string
	precedence precedence
}

// A formulaWriter turns tokens into text.
type formulaWriter struct {
	*reader
	tokens, extra record
	cell          address // whose formula it is
	shared        bool
	stack         []expression
	failed        bool
}

// formulaText returns a cell's formula, or unknownFormula unless it understands every token.
func (r *reader) formulaText(f formula, cell address) string {
	w := formulaWriter{
		reader: r,
		tokens: record{data: f.tokens},
		extra:  f.extra,
		cell:   cell,
		shared: f.source == recordShrFmla,
	}
	if f.source == recordTable {
		w.writeDataTable()
	}
	w.failed = !r.budget.Spend(int64(len(f.tokens)))
	for w.tokens.left() > 0 && !w.failed {
		w.writeToken()
	}
	if w.failed || w.tokens.short || w.extra.short || len(w.stack) != 1 {
		return unknownFormula
	}
	return printable(w.stack[0].text)
}

func (w *formulaWriter) push(text string, p precedence) {
	// Each operator copies its operands. A fraction of that is charged, which bounds the time that it takes.
	const longest, bytesPerUnit = 1 << 15, 16
	if len(text) > longest || !w.budget.Spend(int64(len(text)/bytesPerUnit)) {
		w.failed = true
	}
	w.stack = append(w.stack, expression{text: text, precedence: p})
}

// pushKnown pushes an operand, for which "" means that it is not known.
func (w *formulaWriter) pushKnown(text string) {
	w.failed = w.failed || text == ""
	w.push(text, operand)
}

// pop returns the last expression, in parentheses if it binds less tightly than least.
func (w *formulaWriter) pop(least precedence) string {
	last, ok := at(w.stack, len(w.stack)-1)
	if !ok {
		w.failed = true
		return ""
	}
	w.stack = w.stack[:len(w.stack)-1]
	if last.precedence < least {
		return "(" + last.text + ")"
	}
	return last.text
}

func (w *formulaWriter) writeToken() {
	const codeBits, lastToken = 0x1F, 0x7F
	c := &w.tokens
	token := c.uint8()
	if token > tokenArray && token <= lastToken {
		token = tokenArray | token&codeBits
	}
	if operator, ok := binaryOperators[token]; ok {
		right := w.pop(operator.precedence + 1)
		w.push(w.pop(operator.precedence)+operator.text+right, operator.precedence)
		return
	}
	switch token {
	case tokenPlus:
		w.push("+"+w.pop(unary), unary)
	case tokenMinus:
		w.push("-"+w.pop(unary), unary)
	case tokenPercent:
		w.push(w.pop(unary)+"%", unary)
	case tokenParentheses:
		w.push("("+w.pop(comparison)+")", operand)
	case tokenAttribute:
		w.writeAttribute()
	case tokenFunction:
		called := functions[c.uint16()]
		w.writeCall(called.name, called.arguments)
	case tokenVariadic:
		w.writeVariadicCall()
	case tokenMemArea, tokenMemError, tokenMemNoMem, tokenMemFunction, tokenMemAreaN, tokenMemNoMemN:
		w.skipCache(token)
	case tokenMissing:
		w.push("", operand)
	default:
		w.pushKnown(w.readOperand(token))
	}
}

// readOperand returns the text of a constant, a name or a reference, or "" if it is not known.
func (w *formulaWriter) readOperand(token int) string {
	c := &w.tokens
	switch token {
	case tokenString:
		return quote(w.readString(c, c.uint8()), `"`)
	case tokenError:
		return errorNames[c.uint8()]
	case tokenBool:
		return workbook.BoolCell(c.uint8() != 0).Shown
	case tokenInteger:
		return strconv.Itoa(c.uint16())
	case tokenNumber:
		return workbook.General(c.float())
	case tokenArray:
		c.skip(7)
		return w.readArray()
	}
	return w.readReference(token)
}

// skipCache passes over a token that only speeds up the reference which follows it.
func (w *formulaWriter) skipCache(token int) {
	if token <= tokenMemNoMem {
		w.tokens.skip(4)
	}
	w.tokens.skip(2)
	if token == tokenMemArea && w.extra.left() > 0 {
		areaBytes := 6
		if w.biff8 {
			areaBytes = 8
		}
		w.extra.skip(areaBytes * w.extra.uint16())
	}
}

// writeAttribute reads a token that holds spacing, a jump for IF or CHOOSE, or SUM with one argument.
func (w *formulaWriter) writeAttribute() {
	const choose, sum = 0x04, 0x10
	flags, value := w.tokens.uint8(), w.tokens.uint16()
	switch {
	case flags&choose != 0:
		w.tokens.skip(2 * (value + 1))
	case flags&sum != 0:
		w.writeCall("SUM", 1)
	}
}

func (w *formulaWriter) writeVariadicCall() {
	const countBits, namedByArgument = 0x7F, 255
	count, number := w.tokens.uint8()&countBits, w.tokens.uint16()
	if number != namedByArgument {
		w.writeCall(functions[number].name, count)
		return
	}
	arguments := w.popArguments(count - 1)
	w.push(w.pop(operand)+arguments, operand)
}

func (w *formulaWriter) writeCall(name string, count int) {
	w.failed = w.failed || name == ""
	w.push(name+w.popArguments(count), operand)
}

// popArguments returns the last count expressions as a list in parentheses.
func (w *formulaWriter) popArguments(count int) string {
	if count < 0 || count > len(w.stack) {
		w.failed = true
		return ""
	}
	arguments := make([]string, count)
	for i := count - 1; i >= 0; i-- {
		least := comparison
		if w.stack[len(w.stack)-1].precedence == union { // its comma would otherwise start another argument
			least = operand
		}
		arguments[i] = w.pop(least)
	}
	return "(" + strings.Join(arguments, ",") + ")"
}

// readArray returns the next array constant, such as {1,2;3,4}, or "".
func (w *formulaWriter) readArray() string {
	const widest = 256
	c := &w.extra
	columns, rows := c.uint8(), c.uint16()
	switch {
	case w.biff8:
		columns++
		rows++
	case columns == 0:
		columns = widest
	}
	var text strings.Builder
	for i := range columns * rows {
		switch {
		case i%columns > 0:
			text.WriteString(",")
		case i > 0:
			text.WriteString(";")
		}
		value := w.readArrayValue()
		if value == "" || c.short || !w.budget.Spend(int64(len(value))) {
			return ""
		}
		text.WriteString(value)
	}
	return "{" + text.String() + "}"
}

func (w *formulaWriter) readArrayValue() string {
	const number, text, boolean, failure, valueBytes = 0x01, 0x02, 0x04, 0x10, 8
	c := &w.extra
	switch c.uint8() {
	case number:
		return workbook.General(c.float())
	case text:
		return quote(w.readString(c, w.stringLength(c)), `"`)
	case boolean:
		return workbook.BoolCell(uint8(c.unsigned(valueBytes)) != 0).Shown
	case failure:
		return errorNames[int(uint8(c.unsigned(valueBytes)))]
	}
	return ""
}

// writeDataTable reads the rest of a Table record, which gives the input cells of a what-if table.
func (w *formulaWriter) writeDataTable() {
	const rowInput, twoInputs, deletedInputs = 0x04, 0x08, 0x30
	c := &w.tokens
	flags := c.uint16()
	first := workbook.Address(c.uint16(), c.uint16())
	second := workbook.Address(c.uint16(), c.uint16())
	c.data = nil
	switch {
	case flags&deletedInputs != 0:
	case flags&twoInputs != 0:
		w.push("TABLE("+first+","+second+")", operand)
	case flags&rowInput != 0:
		w.push("TABLE("+first+",)", operand)
	default:
		w.push("TABLE(,"+first+")", operand)
	}
}
