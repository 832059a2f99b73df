package tools

import (
	"errors"
	"io"
	"unicode/utf8"
)

// continuation says whether a text goes on, and from which byte.
type continuation struct {
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"nextOffset,omitempty"`
}

// textPage returns the result for the page, from offset, of what write produces.
// Writing is stopped once the page is full.
func textPage[Result any](budget, offset int, write func(io.Writer) error, result func(string, continuation) Result) (none Result, err error) {
	page := window{skip: offset, room: budget + utf8.UTFMax}
	if err := write(&page); err != nil && !errors.Is(err, errWindowFull) {
		return none, err
	}
	return fit(budget, len(page.text), func(n int) Result {
		for end := min(n+utf8.UTFMax-1, len(page.text)); n < end && !utf8.RuneStart(page.text[n]); {
			n++
		}
		if n == len(page.text) {
			return result(string(page.text), continuation{})
		}
		return result(string(page.text[:n]), continuation{true, offset + n})
	}), nil
}

var errWindowFull = errors.New("the page is full")

// A window keeps one stretch of what is written to it.
type window struct {
	skip, room int
	text       []byte
}

func (w *window) Write(p []byte) (int, error) {
	skipped := min(w.skip, len(p))
	kept := min(w.room, len(p)-skipped)
	w.text = append(w.text, p[skipped:skipped+kept]...)
	w.skip, w.room = w.skip-skipped, w.room-kept
	if w.room == 0 {
		return skipped + kept, errWindowFull
	}
	return len(p), nil
}
