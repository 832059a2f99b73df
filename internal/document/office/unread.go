package office

import (
	"fmt"
	"slices"
	"strings"
)

// An unreadFormat is a kind of document that is a zip, but that Remit does not read.
type unreadFormat struct {
	part   string // one that marks this kind, or the start of its name if that ends in .iwa
	name   string
	advice string
}

const (
	iWorkAdvice    = "Open it in that program or at icloud.com, and export it as "
	keynote        = "an Apple Keynote presentation"
	pagesOrNumbers = "an Apple Pages or Numbers file"
	xpsAdvice      = "Open it in an XPS viewer, and print it to a PDF."
)

// unreadFormats is in order of priority. Pages and Numbers files have the same parts, and Keynote adds its own.
var unreadFormats = []unreadFormat{
	{part: "index/slide", name: keynote, advice: iWorkAdvice + "PowerPoint or PDF."},
	{part: "index/masterslide", name: keynote, advice: iWorkAdvice + "PowerPoint or PDF."},
	{part: "index.apxl", name: keynote, advice: iWorkAdvice + "PowerPoint or PDF."},
	{part: "index/document.iwa", name: pagesOrNumbers, advice: iWorkAdvice + "Word, Excel or PDF."},
	{part: "buildversionhistory.plist", name: pagesOrNumbers, advice: iWorkAdvice + "Word, Excel or PDF."},
	{part: "visio/document.xml", name: "a Visio drawing", advice: "Export it as a PDF from Visio or LibreOffice Draw."},
	{part: "fixeddocseq.fdseq", name: "an XPS document", advice: xpsAdvice},
	{part: "fixeddocumentsequence.fdseq", name: "an XPS document", advice: xpsAdvice},
}

// previews are the parts in which Apple's programs keep a picture or a PDF of a document.
var previews = []string{"QuickLook/Preview.pdf", "preview.jpg"}

// unreadCaveats names the format of a zip that is not a document that Remit reads, if it is known.
func (c *container) unreadCaveats() []string {
	for _, format := range unreadFormats {
		for key := range c.members {
			isSlide := strings.HasPrefix(key, format.part) && strings.HasSuffix(key, ".iwa")
			if key != format.part && !isSlide {
				continue
			}
			caveat := fmt.Sprintf("It is %s, whose text Remit does not read. %s", format.name, format.advice)
			if i := slices.IndexFunc(previews, c.has); i >= 0 {
				caveat += fmt.Sprintf(" Pass member %q for a preview, which may be of the first page only.",
					previews[i])
			}
			return []string{caveat}
		}
	}
	return nil
}
