package office

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/slides"
	"remit/internal/document/workbook"
)

// addTickBoxes adds the check boxes and option buttons that float over a sheet, and returns their labels.
func (r *xlsxReader) addTickBoxes(m *markdown.Builder, parts []string) map[string]bool {
	labels := map[string]bool{}
	for _, part := range parts {
		r.c.walkOptional(part, "form controls", func(root element) {
			for shape := range root.find("shape") {
				var label, kind, place string
				ticked := false
				for e := range shape.find("textbox", "ClientData", "Anchor", "Checked") {
					switch e.name {
					case "textbox":
						label = markdown.OneLine(e.text())
					case "ClientData":
						kind = e.attr("ObjectType")
					case "Anchor": // the column, an offset, the row, and so on
						if numbers := strings.Split(e.text(), ","); len(numbers) > 2 {
							place = " (at " + workbook.Address(intOr(numbers[2], 0), intOr(numbers[0], 0)) + ")"
						}
					case "Checked":
						ticked = intOr(e.text(), 1) == 1
					}
				}
				if kind == "Checkbox" || kind == "Radio" {
					labels[label] = true
					m.Bullet(0, markdown.OneLine(markdown.TickBox(ticked)+" "+label+place))
				}
			}
		})
	}
	return labels
}

// addDrawing adds the text boxes, charts and pictures that float over a sheet. The drawing has a copy of each
// tick box's label, which is dropped.
func (r *xlsxReader) addDrawing(m *markdown.Builder, part string, labels map[string]bool) {
	r.c.walkOptional(part, "drawings", func(root element) {
		rels := r.c.optionalRelationships(part)
		var size slides.Box // that the current anchor gives
		for e := range root.find("txBody", "cNvPr", "chart", "relIds", "from", "ext", "pic") {
			switch e.name {
			case "from":
				size = slides.Box{}
			case "ext":
				size = cmp.Or(extent(e), size)
			case "pic":
				r.addPicture(m, e, rels, size)
			case "txBody":
				text := m.NewLike()
				textBody{c: r.c, rels: rels}.write(text, e)
				if !labels[markdown.OneLine(text.String())] {
					m.Paragraph(text.String())
				}
			case "cNvPr":
				m.Image(altText(e))
			default:
				if e.name == "chart" && r.recalculates {
					r.c.Caveat("The workbook is waiting to be recalculated, so a chart's figures may be older " +
						"than the cells that it is drawn from. Go by the cells.")
				}
				r.c.graphic(m, e, rels)
			}
		}
	})
}

// addPicture adds a picture's description, and records the picture. Its own size overrides that of its anchor.
func (r *xlsxReader) addPicture(m *markdown.Builder, pic element, rels relationships, size slides.Box) {
	var part string
	for e := range pic.find("cNvPr", "blip", "ext") {
		switch e.name {
		case "cNvPr":
			m.Image(altText(e))
		case "blip":
			part = rels.byID[e.relAttr("embed")]
		default:
			size = cmp.Or(extent(e), size)
		}
	}
	r.c.showsPicture(part, size)
}
