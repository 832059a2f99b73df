package rtf_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/rtf"
	"remit/internal/fault"
)

var limits = document.Limits{DocumentBytes: 1 << 20, InflatedBytes: 1 << 22}

const header = `{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2 Symbol{\*\falt x};}` +
	`{\f2\fcharset204 Arial;}{\f3\fcharset128 Mincho;}\f4\fcharset2 Wingdings;\f5\cpg7 Odd;}` +
	`{\stylesheet{Normal;}{\s1 heading 2,h2;}{\s2\outlinelevel2 Clause;}{\*\cs3 Title;}}{\info{\title Secret}}`

const listTable = `{\*\listtable{\list{\listlevel\levelnfc0\levelstartat3{\leveltext\'02\'00.;}}` +
	`{\listlevel\levelnfc4{\leveltext\'04\'00(\'01);}}\listid7}` +
	`{\list{\listlevel\levelnfc23{\leveltext\'01\u-3842 ?;}\f4}\listid8}}` +
	`{\*\listoverridetable{\listoverride\listid7\ls1}{\listoverride\listid8\ls2}` +
	`{\listoverride\listid7{\lfolevel\levelstartat9}\ls3}}`

func source(file string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
}

func extract(t *testing.T, file string) (text, caveats string) {
	t.Helper()
	got, err := rtf.Extract(source(file), document.Options{}, limits)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range got.Sections {
		if section.Name != "" {
			text += "\n<" + section.Name + ">"
		}
		text += section.Text
	}
	return text, strings.Join(got.Caveats, " ")
}

