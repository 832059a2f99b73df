package office

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"remit/internal/document"
	"remit/internal/document/word"
)

const (
	docxMain = "word/document.xml"
	docxType = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
	// The strict namespace; relsXML uses the transitional one.
	strictRels = ` xmlns:r="http://purl.oclc.org/ooxml/officeDocument/relationships"`

	wordStyles = `<w:styles>
<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>
<w:style w:styleId="Mine"><w:basedOn w:val="berschrift2"/></w:style>
<w:style w:styleId="Contents"><w:basedOn w:val="berschrift2"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
</w:styles>`
	wordNumbering = `<w:numbering><w:abstractNum w:abstractNumId="7">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="4"/><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>
<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="7"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>
</w:numbering>`
	sampleChart = `<c:chartSpace><c:chart>
<c:title><a:p><a:r><a:t>Sal</a:t></a:r><a:r><a:t>es</a:t></a:r></a:p></c:title><c:plotArea><c:ser>
<c:tx><c:pt idx="0"><c:v>North</c:v></c:pt></c:tx>
<c:cat><c:formatCode>m/d/yyyy</c:formatCode><c:pt idx="0"><c:v>45292</c:v></c:pt>
<c:pt idx="2000000000"><c:v>45293</c:v></c:pt></c:cat>
<c:val><c:formatCode>General</c:formatCode><c:pt idx="2000000000"><c:v>4.4000000000000004</c:v></c:pt></c:val></c:ser>
<c:ser><c:val><c:pt idx="0"><c:v>7</c:v></c:pt></c:val></c:ser>
<c:valAx><c:title><a:t>Tons</a:t></c:title></c:valAx></c:plotArea></c:chart></c:chartSpace>`
	sampleChartText = "Chart: Sales\n\nAxes: Tons\n\n| Category | North | Series 2 |\n| --- | --- | --- |\n| " +
		"2024-01-01 | | 7 |\n| 2024-01-02 | 4.4 | |"
	sampleSmartArt = `<dgm:dataModel><dgm:pt><dgm:t><a:p/></dgm:t></dgm:pt><dgm:pt><dgm:t><a:p><a:r><a:t>Plan</a:t>` +
		`</a:r></a:p></dgm:t></dgm:pt></dgm:dataModel>`
)

func docxParts(body string) parts {
	return ooxmlParts(docxMain, docxType).with(parts{
		docxMain: `<w:document` + strictRels + `><w:body>` + body + `</w:body></w:document>`,
		"word/_rels/document.xml.rels": relsXML("s", "styles", "styles.xml", "n", "numbering", "/word/numbering.xml",
			"f", "footnotes", "footnotes.xml", "e", "endnotes", "endnotes.xml", "c", "comments", "comments.xml",
			"h1", "header", "h1.xml", "h2", "header", "h2.xml", "f1", "footer", "f1.xml",
			"chart", "chart", "../chart.xml", "art", "diagramData", "art.xml"),
		"word/styles.xml":    wordStyles,
		"word/numbering.xml": wordNumbering,
		"chart.xml":          sampleChart,
		"word/art.xml":       sampleSmartArt,
	})
}

func run(text string) string         { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func para(text string) string        { return paraOf("", run(text)) }
func paraOf(pPr, runs string) string { return "<w:p><w:pPr>" + pPr + "</w:pPr>" + runs + "</w:p>" }
func styled(id, text string) string  { return paraOf(`<w:pStyle w:val="`+id+`"/>`, run(text)) }

func listItem(list, level int, text string) string {
	return paraOf(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, list), run(text))
}

func wordCell(tcPr, text string) string {
	return "<w:tc><w:tcPr>" + tcPr + "</w:tcPr>" + para(text) + "</w:tc>"
}

func wordField(instruction, result string) string {
	const mark = `<w:r><w:fldChar w:fldCharType="%s"/></w:r>`
	return fmt.Sprintf(mark+"<w:r><w:instrText>IF</w:instrText></w:r>%s"+mark+"%s"+mark,
		"begin", instruction, "separate", run(result), "end")
}

