package doc

import (
	"encoding/binary"
	"slices"
	"testing"

	"remit/internal/document"
	"remit/internal/document/ole"
	"remit/internal/document/ole/oletest"
	"remit/internal/document/word"
)

// A stretch is text with one format. Its paragraph sprms apply to the paragraph marks in it.
type stretch struct {
	text                 string
	character, paragraph []byte
}

func plain(text string) stretch { return stretch{text: text} }

func sprm(code uint16, operand ...byte) []byte { return oletest.Pack(code, operand) }

// fieldOf returns a field's code between its marks, followed by its result if it has one.
func fieldOf(code string, result ...stretch) []stretch {
	mark := func(text string) stretch { return stretch{text: text, character: sprm(sprmCFSpec, 1)} }
	if len(result) > 0 {
		result = append([]stretch{mark("\x14")}, result...)
	}
	return slices.Concat([]stretch{mark("\x13"), plain(code)}, result, []stretch{mark("\x15")})
}

// A fixture is the streams of a Word 97 document that has only a body.
type fixture struct{ main, table, data []byte }

// fixtureTextAt is where a fixture's text starts in its main stream.
const fixtureTextAt = 2 * pageBytes

func newFixture(body ...stretch) *fixture {
	f := &fixture{main: make([]byte, fixtureTextAt)}
	copy(f.main, oletest.Pack([]uint16{0xA5EC, 193}))
	f.set(partCountAt, listOverridesPart+1)
	edges := []int32{fixtureTextAt}
	for _, s := range body {
		f.main = append(f.main, oletest.UTF16(s.text)...)
		edges = append(edges, int32(len(f.main)))
	}
	f.setPieces(span{end: (len(f.main) - fixtureTextAt) / 2})

	var characterPages, paragraphPages []int32
	for i, s := range body {
		characters := oletest.Pack(uint8(len(s.character)), s.character)
		paragraph := oletest.Pack(uint8(len(s.paragraph)+4)/2, uint16(0), s.paragraph)
		characterPages = append(characterPages, f.addPage(edges[i:i+2], characters))
		paragraphPages = append(paragraphPages, f.addPage(edges[i:i+2], paragraph))
	}
	f.setPart(characterPagesPart, oletest.Pack(edges, characterPages))
	f.setPart(paragraphPagesPart, oletest.Pack(edges, paragraphPages))
	return f
}

// set writes a 32-bit number in the FIB.
func (f *fixture) set(at, value int) { binary.LittleEndian.PutUint32(f.main[at:], uint32(value)) }

func (f *fixture) setPart(part int, content []byte) {
	f.set(partsAt+8*part, len(f.table))
	f.set(partsAt+8*part+4, len(content))
	f.table = append(f.table, content...)
}

// setPieces makes the body consist of ranges of the stored text.
func (f *fixture) setPieces(stored ...span) {
	positions := []int32{0}
	var descriptors []byte
	for i, s := range stored {
		positions = append(positions, positions[i]+int32(s.end-s.start))
		descriptors = append(descriptors, oletest.Pack(uint16(0), int32(fixtureTextAt+2*s.start), uint16(0))...)
	}
	f.set(storyLengthsAt, int(positions[len(stored)]))
	f.setPart(piecesPart, oletest.Pack(uint8(2), int32(4*len(positions)+len(descriptors)), positions, descriptors))
}

// addPage adds a page of formatting with one run, and returns its number.
func (f *fixture) addPage(edges []int32, sprms []byte) int32 {
	const sprmsAt = 32
	page := make([]byte, pageBytes)
	copy(page, oletest.Pack(edges, uint8(sprmsAt/2)))
	copy(page[sprmsAt:], sprms)
	page[pageBytes-1] = 1
	number := (len(f.main) + pageBytes - 1) / pageBytes
	f.main = slices.Concat(f.main, make([]byte, number*pageBytes-len(f.main)), page)
	return int32(number)
}

// setList defines list 1, with levels that level has made.
func (f *fixture) setList(levels ...[]byte) {
	f.setPart(listsPart, oletest.Pack(uint16(1), [28]byte{}))
	f.table = slices.Concat(f.table, slices.Concat(levels...), make([]byte, 30*(word.ListLevels-len(levels))))
	f.setPart(listOverridesPart, oletest.Pack(int32(1), [20]byte{}))
}

// level returns an LVL that counts in digits from 1.
func level(pattern string, flags, restartLimit byte) []byte {
	fixed := [28]byte{0: 1, 5: flags, 26: restartLimit}
	return oletest.Pack(fixed, uint16(len(pattern)), oletest.UTF16(pattern))
}

// item returns a paragraph of list 1.
func item(level byte, text string) stretch {
	return stretch{text: text, paragraph: slices.Concat(sprm(sprmPIlfo, 1, 0), sprm(sprmPIlvl, level))}
}

func (f *fixture) file() []byte {
	return oletest.Build(map[string][]byte{"WordDocument": f.main, "0Table": f.table, "Data": f.data})
}

func extract(file []byte, limits document.Limits) (document.Text, error) {
	root, err := ole.Open(oletest.Source(file), limits)
	if err != nil {
		return document.Text{}, err
	}
	return Extract(root, limits)
}

// expect checks a fixture's body and caveats.
func (f *fixture) expect(t *testing.T, body string, caveats ...string) {
	t.Helper()
	text, err := extract(f.file(), oletest.Limits)
	if err != nil {
		t.Fatal(err)
	}
	if got := text.Sections[0].Text; got != body {
		t.Errorf("body = %q, want %q", got, body)
	}
	if !slices.Equal(text.Caveats, caveats) {
		t.Errorf("caveats = %q, want %q", text.Caveats, caveats)
	}
}
