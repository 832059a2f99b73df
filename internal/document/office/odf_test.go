package office

import (
	"strings"
	"testing"

	"remit/internal/fault"
)

const odfStyleXML = `<text:list-style style:name="L">` +
	`<text:list-level-style-number text:level="1" style:num-format="1"/>` +
	`<text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix=")"/></text:list-style>` +
	`<style:style style:name="off"><style:table-properties table:display="false"/></style:style>`

func odfContent(kind, body string) string {
	return `<office:document-content xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" ` +
		`xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0">` +
		`<office:automatic-styles>` + odfStyleXML + `</office:automatic-styles>` +
		`<office:body><office:` + kind + `>` + body + `</office:` + kind + `></office:body></office:document-content>`
}

func odfParts(kind, body string) parts {
	return parts{"mimetype": "application/vnd.oasis.opendocument." + kind, "content.xml": odfContent(kind, body)}
}

func odfCell(attrs, text string) string {
	return `<table:table-cell ` + attrs + `><text:p>` + text + `</text:p></table:table-cell>`
}

func odfRow(attrs, cells string) string {
	return `<table:table-row ` + attrs + `>` + cells + `</table:table-row>`
}

func odfSheet(rows string) string { return `<table:table table:name="S">` + rows + `</table:table>` }

func odfItem(text, nested string) string {
	return `<text:list-item><text:p>` + text + `</text:p>` + nested + `</text:list-item>`
}

var odtBodies = map[string]struct{ body, want string }{
	"white space": {
		body: "<text:h text:outline-level=\"2\">Title</text:h><text:p>a\n  <text:span> b</text:span>" +
			"<text:s text:c=\"2\"/>c<text:tab/>d<text:line-break/>e</text:p>",
		want: "## Title\n\na b  c\td\ne",
	},
	"lists": {
		body: `<text:list text:style-name="L">` + odfItem("one", `<text:list>`+odfItem("inner", "")+`</text:list>`) +
			`</text:list><text:p>Aside</text:p>` +
			`<text:list text:style-name="L" text:continue-numbering="true">` + odfItem("two", "") +
			`</text:list><text:list>` + odfItem("dot", "") + `</text:list>`,
		want: "1. one\n   a) inner\n\nAside\n\n2. two\n- dot",
	},
	"letters after z": {
		body: `<text:list text:style-name="L"><text:list-item><text:list><text:list-item text:start-value="28">` +
			`<text:p>late</text:p></text:list-item></text:list></text:list-item></text:list>`,
		want: "ab) late",
	},
	"spans": {
		body: odfSheet(`<table:table-header-rows>` +
			odfRow("",
				odfCell(`table:number-columns-spanned="2"`, "wide")+`<table:covered-table-cell/>`+odfCell("", "c")) +
			`</table:table-header-rows>` + odfRow("", odfCell("", "1")+odfCell("", "2")+odfCell("", "3"))),
		want: "| wide | | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |",
	},
	"frames": {
		body: `<text:p>one <draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box>` +
			`<svg:desc>A box</svg:desc></draw:frame>phrase</text:p>`,
		want: "one phrase\n\nBoxed\n\n[Image: A box]",
	},
	"deletions": {
		body: `<text:tracked-changes><text:changed-region text:id="d"><text:deletion><text:p>moved</text:p>` +
			`</text:deletion></text:changed-region></text:tracked-changes>` +
			`<text:p>a <text:change-start text:change-id="d"/>gone <text:change-end text:change-id="d"/>` +
			`<text:change-start text:change-id="i"/>new</text:p>`,
		want: "a new",
	},
}

func TestOdtBody(t *testing.T) {
	for name, test := range odtBodies {
		t.Run(name, func(t *testing.T) { wantSections(t, mustExtract(t, odfParts("text", test.body)), "", test.want) })
	}
}

func TestOdtNotesCommentsAndMargins(t *testing.T) {
	note := func(class string) string {
		return `<text:note text:note-class="` + class +
			`"><text:note-citation>*</text:note-citation><text:note-body><text:p>The ` + class +
			`</text:p></text:note-body></text:note>`
	}
	header := `<style:header><text:p>Top</text:p></style:header>`
	body := `<text:p>One <office:annotation office:name="n"><dc:creator>Al</dc:creator><dc:date>2020</dc:date>` +
		`<text:p>Why?</text:p></office:annotation>` +
		`phrase<office:annotation-end office:name="n"/>` + note("footnote") + note("endnote") + `</text:p>`
	text := mustExtract(t, odfParts("text", body).with(parts{
		"mimetype": "application/vnd.oasis.opendocument.text-template",
		"styles.xml": `<office:document-styles><office:master-styles><style:master-page>` + header + header +
			`<style:footer><text:p>Foot</text:p></style:footer><style:footer-left style:display="false">` +
			`<text:p>Off</text:p></style:footer-left></style:master-page></office:master-styles>` +
			`</office:document-styles>`,
	}))
	wantSections(t, text,
		"", "One phrase[^1][^2]",
		"Footnotes", "[^1]: The footnote",
		"Endnotes", "[^2]: The endnote",
		"Comments", `- Al, on "phrase": Why?`,
		"Headers", "Top",
		"Footers", "Foot")
}

