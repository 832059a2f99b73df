package glob

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"remit/internal/fault"
)

func compile(t testing.TB, patterns ...string) Set {
	t.Helper()
	set, err := Compile(patterns...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestFold(t *testing.T) {
	for in, want := range map[string]string{
		"Docs/README.md":         "docs/readme.md",
		"RE\u0301SUME\u0301":     "résumé",
		"Straße":                 "strasse",
		"ΟΔΟΣ/οδος":              "οδοσ/οδοσ",
		"\u212Aey.\u017Fsh":      "key.ssh",
		"9.41\u202FAM\u00A0x":    "9.41 am x",
		".g\u200Cit/\uFEFF.env":  ".git/.env",
		"e\u200D\u0301":          "é",
		"A\xff\xfe/É":            "a\xff\xfe/é",
		"full\uFF0Fwidth\u2100x": "full\uFF0Fwidth\u2100x",
	} {
		if got := Fold(in); got != want {
			t.Errorf("Fold(%+q) = %+q, want %+q", in, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Fold("src/main.go") }); n != 0 {
		t.Errorf("folding lower-case ASCII allocates %v times", n)
	}
}

func TestEverySpellingOfALetterHasOneKey(t *testing.T) {
	for r := rune(0); r < 0x20000; r++ {
		s := string(r)
		key := Fold(s)
		for _, other := range []string{key, string(unicode.SimpleFold(r)), norm.NFD.String(s)} {
			if Fold(other) != key {
				t.Fatalf("%+q folds to %+q, but %+q to %+q", s, key, other, Fold(other))
			}
		}
		if strings.Count(key, "/") != strings.Count(s, "/") {
			t.Fatalf("%+q folds to %+q", s, key)
		}
	}
}

func TestMatch(t *testing.T) {
	// Lists are separated by spaces, and a path that ends in "/" is a folder.
	for _, tc := range []struct{ patterns, yes, no string }{
		{patterns: "", yes: "", no: "a a/"},
		{patterns: "*.pdf", yes: "a.pdf x/y/A.PDF .pdf a.pdf/", no: "a.pdfx a.pdf/b pdf"},
		{patterns: "Résumé*", yes: "re\u0301sume\u0301.doc x/RÉSUMÉ", no: "resume"},
		{patterns: "caf?", yes: "cafe\u0301", no: "caf"},
		{patterns: "build/", yes: "build/ x/build/", no: "build x/build"},
		{patterns: "/a ./b", yes: "a b", no: "x/a x/b"},
		{patterns: "src/*.go", yes: "src/a.go", no: "x/src/a.go src/x/a.go a.go"},
		{patterns: "a/**", yes: "a/b a/b/c/", no: "a/ b/a/c"},
		{patterns: "a/**/b", yes: "a/b a/x/y/b", no: "x/a/b a/b/c"},
		{patterns: "**/a/b", yes: "a/b x/a/a/b", no: "a/x/b b"},
		{patterns: "*.{go,m{d,od}}", yes: "a.go a.md x/go.mod", no: "a.m"},
		{patterns: "{*.go,docs/*.md}", yes: "x/a.go docs/a.md", no: "x/docs/a.md"},
		{patterns: "a{,b}", yes: "a ab", no: "b"},
		{patterns: "*.log !keep.log", yes: "a.log", no: "keep.log"},
		{patterns: "!keep.log *.log", yes: "keep.log", no: ""},
		{patterns: "ab*ba", yes: "abba", no: "aba"},
		{patterns: "[A-C]x [{,]y", yes: "bx {y ,y", no: "dx"},
		{patterns: `wg[0-9].conf a\*b c\.d e[\]]`, yes: "wg0.conf a*b c.d e]", no: "wgx.conf wg0.con axb cd e"},
		{patterns: `\!a \{b\} \[c\]`, yes: "!a {b} [c]", no: "a b c"},
	} {
		set := compile(t, strings.Fields(tc.patterns)...)
		if set.Empty() != (tc.patterns == "") {
			t.Errorf("%q: Empty() = %v", tc.patterns, set.Empty())
		}
		for want, paths := range map[bool]string{true: tc.yes, false: tc.no} {
			for path := range strings.FieldsSeq(paths) {
				if name, folder := strings.CutSuffix(path, "/"); set.Match(Fold(name), folder) != want {
					t.Errorf("%q on %q: want %v", tc.patterns, path, want)
				}
			}
		}
	}
}

func TestCovers(t *testing.T) {
	set := compile(t, "Private/", "!*.txt")
	for path, want := range map[string]string{"a/private/b/c.txt": "Private/", "a/private": "", "a/b": "", "": ""} {
		if got := set.Covering(path, false); got != want || set.Covers(path, false) != (want != "") {
			t.Errorf("Covering(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestMatchAgreesWithDoublestar(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	join := func(most int, parts ...string) string {
		picked := make([]string, 1+rng.IntN(most))
		for i := range picked {
			picked[i] = parts[rng.IntN(len(parts))]
		}
		return strings.Join(picked, "/")
	}
	for range 20_000 {
		pattern := join(4, "**", "**", "a", "b", "a*", "*b", "a*b*a", "?", "{a,b/a}", "[ab]b") + "/" +
			join(1, "a", "*b", "?", "a?", "?b", "a[ab]a", "[!a]", "[ab]*a", "a[a-b]", "a?*")
		path := join(6, "a", "a", "b", "ab", "aba")
		got, want := compile(t, pattern).Match(path, false), doublestar.MatchUnvalidated(pattern, path)
		if got != want {
			t.Fatalf("%q on %q = %v, want %v", pattern, path, got, want)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{
		"", "!", "/", ".", "./", "[a", "{a,b", `a\`, "../a", `src\main.go`, "a[/]b",
		strings.Repeat("{a,b}", 100), strings.Repeat("a", maxPatternBytes+1),
	} {
		if _, err := Compile("ok", pattern); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("Compile(%.40q) = %v", pattern, err)
		}
	}
}

// With exponential backtracking this would not end.
func TestManyStarsStillFinish(t *testing.T) {
	set := compile(t, strings.Repeat("*a", 60)+"*b*", strings.Repeat("*?a", 60)+"b",
		strings.Repeat("**/a/", 60)+"b/**/a", "b/"+strings.Repeat("**/a/", 60)+"a")
	for _, path := range []string{strings.Repeat("a", 255), strings.Repeat("a/", 200) + "a"} {
		if set.Match(path, false) {
			t.Errorf("%.20q matched", path)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	set := compile(b, "*.{go,md}", "vendor/", "docs/**/*.txt", "node_modules")
	for b.Loop() {
		set.Match("src/server/handlers/account.ts", false)
	}
}
