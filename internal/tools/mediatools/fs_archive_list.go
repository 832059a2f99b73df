package mediatools

import (
	"context"

	"remit/internal/document/extract"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type archiveListArgs struct {
	fileview.Args
	Limit  int `json:"limit" default:"500" min:"1" max:"100000"`
	Offset int `json:"offset" min:"0"`
}

type archiveListResult struct {
	Path         string         `json:"path"`
	Format       string         `json:"format"`
	TotalMembers int            `json:"totalMembers"`
	Entries      []archiveEntry `json:"entries"`
	tools.Paging
	Note string `json:"note,omitempty"`
}

type archiveEntry struct {
	Name              string `json:"name"`
	Type              string `json:"type"`
	CompressedBytes   *int64 `json:"compressedBytes,omitempty"`
	UncompressedBytes int64  `json:"uncompressedBytes"`
	Encrypted         bool   `json:"encrypted"`
	Unsafe            bool   `json:"unsafe,omitempty"`
	Denied            string `json:"denied,omitempty"`
}

func fsArchiveList(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_archive_list",
		Title:       "List archive",
		Description: "List the members of a zip, 7z, rar or tar archive, with their sizes. Nothing is extracted.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args archiveListArgs,
	) (archiveListResult, error) {
		archive, err := f.Documents.Members(ctx, f.File, f.MemberGuard)
		members := archive.Members
		var note tools.Notes
		note.AddIf(archive.NamesGuessed, fileview.GuessedNamesNote)
		wanted := tools.First(tools.Skip(members, args.Offset), args.Limit)
		entries := tools.Map(wanted, func(m extract.Member) archiveEntry {
			entry := archiveEntry{
				Name:              m.Name,
				Type:              m.Type,
				UncompressedBytes: m.Size,
				Encrypted:         m.Encrypted,
				Unsafe:            m.Unsafe,
				Denied:            m.Denied,
			}
			if m.Compressed >= 0 {
				entry.CompressedBytes = &m.Compressed
			}
			return entry
		})

		return tools.Fit(call.Limits().PageBytes, len(entries), func(n int) archiveListResult {
			return archiveListResult{
				Path:         f.Path,
				Format:       archive.Format,
				TotalMembers: len(members),
				Entries:      entries[:n],
				Paging:       tools.PageOf(args.Offset, n, len(members)),
				Note:         note.String(),
			}
		}), err
	}))
}
