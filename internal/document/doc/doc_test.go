package doc

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/ole"
	"remit/internal/document/ole/oletest"
	"remit/internal/document/word"
	"remit/internal/fault"
)

// lease returns testdata/lease.fodt as LibreOffice saved it.
func lease(t testing.TB) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/lease.doc")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestMeaningIsKept(t *testing.T) {
	body := []string{
		"# Lease",
		"Term: ~~3~~6 months",
		"10^6^ of H~2~O",
		"50 μg ☐ Café Да 日本 😀",
		"See [the terms](https://example.org/terms#rent)",
		"1. Rent\n   (a) Monthly\n2. Deposit\n- Keys",
		"| Item | In | Out |\n| --- | --- | --- |\n| Rent | | 900 |\n| Total | | 900 |",
		"Pets are allowed[^1] indoors[^e1].",
		"Pay by Friday. [hidden: Secret]",
		"☒Furnished ☐Parking",
		"Signed today",
		"In a box",
	}
	want := []document.Section{
		{Text: strings.Join(body, "\n\n")},
		{Name: "Footnotes", Text: "[^1]: Cats only."},
		{Name: "Endnotes", Text: "[^e1]: Ask first."},
		{Name: "Comments", Text: `- Ada, on "by Friday": Too soon?`},
		{Name: "Headers", Text: "Draft"},
		{Name: "Footers", Text: "Acme Lettings"},
	}
	text, err := extract(lease(t), oletest.Limits)
	if err != nil || !slices.Equal(text.Sections, want) {
		t.Errorf("got %+v, %v\nwant %+v", text.Sections, err, want)
	}
	if text.Format != "doc" || text.Macros || !slices.Equal(text.Caveats, []string{document.DeletionsCaveat}) {
		t.Errorf("format %q, macros %v, caveats %q", text.Format, text.Macros, text.Caveats)
	}
}

func TestFastSavedTextFollowsItsPieces(t *testing.T) {
	f := newFixture(plain("Pay 100 now\r250"))
	f.setPieces(span{end: 4}, span{start: 12, end: 15}, span{start: 7, end: 12})
	f.expect(t, "Pay 250 now")
}

func TestDeletedParagraphMarkJoinsParagraphs(t *testing.T) {
	deleted := stretch{text: "old\r", character: sprm(sprmCFRMarkDel, 1)}
	newFixture(plain("One "), deleted, plain("two\r")).expect(t, "One two", document.DeletionsCaveat)
}

func TestFields(t *testing.T) {
	nested := fieldOf("IF ", plain("yes"))
	nested = slices.Insert(nested, 2, fieldOf("PAGE", plain("7"))...)
	for name, c := range map[string]struct {
		body    []stretch
		want    string
		caveats []string
	}{
		"result":        {body: fieldOf("DATE", plain("1 May")), want: "1 May"},
		"field in code": {body: nested, want: "yes"},
		"symbol":        {body: fieldOf(`SYMBOL 109 \f "Symbol"`), want: "μ"},
		"button":        {body: fieldOf("MACROBUTTON None Click here"), want: "Click here"},
		"reading aid":   {body: fieldOf(`EQ \o\ad(\s\up 9(とう),東)`), want: "東"},
		"object":        {body: fieldOf("EMBED Equation.3"), caveats: []string{embeddedCaveat}},
		"number":        {body: fieldOf("AUTONUM"), caveats: []string{word.NumberingCaveat}},
		"never ended":   {body: fieldOf("DATE")[:2], caveats: []string{damageCaveat}},
	} {
		t.Run(name, func(t *testing.T) { newFixture(c.body...).expect(t, c.want, c.caveats...) })
	}
}

func TestLevelRestartsOnlyAfterThoseAboveItsLimit(t *testing.T) {
	const noRestart = 0x8
	f := newFixture(item(0, "a\r"), item(2, "b\r"), item(1, "c\r"), item(2, "d\r"), item(0, "e\r"), item(2, "f\r"))
	f.setList(level("\x00.", 0, 0), level("\x01)", 0, 0), level("(\x02)", noRestart, 1))
	f.expect(t, "1. a\n   (1) b\n   2) c\n      (2) d\n2. e\n   (1) f")
}

func TestCellWithOnlyANumberKeepsIt(t *testing.T) {
	rowEnd := stretch{text: "\a", paragraph: sprm(sprmPFTtp, 1)}
	f := newFixture(item(0, "\a"), plain("Rent\a"), rowEnd, item(0, "\a"), plain("Keys\a"), rowEnd, item(0, "\r"))
	f.setList(level("\x00.", 0, 0))
	f.expect(t, "| 1. | Rent |\n| --- | --- |\n| 2. | Keys |\n\n3.")
}

