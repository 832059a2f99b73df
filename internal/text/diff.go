package text

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"remit/internal/fault"
)

// Diff returns the unified hunks between two files' decoded and masked texts,
// or "" if the files are equal. A difference that hunks cannot show gets a
// one-line remark.
func Diff(before, after []byte, encoding string) string {
	return compare(before, after, encoding, visible)
}

// DiffProposed is Diff for an after that a caller wrote. That side is never
// masked or taken for binary, and plain text is never shown in another encoding,
// since each would let the caller hide what it writes from the person approving.
func DiffProposed(before, after []byte, encoding string) string {
	if utf8.Valid(before) && !hasEarlyNUL(before) {
		encoding = ""
	}
	return compare(before, after, encoding, func(after []byte, label string) ([]byte, error) {
		enc, err := lookup(label)
		if err != nil {
			return nil, err
		}
		var decoder transform.Transformer = enc.NewDecoder()
		if markOf(after) == markOf(before) {
			decoder = unicode.BOMOverride(decoder)
		}
		decoded, _, err := transform.Bytes(decoder, after)
		return withLF([]byte(Valid(decoded))), err
	})
}

func compare(before, after []byte, encoding string, show func([]byte, string) ([]byte, error)) string {
	if bytes.Equal(before, after) {
		return ""
	}
	was, errBefore := visible(before, encoding)
	now, errAfter := show(after, encoding)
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
