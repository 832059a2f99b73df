package docxwrite

import (
	_ "embed" // for the styles
	"fmt"
	"strings"

	"remit/internal/document/ooxml"
	"remit/internal/document/word"
)

// Lengths are in twentieths of a point.
const (
	pageWidth   = 11906 // A4
	pageHeight  = 16838
	pageMargin  = 1440
	textWidth   = pageWidth - 2*pageMargin
	indentStep  = 567
	markerWidth = 397
)

const (
	linkTypes      = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	wordMediaTypes = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

//go:embed styles.xml
var styles string

const contentTypes = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
	`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
	`<Default Extension="xml" ContentType="application/xml"/>` +
	`<Override PartName="/word/document.xml" ContentType="` + wordMediaTypes + `document.main+xml"/>` +
	`<Override PartName="/word/styles.xml" ContentType="` + wordMediaTypes + `styles+xml"/>` +
	`<Override PartName="/word/numbering.xml" ContentType="` + wordMediaTypes + `numbering+xml"/>` +
	`<Override PartName="/word/settings.xml" ContentType="` + wordMediaTypes + `settings+xml"/>` +
	`</Types>`

// settings keeps Word from opening the document in its compatibility mode.
const settings = `<w:settings xmlns:w="` + wordSpace + `"><w:compat><w:compatSetting w:name="compatibilityMode" ` +
	`w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>`

// build returns the file that holds the body.
func (m *maker) build() ([]byte, error) {
	body := fmt.Sprintf(`<w:document xmlns:w="%s" xmlns:r="%s"><w:body>%s<w:sectPr><w:pgSz w:w="%d" w:h="%d"/>`+
		`<w:pgMar w:top="%[6]d" w:right="%[6]d" w:bottom="%[6]d" w:left="%[6]d" `+
		`w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:body></w:document>`,
		wordSpace, linkTypes, m.body.String(), pageWidth, pageHeight, pageMargin)
	var links strings.Builder
	for _, kind := range []string{"styles", "numbering", "settings"} {
		links.WriteString(linkToPart(kind, kind+".xml"))
	}
	for i, address := range m.links {
		fmt.Fprintf(&links, `<Relationship Id="link%d" Type="%s/hyperlink" Target="%s" TargetMode="External"/>`,
			i+1, linkTypes, ooxml.Escape(address))
	}
	return ooxml.Build([]ooxml.Part{
		xmlPart(ooxml.ContentTypesPart, contentTypes),
		linksPart("", linkToPart("officeDocument", "word/document.xml")),
		xmlPart("word/document.xml", body),
		linksPart("word/document.xml", links.String()),
		xmlPart("word/styles.xml", styles),
		xmlPart("word/numbering.xml", m.numbering()),
		xmlPart("word/settings.xml", settings),
	})
}

func xmlPart(name, root string) ooxml.Part {
	return ooxml.Part{Name: name, Content: []byte(ooxml.Declaration + root)}
}

func linkToPart(kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="%[1]s" Type="%[2]s/%[1]s" Target="%[3]s"/>`, kind, linkTypes, target)
}

func linksPart(owner, links string) ooxml.Part {
	return xmlPart(ooxml.RelationshipsPart(owner),
		`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`+links+`</Relationships>`)
}

// numbering returns the part that defines bullets and numbers, and starts each list at its own number.
func (m *maker) numbering() string {
	const bulleted, numbered = 0, 1
	bullets := []string{"•", "◦", "▪"}
	var out strings.Builder
	out.WriteString(`<w:numbering xmlns:w="` + wordSpace + `">`)
	for _, definition := range []int{bulleted, numbered} {
		fmt.Fprintf(&out, `<w:abstractNum w:abstractNumId="%d"><w:multiLevelType w:val="multilevel"/>`, definition)
		for level := range word.ListLevels {
			kind, label := "bullet", bullets[level%len(bullets)]
			if definition == numbered {
				kind, label = "decimal", fmt.Sprintf("%%%d.", level+1)
			}
			fmt.Fprintf(&out, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/>`+
				`<w:lvlJc w:val="left"/><w:pPr><w:ind w:left="%d" w:hanging="%d"/></w:pPr></w:lvl>`,
				level, kind, label, (level+1)*indentStep, markerWidth)
		}
		out.WriteString("</w:abstractNum>")
	}
	for i, l := range m.lists {
		fmt.Fprintf(&out, `<w:num w:numId="%d">`, i+1)
		if l.ordered {
			fmt.Fprintf(&out, `<w:abstractNumId w:val="%d"/><w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/>`+
				`</w:lvlOverride></w:num>`, numbered, l.level, l.start)
		} else {
			fmt.Fprintf(&out, `<w:abstractNumId w:val="%d"/></w:num>`, bulleted)
		}
	}
	return out.String() + "</w:numbering>"
}
