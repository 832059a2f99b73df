// Package document defines the types that the parsers in its subpackages share. A parser takes bytes and
// returns text or pixels. It knows no path, policy or backend, and runs only in a worker process, since the
// file that it reads may have been made to break it.
//
// A parser fails with fault.Encrypted, fault.LimitExceeded, fault.NotFound (no such member),
// fault.InvalidArgument (no such page or frame) or, for anything that it cannot read,
// fault.UnsupportedFormat.
package document

import (
	"time"

	"github.com/dustin/go-humanize"

	"remit/internal/fault"
)

// Limits bounds the resources that one request to a parser may use.
type Limits struct {
	DocumentBytes int64 // the size of one document or image, in an archive or not
	InflatedBytes int64 // the total decompressed size, counted as the bytes are read
	Pixels        int64 // the area of an image, checked before it is decoded
	ImageBytes    int   // the size of an encoded image in a result
	Members       int   // the number of entries in an archive
}

// CheckSize refuses a document that is larger than DocumentBytes.
func (l Limits) CheckSize(size int64) error {
	if size > l.DocumentBytes {
		return fault.New(fault.LimitExceeded,
			"The document is larger than %s. Raise limits.max_document_bytes to read it.",
			humanize.IBytes(uint64(max(l.DocumentBytes, 0))))
	}
	return nil
}

// A View is one way to present a file as lines of text.
type View string

// The views.
const (
	ViewSource View = "source" // the file's own bytes
	ViewText   View = "text"   // what a person sees when it is opened, as Markdown
	ViewCells  View = "cells"  // a workbook's cells, with their addresses, values and formulas
)

// Options says how to read a file.
type Options struct {
	View View // ViewText or ViewCells; a parser takes "" as ViewText
	// Encoding is a WHATWG label for text that does not declare its own, such as the names in a zip.
	Encoding string
}

// Text is a document as Markdown.
type Text struct {
	Format      string // as its usual extension, such as pdf, docx or eml
	Sections    []Section
	Attachments []Attachment
	Macros      bool
	Caveats     []string // what was left out or is in doubt, in whole sentences
}

// A Section is a page, slide, sheet, chapter or message, or a part such as the footnotes.
// Its name becomes its heading. The body of a text document has none.
type Section struct {
	Name string
	Text string // with LF line ends
	// Scanned is set for a PDF's page that may show words which Text lacks: one that is mostly a
	// picture, that has a picture pasted under a caption, or whose text layer is garbled.
	Scanned bool
}

// An Attachment is a file that a mail or a PDF carries.
type Attachment struct {
	Name string // unique in its document
	// Within is the part of the document that is enough to read the attachment, which in a mailbox is
	// one message. The zero value is the whole document.
	Within Span
}

// A Span is a range of a file's bytes.
type Span struct{ Offset, Length int64 }

// A Scan is a page or a picture, ready for text recognition.
type Scan struct {
	Data []byte // in shades of grey, as a binary PGM file
	DPI  int    // 0 if it is not known
}

// ImageOptions says how to deliver a picture.
type ImageOptions struct {
	Frame  int    // which frame of an animation, or page of a TIFF or PDF, counted from 0
	MaxDim int    // the most pixels on the longer side; with 0, only Limits.ImageBytes applies
	Format string // png or jpeg; empty to suit the picture
}

// An Image is an encoded, upright picture within Limits.ImageBytes.
type Image struct {
	Data          []byte
	Format        string // of Data: png or jpeg
	Width, Height int    // of Data
	Source        Picture
}

// A Picture describes an image file, or a PDF, as it is shown.
type Picture struct {
	Format        string // png, jpeg, gif, webp, bmp, tiff or pdf
	Width, Height int    // after any EXIF rotation
	Frames        int    // the number of frames or pages
}

// ThumbnailSide is the width and the height of every Thumbnail.
const ThumbnailSide = 24

// A Thumbnail is the first frame of a picture, upright, on white, and squeezed into a small square.
type Thumbnail struct {
	RGBA   []byte // four bytes for each pixel, row by row
	Source Picture
}

// A Tile is one cell of a contact sheet.
type Tile struct {
	Label string
	Data  []byte // an Image's Data, or nil for a file that could not be read
}

// A Member is one entry of an archive.
type Member struct {
	Name       string // as it is stored, decoded to UTF-8
	Type       string // file, directory, symlink, hardlink or other
	Size       int64
	Compressed int64 // -1 where members are not compressed one by one
	Encrypted  bool
	Unsafe     bool // its name or its target would leave the folder that it was unpacked in

	// Only unpacking fills in the fields below.
	Executable bool
	Private    bool      // its mode lets only its owner read it
	Modified   time.Time // zero if it is not known
	// WallClock is set if the archive states no time zone. Modified then has the clock's reading as if it were
	// UTC, since a worker does not know the local zone. Package extract converts it when it unpacks.
	WallClock bool
}
