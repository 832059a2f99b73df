// Package xls reads the binary workbooks of Excel 5 to 2003 (BIFF5, BIFF7 and BIFF8) into the model of package
// workbook. It gives the results that are stored with formulas, and neither works out a formula nor runs a
// macro. Records and their fields are named as in Microsoft's [MS-XLS].
package xls

import (
	"io"
	"slices"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/workbook"
	"remit/internal/fault"
)

const (
	damageCaveat  = "Part of the workbook is damaged, so some cells may be missing. Get another copy, or repair it."
	noCellsCaveat = "The workbook has pictures or charts and no cells. Save it as a PDF to see what they show."
	staleCaveat   = "The workbook seems to have been saved without working out its formulas, so their values may " +
		"be wrong. The cells view shows the formulas. Open it in a spreadsheet program and save it to work them out."
	formulasCaveat = "Some formulas cannot be written as text, and are marked so. Their values are given. " +
		"Save the workbook as .xlsx to see them."
	codePageCaveat = "The workbook's code page is not known, so some letters may be wrong. Save it as .xlsx."
)

// A reader holds what a workbook's sheets share.
type reader struct {
	stream []byte
	budget *markdown.Budget
	book   *workbook.Workbook
	view   document.View
	biff8  bool // otherwise it is BIFF5 or BIFF7, whose records are the same

	codePage    int
	sheets      []sheetEntry
	fonts       []font
	cellFormats []cellFormat
	formatCodes map[int]string
	strings     []richText
	links       links

	sawGraphic bool
	// Libraries that cannot work out formulas store 0 or "" for each, and name no calculation engine.
	namesEngine, sawBlankResult, sawRealResult bool
}

// Extract returns a section for each sheet of a workbook, which is a compound file or a bare stream of records.
func Extract(src *io.SectionReader, options document.Options, limits document.Limits) (document.Text, error) {
	r, root, err := read(src, options.View, limits)
	if err != nil {
		return document.Text{}, err
	}
	budget := r.budget
	sections := r.book.Sections(options.View)
	if err := budget.Err(); err != nil {
		return document.Text{}, err
	}

	if slices.ContainsFunc(root.Names(), func(name string) bool { return strings.HasPrefix(name, "MBD") }) {
		budget.Caveat(document.EmbeddedFileCaveat(""))
	}
	if root.Size("Ctls") > 0 {
		budget.Caveat(document.ActiveXCaveat)
	}
	if r.sawGraphic && !slices.ContainsFunc(r.book.Sheets, func(s *workbook.Sheet) bool { return len(s.Rows()) > 0 }) {
		budget.Caveat(noCellsCaveat)
	}
	r.noteStaleResults()
	return document.Text{
		Format:   ole.Excel,
		Sections: sections,
		Macros:   root.HasMacros() || slices.ContainsFunc(r.sheets, sheetEntry.holdsMacros),
		Caveats:  budget.Caveats(),
	}, nil
}

// ReadWorkbook returns a workbook's cells, and the caveats on them.
func ReadWorkbook(src *io.SectionReader, limits document.Limits) (*workbook.Workbook, []string, error) {
	r, _, err := read(src, document.ViewText, limits)
	if err != nil {
		return nil, nil, err
	}
	r.noteStaleResults()
	return r.book, r.budget.Caveats(), r.budget.Err()
}

func (r *reader) noteStaleResults() {
	if r.biff8 && !r.namesEngine && r.sawBlankResult && !r.sawRealResult {
		r.budget.Caveat(staleCaveat)
	}
}

// read reads every sheet. It also returns the compound file, as open does.
func read(src *io.SectionReader, view document.View, limits document.Limits) (*reader, *ole.Storage, error) {
	root, stream, err := open(src, limits)
	if err != nil {
		return nil, nil, err
	}
	budget := markdown.NewBudget(limits.InflatedBytes)
	r := &reader{
		stream:      stream,
		budget:      budget,
		book:        workbook.New(budget),
		view:        view,
		codePage:    westernCodePage,
		formatCodes: map[int]string{},
	}
	if err := r.readGlobals(); err != nil {
		return nil, nil, err
	}
	for _, entry := range r.sheets {
		r.readSheet(entry)
	}
	return r, root, nil
}

// open returns a workbook's records, and the compound file that holds them unless they are bare.
func open(src *io.SectionReader, limits document.Limits) (*ole.Storage, []byte, error) {
	head := make([]byte, 1)
	if _, err := src.ReadAt(head, 0); err != nil {
		return nil, nil, damaged()
	}
	if head[0] == recordBOF&0xFF && src.Size() <= limits.DocumentBytes {
		stream, err := io.ReadAll(io.NewSectionReader(src, 0, src.Size()))
		return nil, stream, err
	}
	root, err := ole.Open(src, limits)
	if err != nil {
		return nil, nil, err
	}
	name := "Workbook"
	if !root.Has(name) {
		name = "Book"
	}
	stream, err := root.Stream(name)
	return root, stream, err
}

func damaged() error { return ole.Damaged("Excel workbook") }

func tooOld(version string) error {
	return fault.New(fault.UnsupportedFormat,
		"This is a file from Excel %s, which Remit does not read. Open it in LibreOffice and save it as .xlsx.",
		version)
}
