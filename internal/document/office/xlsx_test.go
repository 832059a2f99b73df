package office

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"remit/internal/document"
	"remit/internal/document/workbook"
	"remit/internal/fault"
)

const sheetNS = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" ` +
	`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

func sheetXML(rows string) string {
	return `<worksheet` + sheetNS + `><sheetData>` + rows + `</sheetData></worksheet>`
}

// xlsxStyles makes style 1 the given format, 2 a short date and 3 a percentage.
func xlsxStyles(format string) string {
	return `<styleSheet` + sheetNS + `><numFmts><numFmt numFmtId="164" formatCode="` + format + `"/></numFmts>` +
		`<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></styleSheet>`
}

func workbookXML(properties, sheets string) string {
	return `<workbook` + sheetNS + `><workbookPr ` + properties + `/><sheets>` + sheets + `</sheets></workbook>`
}

const oneSheet = `<sheet name="Data" r:id="a"/>`

func xlsxParts(rows string) parts {
	return ooxmlParts("xl/workbook.xml",
		"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml").with(parts{
		"xl/workbook.xml": workbookXML("", oneSheet),
		"xl/_rels/workbook.xml.rels": relsXML("a", "worksheet", "a.xml", "b", "worksheet", "b.xml",
			"s", "styles", "looks.xml", "t", "sharedStrings", "strings.xml", "p", "person", "people.xml"),
		"xl/a.xml":     sheetXML(rows),
		"xl/looks.xml": xlsxStyles("&quot;$&quot;#,##0.00"),
		"xl/strings.xml": `<sst` + sheetNS +
			`><si><t>NA</t></si><si><r><t>a|</t></r><r><t>b_x000D_c</t></r><rPh><t>reading</t></rPh></si></sst>`,
	})
}

const xlsxValues = `<row><c t="s"><v>0</v></c><c s="1"/><c s="2"><v>45000</v></c><c s="1"><v>5</v></c></row>` +
	`<row r="3"><c r="A3" t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c s="3"><f>1/40</f><v>0.025</v>` +
	`</c><c t="s"><v>1</v></c></row>` +
	`<row r="4"><c r="B4" t="inlineStr"><is><t>007</t></is></c><c><v>0.30000000000000004</v></c><c t="str"><f>""</f>` +
	`<v/></c></row>`

func TestXlsxShowsValuesAsTheSheetDoes(t *testing.T) {
	want := "| NA | | 2023-03-15 | $5.00 |\n| --- | --- | --- | --- |\n| | | | |\n| TRUE | #DIV/0! | 2.50% | a\\|b " +
		"c |\n| | 007 | 0.3 | |"
	transitional := xlsxParts(xlsxValues)
	strict := parts{}
	for name, content := range transitional {
		strict[name] = strings.ReplaceAll(content, "schemas.openxmlformats.org/spreadsheetml/2006",
			"purl.oclc.org/ooxml/spreadsheetml")
	}
	for _, p := range []parts{transitional, strict} {
		text := mustExtract(t, p)
		wantSections(t, text, "Sheet: Data", want)
		if len(text.Caveats) > 0 {
			t.Errorf("caveats: %q", text.Caveats)
		}
	}
}

func TestXlsxSheetsAndThe1904System(t *testing.T) {
	const long = "A name longer than the 31 letters that Excel allows"
	text := mustExtract(t, xlsxParts(`<row><c s="2"><v>366</v></c></row>`).with(parts{
		"xl/workbook.xml": workbookXML(`date1904="1"`, oneSheet+`<sheet name="`+long+`" state="veryHidden" r:id="b"/>`),
		"xl/b.xml":        sheetXML(`<row><c><v>2</v></c></row>`),
	}))
	wantSections(t, text, "Sheet: Data", "| 1905-01-01 |\n| --- |", "Sheet: "+long+" (hidden)", "| 2 |\n| --- |")
}

func TestXlsxCustomFormats(t *testing.T) {
	for format, want := range map[string]string{
		"dddd d mmm yyyy h:mm AM/PM;@": "Wednesday 15 Mar 2023 6:00 PM",
		"DD.MM.YY":                     "15.03.23",
		"[$€-407]#,##0.00":             "€45,000.75",
		"0.00 &quot;yy&quot;":          "45000.75 yy",
	} {
		p := xlsxParts(`<row><c s="1"><v>45000.75</v></c></row>`).with(parts{"xl/looks.xml": xlsxStyles(format)})
		wantSections(t, mustExtract(t, p), "Sheet: Data", "| "+want+" |\n| --- |")
	}
}

func TestXlsxFormulasWithoutResults(t *testing.T) {
	text := mustExtract(t, xlsxParts(`<row><c r="A1"><f>C1</f><v/></c><c><f>C1</f></c><c><v>1</v></c></row>`))
	if len(text.Caveats) != 1 || !strings.Contains(text.Caveats[0], "2 in all, first at Data!A1") {
		t.Errorf("caveats: %q", text.Caveats)
	}
}

func TestXlsxCommentsAndTextBoxes(t *testing.T) {
	text := mustExtract(t, xlsxParts("").with(parts{
		"xl/_rels/a.xml.rels": relsXML("1", "comments", "notes.xml", "2", "threadedComment", "threads.xml", "3",
			"drawing", "drawing.xml"),
		"xl/drawing.xml": `<wsDr><sp><txBody><p><r><t>Boxed</t></r></p></txBody></sp></wsDr>`,
		"xl/people.xml":  `<personList><person id="p" displayName="Bo"/></personList>`,
		"xl/threads.xml": `<ThreadedComments><threadedComment ref="A1" personId="p"><text>Why?</text>` +
			`</threadedComment></ThreadedComments>`,
		"xl/notes.xml": `<comments><authors><author>Al</author></authors><commentList><comment ref="A1"><text>` +
			`<t>A copy</t></text></comment>` +
			`<comment ref="B2" authorId="0"><text><r><t>Al:</t></r><r><t> Check</t></r></text></comment>` +
			`</commentList></comments>`,
	}))
	wantSections(t, text, "Sheet: Data", "Boxed\n\n### Comments\n\n- A1 (Bo): Why?\n- B2 (Al): Check")
}

func TestXlsxSparseSheetsStaySmall(t *testing.T) {
	text := mustExtract(t, xlsxParts(`<row><c><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>`))
	wantSections(t, text, "Sheet: Data", "| Row | A | XFD |\n| --- | --- | --- |\n| 1 | 1 | |\n| 1048576 | | 2 |")

	var diagonal strings.Builder
	var want []string
	for i := range 100 {
		fmt.Fprintf(&diagonal, `<row><c r=%q><v>7</v></c></row>`, workbook.Address(i, i))
		want = append(want, "- "+workbook.Address(i, i)+": 7")
	}
	wantSections(t, mustExtract(t, xlsxParts(diagonal.String())), "Sheet: Data", strings.Join(want, "\n"))
}

func TestXlsxRefusals(t *testing.T) {
	base := xlsxParts(xlsxValues)
	for name, test := range map[string]struct {
		parts parts
		code  fault.Code
		words string
	}{
		"cut short": {
			parts: base.with(parts{"xl/a.xml": base["xl/a.xml"][:400]}),
			code:  fault.UnsupportedFormat,
			words: "xl/a.xml",
		},
		"bad styles": {
			parts: base.with(parts{"xl/looks.xml": strings.Replace(base["xl/looks.xml"], `"14"`, `"x"`, 1)}),
			code:  fault.UnsupportedFormat,
			words: "xl/looks.xml",
		},
		"no sheet": {
			parts: base.with(parts{"xl/workbook.xml": workbookXML("", `<sheet name="B" r:id="b"/>`)}),
			code:  fault.UnsupportedFormat,
			words: "missing",
		},
		"one string, many times": {
			parts: xlsxParts("<row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 10000) + "</row>").
				with(parts{
					"xl/strings.xml": `<sst` + sheetNS + `><si><t>` + strings.Repeat("x", 1<<20) + `</t></si></sst>`,
				}),
			code:  fault.LimitExceeded,
			words: "inflates",
		},
	} {
		t.Run(name, func(t *testing.T) { wantFault(t, test.parts.zip(t), test.code, test.words) })
	}
}

func TestXlsxBombIsRefusedUnread(t *testing.T) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range xlsxParts("") {
		header := &zip.FileHeader{
			Name:               name,
			CompressedSize64:   uint64(len(content)),
			UncompressedSize64: uint64(len(content)),
		}
		if name == "xl/a.xml" {
			header.UncompressedSize64 = 40 << 30
		}
		member, err := w.CreateRaw(header)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(member, content)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	wantFault(t, out.Bytes(), fault.LimitExceeded, "inflates")
}

func BenchmarkXlsxHalfAMillionCells(b *testing.B) {
	row := "<row>" +
		strings.Repeat(`<c t="s"><v>0</v></c><c><v>12.5</v></c><c s="1"><v>1599.99</v></c><c s="2"><v>45000</v></c>`+
			`<c><v>7</v></c>`, 2) + "</row>"
	data := xlsxParts(strings.Repeat(row, 50000)).zip(b)
	limits := testLimits
	limits.InflatedBytes = 512 << 20
	for b.Loop() {
		if _, err := Extract(sectionOf(data), document.Options{}, limits); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzXlsx(f *testing.F) {
	f.Add(xlsxValues, "#,##0.00;[Red](0.0E+00);# ?/?;@")
	f.Add(xlsxValues, "[$-409]d mmm yyyy [h]:mm:ss.00 AM/PM")
	f.Fuzz(func(t *testing.T, rows, format string) {
		checkAnyInput(t, xlsxParts(rows).with(parts{"xl/looks.xml": xlsxStyles(format)}).zip(t))
	})
}

func TestXlsxKeepsShortFootersAndDoesNotNestLinks(t *testing.T) {
	text := mustExtract(t, xlsxParts("").with(parts{
		"xl/a.xml": `<worksheet` + sheetNS + `><sheetData><row><c t="str"><v>Pay</v></c></row></sheetData>` +
			`<hyperlink ref="A:A" r:id="l"/><hyperlink ref="A1" r:id="l"/>` +
			`<headerFooter><oddFooter>INV-204 &amp;P</oddFooter></headerFooter></worksheet>`,
		"xl/_rels/a.xml.rels": `<Relationships>` +
			`<Relationship Id="l" Target="https://a.example" TargetMode="External"/></Relationships>`,
	}))
	wantBody(t, text, "| [Pay](https://a.example) |\n| --- |\n\n### Printed header and footer\n\nINV-204")
}
