// Package word holds the rules of Word that do not depend on how a file is stored: how lists are numbered, what
// fields show, and what the built-in styles mean. The readers of docx, doc and RTF share them, so that a document
// reads the same in all three. It reads no file.
package word

import (
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
)

// headingLevels is how many levels of heading Word has. The outline level after them is that of body text.
const headingLevels = 9

// PageWidth is a little less than the width of an A4 page, in points. A picture that lies behind the text and is at
// least this wide is the page's background.
const PageWidth = 570

// A Paragraph is one paragraph that has been read to its end.
type Paragraph struct {
	Text    string // as inline Markdown
	Outline int    // from 1 to 9 for a heading
	Label   string // its number or bullet, or "" if it is in no list
	Level   int    // in its list, from 0
}

// Write adds the paragraph to out. One that has no text still shows its number, since a table's first column
// often has nothing else.
func (p Paragraph) Write(out *markdown.Builder) {
	withoutBullet := strings.TrimPrefix(p.Label+" ", markdown.PlainBullet+" ")
	switch {
	case strings.TrimSpace(p.Text) == "":
		out.Paragraph(withoutBullet)
	case p.Outline >= 1 && p.Outline <= headingLevels:
		out.Heading(p.Outline, withoutBullet+p.Text)
	case p.Label != "":
		out.Item(p.Level, p.Label, p.Text)
	default:
		out.Paragraph(p.Text)
	}
}

// BuiltInStyle returns what the English name of a style implies: the outline level of one such as "heading 2",
// from 1, and the level in its list of one such as "List Bullet 3", from 0. Both are 0 for any other style.
func BuiltInStyle(name string) (outline, listLevel int) {
	name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
	if name == "title" {
		return 1, 0
	}
	family := strings.TrimRight(name, "123456789")
	if len(name) != len(family)+1 {
		return 0, 0
	}
	n := int(name[len(family)] - '0')
	switch family {
	case "heading":
		return n, 0
	case "listbullet", "listnumber":
		return 0, n - 1
	}
	return 0, 0
}

// Sections returns a document's body, followed by those of its other parts, such as the footnotes, that have text.
func Sections(body string, others []document.Section) []document.Section {
	sections := []document.Section{{Text: body}}
	for _, section := range others {
		if section.Text != "" {
			sections = append(sections, section)
		}
	}
	return sections
}
