package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"remit/internal/document/markdown"
	"remit/internal/document/slides"
)

// readSlides reads the slides of a presentation, or the pages of a drawing.
func (r *odfReader) readSlides(presentation element) {
	n := 0
	for e := range presentation.children() {
		switch e.name {
		case "header-decl", "footer-decl":
			r.addHeaderFooter(e.name, e.text())
		case "page":
			n++
			r.readSlide(e, n)
		}
	}
}

// An odfSlide gathers the shapes of a slide or a master page.
type odfSlide struct {
	isMaster     bool
	title, notes *markdown.Builder
	shapes       []slides.Shape
}

func (r *odfReader) readSlide(page element, number int) {
	slide := &odfSlide{title: r.c.NewCell(), notes: r.c.NewBuilder()}
	picturesBefore := r.pictures
	r.readShapes(slide, page)
	m := r.c.NewBuilder()
	slides.WriteInReadingOrder(m, slide.shapes)
	title := markdown.OneLine(slide.title.String())
	if r.pictures > picturesBefore && title == "" && !hasWords(m.String()) {
		r.c.pictureSlides = append(r.c.pictureSlides, number)
	}
	style := page.attr("style-name")
	if !r.styles.hidesMaster[style] {
		m.Paragraph(r.masterText[page.attr("master-page-name")])
	}
	m.Titled("Speaker notes", slide.notes)
	m.Titled("Comments", r.takeComments())
	name := slides.Name(number, r.styles.hidden[style], title)
	if r.c.format == "odg" {
		name = "Page " + strconv.Itoa(number)
	}
	r.add(name, m)
}

// readMasters keeps the text that each master page puts on its slides.
func (r *odfReader) readMasters(masterStyles element) {
	for page := range masterStyles.children() {
		if page.name != "master-page" {
			continue
		}
		master := &odfSlide{isMaster: true}
		r.onMaster = true
		r.readShapes(master, page)
		r.onMaster = false
		m := r.c.NewBuilder()
		slides.WriteInReadingOrder(m, master.shapes)
		r.masterText[page.attr("name")] = m.String()
	}
}

func (r *odfReader) readShapes(slide *odfSlide, parent element) {
	for e := range parent.children() {
		class := e.attr("class")
		switch {
		case slide.isMaster && (class != "" || e.name == "notes"): // a placeholder, whose text is a prompt
		case e.name == "notes":
			r.blocks(slide.notes, e)
		case class == "title":
			r.block(slide.title, e)
		case e.name == "g" || e.name == "a":
			leave := r.enter(font{link: odfLink(e)})
			r.readShapes(slide, e)
			leave()
		default:
			m := r.c.NewBuilder()
			r.block(m, e)
			if m.String() != "" {
				slide.shapes = append(slide.shapes, slides.Shape{Box: odfBox(e), Text: m.String()})
			}
		}
	}
}

var odfTranslation = regexp.MustCompile(`translate ?\(\s*([^\s,]+)[\s,]+([^\s)]+)`)

// odfBox returns the place of a shape. For one that is rotated, it is only roughly right.
func odfBox(shape element) slides.Box {
	x := cmp.Or(shape.attr("x"), shape.attr("x1"))
	y := cmp.Or(shape.attr("y"), shape.attr("y1"))
	if match := odfTranslation.FindStringSubmatch(shape.attr("transform")); match != nil {
		x = match[1]
		y = match[2]
	}
	return slides.Box{
		X:      points(x),
		Y:      points(y),
		Width:  points(shape.attr("width")),
		Height: points(shape.attr("height")),
	}
}

var pointsPerUnit = map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}

// points converts a length such as "2.5cm".
func points(length string) float64 {
	number := strings.TrimRightFunc(length, unicode.IsLetter)
	return floatOr(number, 0) * pointsPerUnit[length[len(number):]]
}
