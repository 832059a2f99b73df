package workbook

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"remit/internal/document/markdown"
)

// marginCodes matches the codes in a printed header: a font, a size, a colour, or a field such as the page number.
var marginCodes = regexp.MustCompile(`&("[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)`)

// pageWords are the words of "Page 1 of 2" in the commonest languages.
var pageWords = strings.Fields(`page of seite von página pagina de di sur van side sida av af strona z страница из
	第 页 頁 共 ページ`)

// MarginText returns the words of a printed header or footer in Excel's notation, or "" if it only numbers the
// pages.
func MarginText(coded string) string {
	text := markdown.OneLine(marginCodes.ReplaceAllStringFunc(coded, func(code string) string {
		switch code {
		case "&&":
			return "&"
		case "&L", "&C", "&R": // the left, centre and right parts
			return " "
		}
		return ""
	}))
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(pageWords, word) }) {
		return ""
	}
	return text
}
