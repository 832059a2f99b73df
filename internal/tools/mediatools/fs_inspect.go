package mediatools

import (
	"context"
	"errors"
	"io"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type inspectResult struct {
	Path          string   `json:"path"`
	Kind          string   `json:"kind"`
	Format        string   `json:"format,omitempty"`
	SizeBytes     int64    `json:"sizeBytes"`
	SHA256        string   `json:"sha256"`
	OpenWith      []string `json:"openWith"`
	Width         int      `json:"width,omitempty"`
	Height        int      `json:"height,omitempty"`
	MemberCount   *int     `json:"memberCount,omitempty"`
	OfficeFormat  string   `json:"officeFormat,omitempty"`
	MacrosPresent *bool    `json:"macrosPresent,omitempty"`
	Note          string   `json:"note,omitempty"`
}

// The kinds that results name.
const (
	kindText    = "text"
	kindBinary  = "binary"
	kindImage   = "image"
	kindPDF     = "pdf"
	kindOffice  = "office"
	kindArchive = "archive"
)

var openWith = map[string][]string{
	kindText:    {"fs_read"},
	kindImage:   {"fs_image", "fs_read"},
	kindPDF:     {"fs_read", "fs_pdf_text", "fs_pdf_page", "fs_pdf_info"},
	kindOffice:  {"fs_read", "fs_office_text"},
	kindArchive: {"fs_read", "fs_archive_list", "fs_archive_entry"},
}

func fsInspect(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_inspect",
		Title:       "Identify file",
		Description: "Tell what a file really is by its content, with its SHA-256 and the tools that open it.",
	}, fileview.Handler(documents, func(
		ctx context.Context, _ *tools.Call, f fileview.File, _ fileview.Args,
	) (result inspectResult, err error) {
		result = inspectResult{Path: f.Path, SizeBytes: f.Info().Size, OpenWith: []string{}}
		// A file that no tool can open still has a kind, a size and a hash.
		err = result.identify(ctx, f)
		switch {
		case err == nil:
			result.OpenWith = append(result.OpenWith, openWith[result.Kind]...)
		case fault.Is(err, fault.Encrypted), fault.Is(err, fault.UnsupportedFormat), fault.Is(err, fault.LimitExceeded):
			result.Note = fault.From(err).Error()
		default:
			return result, err
		}
		result.SHA256, err = f.Hash(ctx)
		return result, err
	}))
}

// identify fills in the file's kind, its format, and the fields that belong to that kind.
func (r *inspectResult) identify(ctx context.Context, f fileview.File) error {
	switch f.Kind {
	case document.Plain, document.HTML, document.RTF, document.Mail, document.Mbox:
		r.Kind = kindText
		if _, err := text.NewReader(io.NewSectionReader(f, 0, r.SizeBytes), ""); !errors.Is(err, text.ErrBinary) {
			return err
		}
		r.Kind = kindBinary
		return nil
	case document.PDF:
		r.Kind = kindPDF
		r.Format = kindPDF
		return nil
	case document.Bitmap, document.HEIF:
		described, err := f.Documents.Describe(ctx, f.File)
		r.Kind = kindImage
		r.Format = described.Format
		r.Width = described.Width
		r.Height = described.Height
		return err
	case document.Office, document.OLE, document.Zip:
		format, macros, err := f.Documents.Identify(ctx, f.File)
		if !errors.Is(err, extract.ErrNotDocument) && (err == nil || f.Kind != document.Zip) {
			r.Kind = kindOffice
			r.Format = format
			r.OfficeFormat = format
			if err == nil {
				r.MacrosPresent = &macros
			}
			return err
		}
	default:
	}

	archive, err := f.Documents.Members(ctx, f.File, f.MemberGuard)
	r.Kind = kindArchive
	r.Format = archive.Format
	if err == nil {
		r.MemberCount = new(len(archive.Members))
	}
	return err
}
