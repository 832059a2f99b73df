package office

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"remit/internal/fault"
)

func TestIdentify(t *testing.T) {
	const odf = "application/vnd.oasis.opendocument."
	office := func(contentType string) parts {
		return ooxmlParts("any/main.xml", "application/vnd."+contentType).with(parts{"any/main.xml": "<a/>"})
	}
	for name, test := range map[string]struct {
		parts  parts
		format string
		macros bool
	}{
		"dotx": {office("openxmlformats-officedocument.wordprocessingml.template.main+xml"), "docx", false},
		"docm": {office("ms-word.document.macroEnabled.main+xml").with(parts{"word/vbaProject.bin": ""}), "docx", true},
		"xltm": {office("ms-excel.template.macroEnabled.main+xml"), "xlsx", false},
		"ppsx": {office("openxmlformats-officedocument.presentationml.slideshow.main+xml"), "pptx", false},
		"typed by extension": {office("").with(parts{
			contentTypesPart: `<Types><Default Extension="XML" ContentType="application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"/></Types>`,
		}), "pptx", false},
		"ott":           {parts{"mimetype": odf + "text-template", "Basic/Standard/Module1.xml": ""}, "odt", true},
		"empty library": {parts{"mimetype": odf + "spreadsheet", "Basic/script-lc.xml": ""}, "ods", false},
		"epub":          {parts{"mimetype": "application/epub+zip\r\n"}, "epub", false},
	} {
		format, macros, err := Identify(sectionOf(test.parts.zip(t)), testLimits)
		if format != test.format || macros != test.macros || err != nil {
			t.Errorf("%s: got %q, %v, %v", name, format, macros, err)
		}
	}
	for _, p := range []parts{{}, {"a.txt": "a"}, {"mimetype": "image/openraster"}, {contentTypesPart: "<Types/>"}, office("ms-visio.drawing.main+xml")} {
		if _, err := Extract(sectionOf(p.zip(t)), testLimits); !errors.Is(err, ErrNotDocument) {
			t.Errorf("%v: got %v", p, err)
		}
	}
	wantFault(t, office("ms-excel.sheet.binary.macroEnabled.main").zip(t), fault.UnsupportedFormat, ".xlsb")
}

// oleWith returns a compound file with one empty stream.
func oleWith(stream string) []byte {
	const free, end, directory = 0xffffffff, 0xfffffffe, 1024
	data := make([]byte, 3*512)
	put := func(offset int, words ...uint32) {
		for i, word := range words {
			binary.LittleEndian.PutUint32(data[offset+4*i:], word)
		}
	}
	copy(data, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	put(24, 0x0003003e, 0x0009fffe, 6, 0, 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
	put(512, 0xfffffffd, end)
	for i, entry := range []struct {
		name        string
		kind, child uint32
	}{{"Root Entry", 5, 1}, {stream, 2, free}} {
		offset := directory + 128*i
		for j, unit := range utf16.Encode([]rune(entry.name)) {
			binary.LittleEndian.PutUint16(data[offset+2*j:], unit)
		}
		put(offset+64, uint32(2*len(entry.name)+2)|entry.kind<<16, free, free, entry.child)
		put(offset+116, end)
	}
	return data
}

// docxWithHeader returns a document whose main part has its zip header edited.
func docxWithHeader(t *testing.T, edit func(*zip.FileHeader)) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range docxParts(para("text")) {
		size := uint64(len(content))
		header := &zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE([]byte(content)), CompressedSize64: size, UncompressedSize64: size}
		if name == docxMain {
			edit(header)
		}
		member, err := w.CreateRaw(header)
		if err == nil {
			_, err = member.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRefusals(t *testing.T) {
	sound, many := docxParts(para("text")), parts{}
	for i := range testLimits.Members {
		many[strconv.Itoa(i)] = ""
	}
	wide := `<w:tr>` + strings.Repeat(wordCell(`<w:gridSpan w:val="2000000000"/>`, "x"), 1000) + `</w:tr>`
	for name, test := range map[string]struct {
		data  []byte
		code  fault.Code
		words string
	}{
		"empty":          {nil, fault.UnsupportedFormat, "not a document"},
		"cut short":      {sound.zip(t)[:300], fault.UnsupportedFormat, "cut short"},
		"password":       {oleWith("EncryptedPackage"), fault.Encrypted, "password"},
		"old format":     {oleWith("WordDocument"), fault.UnsupportedFormat, "old binary Office file"},
		"zip password":   {docxWithHeader(t, func(h *zip.FileHeader) { h.Flags = 1 }), fault.Encrypted, "password"},
		"declared bomb":  {docxWithHeader(t, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 40 }), fault.LimitExceeded, "max_inflated_bytes"},
		"lying bomb":     {docxWithHeader(t, func(h *zip.FileHeader) { h.UncompressedSize64 = 10 }), fault.LimitExceeded, "more than it declares"},
		"members":        {sound.with(many).zip(t), fault.LimitExceeded, "max_members"},
		"no main part":   {ooxmlParts(docxMain, "").zip(t), fault.UnsupportedFormat, "missing"},
		"broken XML":     {docxParts("<w:p>").zip(t), fault.UnsupportedFormat, docxMain},
		"deep":           {docxParts(strings.Repeat("<w:sdt>", 5000)).zip(t), fault.LimitExceeded, "deep"},
		"spans":          {docxParts("<w:tbl>" + wide + strings.Repeat("<w:tr/>", 1000) + wide + "</w:tbl>").zip(t), fault.LimitExceeded, "max_inflated_bytes"},
		"repeated slide": {pptxParts(strings.Repeat(" ", 1<<20)).with(parts{pptxMain: slideList(make([]int, 9)...)}).zip(t), fault.LimitExceeded, "max_inflated_bytes"},
	} {
		t.Run(name, func(t *testing.T) { wantFault(t, test.data, test.code, test.words) })
	}
}

func TestPartsAsWritersSaveThem(t *testing.T) {
	body := docxParts(para("café"))[docxMain]
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + body)
	if err != nil {
		t.Fatal(err)
	}
	for member, content := range map[string]string{
		"word/my text.xml":   "\ufeff" + body,
		"/Word/My Text.XML":  wide,
		`word\my%20text.xml`: `<?xml version="1.0" encoding="windows-1252"?>` + strings.Replace(body, "é", "\xe9", 1),
	} {
		wantSections(t, mustExtract(t, ooxmlParts("word/my%20text.xml", docxType).with(parts{member: content})), "", "café")
	}
}

func FuzzContainer(f *testing.F) {
	f.Add(docxParts(para("text")).zip(f))
	f.Add(oleWith("EncryptedPackage"))
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, data) })
}
