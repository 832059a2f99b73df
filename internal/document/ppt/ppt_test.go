package ppt

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/ole"
	"remit/internal/document/ole/oletest"
	"remit/internal/fault"
)

// talk returns testdata/talk.fodp as LibreOffice saved it, with only the two streams that hold the slides.
func talk(t testing.TB) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/talk.ppt")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestMeaningIsKept(t *testing.T) {
	first := []string{
		"Lease",
		"10^6^ of H~2~O",
		"50 μg ☐ Café Да 日本 😀",
		"See [the terms](https://example.org/terms#rent)",
		"1. Rent\n   (a) Monthly\n2. Deposit\n- Keys",
		"At the bottom",
		"### Speaker notes",
		"Speak slowly.",
	}
	const table = "| Item | In | Out |\n| --- | --- | --- |\n| Rent | | 900 |\n| Total | | 900 |"
	expect(t, talk(t), []document.Section{
		{Name: "Slide 1", Text: strings.Join(first, "\n\n")},
		{Name: "Slide 2 (hidden)", Text: table},
	})
}

func TestSlidesAreThoseOfTheLastSaveInItsOrder(t *testing.T) {
	titled := func(title string) []byte { return slideWith(drawing(textShape(titleText, title))) }
	f := newFixture(
		documentWith(slices.Concat(listed(2), listed(3), listed(4))), titled("Old"), titled("Deleted"), titled("Moved"))
	f.save(1, documentWith(slices.Concat(listed(4), listed(2))), titled("New"))
	expect(t, f.file(), []document.Section{{Name: "Slide 1: Moved"}, {Name: "Slide 2: New"}})
}

func TestPlaceholderTakesItsTextFromTheOutline(t *testing.T) {
	reference := shapeWith(record(textBoxRecord, 0, record(outlineReferenceAtom, 0, numbers(1))))
	outline := slices.Concat(listed(2), textAtoms(bodyText, "Unused"), textAtoms(bodyText, "One\vline\rTwo"))
	f := newFixture(documentWith(outline), slideWith(drawing(reference)))
	expect(t, f.file(), []document.Section{{Name: "Slide 1", Text: "One\nline\n\nTwo"}})
}

func TestMasterShowsItsTextButNotItsPrompts(t *testing.T) {
	const masterRecord, showsMasterShapes = 0x03F8, 1
	f := newFixture(
		documentWith(listed(2), record(slideListRecord, masterList, listed(3))),
		slideWith(record(slideAtom, 0, numbers(1, 0, 0, 3, 0, showsMasterShapes))),
		record(masterRecord, 0, drawing(textShape(titleText, "Click to edit"), textShape(otherText, "Acme"))),
	)
	expect(t, f.file(), []document.Section{{Name: "Slide 1", Text: "Acme"}})
}

func TestFooterAndComments(t *testing.T) {
	flags := record(footersAtom, 0, numbers(showsFooter<<16))
	footer := record(footersRecord, 0, flags, stringOf(footerString, "Draft"))
	comment := record(commentRecord, 0, stringOf(0, "Ada"), stringOf(1, "Too soon?"))
	tag := record(binaryTagRecord, 0, stringOf(0, tag2002), record(binaryTagDataRecord, 0, comment))
	f := newFixture(documentWith(listed(2)), slideWith(footer, record(tagsRecord, 0, tag)))
	expect(t, f.file(), []document.Section{{Name: "Slide 1", Text: "Draft\n\n### Comments\n\n- Ada: Too soon?"}})
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	const propertiesRecord, pictureProperty = 0xF00B, 0x0104
	picture := shapeWith(record(propertiesRecord, 1, oletest.Pack(uint16(pictureProperty), int32(1))))
	object := shapeWith(record(shapeDataRecord, 0, record(objectReferenceAtom, 0, numbers(1))))
	placed := func(top, left, right, bottom int16) []byte {
		anchor := record(anchorAtom, 0, oletest.Pack(top, left, right, bottom))
		return shapeWith(picture[ole.RecordHeaderBytes:], anchor)
	}
	logo, background, receipt := placed(0, 0, 400, 400), placed(0, 0, 5760, 4320), placed(500, 500, 3000, 4000)
	decorated := newFixture(documentWith(listed(2)), slideWith(drawing(textShape(titleText, "a"), logo, background)))
	expect(t, decorated.file(), []document.Section{{Name: "Slide 1: a"}})
	for says, slide := range map[string][]byte{
		"pictures and no text (1)":   slideWith(drawing(picture)),
		document.LargePicturesCaveat: slideWith(drawing(textShape(titleText, "a"), receipt)),
		embeddedCaveat:               slideWith(drawing(object)),
		damageCaveat:                 record(stringAtom, 0),
	} {
		text, err := extract(newFixture(documentWith(listed(2)), slide).file(), oletest.Limits)
		if err != nil || len(text.Caveats) != 1 || !strings.Contains(text.Caveats[0], says) {
			t.Errorf("caveats = %q, %v, want %q", text.Caveats, err, says)
		}
	}
}

