package passage

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A run is a stretch of one version of a text that is all changed, or all unchanged.
type run struct {
	text    string
	changed bool
}

// compareWords splits two versions of a text into runs. Where they have little in common, each is one changed run,
// since marking chance matches would only make them harder to read.
func compareWords(before, after string) (was, now []run) {
	a, b := splitWords(before), splitWords(after)
	var atA, atB, common int
	for _, edit := range joinNearEdits(lcs.DiffLines(a, b), a) {
		same := strings.Join(a[atA:edit.Start], "")
		common += len(same)
		was = append(was, run{text: same}, run{text: strings.Join(a[edit.Start:edit.End], ""), changed: true})
		now = append(now, run{text: same}, run{text: strings.Join(b[edit.ReplStart:edit.ReplEnd], ""), changed: true})
		atA, atB = edit.End, edit.ReplEnd
	}
	was = append(was, run{text: strings.Join(a[atA:], "")})
	now = append(now, run{text: strings.Join(b[atB:], "")})
	common += len(was[len(was)-1].text)

	if 3*common < min(len(before), len(after)) || common <= len("\n") {
		return []run{{text: before, changed: true}}, []run{{text: after, changed: true}}
	}
	return was, now
}

// joinNearEdits makes one edit of those that only a space parts, so that a changed phrase is marked as a whole.
func joinNearEdits(edits []lcs.Diff, words []string) (joined []lcs.Diff) {
	for _, edit := range edits {
		if last := len(joined) - 1; last >= 0 && edit.Start == joined[last].End+1 && words[edit.Start-1] == " " {
			joined[last].End, joined[last].ReplEnd = edit.End, edit.ReplEnd
			continue
		}
		joined = append(joined, edit)
	}
	return joined
}

// splitWords splits a text into words and the single characters between them.
func splitWords(s string) (words []string) {
	start, inWord := 0, false
	for i, r := range s {
		continues := inWord && isWordPart(r) || unicode.IsMark(r)
		if i > 0 && !continues {
			words = append(words, s[start:i])
			start = i
		}
		inWord = isWordPart(r) || inWord && continues
	}
	if start < len(s) {
		words = append(words, s[start:])
	}
	return words
}

// isWordPart reports whether r is a digit, or a letter of a script that has spaces between its words.
func isWordPart(r rune) bool {
	if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
