package tools

import (
	"fmt"
	"slices"

	"remit/internal/read/search"
	"remit/internal/text"
	"remit/internal/tree"
)

// omissionNotes has the sentence for each reason why a search passes something over: what is counted,
// and what is said of the count.
var omissionNotes = map[search.Reason]struct{ noun, format string }{
	search.Document: {noun: "document", format: "Passed over %s. Pass documents: true to look inside."},
	search.Picture:  {noun: "picture", format: "Passed over %s. Pass documents: true to search the words in pictures."},
	search.SourceOnly: {
		noun:   "mail, RTF or HTML file",
		format: "Searched only the source of %s. Pass documents: true for decoded text and attachments.",
	},
	search.Archive: {noun: "archive", format: "Passed over %s. fs_read lists one, and reads a member."},
	search.Binary: {
		noun:   "binary file",
		format: "Passed over %s. fs_read says what one is, and reads UTF-16 if given encoding.",
	},
	search.Encrypted:  {noun: "encrypted file", format: "Passed over %s. Only a copy without the password can be read."},
	search.NeedsOCR:   {noun: "scan", format: "OCR did not read %s. fs_read says why."},
	search.Incomplete: {noun: "document", format: "Part of %s is unread or in doubt; fs_read says which."},
	search.TooLarge: {
		noun:   "file",
		format: "Passed over %s beyond a limit, such as limits.max_document_bytes or limits.max_file_size_bytes.",
	},
	search.Pending:    {noun: "document", format: "Time ran out with %s remaining. Repeat the call, which carries on."},
	search.Denied:     {noun: "attachment", format: "The deny rules keep out %s."},
	search.Link:       {noun: "link", format: "Did not follow %s. Search where one leads, or read it by its path."},
	search.NoSize:     {noun: "Google-native file", format: "Passed over %s with no size. Leave out the size to look."},
	search.Unreadable: {noun: "item", format: "%s could not be read. fs_read says why."},
	search.Ignored:    {noun: "item", format: "Left out %s that .gitignore ignores. Pass includeIgnored: true to look."},
	search.Excluded:   {noun: "item", format: "Left out %s that the workspace excludes. Give one as path to look."},
	search.OnlineOnly: {
		noun: "online-only file",
		format: "Did not download %s. fs_read downloads one; for many, have the person choose " +
			tree.HowToDownload + ".",
	},
	search.OnlineOnlyFolder: {
		noun:   "online-only folder",
		format: "Did not look in %s. fs_list on one downloads the names in it.",
	},
	search.OnlineOnlyIgnoreFile: {
		noun:   "online-only .gitignore file",
		format: "Did not apply %s, so ignored items may be included. fs_read downloads one.",
	},
}

// AddNotSearched says what a search passed over, and what to do about each reason.
func (r *Notes) AddNotSearched(notSearched search.NotSearched) {
	for _, omission := range notSearched {
		note := omissionNotes[omission.Reason]
		r.Add(fmt.Sprintf(note.format, text.Count(omission.Count, note.noun)))
	}
}

// ShortExamples returns notSearched without the examples whose paths are too long to leave room in a
// reply for its results.
func ShortExamples(notSearched search.NotSearched) search.NotSearched {
	const longest = 300
	return Map(notSearched, func(omission search.Omission) search.Omission {
		omission.Examples = slices.DeleteFunc(slices.Clone(omission.Examples),
			func(path string) bool { return len(path) > longest })
		return omission
	})
}