var docxBodies = map[string]struct{ body, want string }{
	"headings": {
		body: styled("Mine", "a") + styled("Contents", "b") + styled("Loop", "c") + styled("Heading3", "d") +
			styled("Clause", "e"),
		want: "## a\n\nb\n\nc\n\n### d\n\n# 1. e",
	},
	"lists": {
		body: listItem(1, 0, "a") + listItem(1, 1, "b") + listItem(1, 2, "c") + listItem(1, 1, "d") +
			listItem(0, 0, "plain") +
			listItem(1, 0, "e") + listItem(1, 1, "f") + listItem(2, 0, "g") + listItem(2, 0, "h"),
		want: "1. a\n   1(iv) b\n       - c\n   1(v) d\n\nplain\n\n2. e\n   2(iv) f\n1. g\n2. h",
	},
	"characters": {
		body: paraOf(`<w:tabs><w:tab/></w:tabs>`,
			`<w:hyperlink>`+run("*a")+
				`</w:hyperlink><w:r><w:tab/><w:t>b</w:t><w:softHyphen/><w:t>c</w:t><w:noBreakHyphen/><w:br/>`+
				`<w:sym w:char="263A"/><w:sym w:char="F0E0"/></w:r>`),
		want: "*a\tbc-\n☺\uFFFD",
	},
	"fields": {body: paraOf("", wordField(wordField("", "inner"), "shown")+run(" after")), want: "shown after"},
	"check box": {
		body: paraOf("",
			`<w:fldChar w:fldCharType="begin"><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>`+
				`</w:fldChar><w:fldChar w:fldCharType="end"/>`+run(" yes")),
		want: "☒ yes",
	},
	"content control": {body: `<w:sdt><w:sdtPr/><w:sdtContent>` + para("a") + `</w:sdtContent></w:sdt>`, want: "a"},
	"tracked changes": {
		body: paraOf("<w:rPr><w:del/></w:rPr>", run("a")+"<w:del>"+run("x")+"</w:del><w:ins>"+run("b")+"</w:ins>") +
			paraOf("", "<w:moveFrom>"+run("x")+"</w:moveFrom><w:moveTo>"+run("c")+"</w:moveTo>") +
			paraOf(`<w:pPrChange><w:pPr><w:pStyle w:val="Mine"/></w:pPr></w:pPrChange>`, run("d")),
		want: "abc\n\nd",
	},
	"table": {
		body: "<w:tbl><w:tr>" + wordCell(`<w:gridSpan w:val="2"/>`, "a") +
			wordCell(`<w:vMerge w:val="restart"/>`, "b") + "</w:tr>" +
			"<w:tr><w:trPr><w:del/></w:trPr>" + wordCell("", "x") + "</w:tr>" +
			`<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:sdt><w:tc>` + styled("Mine", "c") +
			"<w:tbl><w:tr>" + wordCell("", "d") + wordCell("", "e") + "</w:tr></w:tbl></w:tc></w:sdt>" +
			wordCell("<w:vMerge/>", "") + "</w:tr></w:tbl>",
		want: "| a | | b |\n| --- | --- | --- |\n| | c d, e | |",
	},
	"text box": {
		body: paraOf("",
			run("one ")+`<mc:AlternateContent><mc:Choice><w:drawing><wp:docPr descr="A cat"/><w:txbxContent>`+
				para("box")+
				`</w:txbxContent></w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>`+para("box")+
				`</w:txbxContent></w:pict></mc:Fallback></mc:AlternateContent>`+run("phrase")),
		want: "one phrase\n\n[Image: A cat]\n\nbox",
	},
	"fallback": {
		body: paraOf("",
			`<mc:AlternateContent><mc:Choice><x:symEx/></mc:Choice><mc:Fallback>`+run("🙂")+
				`</mc:Fallback></mc:AlternateContent>`),
		want: "🙂",
	},
	"equation": {
		body: paraOf("",
			`<m:oMath><m:f><m:num><m:t>a+b</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f><m:t>=</m:t><m:sSup><m:e>`+
				`<m:d><m:e><m:t>x</m:t></m:e></m:d></m:e><m:sup><m:t>3</m:t></m:sup></m:sSup></m:oMath>`),
		want: "(a+b)/2=(x)^3",
	},
	"graphics": {
		body: paraOf("", `<w:drawing><c:chart r:id="chart"/><dgm:relIds r:dm="art"/></w:drawing>`),
		want: sampleChartText + "\n\n- Plan",
	},
}

func TestDocxBody(t *testing.T) {
	for name, test := range docxBodies {
		t.Run(name, func(t *testing.T) { wantSections(t, mustExtract(t, docxParts(test.body)), "", test.want) })
	}
}