func TestOdtEmbeddedObjects(t *testing.T) {
	object := func(link string) string { return `<draw:frame><draw:object xlink:href="` + link + `"/></draw:frame>` }
	text := mustExtract(t, odfParts("text", object("./Object 1")+object("./Object 2")+object("./Gone")).with(parts{
		"Object 1/content.xml": odfContent("spreadsheet",
			odfSheet(odfRow("", odfCell("", "inner")))+object(".")+object("..")),
		"Object 2/content.xml": `<math><semantics><mi>x</mi><annotation>x^2</annotation></semantics></math>`,
	}))
	wantSections(t, text, "", "| inner |\n| --- |\n\nx^2")
	if len(text.Caveats) != 1 {
		t.Errorf("caveats: %q", text.Caveats)
	}
}

var odsSheets = odfSheet(
	odfRow(`table:number-rows-repeated="2"`,
		odfCell(`office:value="5" table:number-columns-repeated="2"`, "$5.00")+
			`<table:table-cell table:number-columns-repeated="16000"/>`)+
		odfRow("",
			`<table:table-cell office:value="7"/><table:table-cell><office:annotation><text:p>Blank?</text:p>`+
				`</office:annotation></table:table-cell>`)+
		odfRow(`table:number-rows-repeated="1048000"`, `<table:table-cell table:number-columns-repeated="16384"/>`)) +
	`<table:table table:name="Far" table:style-name="off">` + odfRow(`table:number-rows-repeated="999999"`, "") +
	odfRow("", `<table:table-cell table:number-columns-repeated="26"/>`+odfCell("", "x")) + `</table:table>`

func TestOdsSheets(t *testing.T) {
	wantSections(t, mustExtract(t, odfParts("spreadsheet", odsSheets)),
		"Sheet: S", "| $5.00 | $5.00 |\n| --- | --- |\n| $5.00 | $5.00 |\n| 7 | |\n\n### Comments\n\n- B3: Blank?",
		"Sheet: Far (hidden)", "| Row | AA |\n| --- | --- |\n| 1000000 | x |")
}

const odpSlides = `<draw:page><draw:frame presentation:class="title"><draw:text-box><text:p>Plan</text:p>` +
	`</draw:text-box></draw:frame>` +
	`<draw:g><draw:custom-shape><text:p>Shape</text:p></draw:custom-shape></draw:g>` +
	`<presentation:notes><draw:frame><draw:text-box><text:p>Smile</text:p></draw:text-box></draw:frame>` +
	`</presentation:notes></draw:page><draw:page/>`

func TestOdpSlides(t *testing.T) {
	wantSections(t, mustExtract(t, odfParts("presentation", odpSlides)),
		"Slide 1: Plan", "Shape\n\n### Speaker notes\n\nSmile",
		"Slide 2", "")
}

func TestODFRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		parts parts
		code  fault.Code
		words string
	}{
		"encrypted": {
			parts: odfParts("text", "").with(parts{
				"content.xml":           "\x8f\x01",
				"META-INF/manifest.xml": `<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>`,
			}),
			code:  fault.Encrypted,
			words: "password",
		},
		"cut short": {parts: odfParts("text", "<text:p>"), code: fault.UnsupportedFormat, words: "content.xml"},
		"deep": {
			parts: odfParts("text", strings.Repeat("<text:list>", 1000)),
			code:  fault.LimitExceeded,
			words: "deep",
		},
		"repeats": {
			parts: odfParts("spreadsheet",
				odfSheet(odfRow(`table:number-rows-repeated="2000000000"`,
					odfCell(`table:number-columns-repeated="16384"`, "x")))),
			code:  fault.LimitExceeded,
			words: "inflates",
		},
	} {
		t.Run(name, func(t *testing.T) { wantFault(t, test.parts.zip(t), test.code, test.words) })
	}
}

func FuzzODF(f *testing.F) {
	for _, test := range odtBodies {
		f.Add(uint8(0), test.body)
	}
	f.Add(uint8(1), odsSheets)
	f.Add(uint8(2), odpSlides)
	f.Fuzz(func(t *testing.T, kind uint8, body string) {
		checkAnyInput(t, odfParts([]string{"text", "spreadsheet", "presentation"}[kind%3], body).zip(t))
	})
}
