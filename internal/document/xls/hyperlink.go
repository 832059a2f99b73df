package xls

import (
	"strings"

	"remit/internal/document/ole"
)

// The flags of a hyperlink, from [MS-OSHARED].
const (
	linkHasTarget      = 0x001
	linkHasLocation    = 0x008
	linkHasDisplayName = 0x010
	linkHasFrame       = 0x080
	linkTargetIsString = 0x100
)

// The first four bytes of the class of each kind of target.
const (
	urlMoniker  = 0x79EAC9E0
	fileMoniker = 0x00000303
)

// A hyperlink gives a range of cells an address.
type hyperlink struct {
	first, last address
	target      string
}

func (s *sheetReader) readHyperlink(c *record) {
	var link hyperlink
	link.first.row, link.last.row = c.uint16(), c.uint16()
	link.first.column, link.last.column = c.uint16(), c.uint16()
	c.skip(20) // a class and a version
	flags := c.length()
	if flags&linkHasDisplayName != 0 {
		readLinkString(c)
	}
	if flags&linkHasFrame != 0 {
		readLinkString(c)
	}
	switch {
	case flags&linkHasTarget == 0:
	case flags&linkTargetIsString != 0:
		link.target = readLinkString(c)
	default:
		link.target = s.readMoniker(c)
	}
	if link.target == "" { // it leads to a place in this workbook
		return
	}
	if flags&linkHasLocation != 0 {
		link.target += "#" + readLinkString(c)
	}
	if !c.short && s.budget.Spend(int64(entryCost+len(link.target))) {
		s.hyperlinks = append(s.hyperlinks, link)
	}
}

func readLinkString(c *record) string { return beforeNUL(ole.UTF16(c.bytes(2 * c.length()))) }

func beforeNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// readMoniker reads a URL or a file's path.
func (s *sheetReader) readMoniker(c *record) string {
	class := c.unsigned(4)
	c.skip(12)
	switch class {
	case urlMoniker:
		return beforeNUL(ole.UTF16(c.bytes(c.length())))
	case fileMoniker:
		const mostParents = 64
		parents := strings.Repeat(`..\`, min(c.uint16(), mostParents))
		path := beforeNUL(s.decodeBytes(c.bytes(c.length()), font{}))
		c.skip(24)
		if hasUnicode := c.length() > 0; hasUnicode {
			size := c.length()
			c.skip(2)
			path = ole.UTF16(c.bytes(size))
		}
		return parents + path
	}
	return ""
}

// applyHyperlinks adds each link's address to its cells.
func (s *sheetReader) applyHyperlinks() {
	for _, link := range s.hyperlinks {
		s.sheet.Link(link.first.row, link.first.column, link.last.row, link.last.column, link.target)
	}
}
