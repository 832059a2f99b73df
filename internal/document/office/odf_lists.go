package office

import (
	"cmp"
	"slices"
	"strings"

	"remit/internal/document/markdown"
)

// list adds a list, given the style and the counts of the items that it is nested in. One with no style of its
// own takes that of the list around it.
func (r *odfReader) list(m *markdown.Builder, list element, style string, outer []int) {
	style = cmp.Or(list.keyAttr("style-name"), style)
	at := odfListLevel{style: style, level: len(outer)}
	numbering, numbered := r.styles.numbered[at]
	counts := append(slices.Clone(outer), numbering.start-1)
	count := &counts[at.level]
	continues := list.attr("continue-numbering") == "true" || list.attr("continue-list") != ""
	if at.level == 0 && !continues {
		r.styles.counts[style] = nil
	}
	// A list that goes on after other text reopens the items around it, which have no text of their own.
	if last := r.styles.counts[style]; len(last) > at.level && slices.Equal(last[:at.level], outer) {
		*count = last[at.level]
	}

	for item := range list.children() {
		*count = item.intAttr("start-value", *count+1) - 1
		counted := item.name != "list-item" // a list's header has no marker
		// marker counts the item when it is first called, and returns "" after that.
		marker := func() string {
			if counted {
				return ""
			}
			counted = true
			*count++
			r.styles.counts[style] = slices.Clone(counts)
			if numbered {
				return r.styles.marker(style, counts)
			}
			return cmp.Or(r.styles.bullets[at], markdown.PlainBullet)
		}
		text := r.c.NewCell()
		for e := range item.children() {
			switch e.name {
			case "h":
				writeODFItem(m, at.level, marker, text)
				text = r.c.NewCell()
				r.paragraph(m, e, strings.TrimPrefix(marker(), markdown.PlainBullet))
			case "list":
				writeODFItem(m, at.level, marker, text)
				text = r.c.NewCell()
				*count = max(*count, numbering.start)
				r.list(m, e, style, counts)
			default:
				r.block(text, e)
			}
		}
		writeODFItem(m, at.level, marker, text)
	}
}

// writeODFItem adds the text of a list's item, if it has any.
func writeODFItem(m *markdown.Builder, level int, marker func() string, text *markdown.Builder) {
	if text.String() == "" {
		return
	}
	switch label := marker(); {
	case label == "":
		m.Paragraph(text.String())
	case strings.Trim(label, "0123456789") == "": // Markdown needs a stop after a bare number
		m.Item(level, label+".", text.String())
	default:
		m.Item(level, label, text.String())
	}
}

// headingNumber counts a heading that is in no list, and returns its number if the document numbers them.
func (r *odfReader) headingNumber(h element) string {
	level := min(max(h.intAttr("outline-level", 1), 1), odfLevels) - 1
	if h.flag("is-list-header") || !r.styles.isOutlined(h.attr("style-name")) {
		return ""
	}
	counts := r.styles.counts[outlineStyle]
	if len(counts) > level {
		counts = counts[:level+1]
		counts[level]++
	}
	for len(counts) <= level {
		counts = append(counts, r.styles.numbered[odfListLevel{style: outlineStyle, level: len(counts)}].start)
	}
	if h.flag("restart-numbering") {
		counts[level] = h.intAttr("start-value", 1)
	}
	r.styles.counts[outlineStyle] = counts
	return r.styles.marker(outlineStyle, counts)
}
