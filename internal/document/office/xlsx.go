package office

import (
	"cmp"
	"strings"

	"remit/internal/document"
	"remit/internal/document/formula"
	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
)

// An xlsxReader holds what the sheets of an Excel workbook share.
type xlsxReader struct {
	c       *container
	book    *workbook.Workbook
	styles  []xlsxStyle
	strings []richText
	people  map[string]string // the authors of threaded comments, by id

	recalculates         bool // the workbook asks for its formulas to be worked out when it is opened
	results, zeroResults int  // how many formulas have a stored result, and how many of those are 0
}

// A worksheet is an entry in a workbook's list of sheets.
type worksheet struct {
	name, part string
	hidden     bool
}

// readXlsx returns a section for each sheet of an Excel workbook.
func readXlsx(c *container) (document.Text, error) {
	book, err := readXlsxBook(c)
	if err != nil {
		return document.Text{}, err
	}
	return document.Text{Sections: book.Sections(c.view)}, nil
}

func readXlsxBook(c *container) (*workbook.Workbook, error) {
	r, err := readXlsxSheets(c, "")
	if err != nil {
		return nil, err
	}
	return r.book, nil
}

// readXlsxSheets reads every sheet of a workbook or, unless onlyPart is empty, the one in that part.
func readXlsxSheets(c *container, onlyPart string) (*xlsxReader, error) {
	rels, err := c.relationships(c.main)
	if err != nil {
		return nil, err
	}
	r := &xlsxReader{c: c, book: workbook.New(c.Budget), people: map[string]string{}}
	sheets, err := r.readSheetList(rels)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.readStyles(rels.first("styles")), r.readStrings(rels.first("sharedStrings"))); err != nil {
		return nil, err
	}
	c.walkOptional(rels.first("person"), "comments' authors", func(root element) {
		for person := range root.children() {
			r.people[person.attr("id")] = person.attr("displayName")
		}
	})
	for _, sheet := range sheets {
		if onlyPart != "" && sheet.part != onlyPart {
			continue
		}
		if err := r.readSheet(sheet); err != nil {
			return nil, err
		}
	}
	if r.recalculates && r.results > 0 && r.zeroResults == r.results {
		c.Caveat("Every formula has the stored result 0, which the program that wrote the workbook probably put " +
			"in place of the real one. The cells view shows the formulas. " +
			"Open the workbook in a spreadsheet program, recalculate it and save it.")
	}
	return r, nil
}

// readSheetList returns the workbook's sheets, and sets its epoch. It refuses sheets that together cannot fit
// the budget, before any is inflated.
func (r *xlsxReader) readSheetList(rels relationships) ([]worksheet, error) {
	var sheets []worksheet
	err := r.c.walk(r.c.main, func(root element) {
		for e := range root.children() {
			switch e.name {
			case "workbookPr":
				r.book.Date1904 = r.book.Date1904 || e.flag("date1904")
			case "calcPr":
				r.recalculates = e.flag("fullCalcOnLoad")
			case "sheets":
				for sheet := range e.children() {
					sheets = append(sheets, worksheet{
						name:   ooxml.UnescapeXstring(sheet.attr("name")),
						part:   rels.byID[sheet.relAttr("id")],
						hidden: cmp.Or(sheet.attr("state"), "visible") != "visible",
					})
				}
			}
		}
	})
	var size float64
	for _, sheet := range sheets {
		if f := r.c.member(sheet.part); f != nil {
			size += float64(f.UncompressedSize64)
		}
	}
	if size > float64(r.c.Left()) {
		return nil, r.c.Exhaust()
	}
	return sheets, err
}

func (r *xlsxReader) readSheet(entry worksheet) error {
	sheet := r.book.AddSheet(entry.name, entry.hidden)
	if entry.part == "" { // a module of macros is listed as a sheet, but has no part
		return nil
	}
	rels := r.c.optionalRelationships(entry.part)
	cells := xlsxCells{r: r, sheet: sheet, row: -1, shared: map[string]sharedFormula{}}
	margins := r.c.NewBuilder()
	err := r.c.walk(entry.part, func(root element) {
		for e := range root.find("col", "sheetData", "hyperlink", "oleObject", "headerFooter") {
			switch e.name {
			case "col":
				if e.flag("hidden") || e.attr("width") == "0" {
					sheet.HideColumns(e.intAttr("min", 0)-1, e.intAttr("max", 0)-1)
				}
			case "sheetData":
				cells.readRows(e)
			case "hyperlink":
				r.addLink(sheet, e, rels)
			case "oleObject":
				r.c.Caveat(document.EmbeddedFileCaveat(e.attr("progId")))
			case "headerFooter":
				for margin := range e.children() {
					margins.Paragraph(workbook.MarginText(ooxml.UnescapeXstring(margin.text())))
				}
			}
		}
	})
	if len(rels.byKind["control"]) > 0 {
		r.c.Caveat(document.ActiveXCaveat)
	}
	labels := r.addTickBoxes(sheet.Drawings, rels.byKind["vmlDrawing"])
	r.addDrawing(sheet.Drawings, rels.first("drawing"), labels)
	sheet.Drawings.Titled("Printed header and footer", margins)
	r.addComments(sheet, rels)
	return err
}

// addLink gives the cells of a hyperlink element their address.
func (r *xlsxReader) addLink(sheet *workbook.Sheet, e element, rels relationships) {
	address := rels.link(e.relAttr("id"), e.attr("location"))
	if area, ok := formula.ParseArea(e.attr("ref")); ok && address != "" {
		sheet.Link(area.Top, area.Left, area.Bottom, area.Right, address)
	}
}

// addComments adds a sheet's threads and notes. Excel keeps a copy of each thread as a note, which is dropped.
func (r *xlsxReader) addComments(sheet *workbook.Sheet, rels relationships) {
	threaded := map[string]bool{}
	r.c.walkOptional(rels.first("threadedComment"), "comments", func(root element) {
		for e := range root.find("threadedComment") {
			threaded[e.attr("ref")] = true
			for text := range e.find("text") {
				sheet.Comment(e.attr("ref"), r.people[e.attr("personId")], text.text())
			}
		}
	})
	r.c.walkOptional(rels.first("comments"), "comments", func(root element) {
		authors := map[int]string{}
		for e := range root.find("author", "comment") {
			if e.name == "author" {
				authors[len(authors)] = e.text()
				continue
			}
			if threaded[e.attr("ref")] {
				continue
			}
			author := authors[e.intAttr("authorId", -1)]
			for text := range e.find("text") {
				shown := r.show(readRichText(text), font{})
				sheet.Comment(e.attr("ref"), author, strings.TrimPrefix(shown, author+":"))
			}
		}
	})
}
