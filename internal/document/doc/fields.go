package doc

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/word"
)

// A field is text that Word works out: a code, and usually the result that it last gave. Fields nest.
type field struct {
	code      strings.Builder
	inResult  bool
	outerCode *field // the nearest field around it whose code it is part of
	hasResult bool
	link      string    // its address, or that of a field around it
	form      ole.Bytes // the FFData of a form field
	format    characterFormat
}

func (f *field) addCode(text string) {
	const longestCode = 8 << 10
	if f.code.Len() < longestCode {
		f.code.WriteString(text)
	}
}

// inCode returns the field whose code the text now belongs to, or nil.
func (s *story) inCode() *field {
	if len(s.fields) == 0 {
		return nil
	}
	f := s.fields[len(s.fields)-1]
	if f.inResult {
		return f.outerCode
	}
	return f
}

// fieldMark handles a character that begins a field, separates its code from its result, or ends it.
func (s *story) fieldMark(char int, format characterFormat) {
	const fieldCost = 256 // what the memory for an open field takes from the budget
	var f *field
	if len(s.fields) > 0 {
		f = s.fields[len(s.fields)-1]
	}
	switch {
	case char == fieldBegin:
		inner := &field{outerCode: s.inCode(), format: format}
		if f != nil {
			inner.link = f.link
		}
		if s.Spend(fieldCost) {
			s.fields = append(s.fields, inner)
		}
	case f == nil:
	case char == fieldSeparator && !f.inResult:
		f.inResult = true
		f.link = cmp.Or(word.ParseField(f.code.String()).Link(), f.link)
	case char == fieldEnd:
		s.fields = s.fields[:len(s.fields)-1]
		if !f.format.deleted {
			s.endField(f)
		}
		if f.hasResult && f.outerCode == nil && len(s.fields) > 0 {
			s.fields[len(s.fields)-1].hasResult = true
		}
	}
}

// endField adds what a field shows if that is not stored as its result, or notes that it is left out.
func (s *story) endField(f *field) {
	if f.hasResult {
		return
	}
	switch parsed := word.ParseField(f.code.String()); parsed.Name {
	case "EMBED", "LINK", "CONTROL", "HTMLCONTROL":
		s.Caveat(embeddedCaveat)
	case "FORMCHECKBOX", "FORMDROPDOWN":
		s.write(s.formValue(f.form), f.format)
	default:
		if text := parsed.Text(s.Budget, s.font(f.format.font).name); text != "" {
			s.write(text, f.format)
		}
	}
}

// formValue returns the state of a check box, or the choice in a drop-down list, from its FFData.
func (r *reader) formValue(data ole.Bytes) string {
	const checkBox, dropDown, unset, helpTexts = 1, 2, 25, 5
	const flagsAt, nameAt, terminatorBytes = 4, 10, 2
	kind := data.U16(flagsAt) & 0x3
	choice := data.U16(flagsAt) >> 2 & 0x1F
	if r.old || kind != checkBox && kind != dropDown {
		r.Caveat("The values of some check boxes or drop-down lists are left out. " +
			"Save the document as .docx to read them.")
		return ""
	}
	rest := data.From(nameAt + 2 + 2*data.U16(nameAt) + terminatorBytes)
	if choice == unset {
		choice = rest.U16(0)
	}
	if kind == checkBox {
		return markdown.TickBox(choice != 0)
	}

	rest = rest.From(2)
	for range helpTexts {
		rest = rest.From(2 + 2*rest.U16(0) + terminatorBytes)
	}
	if choice >= rest.U16(2) {
		return ""
	}
	rest = rest.From(stringTableHeaderBytes)
	for i := 0; i < choice && r.Spend(1); i++ {
		rest = rest.From(2 + 2*rest.U16(0))
	}
	entry, _ := countedText(rest)
	r.Spend(int64(len(entry))) // it is not written if the field is in another's code
	return entry
}