func TestDocxOtherParts(t *testing.T) {
	note := func(id, content string) string { return `<w:note w:id="` + id + `">` + content + `</w:note>` }
	body := paraOf("", `<w:commentRangeStart w:id="0"/>`+run("a")+`<w:commentRangeEnd w:id="0"/>`+run("b")+
		`<w:footnoteReference w:id="9"/><w:del><w:footnoteReference w:id="5"/></w:del>`+
		`<w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/>`)
	text := mustExtract(t, docxParts(body).with(parts{
		"word/footnotes.xml": "<w:footnotes>" + note("2", para("two")) + note("5", para("gone")) +
			note("9", para("one")+para("more")) + "</w:footnotes>",
		"word/endnotes.xml": "<w:endnotes>" + note("2", para("end")) + "</w:endnotes>",
		"word/comments.xml": `<w:comments><w:comment w:id="0" w:author="Zoë">` + para("why?") +
			"</w:comment></w:comments>",
		"word/h1.xml": "<w:hdr>" + para("top") + "</w:hdr>",
		"word/h2.xml": "<w:hdr>" + para("top") + "</w:hdr>",
		"word/f1.xml": "<w:ftr>" + para("foot") + "<broken",
	}))
	wantSections(t, text,
		"", "ab[^1][^2][^e1]",
		"Footnotes", "[^1]: one\n\n    more\n\n[^2]: two",
		"Endnotes", "[^e1]: end",
		"Comments", `- Zoë, on "a": why?`,
		"Headers", "top",
		"Footers", "foot")
	want := []string{
		document.DeletionsCaveat,
		"Some of the headers and footers could not be read.",
	}
	if !slices.Equal(text.Caveats, want) {
		t.Errorf("caveats are %q", text.Caveats)
	}
}

func TestDocxSurvivesBrokenStyles(t *testing.T) {
	text := mustExtract(t, docxParts(para("a")).with(parts{"word/styles.xml": "not XML"}))
	wantSections(t, text, "", "a")
	if len(text.Caveats) != 1 || !strings.Contains(text.Caveats[0], "styles") {
		t.Errorf("caveats are %q", text.Caveats)
	}
}

func FuzzDocx(f *testing.F) {
	for _, test := range docxBodies {
		f.Add(test.body, wordStyles, wordNumbering)
	}
	f.Fuzz(func(t *testing.T, body, styles, numbering string) {
		p := docxParts(body).with(parts{"word/styles.xml": styles, "word/numbering.xml": numbering})
		p["word/comments.xml"], p["word/h1.xml"] = p[docxMain], p[docxMain]
		checkAnyInput(t, p.zip(t))
	})
}

func TestDocxNumbersRestartWhereToldAndShowWithoutText(t *testing.T) {
	level := func(n int, more string) string {
		return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:lvlText w:val="%%%d."/>%s</w:lvl>`,
			n, n+1, more)
	}
	numbering := `<w:numbering><w:abstractNum w:abstractNumId="7">` + level(0, "") + level(1, "") +
		level(2, `<w:lvlRestart w:val="1"/>`) +
		`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>`
	body := listItem(1, 2, "a") + listItem(1, 1, "b") + listItem(1, 2, "c") + listItem(1, 0, "") + listItem(1, 2, "d")
	text := mustExtract(t, docxParts(body).with(parts{"word/numbering.xml": numbering}))
	if got := strings.Join(strings.Fields(text.Sections[0].Text), " "); got != "1. a 2. b 2. c 2. 1. d" {
		t.Errorf("the list is %q", got)
	}
}

func TestDocxListWithNoStartCountsFromZeroAndLegalNumbersKeepTheirZero(t *testing.T) {
	const numbering = `<w:numbering><w:abstractNum w:abstractNumId="7">` +
		`<w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>` +
		`<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="decimalZero"/><w:isLgl/>` +
		`<w:lvlText w:val="Section %1.%2"/></w:lvl>` +
		`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>`
	body := listItem(1, 0, "a") + listItem(1, 0, "b") + listItem(1, 1, "c")
	text := mustExtract(t, docxParts(body).with(parts{"word/numbering.xml": numbering}))
	wantSections(t, text, "", "0. a\n1. b\n   Section 1.01 c")
}

func TestDocxSaysThatANumberingFieldIsLeftOut(t *testing.T) {
	text := mustExtract(t, docxParts(paraOf("", `<w:fldSimple w:instr=" AUTONUM "/>`+run("a"))))
	if !slices.Equal(text.Caveats, []string{word.NumberingCaveat}) {
		t.Errorf("caveats are %q", text.Caveats)
	}
}

func TestChartKeepsTheTimesOfItsPoints(t *testing.T) {
	for format, want := range map[string]string{
		"m/d/yy h:mm": "2024-01-01 18:00:00",
		"dd.mm":       "2024-01-01 18:00:00",
		"h:mm":        "18:00",
		`0 "mmm"`:     "45292.75",
	} {
		chart := `<chartSpace><ser><val><formatCode>` + format + `</formatCode><pt><v>45292.75</v></pt></val></ser>` +
			`</chartSpace>`
		p := docxParts(paraOf("", `<w:drawing><c:chart r:id="chart"/></w:drawing>`)).with(parts{"chart.xml": chart})
		wantSections(t, mustExtract(t, p), "", "Chart\n\n| Series 1 |\n| --- |\n| "+want+" |")
	}
}
