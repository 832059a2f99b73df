package mediatools

import (
	"context"
	"strings"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type archiveEntryArgs struct {
	fileview.Args
	Member    string `json:"member" required:"true"`
	FitMaxDim int    `json:"fitMaxDim" min:"1" max:"65535"`
}

type archiveEntryResult struct {
	Member    string  `json:"member"`
	Kind      string  `json:"kind"`
	SizeBytes int64   `json:"sizeBytes"`
	SHA256    string  `json:"sha256"`
	Text      *string `json:"text,omitempty"`
	Truncated bool    `json:"truncated"`
	*fileview.Image
	Note string `json:"note,omitempty"`
}

func fsArchiveEntry(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_archive_entry",
		Title: "Read from archive",
		Description: "Read one member of an archive: its text, or the image if it is one. " +
			"To page through it, use fs_read with member.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, archive fileview.File, args archiveEntryArgs,
	) (result archiveEntryResult, err error) {
		f, err := fileview.OpenMember(ctx, call, archive, args.Member)
		if err != nil {
			return result, err
		}
		defer f.Close()
		inspected := inspectResult{SizeBytes: f.Info().Size}
		if err := inspected.identify(ctx, f); err != nil {
			return result, err
		}

		result = archiveEntryResult{Member: args.Member, Kind: inspected.Kind, SizeBytes: inspected.SizeBytes}
		result.SHA256, err = f.Hash(ctx)
		if err != nil {
			return result, err
		}
		if f.Kind.IsPicture() {
			shown, err := fileview.AttachImage(ctx, call, f, document.ImageOptions{MaxDim: args.FitMaxDim})
			result.Image = &shown
			return result, err
		}

		const advice = " fs_read with member gives the rest."
		budget := call.Limits().PageBytes - tools.EncodedSize(result) - len(advice)
		page, err := f.ReadPage(ctx, budget, "", text.Range{StartLine: 1, MaxBytes: call.Limits().PageBytes})
		if fault.Is(err, fault.BinaryFile) {
			result.Note = "It is binary, so there is nothing to show."
			return result, nil
		}

		result.Text = &page.Content
		result.Truncated = page.Truncated
		result.Note = page.Note
		if page.Truncated {
			result.Note = strings.TrimSpace(result.Note + advice)
		}
		return result, err
	}))
}
