package office

import (
	"strings"

	"remit/internal/document/formula"
)

// odfFormula returns an OpenDocument formula, such as of:=SUM([.A1:.B2];[$Costs.C1]), as Excel writes it:
// SUM(A1:B2,Costs!C1).
func odfFormula(text string) string {
	if prefix, rest, ok := strings.Cut(text, "="); ok && (prefix == "" || strings.HasSuffix(prefix, ":")) {
		text = rest
	}
	var out strings.Builder
	for text != "" {
		word := text[:formula.WordLength(text)]
		text = text[len(word):]
		switch {
		case word == ";":
			out.WriteString(",")
		case word == "|": // between the rows of an array
			out.WriteString(";")
		case word[0] == '[':
			out.WriteString(odfReference(strings.Trim(word, "[]")))
		default:
			out.WriteString(strings.TrimPrefix(word, "COM.MICROSOFT."))
		}
	}
	return out.String()
}

// odfReference returns a reference such as $Costs.A1:.B2 as Costs!A1:B2.
func odfReference(ref string) string {
	var out strings.Builder
	for ref != "" {
		word := ref[:formula.WordLength(ref)]
		ref = ref[len(word):]
		dot := strings.LastIndexByte(word, '.')
		switch {
		case word == "$" && strings.HasPrefix(ref, "'"):
		case word[0] == '\'' && strings.HasPrefix(ref, "."):
			out.WriteString(word + "!")
		case word[0] == '\'' || dot < 0:
			out.WriteString(word)
		case dot == 0:
			out.WriteString(word[1:])
		default:
			out.WriteString(strings.TrimPrefix(word[:dot], "$") + "!" + word[dot+1:])
		}
	}
	return out.String()
}
