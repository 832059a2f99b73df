package rtf

import (
	"cmp"

	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

const unknownBox = "[check box]"

// A field is text that the word processor works out from an instruction. The file usually holds the result.
type field struct {
	instruction word.Field
	formValue   string // a check box, or the choice in a drop-down list
	hasResult   bool
}

// readField reads a field's instruction and result.
func (r *reader) readField() {
	outer, outerLink := r.field, r.story.link
	f := &field{}
	r.field = f
	r.readContent()
	if !f.hasResult {
		r.writeMissingResult(f)
	}
	outer.hasResult = outer.hasResult || f.hasResult
	r.field = outer
	r.story.link = outerLink
}

func (r *reader) readInstruction() {
	r.field.instruction = word.ParseField(r.readName())
	r.story.link = cmp.Or(r.field.instruction.Link(), r.story.link)
}

// writeMissingResult writes what a field shows that is stored without a result.
func (r *reader) writeMissingResult(f *field) {
	switch {
	case r.format.deleted:
	case f.formValue != "":
		r.writeDecoded(f.formValue)
	case f.instruction.Name == "FORMCHECKBOX":
		r.budget.Caveat(checkBoxCaveat)
		r.writeDecoded(unknownBox)
	default:
		r.writeDecoded(f.instruction.Text(r.budget, r.fonts[r.format.font].symbolName))
	}
}

// readFormField reads the state of a check box or a drop-down list.
func (r *reader) readFormField() {
	const (
		checkBox   = 1 // values of \fftype
		dropDown   = 2
		useDefault = 25 // a value of \ffres
	)
	var kind, defaultChoice int
	var entries []string
	choice := useDefault
	for t := range r.lexer.rest() {
		switch {
		case t.is("fftype"):
			kind = t.number
		case t.is("ffres"):
			choice = t.number
		case t.is("ffdefres"):
			defaultChoice = t.number
		case t.is("ffl") && len(entries) < useDefault:
			entries = append(entries, r.readName())
		}
	}
	if choice == useDefault {
		choice = defaultChoice
	}
	switch {
	case kind == checkBox:
		r.field.formValue = markdown.TickBox(choice != 0)
	case kind == dropDown && choice >= 0 && choice < len(entries):
		r.field.formValue = entries[choice]
	}
}
