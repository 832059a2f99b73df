package xls

import (
	"encoding/binary"
	"math"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/workbook"
)

// A formulaCell is a cell whose Formula record has been read. Its string result, and a formula that it shares,
// are in the records that follow.
type formulaCell struct {
	cellHeader
	value   workbook.Cell
	formula formula
}

func (s *sheetReader) readFormulaCell(c *record) {
	// A result that is not a number ends with this, and starts with its type.
	const otherResult = 0xFFFF
	const stringResult, boolResult, errorResult, emptyResult = 0, 1, 2, 3

	cell := &formulaCell{cellHeader: readCellHeader(c)}
	result := c.bytes(8)
	c.skip(6) // flags
	if c.short {
		s.budget.Caveat(damageCaveat)
		return
	}
	cell.formula = readFormula(c)
	bits := binary.LittleEndian.Uint64(result)
	blank := bits == 0
	switch {
	case bits>>48 != otherResult:
		cell.value = s.numberCell(math.Float64frombits(bits), cell.cellHeader)
	case result[0] == stringResult: // it is in the next String record
	case result[0] == boolResult:
		cell.value = s.plainCell(workbook.BoolCell(result[2] != 0), cell.cellHeader)
	case result[0] == errorResult:
		cell.value = s.errorCell(int(result[2]), cell.cellHeader)
	case result[0] == emptyResult:
		cell.value = workbook.TextCell("")
		blank = true
	}
	s.sawBlankResult = s.sawBlankResult || blank
	s.sawRealResult = s.sawRealResult || !blank
	if s.uncalced {
		s.budget.Caveat(staleCaveat)
	}
	s.pending = cell
}

func (s *sheetReader) readStringResult(c *record) {
	if s.pending != nil && s.pending.value.Type == workbook.Empty {
		s.pending.value = s.labelCell(c, s.pending.cellHeader)
	}
}

// readSharedFormula reads a formula that a range of cells has in common. It follows the first of them.
func (s *sheetReader) readSharedFormula(c *record) {
	if s.pending == nil {
		return
	}
	owner, ok := s.pending.formula.owner()
	if !ok || !s.budget.Spend(2*entryCost) {
		return
	}
	c.skip(6) // the range
	var f formula
	switch c.kind {
	case recordShrFmla:
		c.skip(2)
		f = readFormula(c)
	case recordArray:
		c.skip(6)
		f = readFormula(c)
	default:
		f.tokens = c.data
	}
	f.source = c.kind
	s.shared[owner] = f
}

// addPending adds the last formula's cell, if that has not been done. The text view needs the formula only if it
// makes a link or its result is missing.
func (s *sheetReader) addPending() {
	cell := s.pending
	if cell == nil {
		return
	}
	s.pending = nil
	f := cell.formula
	if owner, ok := f.owner(); ok {
		f = s.shared[owner]
	}
	if f.makesLink() {
		link := workbook.FormulaLink(s.formulaText(f, cell.address))
		cell.value.Shown = s.budget.Styled(cell.value.Shown, markdown.Style{Link: link})
	}
	if s.view == document.ViewCells || cell.value.Type == workbook.Empty {
		cell.value.Formula = s.formulaText(f, cell.address)
	}
	if cell.value.Formula == unknownFormula {
		s.budget.Caveat(formulasCaveat)
	}
	s.add(cell.cellHeader, cell.value)
}
