package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/read/search"
	"remit/internal/store/wordindex"
	"remit/internal/text/words"
	"remit/internal/tree"
)

// These bound the work on one file. What lies beyond them is counted as not searched.
const (
	maxTextBytes = 16 << 20 // of a file with all its members
	// A member is read by opening its archive again, and in most formats by inflating all that comes before it.
	maxArchivedFiles = 500
	maxInflating     = 1 << 30 // an archive's size times the number of its files, unless it is a zip
)

// A builder gathers the words of one file and of its members.
type builder struct {
	wordindex.Document
	documents extract.Reader
	guard     extract.Guard
	splitter  *words.Splitter

	textBytes, archivedFiles int // so far
	hasMembers               bool
	mayPass                  bool // some failure may be temporary
}

// add adds the file itself if member is "", or else that member, and then whatever lies inside it.
func (b *builder) add(ctx context.Context, f *extract.File, member string) {
	c, err := openContent(ctx, b.documents, f, b.guard)
	if err != nil {
		b.Scanned = b.Scanned || errors.Is(err, extract.ErrNoProgram)
		b.addUnread(member, err)
		return
	}
	defer c.Close()
	b.Scanned = b.Scanned || slices.ContainsFunc(c.outline.Sections, func(s extract.Section) bool { return s.Scanned })
	b.hasMembers = b.hasMembers || c.isListing || len(c.outline.Attachments) > 0

	inside := c.outline.Attachments
	if c.isListing {
		if inside = b.filesToUnpack(f, c.members); len(inside) > 0 {
			b.addPiece(wordindex.Piece{Member: member}, nil, nil) // the members have their own names
		} else {
			b.addText(member, c)
			b.omit(member, search.Archive)
		}
	} else {
		b.addText(member, c)
	}
	for _, attachment := range inside {
		b.addMember(ctx, f, extract.JoinMember(member, attachment.Name), attachment)
	}
}

// filesToUnpack returns an archive's files, or none if reading them all would take too long.
func (b *builder) filesToUnpack(archive *extract.File, members []extract.Member) (files []document.Attachment) {
	for _, member := range members {
		if member.Type == string(tree.File) {
			files = append(files, document.Attachment{Name: member.Name})
		}
	}
	inflating := archive.Info().Size * int64(len(files))
	if b.archivedFiles+len(files) > maxArchivedFiles || inflating > maxInflating && archive.Kind != document.Zip {
		return nil
	}
	b.archivedFiles += len(files)
	return files
}

// addMember adds a file that lies inside outer. A denied one does not even get its name indexed.
func (b *builder) addMember(ctx context.Context, outer *extract.File, member string, wanted document.Attachment) {
	if b.textBytes >= maxTextBytes {
		b.omit("", search.TooLarge)
		return
	}
	inner, err := b.documents.Attachment(ctx, outer, wanted, b.guard)
	switch {
	case err == nil:
		defer inner.Close()
		b.add(ctx, inner, member)
	case search.ReasonFor(err) == search.Denied:
		b.omit(member, search.Denied)
	default:
		b.addUnread(member, err)
	}
}

// addText adds the pieces of a text, and notes why if that is not all that its file says.
func (b *builder) addText(member string, c content) {
	gap := search.ReasonForGaps(c.outline)
	first := len(b.Pieces)
	for p, err := range pieces(c) {
		if err != nil {
			gap = b.reasonFor(err)
			break
		}
		if b.textBytes >= maxTextBytes {
			gap = search.TooLarge
			break
		}
		if !utf8.Valid(p.text) { // it is in an older encoding, whose letters beyond ASCII are lost
			gap = search.Incomplete
		}
		var title []byte
		if p.number == 0 {
			title = titleOf(p.text, c.outline)
		}
		b.addPiece(wordindex.Piece{Member: member, Number: p.number}, title, p.text)
	}
	if len(b.Pieces) == first {
		b.addPiece(wordindex.Piece{Member: member}, nil, nil)
	}
	if gap != "" {
		b.omit(member, gap)
	}
}

// titleOf returns the line that a text is likely to be named by: a mail's subject, or else its first line
// below any heading such as "Page 1". A line too long for a title is none.
func titleOf(start []byte, outline extract.Outline) []byte {
	const longest = 400
	if len(outline.Sections) > 0 {
		start = start[min(outline.Sections[0].Offset, int64(len(start))):]
	}
	if outline.Format == "eml" || outline.Format == "msg" {
		_, start, _ = bytes.Cut(start, []byte("Subject: "))
	}
	title, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if len(title) > longest {
		return nil
	}
	return title
}

// addPiece adds one piece's words. The first piece of a text also has the words of its name.
func (b *builder) addPiece(at wordindex.Piece, title, body []byte) {
	found := wordindex.Words{Title: b.splitter.Stems(title), Body: b.splitter.Stems(body)}
	if at.Number == 0 {
		// A member's folders are those inside its file. Otherwise a query for an archive's name would give
		// every member.
		folder, name := path.Split(cmp.Or(at.Member, b.Path))
		found.Name, found.Folder = b.splitter.NameStems(name), b.splitter.NameStems(folder)
	}
	b.Pieces = append(b.Pieces, at)
	b.Words = append(b.Words, found)
	b.textBytes += len(body)
}

// addUnread adds the name of a file or member whose text could not be read.
func (b *builder) addUnread(member string, err error) {
	b.addPiece(wordindex.Piece{Member: member}, nil, nil)
	b.omit(member, b.reasonFor(err))
}

// reasonFor returns the reason to give for a failure, and notes if it may pass.
func (b *builder) reasonFor(err error) search.Reason {
	reason := search.ReasonFor(err)
	b.mayPass = b.mayPass || reason == search.Unreadable && extract.MayPass(err)
	return reason
}

func (b *builder) omit(member string, why search.Reason) {
	omission := wordindex.Omission{Reason: string(why), Member: member}
	if member != "" || !slices.Contains(b.Omissions, omission) {
		b.Omissions = append(b.Omissions, omission)
	}
}

// finish returns the document, as it was read under some settings in the time that it took.
func (b *builder) finish(under settings, took time.Duration) *wordindex.Document {
	if b.mayPass {
		const retryFactor = 10 // so a quick failure is tried again at once, and a slow one does not hold up every query
		b.RetryAt = time.Now().Add(retryFactor * took).UnixNano()
	}
	isTooLarge := func(omission wordindex.Omission) bool { return omission.Reason == string(search.TooLarge) }
	if b.hasMembers || slices.ContainsFunc(b.Omissions, isTooLarge) {
		b.Settings = under.rules
	}
	if len(b.Pieces) == 1 {
		b.Pieces = nil
	}
	return &b.Document
}
