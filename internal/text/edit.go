package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons, besides ErrBinary, for which Edit.Apply refuses.
var (
	ErrEmpty     = errors.New("the text to replace is empty")
	ErrNoMatch   = errors.New("the text to replace is not in the file")
	ErrAmbiguous = errors.New("the text to replace is not unique")
	ErrMasked    = errors.New("the file holds a private key")
	ErrEncoding  = errors.New("the edit does not fit the file's encoding")
	ErrTooLarge  = errors.New("the edited file would be too large")
)

// Edit replaces literal text. Old must occur once, or at least once with All.
// A line end in Old matches either kind, and one in New is written as the file
// has it at that place.
type Edit struct {
	Old, New string
	All      bool
	Encoding string
}

// Apply returns content with the edit made and every other byte as it was. It
// refuses a result of more than limit bytes before building it.
func (e Edit) Apply(content []byte, limit int64) ([]byte, error) {
	if e.Old == "" {
		return nil, fmt.Errorf("%w. Give the text that should change", ErrEmpty)
	}
	file, err := e.decode(content)
	if err != nil {
		return nil, err
	}
	r, err := e.locate(file.text)
	if err != nil {
		return nil, err
	}
	size := meter{limit: limit}
	if err := file.encode(&size, r); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, size.written))
	if err := file.encode(out, r); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// editable is a file whose mark and encoded text give back its bytes exactly.
type editable struct {
	mark string
	enc  encoding.Encoding
	text []byte
}

func (e Edit) decode(content []byte) (editable, error) {
	enc, err := lookup(e.Encoding)
	if err != nil {
		return editable{}, err
	}
	f := editable{mark: markOf(content), enc: enc}
	switch f.mark {
	case markUTF8:
		f.enc = encoding.Nop
	case markUTF16LE:
		f.enc = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case markUTF16BE:
		f.enc = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	body := content[len(f.mark):]
	if f.text, err = f.enc.NewDecoder().Bytes(body); err != nil {
		return f, fmt.Errorf("%w: %w", ErrEncoding, err)
	}
	if hasEarlyNUL(f.text) {
		return f, ErrBinary
	}
	// Without its NULs, a key in UTF-16 of either byte order is plain to see.
	if Mask(bytes.Clone(f.text)) || Mask(bytes.ReplaceAll(body, []byte{0}, nil)) {
		return f, fmt.Errorf("%w. Ask a person to edit it", ErrMasked)
	}
	return f, e.checkEncoding(f, body)
}

func (e Edit) checkEncoding(f editable, body []byte) error {
	const advice = "Pass the file's real encoding as `encoding`, such as windows-1252"
	if again, err := f.enc.NewEncoder().Bytes(f.text); err != nil || !bytes.Equal(again, body) {
		return fmt.Errorf("%w: other bytes would change too. %s", ErrEncoding, advice)
	}
	if _, err := f.enc.NewEncoder().String(e.New); err != nil || !utf8.ValidString(e.Old) || !utf8.ValidString(e.New) {
		return fmt.Errorf("%w: it has characters that cannot be written there. Use others, or check `encoding`", ErrEncoding)
	}
	if both := e.Old + e.New; utf8.RuneCountInString(both) != len(both) && !utf8.Valid(f.text) {
		return fmt.Errorf("%w: the file is not UTF-8 and the edit is not plain ASCII. %s", ErrEncoding, advice)
	}
	return nil
}

func (f editable) encode(w io.Writer, r replacement) error {
	if _, err := io.WriteString(w, f.mark); err != nil {
		return err
	}
	encoded := transform.NewWriter(w, f.enc.NewEncoder())
	for part := range r.parts {
		if _, err := encoded.Write(part); err != nil {
			return err
		}
	}
	return encoded.Close()
}

// meter counts what is written to it, up to a limit.
type meter struct{ written, limit int64 }

func (m *meter) Write(p []byte) (int, error) {
	if m.written += int64(len(p)); m.written > m.limit {
		return 0, fmt.Errorf("%w: over %d bytes. Make a smaller change", ErrTooLarge, m.limit)
	}
	return len(p), nil
}