func TestMeaningIsKept(t *testing.T) {
	for _, test := range []struct{ name, body, want, caveat string }{
		{name: "escapes", body: `a\{\\\}\~b\-c\emdash d\line e\par f`, want: "a{\\}\u00a0bc—d\ne\n\nf"},
		{name: "code pages", body: `caf\'e9 {\f2 \'c4\'e0} {\f3 \'93\'fa\'96\{}`, want: "café Да 日本"},
		{name: "associated font", body: `\dbch\af3 \'93\'fa\loch \'e9`, want: "日é"},
		{name: "unknown code page", body: `\f5 \'e9`, want: "é", caveat: "code page"},
		{name: "unicode", body: `\u956?g {\uc2\u26085\'93\'fa}\u-10179?\u-8704?\uc0\u233 e`, want: "μg 日😀ée"},
		{name: "unicode copy", body: `{\upr{?}{\*\ud{\u956?}}}`, want: "μ"},
		{name: "symbol fonts", body: `50 {\f1 m}g {\f1\'a3} {\f4\u-3842?}`, want: "50 μg ≤ ☒"},
		{
			name: "styles",
			body: `{\strike 3}6 10{\super 6} H\sub 2\nosupersub O x{\up6 2}{\up1 y} {\v no}`,
			want: "~~3~~6 10^6^ H~2~O x^2^y [hidden: no]",
		},
		{name: "deletions", body: `a{\deleted b\par}{\revised c}`, want: "ac", caveat: "Tracked changes"},
		{
			name: "headings",
			body: `\s1 A\par\pard\s2 B\par\pard\s3 C\par\outlinelevel0 D`,
			want: "## A\n\n### B\n\nC\n\n# D",
		},
		{
			name: "given labels",
			body: `{\listtext (iv)\tab}\ls9 a\par{\listtext\f1\'b7\tab}\ilvl1 b\par`,
			want: "(iv) a\n    - b",
		},
		{
			name: "counted labels",
			body: listTable + `\ls1 a\par\ilvl1 b\par c\par\ilvl0 d\par\ls2 e\par\ls3 f\par`,
			want: "3. a\n   3(a) b\n   3(b) c\n4. d\n- ☒ e\n9. f",
		},
		{
			name: "cell with only a number",
			body: listTable + `\intbl\ls1\cell\pard\intbl a\cell\row\pard`,
			want: "| 3. | a |\n| --- | --- |",
		},
		{name: "numbering field", body: `{\field{\*\fldinst AUTONUM}}a`, want: "a", caveat: "paragraph numbers"},
		{name: "old list", body: `{\*\pn\pnlvlbody\pnucrm{\pntxta )}}a\par b\par\pard c`, want: "I) a\nII) b\n\nc"},
		{
			name: "empty and merged cells",
			body: `\trowd\cellx10\cellx20\cellx30\intbl a\cell\cell c\par d\cell\row` +
				`\intbl total\cell 9\cell\trowd\cellx21\cellx30\row\pard after`,
			want: "| a | | c d |\n| --- | --- | --- |\n| total | | 9 |\n\nafter",
		},
		{
			name: "nested table",
			body: `\intbl\itap2 a\nestcell b\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables x\par}` +
				`c\nestcell{\*\nesttableprops\nestrow}\pard\intbl\cell d\cell\row`,
			want: "| a, b; c | d |\n| --- | --- |",
		},
		{
			name: "links",
			body: `{\field{\*\fldinst{HYPERLINK \\o "tip" "https://example.org" \\l "p"}}{\fldrslt here}} and ` +
				`{\field{\*\fldinst HYPERLINK \\l "top"}{\fldrslt page {\field{\*\fldinst PAGE}{\fldrslt 2}}}}`,
			want: "[here](https://example.org#p) and page 2",
		},
		{
			name: "forms",
			body: `{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1\ffdefres0}}}{\fldrslt}}` +
				`{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres0}}}{\fldrslt}}` +
				`{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl No}{\*\ffl Yes}}}}{\fldrslt}}`,
			want: "☒☐Yes",
		},
		{name: "box without a state", body: `{\field{\*\fldinst FORMCHECKBOX}}`, want: "[check box]", caveat: "ticked"},
		{
			name: "fields without results",
			body: `{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}` +
				`{\field{\*\fldinst EQ \\o\\ad(\\s\\up 9(a),g)}}`,
			want: "μg",
		},
		{
			name: "notes",
			body: `a{\super\chftn{\footnote\chftn one}} b{\footnote\ftnalt two}`,
			want: "a[^1] b[^e1]\n<Footnotes>[^1]: one\n<Endnotes>[^e1]: two",
		},
		{
			name: "comments",
			body: `a {\*\atrfstart 1}rent{\*\atrfend 1}{\*\atnid S}{\*\atnauthor Sam}{\*\annotation{\*\atnref 1}Why?}`,
			want: "a rent\n<Comments>- Sam, on \"rent\": Why?",
		},
		{name: "margins", body: `{\header h}{\headerf h}{\footer f}a`, want: "a\n<Headers>h\n<Footers>f"},
		{
			name: "text box",
			body: `a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box\par}}{\shprslt box}}b\par c`,
			want: "ab\n\nbox\n\nc",
		},
		{name: "optional character style", body: `{\b\*\cs7 a}`, want: "a"},
		{name: "binary data", body: `a{\pict\bin3 }{\}b{\*\unknown c}`, want: "ab"},
		{name: "alt text", body: `a{\pict{\*\picprop{\sp{\sn wzDescription}{\sv M}}}00}`, want: "a\n\n[Image: M]"},
		{name: "equation object", body: `a{\object{\*\objclass Equation.3}}`, want: "a", caveat: "Equation Editor"},
		{name: "large picture", body: `a{\pict\picwgoal4000\pichgoal6000 00}`, want: "a", caveat: "pictures are not read"},
		{
			name:   "large picture in a shape",
			body:   `a{\shp{\*\shpinst{\sp{\sn pib}{\sv{\pict\picw400\pich600 00}}}}}`,
			want:   "a",
			caveat: "pictures are not read",
		},
		{name: "logo", body: `a{\pict\picscalex20\picscaley20\picwgoal4000\pichgoal6000 00}`, want: "a"},
		{name: "letterhead", body: `{\header{\pict\picwgoal9000\pichgoal3000 00}}a`, want: "a"},
		{name: "only a picture", body: `{\*\shppict{\pict 00ff}}\par`, want: "", caveat: "pictures and no text"},
		{name: "object", body: `a{\object{\*\objdata 00}{\result b}}`, want: "ab", caveat: "Embedded files"},
		{
			name:   "equation",
			body:   `{\mmath{\*\moMath{\mf{\mfPr{\mtype bar}}{\mnum{\mr 1}}{\mden{\mr 2}}}}}`,
			want:   "(1)/(2)",
			caveat: "Equations",
		},
		{name: "cut off", body: `a\par{{b`, want: "a\n\nb", caveat: "cut off"},
		{name: "stray brace", body: `a}\par b`, want: "a\n\nb", caveat: "closing brace"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text, caveats := extract(t, header+test.body+"}")
			if text != test.want {
				t.Errorf("text = %q, want %q", text, test.want)
			}
			if !strings.Contains(caveats, test.caveat) || (test.caveat == "" && caveats != "") {
				t.Errorf("caveats = %q, want %q", caveats, test.caveat)
			}
		})
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for file, want := range map[string]fault.Code{
		"plain text":                              fault.UnsupportedFormat,
		header + strings.Repeat("{", 20_000):      fault.LimitExceeded,
		header + strings.Repeat(`\footnote`, 200): fault.LimitExceeded,
		header + strings.Repeat("a", 1<<20):       fault.LimitExceeded,
	} {
		if _, err := rtf.Extract(source(file), document.Options{}, limits); err == nil || fault.From(err).Code != want {
			t.Errorf("a file of %d bytes gives %v, want %v", len(file), err, want)
		}
	}
}

