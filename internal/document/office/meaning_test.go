package office

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	notation "remit/internal/document/formula"
	"remit/internal/fault"
)

func extractFile(t *testing.T, name string, view document.View) document.Text {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	text, err := Extract(sectionOf(data), document.Options{View: view}, testLimits)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// wantBody checks the text of the first section, and that there is no caveat.
func wantBody(t *testing.T, got document.Text, want string) {
	t.Helper()
	if got.Sections[0].Text != want || len(got.Caveats) > 0 {
		t.Errorf("got %q with caveats %q, want %q", got.Sections[0].Text, got.Caveats, want)
	}
}

// The OpenDocument files are LibreOffice's conversions of the others.
func TestFilesKeepTheirMeaning(t *testing.T) {
	for names, want := range map[string]string{
		"strike.docx strike.odt":           "Notice period: ~~3~~6 months. The tenant shall ~~not~~ keep pets.",
		"superscript.docx superscript.odt": "Dose: 10^6^ cells. Fee: $250^2^.",
		"form-checkbox.docx form-checkbox.odt": "Smoker: ☐ Yes ☒ No\n\nInsured: ☒ Yes ☐ No\n\n" +
			"Dose 50 μg, limit ≤ 3\n\nDose 50 μg",
		"checklist.docx checklist.odt":     "- ☒ Rent paid\n- ☐ Keys returned",
		"ordinal.docx ordinal.odt":         "1st call\n2nd visit\n0. start",
		"dropcap.docx":                     "Winter came early.",
		"link.docx link.odt":               "Pay [here](https://example.org/pay#step2)",
		"slide-order.pptx slide-order.odp": "Approved\n\nNew roof\n\nRejected\n\nNew car park",
		"master-text.pptx master-text.odp": "1. Drain\n2. Refill\n\nDraft figures only",
		"long-number.xlsx": "| Barcode | Same, in bold |\n| --- | --- |\n" +
			"| 4006381333931 | 4006381333931 |",
		"hours-1904.xlsx":    "| Hours worked | 37:30 |\n| --- | --- |",
		"custom-format.xlsx": "| 19 dollars and .99 cents |\n| --- |",
		"hidden-row.xlsx hidden-row.ods": "| Item | Cost | Margin (hidden column) | |\n| --- | --- | --- | --- |\n" +
			"| Desk | 100 | | |\n| Old quote | 900 | | (hidden row) |\n| Lamp | 20 | | |",
	} {
		for name := range strings.FieldsSeq(names) {
			t.Run(name, func(t *testing.T) { wantBody(t, extractFile(t, name, document.ViewText), want) })
		}
	}
}

func TestCellsView(t *testing.T) {
	const want = "C7: 90.00 €\nD7: 1080 =C7*12\nB9: Total\nC9: 1740 =SUM(C5:C7)"
	for _, name := range []string{"budget.xlsx", "budget.ods"} {
		if got := extractFile(t, name, document.ViewCells).Sections[0].Text; !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}

	cells := document.Options{View: document.ViewCells}
	shared := xlsxParts(`<row><c><f t="shared" si="0">B1+$B$1</f><v>1</v></c></row>` +
		`<row><c><f t="shared" si="0"/><v>2</v></c></row>`)
	text, err := Extract(sectionOf(shared.zip(t)), cells, testLimits)
	if err != nil {
		t.Fatal(err)
	}
	wantBody(t, text, "A1: 1 =B1+$B$1\nA2: 2 =B2+$B$1")

	_, err = Extract(sectionOf(docxParts(para("a")).zip(t)), cells, testLimits)
	if !fault.Is(err, fault.InvalidArgument) {
		t.Errorf("got %v for a document", err)
	}
}

func TestODFFormula(t *testing.T) {
	const want = `IF(SUM(A1:$B$2)>1.5,"a;[.b]",Costs!C1+'My.list'!D2)`
	if got := odfFormula(`of:=IF(SUM([.A1:.$B$2])>1.5;"a;[.b]";[$Costs.C1]+[$'My.list'.D2])`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func runOf(rPr, text string) string {
	return "<w:r><w:rPr>" + rPr + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func TestDocxInlineMeaning(t *testing.T) {
	const styles = `<w:styles><w:style w:styleId="Gone"><w:rPr><w:dstrike/></w:rPr></w:style>` +
		`<w:style w:styleId="Old"><w:basedOn w:val="Gone"/></w:style></w:styles>`
	field := func(instruction, result string) string {
		return `<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>` + instruction + `</w:instrText></w:r>` +
			result + `<w:r><w:fldChar w:fldCharType="end"/></w:r>`
	}
	const separate = `<w:r><w:fldChar w:fldCharType="separate"/></w:r>`
	for want, body := range map[string]string{
		"~~a~~b":       paraOf(`<w:pStyle w:val="Old"/>`, run("a")+runOf(`<w:dstrike w:val="0"/>`, "b")),
		"~~c~~d":       paraOf("", runOf(`<w:rStyle w:val="Old"/>`, "c")+run("d")),
		"e":            paraOf(`<w:rPr><w:strike/></w:rPr>`, run("e")),
		"f[hidden: g]": paraOf("", run("f")+runOf(`<w:vanish/>`, "g")),
		"[h](https://example.org#x)i": paraOf("",
			field(`HYPERLINK "https://example.org" \l "x" \o "tip"`, separate+run("h"))+run("i")),
		"j":  paraOf("", field(`HYPERLINK \l "_Toc1"`, separate+run("j"))),
		"μg": paraOf("", field(`SYMBOL 109 \f "Symbol" \s 12`, "")+run("g")),
		"☒ k": paraOf("", `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>`+
			`<w:sdtContent>`+run("Y")+`</w:sdtContent></w:sdt>`+run(" k")),
		"two": paraOf("", `<w:r><w:fldChar w:fldCharType="begin"><w:ddList><w:default w:val="1"/>`+
			`<w:listEntry w:val="one"/><w:listEntry w:val="two"/></w:ddList></w:fldChar></w:r>`),
		"2 1/3 x": paraOf("", `<m:oMath><m:t>2</m:t><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>3</m:t></m:den></m:f>`+
			`<m:t>x</m:t></m:oMath>`),
	} {
		wantBody(t, mustExtract(t, docxParts(body).with(parts{"word/styles.xml": styles})), want)
	}
}

func TestXlsxFontsLinksAndTickBoxes(t *testing.T) {
	const rows = `<row><c s="1"><v>5</v></c><c s="2" t="str"><v>ü</v></c><c t="inlineStr"><is><r><t>m</t></r>` +
		`<r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r></is></c><c t="str"><v>Pay</v></c>` +
		`<c t="str"><f>HYPERLINK("https://b.example","Go")</f><v>Go</v></c></row>`
	text := mustExtract(t, xlsxParts("").with(parts{
		"xl/a.xml": `<worksheet` + sheetNS + `><sheetData>` + rows + `</sheetData><hyperlink ref="D1" r:id="l"/>` +
			`<headerFooter><oddHeader>&amp;C&amp;"Arial"&amp;12Draft</oddHeader><oddFooter>Page &amp;P</oddFooter>` +
			`</headerFooter></worksheet>`,
		"xl/looks.xml": `<styleSheet><fonts><font/><font><strike/></font><font><name val="Wingdings"/></font></fonts>` +
			`<cellXfs><xf/><xf fontId="1"/><xf fontId="2"/></cellXfs></styleSheet>`,
		"xl/_rels/a.xml.rels": `<Relationships>` +
			`<Relationship Id="l" Target="https://a.example" TargetMode="External"/>` +
			`<Relationship Id="v" Type="x/vmlDrawing" Target="d.vml"/></Relationships>`,
		"xl/d.vml": `<xml><shape><textbox>Paid<br></textbox><ClientData ObjectType="Checkbox">` +
			`<Anchor>1, 0, 2, 0</Anchor><Checked>1</Checked></ClientData></shape></xml>`,
	}))
	wantBody(t, text, "| ~~5~~ | ✓ | m^2^ | [Pay](https://a.example) | [Go](https://b.example) |\n"+
		"| --- | --- | --- | --- | --- |\n\n- ☒ Paid (at B3)\n\n### Printed header and footer\n\nDraft")
}

func TestPptxPlacesAndMarks(t *testing.T) {
	xfrm := func(y int, more string) string {
		return fmt.Sprintf(`<a:xfrm><a:off x="0" y="%d"/><a:ext cx="100" cy="10"/>%s</a:xfrm>`, y, more)
	}
	grouped := `<p:grpSp><p:grpSpPr>` + xfrm(50, `<a:chOff x="0" y="900"/><a:chExt cx="100" cy="10"/>`) +
		`</p:grpSpPr>` + slideShape(xfrm(900, ""), `<a:p><a:r><a:rPr strike="dblStrike"/><a:t>b</a:t></a:r></a:p>`) +
		`</p:grpSp>`
	deck := pptxParts(slideShape(`<p:cNvPr hidden="1"/>`+xfrm(100, ""), slidePara("", "c")) + grouped +
		slideShape(`<p:ph idx="1"/>`, slidePara("", "a"))).with(parts{
		"ppt/layout.xml": `<p:sldLayout showMasterSp="0">` + slideShape(`<p:ph idx="1"/>`, slidePara("", "Prompt")) +
			slideShape("", slidePara("", "Layout")) + `</p:sldLayout>`,
		"ppt/master.xml": `<p:sldMaster>` + slideShape(`<p:ph type="body"/>`+xfrm(20, ""), "") +
			slideShape("", slidePara("", "Master")) + `</p:sldMaster>`,
	})
	wantBody(t, mustExtract(t, deck), "a\n\n~~b~~\n\n[hidden: c]\n\nLayout")
}

func TestOdtFormsHiddenTextAndNumbers(t *testing.T) {
	const styles = `<office:document-styles><office:styles><text:outline-style>` +
		`<text:outline-level-style text:level="1" style:num-format="1"/>` +
		`<text:outline-level-style text:level="2" style:num-format="a" text:display-levels="2"/>` +
		`</text:outline-style></office:styles></office:document-styles>`
	for want, body := range map[string]string{
		"Pets: ☒ Cat Blue": `<office:forms><form:form><form:checkbox form:id="a" form:label="Cat" ` +
			`form:current-state="checked"/><form:listbox form:id="b"><form:option form:label="Red"/>` +
			`<form:option form:label="Blue" form:current-selected="true"/></form:listbox></form:form></office:forms>` +
			`<text:p>Pets:<draw:control draw:control="a"/><draw:control draw:control="b"/></text:p>`,
		"[hidden: a]": `<text:section text:display="none"><text:p>a</text:p></text:section>`,
		"If x^2 then": `<text:p>If <draw:frame text:anchor-type="as-char"><draw:object><math><msup><mi>x</mi>` +
			`<mn>2</mn></msup></math></draw:object></draw:frame> then</text:p>`,
		"# 1 A\n\n# 2 B\n\n## 2.a C": `<text:h>A</text:h><text:h>B</text:h><text:h text:outline-level="2">C</text:h>`,
	} {
		wantBody(t, mustExtract(t, odfParts("text", body).with(parts{"styles.xml": styles})), want)
	}
}

func TestEPUBMarksAndStyleSheets(t *testing.T) {
	book := epubParts(`<link rel="stylesheet" href="../book.css"/><p><del>a</del> 10<span class="up">6</span> ` +
		`<a href="https://example.org">b</a> <a href="two.xhtml">c</a></p>`)
	text := mustExtract(t, book.with(parts{"OPS/book.css": `.up { vertical-align: super }`}))
	wantBody(t, text, "~~a~~ 10^6^ [b](https://example.org) c")
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	picture := `<p:pic><a:blip/></p:pic>`
	for words, p := range map[string]parts{
		"pictures and no text, and": docxParts(paraOf("", `<w:drawing><wp:docPr descr="Scan"/></w:drawing>`)).
			with(parts{"word/media/image1.png": ""}),
		"no text (1)": pptxParts(picture).with(parts{
			pptxMain:    slideList(0, 1),
			"ppt/1.xml": `<p:sld>` + slideShape("", slidePara("", "a")) + `</p:sld>`,
		}),
		"stored result 0": xlsxParts(`<row><c><f>1+1</f><v>0</v></c></row>`).with(parts{
			"xl/workbook.xml": workbookXML(`/><calcPr fullCalcOnLoad="1"`, oneSheet),
		}),
		"Equation Editor": docxParts(paraOf("", `<w:object><o:OLEObject ProgID="Equation.3"/></w:object>`)),
		"Embedded files":  xlsxParts("").with(parts{"xl/a.xml": `<worksheet><oleObject/></worksheet>`}),
	} {
		if caveats := mustExtract(t, p).Caveats; len(caveats) != 1 || !strings.Contains(caveats[0], words) {
			t.Errorf("got %q, want %q", caveats, words)
		}
	}
}

func TestUnreadFormatsAreNamed(t *testing.T) {
	for words, p := range map[string]parts{
		"Keynote":       {"Index/Document.iwa": "", "Index/Slide-12.iwa": ""},
		"Pages":         {"Index/Document.iwa": ""},
		`"preview.jpg"`: {"Index/Document.iwa": "", "preview.jpg": ""},
		"Visio":         ooxmlParts("visio/document.xml", "").with(parts{"visio/document.xml": ""}),
		"XPS":           {"FixedDocSeq.fdseq": ""},
	} {
		text, err := Extract(sectionOf(p.zip(t)), document.Options{}, testLimits)
		if !errors.Is(err, ErrNotDocument) || !strings.Contains(strings.Join(text.Caveats, " "), words) {
			t.Errorf("%s is read as %q, %v", words, text.Caveats, err)
		}
		if _, _, err := Identify(sectionOf(p.zip(t)), testLimits); !errors.Is(err, ErrNotDocument) {
			t.Errorf("%s is identified as %v", words, err)
		}
	}
}

func TestOdgIsReadByPage(t *testing.T) {
	page := `<draw:page><draw:custom-shape><text:p>Valve</text:p></draw:custom-shape></draw:page>`
	drawing := odfParts("drawing", page).with(parts{"mimetype": "application/vnd.oasis.opendocument.graphics"})
	wantSections(t, mustExtract(t, drawing), "Page 1", "Valve")
}

func FuzzFormula(f *testing.F) {
	f.Add(`SUM(A1:$B2,'a b'!C:C,T[[x]])&"q"`)
	f.Add(`of:=SUM([$'a'.A1:.B2];1)`)
	f.Fuzz(func(t *testing.T, formula string) {
		got := notation.Shift(formula, 1, 1) + odfFormula(formula)
		if utf8.ValidString(formula) && !utf8.ValidString(got) {
			t.Errorf("%q is not UTF-8", got)
		}
	})
}
