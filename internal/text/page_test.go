package text

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
)

func readPage(t *testing.T, in string, rng Range) Page {
	t.Helper()
	p, err := ReadPage(t.Context(), strings.NewReader(in), rng)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func exported(p Page) Page { p.from = nil; return p }

func TestReadPage(t *testing.T) {
	for _, tt := range []struct {
		in   string
		rng  Range
		want Page
	}{
		{"", Range{}, Page{StartLine: 1}},
		{"", Range{StartLine: -3}, Page{StartLine: 1}},
		{"\n", Range{}, Page{StartLine: 1, EndLine: 1, TotalLines: 1}},
		{"\ufeffa\r\nb\r\n", Range{MaxBytes: 3}, Page{Content: "a\nb", StartLine: 1, EndLine: 2, TotalLines: 2}},
		{"a\nb\nc", Range{StartLine: 2, MaxLines: 1}, Page{Content: "b", StartLine: 2, EndLine: 2, TotalLines: 3, NextStartLine: 3, Truncated: true}},
		{"a\nb\nc\n", Range{StartLine: -2}, Page{Content: "b\nc", StartLine: 2, EndLine: 3, TotalLines: 3}},
		{"a\nb", Range{StartLine: 9}, Page{StartLine: 9, EndLine: 8, TotalLines: 2}},
		{"a\nb", Range{StartByte: 9}, Page{StartLine: 3, EndLine: 2, TotalLines: 2}},
		{"a\néé", Range{StartLine: 2, MaxBytes: 3}, Page{Content: "é", StartLine: 2, EndLine: 2, TotalLines: 2, NextStartByte: 4, Truncated: true}},
		{"a\néé", Range{StartLine: -2, StartByte: 4, MaxBytes: 1}, Page{Content: "é", StartLine: 2, EndLine: 2, TotalLines: 2}},
		{"a\xff", Range{}, Page{Content: "a\ufffd", StartLine: 1, EndLine: 1, TotalLines: 1, Invalid: true}},
		{"a\xff", Range{Encoding: "utf-8"}, Page{Content: "a\ufffd", StartLine: 1, EndLine: 1, TotalLines: 1, Invalid: true}},
		{"\xff\na", Range{StartLine: 2}, Page{Content: "a", StartLine: 2, EndLine: 2, TotalLines: 2}},
		{key + "\n****", Range{StartLine: 7}, Page{Content: "****", StartLine: 7, EndLine: 7, TotalLines: 7}},
		{key, Range{StartLine: -1}, Page{Content: stars(end), StartLine: 6, EndLine: 6, TotalLines: 6, Masked: true}},
		{key, Range{StartLine: 6, Encoding: "latin1"}, Page{Content: stars(end), StartLine: 6, EndLine: 6, TotalLines: 6, Masked: true}},
	} {
		if got := exported(readPage(t, tt.in, tt.rng)); got != tt.want {
			t.Errorf("%q, %+v\n got %+v\nwant %+v", tt.in, tt.rng, got, tt.want)
		}
	}
}

func TestPagesAddUpToTheText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var in []byte
		for range rng.IntN(40) {
			in = append(in, pick(rng, "a", "words here", "é", "😀", "\xff", "\n", "\r\n", "\r\n\r\n", "\r", key)...)
		}
		var joined strings.Builder
		at := Range{MaxLines: 1 + rng.IntN(5), MaxBytes: 1 + rng.IntN(90)}
		for {
			p := readPage(t, string(in), at)
			checkPage(t, string(in), at, p, 1+rng.IntN(at.MaxBytes))
			joined.WriteString(p.Content)
			if !p.Truncated {
				break
			}
			if at.StartLine, at.StartByte = p.NextStartLine, p.NextStartByte; at.StartLine > 0 {
				joined.WriteByte('\n')
			}
		}
		Mask(in)
		if want := strings.TrimSuffix(strings.ReplaceAll(string([]rune(string(in))), "\r\n", "\n"), "\n"); joined.String() != want {
			t.Fatalf("pages give %q, want %q", joined.String(), want)
		}
	}
}

func checkPage(t *testing.T, in string, at Range, p Page, smaller int) {
	t.Helper()
	if len(p.Content) > at.MaxBytes && utf8.RuneCountInString(p.Content) > 1 ||
		p.EndLine-p.StartLine >= at.MaxLines ||
		p.Invalid != strings.Contains(p.Content, "\ufffd") ||
		p.Masked != strings.Contains(p.Content, "*") {
		t.Fatalf("%q, %+v: %+v", in, at, p)
	}
	at.MaxBytes = smaller
	if got, want := exported(p.Cut(smaller)), exported(readPage(t, in, at)); got != want {
		t.Fatalf("%q, %+v\n cut %+v\nread %+v", in, at, got, want)
	}
}

func TestLargeTextsCostLittleMemory(t *testing.T) {
	const lines = 3 << 20
	log, oneLine := strings.Repeat("a line\n", lines), strings.Repeat("a", 20<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	first := readPage(t, log, Range{MaxLines: 1})
	last := readPage(t, log, Range{StartLine: -1})
	part := readPage(t, oneLine, Range{StartByte: 10 << 20, MaxBytes: 4})
	runtime.ReadMemStats(&after)
	if first.TotalLines != -1 || last.StartLine != lines || last.Content != "a line" || part.NextStartByte != 10<<20+4 {
		t.Errorf("got %+v, %+v and %+v", first, last, part)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestReadPageStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, start := range []int{1, -1} {
		if _, err := ReadPage(ctx, strings.NewReader("a"), Range{StartLine: start}); !errors.Is(err, context.Canceled) {
			t.Errorf("from line %d: %v", start, err)
		}
	}
}
