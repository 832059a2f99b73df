package policy

import (
	"slices"
	"strings"
)

// A copy or backup of a secret is as secret as the original. This file works out which names a
// name may be a copy of, by removing the marks that people and programs add: "Copy of", " (2)",
// ".bak", a date, and so on.

// maxOriginals bounds the work on a name that has a great many marks.
const maxOriginals = 128

// separators may stand between a name and the mark of a copy.
const separators = " ._-"

// copyPrefixes is what file managers and people put before a copy's name.
var copyPrefixes = []string{
	"copy of ", "backup of ", "kopie von ", "kopie van ", "copie de ", "copia de ", "copia di ", "cópia de ",
	"copy-", "copy_", "backup-", "backup_", "backup ", "bak-", "bak_", "old-", "old_", "old ",
}

// isCopyWord reports whether a word marks a copy, at the end of a name or before its extension.
func isCopyWord(word string) bool {
	switch word {
	case "copy", "backup", "bak", "bkp", "bck", "bk", "old", "orig", "original", "prev", "previous",
		"kopie", "copie", "copia", "cópia", "kopia", "kopi",
		"копия", "副本", "コピー", "のコピー", "복사본":
		return true
	}
	return false
}

// isCopyExtension reports whether programs add an extension to a whole name when
// they keep, fetch or compress a copy.
func isCopyExtension(extension string) bool {
	switch extension {
	case "swp", "swo", "swn", "un", "save", "saved", "sav", "tmp", "temp", "new", "rej", "disabled",
		"dpkg-old", "dpkg-dist", "rpmsave", "rpmnew", "pacsave", "part", "crdownload", "download",
		"gz", "bz2", "xz", "zst", "tar", "tgz", "zip", "7z":
		return true
	}
	return false
}

// appendOriginals appends a folded name to names, and then each name that it may be
// a copy or backup of. For "a copy.pem.bak" those are "a copy.pem" and "a.pem".
func appendOriginals(names []string, name string) []string {
	var buffer [8]string
	// Taking the newest first strips stacked marks to the end before the bound is reached.
	for pending := append(buffer[:0], name); len(pending) > 0 && len(names) < maxOriginals; {
		name = pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
			pending = appendUnmarked(pending, name)
		}
	}
	return names
}

// appendUnmarked appends each name that results from taking one mark off a name.
func appendUnmarked(names []string, name string) []string {
	if rest, found := cutCopyPrefix(name); found {
		names = append(names, rest)
	}
	if last := name[len(name)-1]; last == '~' || last == '#' {
		// Editors' backups: a~, a.~1~ and #a#.
		names = append(names, strings.TrimRight(strings.TrimPrefix(name, "#"), "~#"))
	}
	names = appendWithoutSuffix(names, name, "")

	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return names
	}
	stem, extension := name[:dot], name[dot+1:]
	// Notepad and browsers add .txt to a name that has an extension already.
	savedAsText := extension == "txt" && strings.Contains(stem, ".")
	if savedAsText || isCopyExtension(extension) || isNumber(strings.TrimPrefix(extension, "~")) {
		// Vim also hides its files: a.txt has .a.txt.swp.
		names = append(names, stem, strings.TrimPrefix(stem, "."))
	}
	unnumbered := trimDigits(name)
	if unnumbered != name && (dot == 0 || endsWithSeparator(unnumbered)) {
		// A number after a whole name, as in .env2 and a.pem-12.
		names = append(names, strings.TrimRight(unnumbered, separators))
	}
	return appendWithoutSuffix(names, stem, name[dot:])
}

// cutCopyPrefix returns name without a prefix that marks a copy, such as "copy of " or "copy (2) of ".
func cutCopyPrefix(name string) (rest string, found bool) {
	// Every prefix starts with one of these letters, so most names need no more than this test.
	if first := name[0]; first != 'b' && first != 'c' && first != 'k' && first != 'o' {
		return "", false
	}
	if strings.HasPrefix(name, "copy (") {
		_, rest, found = strings.Cut(name, ") of ")
		return rest, found
	}
	for _, prefix := range copyPrefixes {
		if rest, found = strings.CutPrefix(name, prefix); found {
			return rest, true
		}
	}
	return "", false
}

