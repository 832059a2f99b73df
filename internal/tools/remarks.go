package tools

import (
	"strings"
	"unicode/utf8"

	"remit/internal/text"
)

// remarks is a reply's note, gathered a sentence at a time.
type remarks []string

func (r *remarks) addIf(holds bool, sentence string) {
	if holds {
		*r = append(*r, sentence)
	}
}

func (r *remarks) add(sentence string) { r.addIf(sentence != "", sentence) }

func (r remarks) String() string { return strings.Join(r, " ") }

// addUnread tells of the things, if any, that a walk could not read.
func (r *remarks) addUnread(n int, noun string) {
	r.addIf(n > 0, text.Count(n, noun)+" could not be read.")
}

// addTooLarge tells of the files, if any, that a search left out for their size.
func (r *remarks) addTooLarge(n int) {
	r.addIf(n > 0, "Passed over "+text.Count(n, "file")+" larger than limits.max_file_size_bytes.")
}

// addUnmatched gives the one cause of an empty search that a caller cannot see.
func (r *remarks) addUnmatched(query string, hits int) {
	r.addIf(hits == 0 && utf8.RuneCountInString(query) != len(query),
		"Letters beyond ASCII match only in files saved as UTF-8 or UTF-16. For older encodings, search for a part without them.")
}