func TestOnlyALargePictureIsNoted(t *testing.T) {
	for scale, caveats := range map[uint16][]string{1000: {document.LargePicturesCaveat}, 200: nil} {
		picture := stretch{text: "\x01", character: sprm(sprmCPicLocation, 0, 0, 0, 0)}
		f := newFixture(picture, plain("Receipt\r"))
		f.data = oletest.Pack([28]byte{}, []uint16{4000, 6000, scale, scale})
		f.expect(t, "Receipt", caveats...)
	}
}

func TestSubdocumentsAreNoted(t *testing.T) {
	f := newFixture(plain("Book\r"))
	f.setPart(subdocumentsPart, make([]byte, 20))
	f.expect(t, "Book", subdocumentsCaveat)
}

func TestWord6IsReadInItsLanguagesCodePage(t *testing.T) {
	const russian, text = 0x419, "\xC4\xE0\r"
	f := &fixture{main: append(make([]byte, fixtureTextAt), text...)}
	copy(f.main, oletest.Pack([]uint16{0xA5DC, word6Version, 0, russian}))
	f.set(textStartAt, fixtureTextAt)
	f.set(oldStoryLengthsAt, len(text))
	f.expect(t, "Да")
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		change func(f *fixture)
		code   fault.Code
		says   string
	}{
		"encrypted": {
			change: func(f *fixture) { f.set(flagsAt, encryptedFlag) },
			code:   fault.Encrypted,
			says:   "password",
		},
		"too old":   {change: func(f *fixture) { f.set(versionAt, 45) }, code: fault.UnsupportedFormat, says: "Word 6"},
		"no header": {change: func(f *fixture) { clear(f.main) }, code: fault.UnsupportedFormat, says: "damaged"},
		"no table":  {change: func(f *fixture) { f.table = nil }, code: fault.UnsupportedFormat, says: "damaged"},
		"text is cut": {
			change: func(f *fixture) { f.main = f.main[:fixtureTextAt+2] },
			code:   fault.UnsupportedFormat,
			says:   "damaged",
		},
	} {
		f := newFixture(plain("Text\r"))
		c.change(f)
		_, err := extract(f.file(), oletest.Limits)
		if err == nil || fault.From(err).Code != c.code || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLostFormattingIsNoted(t *testing.T) {
	f := newFixture(stretch{text: "Text\r", character: sprm(sprmCFStrike, 1)})
	f.main = f.main[:fixtureTextAt+pageBytes]
	f.expect(t, "Text", damageCaveat)
}

func TestWorkThatWritesNothingIsLimited(t *testing.T) {
	const length = 20_000
	repeated := newFixture(plain(strings.Repeat("\x02", length)))
	repeated.setPieces(slices.Repeat([]span{{end: length}}, 10_000)...)
	labelled := newFixture(item(0, strings.Repeat("\r", 5000)))
	labelled.setList(level(strings.Repeat("\x00", 300), 0, 0))

	limits := oletest.Limits
	limits.InflatedBytes = 1 << 20
	for name, f := range map[string]*fixture{"repeated pieces": repeated, "labels of empty items": labelled} {
		if _, err := extract(f.file(), limits); err == nil || fault.From(err).Code != fault.LimitExceeded {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzExtract changes the streams and not the compound file, which package ole fuzzes.
func FuzzExtract(f *testing.F) {
	root, err := ole.Open(oletest.Source(lease(f)), oletest.Limits)
	if err != nil {
		f.Fatal(err)
	}
	main, _ := root.Stream("WordDocument")
	table, _ := root.Stream("1Table")
	data, _ := root.Stream("Data")
	f.Add(main, table, data)
	f.Add(slices.Concat(oletest.Pack([]uint16{0xA5DC, word6Version}), main[4:]), []byte{}, []byte{})
	small := newFixture(item(0, "Text\r"))
	small.setList(level("\x00.", 0, 0))
	f.Add(small.main, small.table, []byte{})

	limits := oletest.Limits
	limits.InflatedBytes = 1 << 20
	f.Fuzz(func(t *testing.T, main, table, data []byte) {
		streams := map[string][]byte{"WordDocument": main, "0Table": table, "1Table": table, "Data": data}
		text, err := extract(oletest.Build(streams), limits)
		refusals := []fault.Code{fault.UnsupportedFormat, fault.Encrypted, fault.LimitExceeded}
		if err != nil && !slices.Contains(refusals, fault.From(err).Code) {
			t.Fatal(err)
		}
		for _, section := range text.Sections {
			if !utf8.ValidString(section.Text) || int64(len(section.Text)) > limits.InflatedBytes {
				t.Errorf("section %q is too long or is not UTF-8: %.200q", section.Name, section.Text)
			}
		}
	})
}