// appendWithoutSuffix appends stem+extension without the mark that ends stem, if
// one does. A date can be read in several ways, and each is appended.
func appendWithoutSuffix(names []string, stem, extension string) []string {
	if stem == "" {
		return names
	}
	var buffer [8]int
	for _, start := range appendMarkStarts(buffer[:0], stem) {
		if rest := strings.TrimRight(stem[:start], separators+"—"); rest != "" {
			names = append(names, rest+extension)
		}
	}
	return names
}

// appendMarkStarts appends the offsets at which a mark that ends stem may begin.
func appendMarkStarts(starts []int, stem string) []int {
	if inner, closed := strings.CutSuffix(stem, ")"); closed {
		open := strings.LastIndexByte(inner, '(')
		if open >= 0 && isCopyRemark(inner[open+1:]) {
			starts = append(starts, open)
		}
		return starts
	}
	if syncthing := strings.Index(stem, ".sync-conflict-"); syncthing >= 0 {
		starts = append(starts, syncthing)
	}

	at := len(stem) - 1 // of the separator before the last word
	for at >= 0 && !isSeparator(stem[at]) {
		at--
	}
	if at < 0 {
		return starts
	}
	word := stem[at+1:]
	// Finder numbers copies as "a 2", and Safari as "a-2".
	isCounter := isNumber(word) && (stem[at] == ' ' && len(word) <= 2 || stem[at] == '-' && len(word) == 1)
	// Any number counts after a word such as "backup". By itself, a year names another document.
	followsCopyWord := isNumber(word) && isCopyWord(stem[strings.LastIndexAny(stem[:at], separators)+1:at])
	if isCounter || followsCopyWord || isCopyWord(trimDigits(word)) {
		starts = append(starts, at)
	}
	return appendDateStarts(starts, stem)
}

// isCopyRemark reports whether text in brackets marks a copy: "2", "another copy",
// or "Ann's conflicted copy 2026-01-31".
func isCopyRemark(remark string) bool {
	if isNumber(remark) || isDate(remark) || strings.Contains(remark, "conflict") {
		return true
	}
	return slices.ContainsFunc(strings.Fields(remark), isCopyWord)
}

// appendDateStarts appends the offset of each separator that only a date follows.
func appendDateStarts(starts []int, stem string) []int {
	for i := len(stem) - 1; i >= 0; i-- {
		switch c := stem[i]; {
		case isSeparator(c):
			if isDate(stem[i+1:]) {
				starts = append(starts, i)
			}
		case !isDigit(c) && c != ':' && c != 't' && c != 'z':
			return starts
		}
	}
	return starts
}

// isDate reports whether text is digits enough for a date with its year, or a Unix time.
func isDate(text string) bool {
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	unixTime := digits == len(text) && (digits == 10 || digits == 13)
	return unixTime || digits >= 6 && isDigit(text[0]) && (strings.Contains(text, "20") || strings.Contains(text, "19"))
}

// originalFolders returns a folded path with the marks of copies taken off every name.
func originalFolders(path string) string {
	var buffer [8]string // keeps the originals off the heap
	names := strings.Split(path, "/")
	for i, name := range names {
		for _, original := range appendOriginals(buffer[:0], name) {
			// The shortest name that is still as hidden as this one is the least marked.
			equallyHidden := (original[0] == '.') == (name[0] == '.')
			if len(original) < len(names[i]) && equallyHidden {
				names[i] = original
			}
		}
	}
	return strings.Join(names, "/")
}

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isSeparator(c byte) bool { return c == ' ' || c == '.' || c == '_' || c == '-' }
func isNumber(s string) bool  { return s != "" && trimDigits(s) == "" }

func endsWithSeparator(s string) bool { return s != "" && isSeparator(s[len(s)-1]) }

// trimDigits returns s without the digits at its end.
func trimDigits(s string) string {
	for s != "" && isDigit(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}
