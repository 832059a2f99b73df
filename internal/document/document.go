// Package document is the vocabulary of the parsers beneath it, which take bytes
// and give text or pixels. They know no path, policy or backend, and run only in
// a worker process, since what they read may have been made to break them.
//
// A parser fails with fault.Encrypted, fault.LimitExceeded, fault.NotFound (no
// such member), fault.InvalidArgument (no such page or frame) or, for anything
// that it cannot read, fault.UnsupportedFormat.
package document

// Limits bounds one piece of work.
type Limits struct {
	DocumentBytes int64 // of one document or image, in an archive or not
	InflatedBytes int64 // counted as they stream
	Pixels        int64 // of an image, before it is decoded
	ImageBytes    int   // of an encoded result
	Members       int   // of an archive
}

// Text is a document as Markdown.
type Text struct {
	Format   string // pdf, docx, xlsx, pptx, odt, ods, odp or epub
	Sections []Section
	Macros   bool
	Caveats  []string // what was left out, in whole sentences
}

// A Section is a page, slide, sheet or chapter, or a part such as the footnotes.
// Its name becomes its heading. The body of a text document has none.
type Section struct {
	Name string
	Text string // with LF line ends; empty for a PDF page with no text layer
}

// ImageOptions says how to deliver a picture.
type ImageOptions struct {
	Frame  int    // from 0: of an animation or a TIFF, or a PDF's page
	MaxDim int    // of the longer side; 0 leaves it to the size cap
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
	Width, Height int    // once upright
	Frames        int    // or pages
}

// A Tile is one cell of a contact sheet.
type Tile struct {
	Label string
	Data  []byte // an Image's, or nil for a file that failed
}

// A Member is one entry of an archive.
type Member struct {
	Name       string // as it is stored, decoded to UTF-8
	Type       string // file, directory, symlink, hardlink or other
	Size       int64
	Compressed int64 // -1 where members are not compressed one by one
	Encrypted  bool
	Unsafe     bool // its name or its target would leave the folder that it was unpacked in
}
