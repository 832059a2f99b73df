package office

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/word"
)

// A docxField is a field that has begun and not yet ended. Word stores its instruction, such as HYPERLINK and
// an address, and then usually its result, which is what the page shows.
type docxField struct {
	instruction strings.Builder
	inResult    bool
	silent      bool   // it lies in the instruction of another field, so that even its result is not shown
	link        string // of its result
}

// field returns the innermost open field, or nil.
func (p *docxParagraph) field() *docxField {
	if len(p.fields) == 0 {
		return nil
	}
	return p.fields[len(p.fields)-1]
}

// inInstruction reports whether text belongs to a field's instruction, and so is not shown.
func (p *docxParagraph) inInstruction() bool {
	field := p.field()
	return field != nil && (field.silent || !field.inResult)
}

// fieldMark handles a fldChar element, which begins a field, separates its instruction from its result, or
// ends it.
func (p *docxParagraph) fieldMark(e element) {
	field := p.field()
	switch kind := e.attr("fldCharType"); {
	case kind == "begin":
		p.formValue(e)
		inner := &docxField{silent: p.inInstruction()}
		if field != nil {
			inner.link = field.link
		}
		p.fields = append(p.fields, inner)
	case field == nil:
	case kind == "separate" && !field.inResult:
		field.inResult = true
		field.link = cmp.Or(word.ParseField(field.instruction.String()).Link(), field.link)
	case kind == "end":
		p.fields = p.fields[:len(p.fields)-1]
		if !field.inResult {
			p.fieldWithoutResult(field.instruction.String())
		}
	}
}

// fieldWithoutResult writes a field that Word draws from its instruction alone.
func (p *docxParagraph) fieldWithoutResult(instruction string) {
	if text := word.ParseField(instruction).Text(p.r.c.Budget, p.font.name); text != "" {
		p.write(text)
	}
}

// formValue writes a check box or a drop-down list, whose fields have no result.
func (p *docxParagraph) formValue(field element) {
	for control := range field.find("checkBox", "ddList") {
		var entries []string
		values := map[string]string{}
		for e := range control.children() {
			if e.name == "listEntry" {
				entries = append(entries, e.attr("val"))
			} else {
				values[e.name] = cmp.Or(e.attr("val"), "1")
			}
		}
		value := cmp.Or(values["checked"], values["result"], values["default"], "0")
		if control.name == "checkBox" {
			p.write(markdown.TickBox(ooxml.IsOn(value)))
		} else if choice := intOr(value, 0); choice >= 0 && choice < len(entries) {
			p.write(entries[choice])
		}
	}
}

// contentControl visits the content of an sdt element. If it is a check box, its state takes the place of the
// sign in its content, which may be any character of any font.
func (p *docxParagraph) contentControl(sdt element, visit func(element)) {
	for e := range sdt.children() {
		switch e.name {
		case "sdtPr":
			for box := range e.find("checkbox") {
				for state := range box.find("checked") {
					p.tickBox = markdown.TickBox(ooxml.IsOn(state.attr("val")))
				}
			}
		case "sdtContent":
			for inner := range e.children() {
				visit(inner)
			}
		}
	}
	if p.tickBox != "" {
		p.write("")
	}
}
