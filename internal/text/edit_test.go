package text

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestEdit(t *testing.T) {
	for _, tt := range []struct {
		in   string
		edit Edit
		want string
	}{
		{"a b", Edit{Old: "b", New: "$$5 $& $1"}, "a $$5 $& $1"},
		{"aaa a", Edit{Old: "aa", New: "b", All: true}, "ba a"},
		{"a\r\nb\r\n", Edit{Old: "a\nb", New: "x\ny\nz"}, "x\r\ny\r\nz\r\n"},
		{"a\r\nb\nc\r\n", Edit{Old: "a\nb\nc", New: "x\ny\nz"}, "x\r\ny\nz\r\n"},
		{"a\na\r\na", Edit{Old: "a", New: "x\ny", All: true}, "x\ny\nx\r\ny\r\nx\r\ny"},
		{"a\r\nb", Edit{Old: "\nb"}, "a"},
		{"a\nb", Edit{Old: "a\r\nb", New: "x\r\ny"}, "x\ny"},
		{"cafe\u0301!", Edit{Old: "café", New: "tea"}, "tea!"},
		{"\ufeffa", Edit{Old: "a", New: "é", Encoding: "latin1"}, "\ufeffé"},
		{utf16LE("\ufeffa\r\nb"), Edit{Old: "a\n", New: "😀\n"}, utf16LE("\ufeff😀\r\nb")},
		{"\xfe\xff\x00a", Edit{Old: "a", New: "b"}, "\xfe\xff\x00b"},
		{"caf\xe9 a!", Edit{Old: "a!", New: "b"}, "caf\xe9 b"},
		{"caf\xe9", Edit{Old: "é", New: "€", Encoding: "windows-1252"}, "caf\x80"},
	} {
		if got, err := tt.edit.Apply([]byte(tt.in), int64(len(tt.want))); string(got) != tt.want || err != nil {
			t.Errorf("%+v on %q = %q, %v", tt.edit, tt.in, got, err)
		}
		if _, err := tt.edit.Apply([]byte(tt.in), int64(len(tt.want)-1)); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%+v on %q, one byte over the limit: %v", tt.edit, tt.in, err)
		}
	}
}

func TestEditRefuses(t *testing.T) {
	for _, tt := range []struct {
		in     string
		edit   Edit
		want   error
		detail string
	}{
		{"a", Edit{}, ErrEmpty, ""},
		{"a", Edit{Old: "b"}, ErrNoMatch, ""},
		{"a\nb\na", Edit{Old: "a"}, ErrAmbiguous, "2 times, at lines 1, 3."},
		{"aaa", Edit{Old: "aa"}, ErrAmbiguous, "2 times"},
		{"a\x00", Edit{Old: "a"}, ErrBinary, ""},
		{key, Edit{Old: "absent"}, ErrMasked, ""},
		{key, Edit{Old: "a", Encoding: "utf-16le"}, ErrMasked, ""},
		{utf16LE("\ufeff" + key), Edit{Old: "a"}, ErrMasked, ""},
		{utf16LE(key), Edit{Old: "a", Encoding: "utf-16be"}, ErrMasked, ""},
		{"caf\xe9", Edit{Old: "caf", New: "é"}, ErrEncoding, "`encoding`"},
		{"a", Edit{Old: "a", New: "😀", Encoding: "latin1"}, ErrEncoding, "`encoding`"},
		{utf16LE("\ufeffa") + "x", Edit{Old: "a"}, ErrEncoding, "`encoding`"},
		{strings.Repeat("a", 1<<20), Edit{Old: "a", New: strings.Repeat("b", 1<<20), All: true}, ErrTooLarge, ""},
	} {
		if _, err := tt.edit.Apply([]byte(tt.in), 2<<20); !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.detail) {
			t.Errorf("%.20q in %.20q: %v, want %v", tt.edit.Old, tt.in, err, tt.want)
		}
	}
}

func TestEditIsTheSameHoweverAFileIsSaved(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) (s string) {
		for range n {
			s += pick(rng, "a", "b", "é", "\n")
		}
		return s
	}
	windows := func(s string) string { return utf16LE("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n")) }
	for range 2000 {
		in, e := "\n"+random(20), Edit{Old: random(1 + rng.IntN(3)), New: random(rng.IntN(4)), All: true}
		if !strings.Contains(in, e.Old) {
			continue
		}
		if got, err := e.Apply([]byte(windows(in)), 1<<10); string(got) != windows(strings.ReplaceAll(in, e.Old, e.New)) {
			t.Fatalf("%+v on %q = %q, %v", e, in, got, err)
		}
		mixed := regexp.MustCompile("\n").ReplaceAllStringFunc(in, func(string) string { return pick(rng, "\n", "\r\n") })
		e.New = e.Old
		if got, err := e.Apply([]byte(mixed), 1<<10); string(got) != mixed {
			t.Fatalf("%+v changed %q to %q, %v", e, mixed, got, err)
		}
	}
}
