package office

import (
	"archive/zip"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/slides"
)

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// hasWords reports whether Markdown has any text but the descriptions of pictures.
func hasWords(text string) bool {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "[Image: ") && strings.ContainsFunc(line, isAlphanumeric) {
			return true
		}
	}
	return false
}

// Remit opens the bitmaps, but not the drawings.
var (
	bitmapExtensions  = []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
	pictureExtensions = slices.Concat(bitmapExtensions, []string{".emf", ".wmf", ".svg"})
)

func hasExtension(f *zip.File, extensions []string) bool {
	return slices.Contains(extensions, path.Ext(ooxml.PartKey(f.Name)))
}

const emuPerPoint = 12700 // DrawingML measures in English Metric Units

// extent returns the size in points that an element gives by its cx and cy.
func extent(e element) slides.Box {
	size := slides.Box{Width: floatOr(e.attr("cx"), 0), Height: floatOr(e.attr("cy"), 0)}
	return size.InPoints(emuPerPoint)
}

// vmlExtent returns the size in points that a VML shape has in its style.
func vmlExtent(shape element) slides.Box {
	var size slides.Box
	for declaration := range strings.SplitSeq(shape.attr("style"), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		switch strings.TrimSpace(name) {
		case "width":
			size.Width = points(strings.TrimSpace(value))
		case "height":
			size.Height = points(strings.TrimSpace(value))
		}
	}
	return size
}

// showsPicture records that the content shows a part at a size in points. One of unknown size may be large.
func (c *container) showsPicture(part string, size slides.Box) {
	f := c.member(part)
	isLarge := size == slides.Box{} || markdown.IsLargePicture(size.Width, size.Height)
	if f != nil && isLarge && hasExtension(f, pictureExtensions) {
		c.largePictures[f] = true
	}
}

// notePictures adds a caveat if there may be words in the document's pictures, because they are large or because
// they stand in for text, as those of a scan do.
func (c *container) notePictures(sections []document.Section) {
	isPicture := func(f *zip.File) bool {
		return hasExtension(f, pictureExtensions) && !strings.Contains(ooxml.PartKey(f.Name), "thumbnail")
	}
	onlyPictures := !slices.ContainsFunc(sections, hasOwnWords) && slices.ContainsFunc(c.zip.File, isPicture)
	var lack string
	switch {
	case onlyPictures:
		lack = "The document has pictures and no text, and words in the pictures are not read."
	case len(c.pictureSlides) > 0:
		lack = slides.OnlyPictures(c.pictureSlides)
	case len(c.largePictures) > 0:
		lack = "Words in the document's pictures are not read."
	default:
		return
	}

	var members []string
	for _, f := range c.zip.File {
		if (c.largePictures[f] || onlyPictures && isPicture(f)) && hasExtension(f, bitmapExtensions) {
			members = append(members, fmt.Sprintf("%.100q", f.Name))
		}
	}
	if len(members) == 0 {
		c.Caveat(lack + " Save the document as a PDF to read or look at them.")
		return
	}
	const mostNamed = 5
	if len(members) > mostNamed {
		members = append(members[:mostNamed], fmt.Sprintf("and %d more", len(members)-mostNamed))
	}
	c.Caveat(lack + " Pass one as member to fs_read or fs_image (" + strings.Join(members, ", ") +
		"), or save the document as a PDF.")
}

// hasOwnWords reports whether a section has text. Headers and footers do not count.
func hasOwnWords(section document.Section) bool {
	_, title, _ := strings.Cut(section.Name, ": ")
	isTitled := strings.HasPrefix(section.Name, "Slide ") && title != ""
	return isTitled || section.Name != "Headers" && section.Name != "Footers" && hasWords(section.Text)
}
