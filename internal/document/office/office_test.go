package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"remit/internal/document"
	"remit/internal/document/ooxml"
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
		"dotx": {
			parts:  office("openxmlformats-officedocument.wordprocessingml.template.main+xml"),
			format: "docx",
			macros: false,
		},
		"docm": {
			parts:  office("ms-word.document.macroEnabled.main+xml").with(parts{"word/vbaProject.bin": ""}),
			format: "docx",
			macros: true,
		},
		"xltm": {parts: office("ms-excel.template.macroEnabled.main+xml"), format: "xlsx", macros: false},
		"ppsx": {
			parts:  office("openxmlformats-officedocument.presentationml.slideshow.main+xml"),
			format: "pptx",
			macros: false,
		},
		"typed by extension": {
			parts: office("").with(parts{
				ooxml.ContentTypesPart: `<Types><Default Extension="XML" ` +
					`ContentType="application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"/></Types>`,
			}),
			format: "pptx",
			macros: false,
		},
		"ott": {
			parts:  parts{"mimetype": odf + "text-template", "Basic/Standard/Module1.xml": ""},
			format: "odt",
			macros: true,
		},
		"empty library": {
			parts:  parts{"mimetype": odf + "spreadsheet", "Basic/script-lc.xml": ""},
			format: "ods",
			macros: false,
		},
		"epub": {parts: parts{"mimetype": "application/epub+zip\r\n"}, format: "epub", macros: false},
	} {
		format, macros, err := Identify(sectionOf(test.parts.zip(t)), testLimits)
		if format != test.format || macros != test.macros || err != nil {
			t.Errorf("%s: got %q, %v, %v", name, format, macros, err)
		}
	}

	for _, p := range []parts{
		{},
		{"a.txt": "a"},
		{"mimetype": "image/openraster"},
		{ooxml.ContentTypesPart: "<Types/>"},
		office("ms-package.3dmanufacturing-3dmodel+xml"),
	} {
		if _, err := Extract(sectionOf(p.zip(t)), document.Options{}, testLimits); !errors.Is(err, ErrNotDocument) {
			t.Errorf("%v: got %v", p, err)
		}
	}
	wantFault(t, office("ms-excel.sheet.binary.macroEnabled.main").zip(t), fault.UnsupportedFormat, ".xlsb")
}

// docxWithHeader returns a document whose main part has its zip header edited.
func docxWithHeader(t *testing.T, edit func(*zip.FileHeader)) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range docxParts(para("text")) {
		size := uint64(len(content))
		header := &zip.FileHeader{
			Name:               name,
			CRC32:              crc32.ChecksumIEEE([]byte(content)),
			CompressedSize64:   size,
			UncompressedSize64: size,
		}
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
	sound := docxParts(para("text"))
	many := parts{}
	for i := range testLimits.Members {
		many[strconv.Itoa(i)] = ""
	}
	wide := `<w:tr>` + strings.Repeat(wordCell(`<w:gridSpan w:val="2000000000"/>`, "x"), 1000) + `</w:tr>`
	for name, test := range map[string]struct {
		data  []byte
		code  fault.Code
		words string
	}{
		"empty":     {data: nil, code: fault.UnsupportedFormat, words: "not a document"},
		"cut short": {data: sound.zip(t)[:300], code: fault.UnsupportedFormat, words: "cut short"},
		"zip password": {
			data:  docxWithHeader(t, func(h *zip.FileHeader) { h.Flags = 1 }),
			code:  fault.Encrypted,
			words: "password",
		},
		"declared bomb": {
			data:  docxWithHeader(t, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 40 }),
			code:  fault.LimitExceeded,
			words: "max_inflated_bytes",
		},
		"lying bomb": {
			data:  docxWithHeader(t, func(h *zip.FileHeader) { h.UncompressedSize64 = 10 }),
			code:  fault.LimitExceeded,
			words: "more than it declares",
		},
		"members":      {data: sound.with(many).zip(t), code: fault.LimitExceeded, words: "max_members"},
		"no main part": {data: ooxmlParts(docxMain, "").zip(t), code: fault.UnsupportedFormat, words: "missing"},
		"broken XML":   {data: docxParts("<w:p>").zip(t), code: fault.UnsupportedFormat, words: docxMain},
		"deep": {
			data:  docxParts(strings.Repeat("<w:sdt>", 5000)).zip(t),
			code:  fault.LimitExceeded,
			words: "deep",
		},
		"spans": {
			data:  docxParts("<w:tbl>" + wide + strings.Repeat("<w:tr/>", 1000) + wide + "</w:tbl>").zip(t),
			code:  fault.LimitExceeded,
			words: "max_inflated_bytes",
		},
		"repeated slide": {
			data:  pptxParts(strings.Repeat(" ", 1<<20)).with(parts{pptxMain: slideList(make([]int, 9)...)}).zip(t),
			code:  fault.LimitExceeded,
			words: "max_inflated_bytes",
		},
	} {
		t.Run(name, func(t *testing.T) { wantFault(t, test.data, test.code, test.words) })
	}
}

func TestPartsAsWritersSaveThem(t *testing.T) {
	body := docxParts(para("café"))[docxMain]
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	wide, err := encoder.String(`<?xml version="1.0" encoding="UTF-16"?>` + body)
	if err != nil {
		t.Fatal(err)
	}
	for member, content := range map[string]string{
		"word/my text.xml":   "\ufeff" + body,
		"/Word/My Text.XML":  wide,
		`word\my%20text.xml`: `<?xml version="1.0" encoding="windows-1252"?>` + strings.Replace(body, "é", "\xe9", 1),
	} {
		wantSections(t, mustExtract(t, ooxmlParts("word/my%20text.xml", docxType).with(parts{member: content})), "",
			"café")
	}
}

func FuzzContainer(f *testing.F) {
	f.Add(docxParts(para("text")).zip(f))
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, data) })
}
