package glob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"remit/internal/fault"
)

// These bound what a client's patterns can cost for each entry of a walk.
const (
	maxPatternBytes = 1024
	maxRules        = 4096
)

var errTooMany = fmt.Errorf("takes the list past %d alternatives. Use fewer patterns or braces", maxRules)

// Compile builds a Set from gitignore-style patterns with braces.
//
// A pattern with no "/" before its end matches a name at any depth, and any
// other is anchored at the root. A trailing "/" matches folders only. A leading
// "!" re-admits what earlier patterns selected. Each alternative in braces is
// read as a pattern of its own. A bad pattern is a [fault.InvalidArgument].
func Compile(patterns ...string) (Set, error) {
	var rules []rule
	for _, pattern := range patterns {
		more, err := compilePattern(pattern, maxRules-len(rules))
		if err != nil {
			return Set{}, fault.New(fault.InvalidArgument, "The pattern %.80q %v.", pattern, err)
		}
		rules = append(rules, more...)
	}
	slices.Reverse(rules)
	return newSet(rules), nil
}

// compilePattern returns a rule for each alternative in a pattern's braces. It fails if there are more than
// room.
func compilePattern(pattern string, room int) ([]rule, error) {
	if len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("is longer than %d bytes. Shorten it", maxPatternBytes)
	}
	body, readmits := strings.CutPrefix(Fold(pattern), "!")
	if escapesLetter(body) {
		return nil, errors.New("has a backslash before a letter or digit. Separate folders with /")
	}

	if !doublestar.ValidatePattern(body) {
		return nil, errUnbalanced
	}
	var rules []rule
	for pending := []string{body}; len(pending) > 0; {
		if len(rules)+len(pending) > room {
			return nil, errTooMany
		}
		text := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if alternatives := expandFirstBraces(text); alternatives != nil {
			pending = append(pending, alternatives...)
			continue
		}
		r, err := compileRule(text)
		if err != nil {
			return nil, err
		}
		r.pattern = pattern
		r.readmits = readmits
		rules = append(rules, r)
	}
	return rules, nil
}

var errUnbalanced = errors.New(`has an unmatched bracket, brace or backslash. ` +
	`Complete it, or put \ before it to mean the character itself`)

// escapesLetter reports whether a backslash comes before a letter or digit. That is most likely a Windows
// path, which would otherwise compile and silently match nothing.
func escapesLetter(pattern string) bool {
	escaped := false
	for _, r := range pattern {
		if escaped && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return true
		}
		escaped = !escaped && r == '\\'
	}
	return false
}

// expandFirstBraces returns text once for each alternative of its first brace
// group, or nil if it has none.
func expandFirstBraces(text string) []string {
	var choices []string
	var depth, open, start int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			i = classEnd(text, i)
		case c == '{':
			depth++
			if depth == 1 {
				open = i
				start = i + 1
			}
		case c == '}' && depth > 1:
			depth--
		case depth == 1 && (c == ',' || c == '}'):
			choices = append(choices, text[start:i])
			start = i + 1
			if c == '}' {
				for j, choice := range choices {
					choices[j] = text[:open] + choice + text[start:]
				}
				return choices
			}
		}
	}
	return nil
}

// classEnd returns the index of the "]" that closes the class opened at i.
func classEnd(text string, i int) int {
	i++
	if i < len(text) && (text[i] == '!' || text[i] == '^') {
		i++
	}
	for first := i; i < len(text) && (text[i] != ']' || i == first); i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// compileRule compiles a pattern that has no braces and no leading "!".
func compileRule(text string) (rule, error) {
	text, foldersOnly := strings.CutSuffix(text, "/")
	var segments []segment
	if !strings.Contains(text, "/") {
		segments = append(segments, newSegment("**"))
	}
	for part := range strings.SplitSeq(text, "/") {
		switch {
		case part == "..":
			return rule{}, errors.New(`has "..". Write it relative to the root`)
		case !doublestar.ValidatePattern(part):
			return rule{}, errUnbalanced
		case part != "" && part != ".":
			segments = append(segments, newSegment(part))
		}
	}

	if strings.Trim(text, "/.") == "" && !strings.Contains(text, "...") {
		return rule{}, errors.New("names nothing. Give a name, or * for everything")
	}
	if segments[len(segments)-1].anyDepth {
		// As in Git, "a/**" is what lies in a, and not a itself.
		segments = append(segments, newSegment("*"))
	}

	last := len(segments) - 1
	r := rule{foldersOnly: foldersOnly, name: segments[last], parents: segments[:last]}
	head, tail := r.name.literalEnds()
	if head != "" {
		r.first = head[0]
	}
	r.ending = endingOf(tail)
	r.endingMask = endingOf(strings.Repeat("\xff", len(tail)))
	return r, nil
}

// literalEnds returns the text that every name which matches the segment starts with, and ends with.
func (s *segment) literalEnds() (head, tail string) {
	const special = `*?[]\`
	first := strings.IndexAny(s.text, special)
	if first < 0 {
		return s.text, s.text
	}
	return s.text[:first], s.text[strings.LastIndexAny(s.text, special)+1:]
}

func newSegment(text string) segment {
	s := segment{text: text, anyDepth: text == "**"}
	if !strings.ContainsAny(text, `?[\`) {
		s.pieces = strings.Split(text, "*")
	}
	return s
}
