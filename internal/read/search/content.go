package search

import (
	"context"
	"errors"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/read/match"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A Hit is a matching line.
type Hit struct {
	Path   string
	Member string        // the attachment that holds the line, if one does
	View   document.View // set if the line is not in the view that is read by default
	match.Hit
}

// Content finds the lines that match query in the files of scope.
func Content(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope,
	query match.Query, page Page, documents Documents,
) (Found[Hit], error) {
	s := searcher{workspace: w, scope: scope, page: page, documents: documents}
	var err error
	if s.matcher, err = match.Compile(query); err != nil {
		return Found[Hit]{}, err
	}
	if s.documentMatcher, err = match.CompileForDocuments(query); err != nil {
		return Found[Hit]{}, err
	}
	if documents.Search {
		return s.searchWithDocuments(ctx)
	}
	return s.search(ctx, ctx)
}

// A searcher looks for one query in the files of a walk. Its methods take two contexts: ctx bounds all
// of their work, and extractCtx bounds only the wait for a document's text.
type searcher struct {
	workspace       *workspace.Workspace
	scope           workspace.Scope
	page            Page
	matcher         *match.Matcher
	documentMatcher *match.DocumentMatcher
	documents       Documents
}

// enough returns how many hits fill the page, and one more to show that there is another page.
func (s *searcher) enough() int { return s.page.Offset + s.page.Limit + 1 }

// search walks the scope once.
func (s *searcher) search(ctx, extractCtx context.Context) (found Found[Hit], err error) {
	scope := s.scope
	scope.PassedOver = found.NotSearched.AddOmitted
	searchBatch := func(ctx context.Context, items []workspace.Item) *batch {
		b := &batch{searcher: s}
		for _, item := range items {
			if b.room() > 0 && ctx.Err() == nil {
				b.searchItem(ctx, extractCtx, item)
			}
		}
		return b
	}
	_, err = workspace.Walk(ctx, s.workspace, scope, searchBatch, func(b *batch) bool {
		found.add(s.page, b.hits)
		found.NotSearched.Merge(b.notSearched)
		return found.Total < s.enough()
	})
	err = found.finish(err)
	found.TimedOut = found.TimedOut || found.NotSearched.Count(Pending) > 0
	return found, err
}

// A batch gathers what a search finds in some neighbouring files.
type batch struct {
	*searcher
	hits        []Hit
	notSearched NotSearched
}

// room returns how many more hits are wanted.
func (b *batch) room() int { return b.enough() - len(b.hits) }

// addHits adds hits that lie in the file, attachment and view that at names.
func (b *batch) addHits(at Hit, hits []match.Hit) {
	for _, at.Hit = range hits {
		b.hits = append(b.hits, at)
	}
}

// passOver counts the file or attachment that at names as not searched.
func (b *batch) passOver(at Hit, reason Reason) {
	b.notSearched.Add(reason, extract.JoinMember(at.Path, at.Member))
}

// passOverFailed is passOver for a file that failed to be read. It does nothing for a nil error, or for
// the end of the search itself, which is reported once.
func (b *batch) passOverFailed(ctx context.Context, at Hit, err error) {
	ended := ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded)
	if err != nil && !ended || errors.Is(err, extract.ErrUnfinished) {
		b.passOver(at, ReasonFor(err))
	}
}

// searchItem searches one item of a walk, or counts why not.
func (b *batch) searchItem(ctx, extractCtx context.Context, item workspace.Item) {
	at := Hit{Path: item.Path}
	if item.Kind == tree.Link {
		b.passOver(at, Link)
	}
	if item.Kind != tree.File || b.workspace.Features().Remote && !b.isWorthFetching(ctx, item) {
		return
	}
	file, err := item.Open(ctx)
	if err != nil {
		b.passOverFailed(ctx, at, err)
		return
	}
	f := &extract.File{Reader: file}
	defer f.Close()
	if limit := b.workspace.Limits.MaxFileSizeBytes; limit > 0 && file.Info().Size > limit {
		b.passOver(at, TooLarge)
		return
	}
	b.searchFile(ctx, extractCtx, f, at)
}

// searchFile searches an open file or attachment: its own bytes if they are text, and then whatever
// can be extracted from it.
func (b *batch) searchFile(ctx, extractCtx context.Context, f *extract.File, at Hit) {
	sniffed := &sniffer{file: f, name: extract.JoinMember(at.Path, at.Member)}
	hits, err := b.matcher.Search(ctx, sniffed, b.room())
	switch {
	case errors.Is(err, errNotText):
		b.searchDocument(ctx, extractCtx, f, at)
	case f.Kind.HasSource() && (err == nil || errors.Is(err, text.ErrBinary)):
		b.searchBeyondSource(ctx, extractCtx, f, at, hits)
	default:
		b.addHits(at, hits)
		b.passOverFailed(ctx, at, err)
	}
}

var errNotText = errors.New("the file is a document, a picture or an archive")

// A sniffer reads a file, and sets its Kind from the first read. That read fails with errNotText if the
// kind is not text. A plain file thus needs no extra read to be told from a document.
type sniffer struct {
	file    *extract.File
	name    string
	sniffed bool
}

func (s *sniffer) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	if !s.sniffed {
		s.sniffed = true
		s.file.Kind = document.SniffNamed(s.name, p[:n])
		if s.file.Kind != document.Plain && !s.file.Kind.HasSource() {
			return 0, errNotText
		}
	}
	return n, err
}
