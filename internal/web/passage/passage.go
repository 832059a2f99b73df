// Package passage turns a unified diff into what the review page shows of an edit: each place in the text, before and
// after, with the changed words marked and the long runs folded.
package passage

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"remit/internal/text"
)

const (
	// contextBytes is about how much of a long unchanged run stays in sight next to a change.
	contextBytes = 120
	// These say how many lines of a removed run are open at first. What is written is never folded.
	removedLines     = 200
	overwrittenLines = 12
	// longBytes is the size past which the old text could push the new one off a phone's screen.
	longBytes = 600
)

// A Passage is one place in a text, as it is before a step and after it. Or else it is only a Remark.
type Passage struct {
	Remark        string
	Line          int // where it starts in the new text, from 1
	Before, After []Span
	Marked        bool // the two have text in common, so what differs is marked
	Long          bool // Before is long
}

// A Span is a stretch of a passage. Joined, a side's spans are the whole of its text.
type Span struct {
	Text    string // escaped
	Changed bool
	Blank   bool   // it is only white space, which needs a sign to be seen
	Fold    string // if the span is folded away, the words that stand in its place
}

// A hunk is one part of a unified diff, or one of Remit's remarks between those.
type hunk struct {
	remark string
	line   int
	lines  []string // each starts with its sign: a space, - or +
	// opaque is set where text that looks the same in both versions may not be, as after a change of encoding.
	opaque bool
}

// FromDiff turns a step's diff into passages. If the step overwrites a whole file, less of the old text is unfolded.
func FromDiff(diff string, overwrites bool) (passages []Passage) {
	openLines := removedLines
	if overwrites {
		openLines = overwrittenLines
	}
	for _, h := range hunksOf(diff) {
		if h.remark != "" {
			passages = append(passages, Passage{Remark: text.Escape(h.remark)})
			continue
		}
		was, now := h.runs()
		view := Passage{Line: h.line, Before: spansOf(was, openLines), After: spansOf(now, 0)}
		size := 0
		for _, span := range view.Before {
			view.Marked = view.Marked || !span.Changed
			if span.Fold == "" {
				size += len(span.Text) + 40*strings.Count(span.Text, "\n") // a line takes room however short it is
			}
		}
		view.Long = size > longBytes
		passages = append(passages, view)
	}
	return passages
}

// hunksOf reads the output of text.Diff.
func hunksOf(diff string) (hunks []hunk) {
	for line := range strings.Lines(diff) {
		last := len(hunks) - 1
		inHunk := last >= 0 && hunks[last].remark == ""
		switch {
		case inHunk && strings.HasPrefix(line, "@@ -0,0 "):
			hunks[last].opaque = true // all of the old text was removed, and all of the new follows
		case line[0] == '@':
			hunks = append(hunks, hunk{line: startOfHunk(line)})
		case line[0] == '\\' && inHunk && len(hunks[last].lines) > 0: // the line before has no line end
			ended := &hunks[last].lines[len(hunks[last].lines)-1]
			*ended = strings.TrimSuffix(*ended, "\n")
		case line[0] != ' ' && line[0] != '-' && line[0] != '+':
			hunks = append(hunks, hunk{remark: cmp.Or(strings.TrimSuffix(line, "\n"), " ")})
		case inHunk:
			hunks[last].lines = append(hunks[last].lines, line)
		default:
			hunks = append(hunks, hunk{lines: []string{line}, opaque: true})
		}
	}
	return hunks
}

// startOfHunk returns the line of the new text at which a hunk starts, or 0 if its header does not say.
func startOfHunk(header string) (line int) {
	_, added, _ := strings.Cut(header, "+")
	_, _ = fmt.Sscanf(added, "%d", &line)
	return line
}

// runs returns the hunk's old text and its new text.
func (h hunk) runs() (was, now []run) {
	var removed, added []string
	compare := func(before, after string) {
		a, b := []run{{text: before, changed: true}}, []run{{text: after, changed: true}}
		if !h.opaque && before != "" && after != "" {
			a, b = compareWords(before, after)
		}
		was, now = append(was, a...), append(now, b...)
	}
	endChange := func() {
		if len(removed) == len(added) {
			for i := range removed {
				compare(removed[i], added[i])
			}
		} else {
			compare(strings.Join(removed, ""), strings.Join(added, ""))
		}
		removed, added = nil, nil
	}
	for _, line := range h.lines {
		switch line[0] {
		case '-':
			removed = append(removed, line[1:])
		case '+':
			added = append(added, line[1:])
		default:
			endChange()
			was, now = append(was, run{text: line[1:]}), append(now, run{text: line[1:]})
		}
	}
	endChange()
	return joinRuns(was), joinRuns(now)
}

// joinRuns joins neighbours of the same sort. An empty changed run stays, since it marks where the other version
// has something.
func joinRuns(runs []run) (joined []run) {
	var pending strings.Builder
	changed, begun := false, false
	for _, r := range runs {
		if r.text == "" && !r.changed {
			continue
		}
		if begun && r.changed != changed {
			joined = append(joined, run{text: pending.String(), changed: changed})
			pending.Reset()
		}
		pending.WriteString(r.text)
		changed, begun = r.changed, true
	}
	return append(joined, run{text: pending.String(), changed: changed})
}

// spansOf folds the middle of each long unchanged run. Unless openLines is 0, it also folds each changed run after
// that many lines.
func spansOf(runs []run, openLines int) (spans []Span) {
	add := func(s string, changed bool, fold string) {
		if s != "" {
			blank := changed && strings.TrimSpace(s) == ""
			spans = append(spans, Span{Text: EscapeLines(s), Changed: changed, Blank: blank, Fold: fold})
		}
	}
	for i, r := range runs {
		if r.changed {
			open, folded := cutAfterLines(r.text, openLines)
			add(open, true, "")
			lines := strings.Count(strings.TrimSuffix(folded, "\n"), "\n") + 1
			add(folded, true, text.Count(lines, "more removed line"))
			continue
		}
		from, to := 0, len(r.text)
		if i > 0 {
			from = wordStartNear(r.text, contextBytes)
		}
		if i < len(runs)-1 {
			to = wordStartNear(r.text, len(r.text)-contextBytes)
		}
		if to-from < 2*contextBytes {
			add(r.text, false, "")
			continue
		}
		add(r.text[:from], false, "")
		add(r.text[from:to], false, text.Count(utf8.RuneCountInString(r.text[from:to]), "unchanged character"))
		add(r.text[to:], false, "")
	}
	return spans
}

// cutAfterLines splits s after so many lines. With 0, all of it comes first.
func cutAfterLines(s string, lines int) (first, rest string) {
	parts := strings.SplitAfterN(s, "\n", lines+1)
	if lines == 0 || len(parts) <= lines {
		return s, ""
	}
	return s[:len(s)-len(parts[lines])], parts[lines]
}

// wordStartNear returns an offset in s at or shortly before the given one: the start of a word if one is near, and
// otherwise of a character.
func wordStartNear(s string, offset int) int {
	const near = 30
	if offset <= 0 || offset >= len(s) {
		return min(max(offset, 0), len(s))
	}
	if space := strings.LastIndexAny(s[:offset], " \n"); space >= 0 && offset-space < near {
		return space + 1
	}
	for offset > 0 && !utf8.RuneStart(s[offset]) {
		offset--
	}
	return offset
}

// EscapeLines is text.Escape for a text whose line breaks stay line breaks.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = text.EscapeLine(line)
	}
	return strings.Join(lines, "\n")
}
