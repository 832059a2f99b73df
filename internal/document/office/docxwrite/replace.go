package docxwrite

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"remit/internal/document"
	"remit/internal/document/office"
	"remit/internal/document/ooxml"
	"remit/internal/fault"
)

// ErrNotWordFile is the error for a file whose text Replace cannot change.
var ErrNotWordFile = fault.New(fault.UnsupportedFormat,
	"Remit changes the text of docx, docm and dotx files, and this is another format. "+
		"If it is a doc, an odt or an rtf, ask the person to save it as a docx in Word or LibreOffice.")

// The kinds of story. Those other than the body are named as the links to their parts are.
const bodyKind = "body"

var otherKinds = []string{"footnotes", "endnotes", "header", "footer"}

// A story is a part that holds text.
type story struct {
	kind       string
	part       string
	content    []byte
	paragraphs []*paragraph
	matches    int
}

// A replacer is one call of Replace.
type replacer struct {
	change  document.WordChange
	file    *ooxml.Package
	links   ooxml.Relationships // of the body
	stories []*story
	room    int64 // how many more bytes of new text may be written

	changed []changedParagraph
	made    document.Made
}

// Replace returns a Word file with text replaced in its body, text boxes, notes, headers and footers. If the text
// is not found, or is found several times and the change is not for all, the result has only Matches and Notes.
func Replace(src *io.SectionReader, change document.WordChange, limits document.Limits) (document.Made, error) {
	m, err := newMatcher(change)
	if err != nil {
		return document.Made{}, err
	}
	r := &replacer{change: m.change, room: limits.DocumentBytes}
	if err := r.open(src, limits); err != nil {
		return document.Made{}, err
	}
	before, err := readText(src, limits)
	if err != nil {
		return document.Made{}, err
	}
	m = r.chooseMatcher(m)
	if r.made.Matches == 0 {
		return document.Made{Notes: r.adviceOnNoMatch(before)}, nil
	}
	addOnce(&r.made.Notes, r.describeMatches())
	if r.made.Matches > 1 && !change.All {
		return r.made, nil
	}

	if err := r.checkProtection(); err != nil {
		return document.Made{}, err
	}
	if err := r.cut(m); err != nil {
		return document.Made{}, err
	}
	if r.made.Content, err = r.write(); err != nil {
		return document.Made{}, err
	}
	r.made.Before = before
	if r.made.After, err = readText(sectionOf(r.made.Content), limits); err != nil {
		return document.Made{}, err
	}
	r.showHiddenChanges()
	r.made.Summary = english.Plural(r.made.Matches, "replacement", "")
	if change.Tracked {
		r.made.Summary = english.Plural(r.made.Matches, "tracked replacement", "")
	}
	return r.made, nil
}

// open reads the document's stories.
func (r *replacer) open(src *io.SectionReader, limits document.Limits) error {
	format, _, err := office.Identify(src, limits)
	if errors.Is(err, office.ErrNotDocument) || err == nil && format != "docx" {
		return ErrNotWordFile
	}
	if err != nil {
		return err
	}
	if r.file, err = ooxml.Open(src, limits); err != nil {
		return err
	}
	body, _, err := r.file.MainPart()
	if err != nil {
		return err
	}
	if r.links, err = r.file.Relationships(body); err != nil {
		return err
	}
	r.stories = []*story{{kind: bodyKind, part: body}}
	seen := map[string]bool{ooxml.PartKey(body): true}
	for _, link := range r.links {
		key := ooxml.PartKey(link.Target)
		if slices.Contains(otherKinds, link.Kind) && r.file.Has(link.Target) && !seen[key] {
			seen[key] = true
			r.stories = append(r.stories, &story{kind: link.Kind, part: link.Target})
		}
	}
	cited := map[string]bool{}
	for _, s := range r.stories {
		scan := &scanner{cited: cited}
		if s.content, err = r.file.Walk(s.part, scan.children); err != nil {
			return err
		}
		s.paragraphs = scan.paragraphs
	}
	return nil
}

