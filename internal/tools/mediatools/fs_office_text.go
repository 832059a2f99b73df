package mediatools

import (
	"cmp"
	"context"
	"slices"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type officeTextArgs struct {
	fileview.Args
	MaxChars int `json:"maxChars" min:"1"`
}

type officeTextResult struct {
	Path          string        `json:"path"`
	OfficeFormat  string        `json:"officeFormat"`
	MacrosPresent bool          `json:"macrosPresent"`
	Sections      []sectionText `json:"sections"`
	Truncated     bool          `json:"truncated"`
	Caveats       []string      `json:"caveats"`
}

type sectionText struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func fsOfficeText(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_office_text",
		Title: "Read Office document",
		Description: "Read a Word, Excel, PowerPoint, OpenDocument or EPUB file as sections of Markdown, " +
			"and tell whether it has macros. To page, use fs_read.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args officeTextArgs,
	) (none officeTextResult, err error) {
		if f.Kind == document.PDF {
			return none, fault.New(fault.UnsupportedFormat, "It is a PDF. Use fs_pdf_text.")
		}
		if f.Kind.IsPicture() || f.Kind.HasSource() {
			return none, fault.New(fault.UnsupportedFormat, "It is not an Office file. Use fs_read with view: text.")
		}
		t, err := f.Documents.Text(ctx, f.File, document.Options{})
		if err != nil {
			return none, err
		}
		defer t.Close()

		_, budget := tools.Budgets(call.Limits(), args.MaxChars)
		e, err := readExcerpt(t, t.Sections, budget)
		return tools.Fit(budget, e.bytesFor(cmp.Or(args.MaxChars, budget)), func(n int) officeTextResult {
			texts, complete := e.prefix(n, t.Sections)
			result := officeTextResult{
				Path:          f.Path,
				OfficeFormat:  t.Format,
				MacrosPresent: t.Macros,
				Sections:      []sectionText{},
				Truncated:     complete < len(t.Sections),
			}

			for i, text := range texts {
				result.Sections = append(result.Sections, sectionText{
					Name: cmp.Or(t.Sections[i].Name, "Body"),
					Text: text,
				})
			}
			caveats := tools.Notes(slices.Clone(t.Caveats))
			caveats.AddIf(t.Masked, fileview.MaskedNote)
			caveats.AddIf(result.Truncated, "This is only the start. fs_read pages through all of it.")
			result.Caveats = append([]string{}, caveats...)
			return result
		}), err
	}))
}
