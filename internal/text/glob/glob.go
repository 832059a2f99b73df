// Package glob decides when two names are the same and which paths a list of
// gitignore-style patterns selects. It works on text alone and never touches a
// filesystem.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Set is a compiled list of patterns. The zero value matches nothing, and a Set
// is safe for concurrent use.
//
// Its methods take a slash-separated relative path that has been through [Fold].
// A match takes time polynomial in the lengths of the path and the patterns.
type Set struct {
	rules []*rule // last pattern first, so that the first match decides
	// index narrows a long list by the last byte of a name. It is nil for a short one.
	index *[256][]*rule
}

// minIndexed is how many rules make an index worth building.
const minIndexed = 32

func newSet(rules []rule) Set {
	s := Set{rules: make([]*rule, len(rules))}
	for i := range rules {
		s.rules[i] = &rules[i]
	}
	if len(rules) < minIndexed {
		return s
	}
	s.index = new([256][]*rule)
	for _, r := range s.rules {
		if last := byte(r.ending); r.endingMask != 0 {
			s.index[last] = append(s.index[last], r)
			continue
		}
		for last := range s.index {
			s.index[last] = append(s.index[last], r)
		}
	}
	return s
}

// rulesFor returns, in order, the rules that may match a name which is not empty.
func (s Set) rulesFor(name string) []*rule {
	if s.index == nil {
		return s.rules
	}
	return s.index[name[len(name)-1]]
}

// Patterns returns the patterns as they were written, the last first.
func (s Set) Patterns() []string {
	patterns := make([]string, len(s.rules))
	for i, rule := range s.rules {
		patterns[i] = rule.pattern
	}
	return patterns
}

// Empty reports whether the set has no patterns.
func (s Set) Empty() bool { return len(s.rules) == 0 }

// Match reports whether the set selects the path itself, whatever it says of
// the folders above it.
func (s Set) Match(folded string, folder bool) bool {
	_, selected := s.Decide(folded, folder)
	return selected
}

// Covers reports whether the set selects the path or a folder above it.
func (s Set) Covers(folded string, folder bool) bool { return s.Covering(folded, folder) != "" }

// Covering returns the pattern that selects the path or a folder above it, or "".
func (s Set) Covering(folded string, folder bool) string {
	for ; folded != ""; folder = true {
		if pattern, selected := s.Decide(folded, folder); selected {
			return pattern
		}
		folded, _ = SplitLast(folded)
	}
	return ""
}

// Decide returns the last pattern that matches the path, as it was written, or
// "". The path is selected if there is one and it does not begin with "!".
func (s Set) Decide(folded string, folder bool) (pattern string, selected bool) {
	dir, name := SplitLast(folded)
	return s.DecideAmong(name, folder, func() []string { return []string{dir} })
}

// DecideAmong is Decide for a name whose folder can be spelled in several ways, of
// which a pattern needs to match only one. It calls dirs only for a pattern that
// matches the name and says something of its folder, which few do.
func (s Set) DecideAmong(name string, folder bool, dirs func() []string) (pattern string, selected bool) {
	if name == "" {
		return "", false
	}
	first := name[0]
	ending := endingOf(name)
	for _, r := range s.rulesFor(name) {
		if ending&r.endingMask != r.ending || r.first != 0 && r.first != first || r.foldersOnly && !folder {
			continue
		}
		if r.name.match(name) && (r.inAnyFolder() || slices.ContainsFunc(dirs(), r.matchesFolder)) {
			return r.pattern, !r.readmits
		}
	}
	return "", false
}

// A rule is one brace-free alternative of a pattern.
type rule struct {
	first byte // what a matching name begins with; 0 if unknown
	// ending is what a matching name ends with, as endingOf packs it, and endingMask
	// covers the bytes of it that are known. One comparison rules out most names.
	ending, endingMask uint64
	foldersOnly        bool
	readmits           bool
	name               segment
	parents            []segment
	pattern            string
}

// endingBytes is how many bytes endingOf packs.
const endingBytes = 8

// endingOf packs the last bytes of text into a number, with the very last lowest.
func endingOf(text string) (ending uint64) {
	for i := max(len(text)-endingBytes, 0); i < len(text); i++ {
		ending = ending<<8 | uint64(text[i])
	}
	return ending
}

// inAnyFolder reports whether the rule matches a name whatever folder it is in.
func (r *rule) inAnyFolder() bool { return len(r.parents) == 1 && r.parents[0].anyDepth }

func (r *rule) matchesFolder(dir string) bool { return matchFolders(r.parents, dir) }

// A segment is the part of a pattern between two slashes.
type segment struct {
	anyDepth bool     // "**"
	pieces   []string // the literals around each "*", if it has no other wildcard
	text     string
}

func (s *segment) match(name string) bool {
	switch len(s.pieces) {
	case 0:
		return doublestar.MatchUnvalidated(s.text, name)
	case 1:
		return name == s.text
	}
	last := len(s.pieces) - 1
	name, ok := strings.CutPrefix(name, s.pieces[0])
	if ok {
		name, ok = strings.CutSuffix(name, s.pieces[last])
	}
	for i := 1; ok && i < last; i++ {
		_, name, ok = strings.Cut(name, s.pieces[i])
	}
	return ok
}

// matchFolders matches dir against segments from right to left. Only the latest
// "**" is ever retried, since it can absorb whatever an earlier one could.
func matchFolders(segments []segment, dir string) bool {
	i := len(segments) - 1
	// After a mismatch, matching resumes at segment retry, with the latest "**" taking one more name
	// from retryDir. Until there has been a "**", retry is -1.
	retry := -1
	retryDir := ""
	for dir != "" {
		above, name := SplitLast(dir)
		switch {
		case i == 0 && segments[0].anyDepth:
			return true
		case i >= 0 && segments[i].anyDepth:
			i--
			retry = i
			retryDir = dir
		case i >= 0 && segments[i].match(name):
			i--
			dir = above
		case retry >= 0:
			retryDir, _ = SplitLast(retryDir)
			i = retry
			dir = retryDir
		default:
			return false
		}
	}
	return !slices.ContainsFunc(segments[:i+1], func(s segment) bool { return !s.anyDepth })
}

// SplitLast splits a path at its last slash. The dir of a path with no slash is "".
func SplitLast(path string) (dir, name string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}