// chooseMatcher returns exact if it finds anything, and otherwise its loose form. It counts the matches.
func (r *replacer) chooseMatcher(exact matcher) matcher {
	loose, ok := exact.loosened()
	var looseMatches int
	if ok {
		looseMatches = r.count(loose)
	}
	r.made.Matches = r.count(exact)
	switch {
	case r.made.Matches == 0 && looseMatches > 0:
		r.made.Matches = r.count(loose)
		addOnce(&r.made.Notes, "The document's text differs from the old text in its quotation marks, hyphens or "+
			"spaces, and was matched all the same.")
		return loose
	case looseMatches > r.made.Matches:
		addOnce(&r.made.Notes, fmt.Sprintf(
			"The text is also in %s with other quotation marks, hyphens or spaces, where it stays as it is.",
			english.Plural(looseMatches-r.made.Matches, "place", "")))
	}
	return exact
}

// count returns the number of matches that a reader sees, and records that of each story.
func (r *replacer) count(m matcher) (total int) {
	for _, s := range r.stories {
		s.matches = 0
		for _, p := range s.paragraphs {
			if !p.isCopy {
				s.matches += len(m.find(p.text.String()))
			}
		}
		total += s.matches
	}
	return total
}

// cut records every match's edits in the pieces that they touch.
func (r *replacer) cut(m matcher) error {
	for _, s := range r.stories {
		for _, p := range s.paragraphs {
			if p.isCopy && !p.alternatives.changed {
				continue
			}
			if err := r.cutParagraph(p, m); err != nil {
				return err
			}
		}
	}
	if len(r.changed) == 0 {
		return fault.New(fault.InvalidArgument,
			"The document already reads as the new text does, so nothing would change.")
	}
	return nil
}

func (r *replacer) cutParagraph(p *paragraph, m matcher) error {
	text := p.text.String()
	var after strings.Builder
	done, edited := 0, false
	for _, match := range m.find(text) {
		replacement := m.replacement(text, match)
		if r.room -= int64(len(replacement)); r.room < 0 {
			return fault.New(fault.LimitExceeded,
				"The new text comes to more than limits.max_document_bytes in all. Replace less at once.")
		}
		for _, e := range diffWords(text[match[0]:match[1]], replacement, m.plain) {
			e.start += match[0]
			e.end += match[0]
			if err := r.place(p, e, match[0]); err != nil {
				return err
			}
			after.WriteString(text[done:e.start] + e.text)
			done, edited = e.end, true
		}
	}
	if edited && !p.isCopy {
		r.changed = append(r.changed, changedParagraph{before: text, after: after.String() + text[done:]})
		if p.alternatives != nil {
			p.alternatives.changed = true
		}
	}
	return nil
}

// write splices the cuts into their parts, and returns the new file.
func (r *replacer) write() ([]byte, error) {
	revisions, err := r.revisions()
	if err != nil {
		return nil, err
	}
	for _, s := range r.stories {
		if err := r.file.Splice(s.part, s.content, s.splices(revisions)); err != nil {
			return nil, ooxml.Damaged(s.part, err)
		}
	}
	return r.file.Bytes()
}

// revisions returns the maker of tracked changes, or nil if the change is not tracked.
func (r *replacer) revisions() (*revisions, error) {
	if !r.change.Tracked {
		return nil, nil
	}
	revisions, err := newRevisions(r.change.Date)
	if err != nil {
		return nil, err
	}
	for _, s := range r.stories {
		revisions.reserve(s.content)
	}
	for _, kind := range []string{"comments", "styles", "numbering"} {
		if part := r.links.First(kind); r.file.Has(part) {
			content, err := r.file.Read(part)
			if err != nil {
				return nil, err
			}
			revisions.reserve(content)
		}
	}
	return revisions, nil
}

// splices returns those that make the story's cuts.
func (s *story) splices(revisions *revisions) []ooxml.Splice {
	var splices []ooxml.Splice
	written := map[*run]bool{}
	for _, paragraph := range s.paragraphs {
		for _, p := range paragraph.pieces {
			if len(p.cuts) == 0 || written[p.run] {
				continue
			}
			written[p.run] = true
			splices = append(splices, p.run.rewrite(revisions)...)
			if p.isPlaceholder() && !p.control.filled { // or else Word would go on taking the text for a prompt
				p.control.filled = true
				splices = append(splices, p.control.placeholder.Replace(""))
			}
		}
	}
	return splices
}