func TestShapeThatIsCutIsNoted(t *testing.T) {
	shape := textShape(otherText, "Pay 1000")
	f := newFixture(documentWith(listed(2)), slideWith(drawing(shape[:len(shape)-2])))
	expect(t, f.file(), []document.Section{{Name: "Slide 1", Text: "Pay 100"}}, damageCaveat)
}

func TestRefusals(t *testing.T) {
	encrypted := newFixture(documentWith(nil))
	encrypted.user = record(currentUserAtom, 0, oletest.Pack([]uint32{0, 0xF3D1C4DF}))
	cut := newFixture(documentWith(nil))
	cut.stream = cut.stream[:cut.lastEdit]
	circular := newFixture(documentWith(nil))
	copy(circular.stream[circular.lastEdit+ole.RecordHeaderBytes+8:], numbers(circular.lastEdit))
	old := oletest.Build(map[string][]byte{"PowerPoint Document": {1}, "Header": {1}})
	for name, c := range map[string]struct {
		file []byte
		code fault.Code
		says string
	}{
		"encrypted":      {file: encrypted.file(), code: fault.Encrypted, says: "password"},
		"cut":            {file: cut.file(), code: fault.UnsupportedFormat, says: "damaged"},
		"circular saves": {file: circular.file(), code: fault.UnsupportedFormat, says: "damaged"},
		"too old":        {file: old, code: fault.UnsupportedFormat, says: "PowerPoint 95"},
	} {
		_, err := extract(c.file, oletest.Limits)
		if err == nil || fault.From(err).Code != c.code || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWorkThatWritesNothingIsLimited(t *testing.T) {
	const slideFooters = 3
	slides := bytes.Repeat(listed(2), 100)
	padding := make([]byte, 100_000)
	footers := record(footersRecord, slideFooters, padding)
	limits := oletest.Limits
	limits.InflatedBytes = 1 << 20
	for name, f := range map[string]*fixture{
		"one slide many times": newFixture(documentWith(slides), slideWith(padding)),
		"shared footers":       newFixture(documentWith(slides, footers), slideWith()),
	} {
		if _, err := extract(f.file(), limits); err == nil || fault.From(err).Code != fault.LimitExceeded {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzExtract changes the streams and not the compound file, which package ole fuzzes.
func FuzzExtract(f *testing.F) {
	root, err := ole.Open(oletest.Source(talk(f)), oletest.Limits)
	if err != nil {
		f.Fatal(err)
	}
	user, _ := root.Stream("Current User")
	stream, _ := root.Stream("PowerPoint Document")
	f.Add(user, stream)
	small := newFixture(documentWith(listed(2)), slideWith(drawing(textShape(bodyText, "One\rTwo"))))
	f.Add(small.user, small.stream)

	limits := oletest.Limits
	limits.InflatedBytes = 1 << 20
	f.Fuzz(func(t *testing.T, user, stream []byte) {
		text, err := extract((&fixture{user: user, stream: stream}).file(), limits)
		refusals := []fault.Code{fault.UnsupportedFormat, fault.Encrypted, fault.LimitExceeded}
		if err != nil && !slices.Contains(refusals, fault.From(err).Code) {
			t.Fatal(err)
		}
		for _, section := range text.Sections {
			if !utf8.ValidString(section.Name+section.Text) || int64(len(section.Text)) > limits.InflatedBytes {
				t.Errorf("section %q is too long or is not UTF-8: %.200q", section.Name, section.Text)
			}
		}
	})
}
