// Package office turns the documents that are zips of XML into Markdown: Office
// Open XML, OpenDocument and EPUB. It reads only the bytes that it is given,
// follows no link out of them and runs no macro.
package office

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"remit/internal/document"
	"remit/internal/document/ooxml"
	"remit/internal/fault"
)

// ErrNotDocument is the error for a valid zip that is not a document.
var ErrNotDocument = fault.New(fault.UnsupportedFormat,
	"This zip is not a Word, Excel, PowerPoint, OpenDocument or EPUB file. Open it as an archive.")

// Extract returns the text of a document, whose format it tells by content. With ErrNotDocument it may return
// a caveat that says what the zip is instead.
func Extract(src *io.SectionReader, options document.Options, limits document.Limits) (document.Text, error) {
	c, err := openContainer(src, limits)
	if errors.Is(err, ErrNotDocument) {
		return document.Text{Caveats: c.unreadCaveats()}, err
	}
	if err != nil {
		return document.Text{}, err
	}
	c.view = options.View
	if c.view == document.ViewCells && c.format != "xlsx" && c.format != "ods" {
		return document.Text{}, fault.New(fault.InvalidArgument,
			"The cells view is for workbooks, and this file's format is %s. Read it without view.", c.format)
	}
	text, err := readerFor(c.format)(c)
	if c.Err() != nil {
		err = c.Err()
	}
	if err != nil {
		return document.Text{}, err
	}
	c.notePictures(text.Sections)
	text.Format = c.format
	text.Macros = c.hasMacros()
	text.Caveats = append(text.Caveats, c.Caveats()...)
	return text, nil
}

// Identify returns the format and macros that Extract would, without the text.
func Identify(src *io.SectionReader, limits document.Limits) (format string, macros bool, err error) {
	c, err := openContainer(src, limits)
	if err != nil {
		return "", false, err
	}
	return c.format, c.hasMacros(), nil
}

func readerFor(format string) func(*container) (document.Text, error) {
	switch format {
	case "docx":
		return readDocx
	case "pptx":
		return readPptx
	case "xlsx":
		return readXlsx
	case "epub":
		return readEPUB
	default:
		return readODF
	}
}

// mediaTypes maps the start of a lower-case media type to a format. Templates,
// slide shows and master documents extend these names.
var mediaTypes = []struct{ prefix, format string }{
	{prefix: "application/vnd.openxmlformats-officedocument.wordprocessingml.", format: "docx"},
	{prefix: "application/vnd.openxmlformats-officedocument.spreadsheetml.", format: "xlsx"},
	{prefix: "application/vnd.openxmlformats-officedocument.presentationml.", format: "pptx"},
	{prefix: "application/vnd.ms-word.", format: "docx"},
	{prefix: "application/vnd.ms-excel.", format: "xlsx"},
	{prefix: "application/vnd.ms-powerpoint.", format: "pptx"},
	{prefix: "application/vnd.oasis.opendocument.text", format: "odt"},
	{prefix: "application/vnd.oasis.opendocument.spreadsheet", format: "ods"},
	{prefix: "application/vnd.oasis.opendocument.presentation", format: "odp"},
	{prefix: "application/vnd.oasis.opendocument.graphics", format: "odg"},
	{prefix: "application/epub+zip", format: "epub"},
}

// identify sets the container's format and main part.
func (c *container) identify() error {
	mediaType, err := c.mediaType()
	if err != nil {
		return err
	}
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	if strings.HasPrefix(mediaType, "application/vnd.ms-excel.sheet.binary") {
		return fault.New(fault.UnsupportedFormat,
			"This is a binary Excel workbook (.xlsb), which Remit does not read. "+
				"Open it in Excel or LibreOffice, and save it as .xlsx.")
	}
	for _, known := range mediaTypes {
		if strings.HasPrefix(mediaType, known.prefix) {
			c.format = known.format
			return nil
		}
	}
	return ErrNotDocument
}

// mediaType returns the media type that the document declares for itself, or "".
func (c *container) mediaType() (string, error) {
	switch {
	case c.has(ooxml.ContentTypesPart):
		return c.findMainPart()
	case c.has("mimetype"):
		r, err := c.open("mimetype")
		if err != nil {
			return "", err
		}
		defer r.Close()
		const longestMediaType = 255
		data, err := io.ReadAll(io.LimitReader(r, longestMediaType))
		return string(data), err
	}
	return "", nil
}

// findMainPart sets c.main and returns its content type.
func (c *container) findMainPart() (string, error) {
	rels, err := c.relationships("")
	if err != nil {
		return "", err
	}
	c.main = rels.first("officeDocument")
	if c.main == "" {
		return "", nil
	}
	main := c.member(c.main)
	if main == nil {
		return "", missing(c.main)
	}
	key := ooxml.PartKey(c.main)
	var byName, byExtension string
	err = c.walk(ooxml.ContentTypesPart, func(types element) {
		for e := range types.children() {
			switch {
			case e.name == "Override" && c.member(e.attr("PartName")) == main:
				byName = e.attr("ContentType")
			case e.name == "Default" && strings.HasSuffix(key, "."+strings.ToLower(e.attr("Extension"))):
				byExtension = e.attr("ContentType")
			}
		}
	})
	return cmp.Or(byName, byExtension), err
}

// hasMacros reports whether the document has VBA, Excel 4 or OpenDocument Basic macros.
func (c *container) hasMacros() bool {
	return slices.ContainsFunc(c.zip.File, func(f *zip.File) bool {
		name := ooxml.PartKey(f.Name)
		// Basic/ also holds lists of libraries, which may be empty.
		basic := strings.HasPrefix(name, "basic/") && strings.HasSuffix(name, ".xml") &&
			!strings.HasPrefix(path.Base(name), "script-l")
		return basic || path.Base(name) == "vbaproject.bin" || strings.HasPrefix(name, "xl/macrosheets/")
	})
}
