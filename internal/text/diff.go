package text

import (
	"bytes"
	"errors"
	"io"

	"github.com/rogpeppe/go-internal/diff"

	"remit/internal/fault"
)

// Diff returns the unified hunks between two files' decoded and masked texts,
// or "" if the files are equal. A difference that hunks cannot show gets a
// one-line remark.
func Diff(before, after []byte, encoding string) string {
	if bytes.Equal(before, after) {
		return ""
	}
	was, errBefore := visible(before, encoding)
	now, errAfter := visible(after, encoding)
	if err := errors.Join(errBefore, errAfter); errors.Is(err, ErrBinary) {
		return "Binary content differs.\n"
	} else if err != nil {
		return fault.From(err).Message + "\n"
	}
	unified := diff.Diff("before", was, "after", now)
	if i := bytes.Index(unified, []byte("@@")); i >= 0 {
		return string(unified[i:])
	}
	return "Only line ends, encoding or masked text differ.\n"
}

func visible(content []byte, encoding string) ([]byte, error) {
	r, err := NewReader(bytes.NewReader(content), encoding)
	if err != nil {
		return nil, err
	}
	b, err := io.ReadAll(r)
	return withLF([]byte(Valid(b))), err
}