const wrappedHTML = `{\rtf1\ansi\ansicpg1251\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}}` +
	`{\*\htmltag64 <p title="\'c4">}\htmlrtf{\b\htmlrtf0 caf\'e9{\*\htmltag84 &lt;}\htmlrtf <\par}\htmlrtf0` +
	`{\*\mhtmltag84 <img src="a">}{\*\htmltag84 <img src="cid:a">}` +
	`\htmlrtf{\field{\*\fldinst{HYPERLINK "b"}}{\fldrslt\htmlrtf0 link\htmlrtf}}\htmlrtf0{\*\htmltag72 </p>\par}}`

func TestUnwrap(t *testing.T) {
	for file, want := range map[string]rtf.Original{
		wrappedHTML:                    {HTML: true, Text: `<p title="Д">café&lt;<img src="cid:a">link</p>` + "\n"},
		`{\rtf1\fromtext a\par\tab b}`: {Text: "a\n\tb"},
		header + "a}":                  {},
	} {
		got, wrapped, err := rtf.Unwrap(source(file), limits)
		if err != nil || got != want || wrapped != (want.Text != "") {
			t.Errorf("Unwrap = %+v, %v, %v, want %+v", got, wrapped, err, want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(header + listTable + `\ls1 a\par\trowd\cellx9\intbl\itap2 b\nestcell\nestrow\cell\row{\footnote\u956?}}`)
	f.Add(`{\rtf1{\field{\*\fldinst SYMBOL 1{\*\formfield\fftype2{\*\ffl a}}}}}`)
	f.Add(`{\rtf1{\upr{a}{\*\ud b}}{\sp{\sn a}{\sv b}}\bin1 }}`)
	f.Add(wrappedHTML)
	f.Fuzz(func(t *testing.T, file string) {
		text, _ := rtf.Extract(source(file), document.Options{}, limits)
		original, _, _ := rtf.Unwrap(source(file), limits)
		for _, section := range append(text.Sections, document.Section{Text: original.Text}) {
			if !utf8.ValidString(section.Text) {
				t.Errorf("%q is not UTF-8", section.Text)
			}
		}
	})
}
