package extract

import (
	"context"
	"fmt"
	"strings"

	"remit/internal/document"
	"remit/internal/document/worker"
	"remit/internal/fault"
)

// A PageFile is a PDF or a picture whose pages go into a new PDF.
type PageFile struct {
	File   *File
	Name   string // for messages
	Pages  string // such as "1-3,7", "5-" or "3-1", or "" for all
	Rotate int    // clockwise, in degrees, on top of each page's own rotation
}

// MakePDF joins pages of PDFs and pictures into a new PDF. An error about one of the files starts with its name.
func (r Reader) MakePDF(ctx context.Context, files []PageFile) (document.Made, error) {
	if err := r.checkPageFiles(files); err != nil {
		return document.Made{}, err
	}
	// The request's kind is what gets it a worker that has PDFium.
	request := worker.Request{Op: worker.MakePDF, Kind: document.PDF, Limits: r.parserLimits()}
	var content concatenation
	var warnings []string
	for _, file := range files {
		f, upright := file.File, false
		if f.Kind == document.HEIF {
			decoded, err := r.firstHEIFPicture(ctx, f)
			if err != nil {
				return document.Made{}, aboutFile(file.Name, err)
			}
			f, upright = decoded.file, decoded.upright
			if decoded.hasOthers {
				warnings = append(warnings, fmt.Sprintf("only the first picture of %q is kept", file.Name))
			}
		}
		request.PageSources = append(request.PageSources, document.PageSource{
			Name:   file.Name,
			Pages:  file.Pages,
			Rotate: file.Rotate,
			Kind:   f.Kind,
			Span:   document.Span{Offset: request.Size, Length: f.Info().Size},
		})
		request.Upright = append(request.Upright, upright)
		request.Size += f.Info().Size
		content = append(content, f)
		if request.Size > r.limits.MaxDocumentBytes { // as it may be once pictures have been decoded
			return document.Made{}, r.tooLargeTogether()
		}
	}

	result, err := r.service.pool.Do(ctx, request, content, r.limits.WorkerMemoryBytes)
	if err == nil {
		err = r.checkKeysStayWhole(ctx, files)
	}
	if err != nil {
		return document.Made{}, err
	}
	made := result.Made
	made.Warnings = append(made.Warnings, warnings...)
	quoteFirstWords(made.Pages, result.Text)
	return made, nil
}

// checkPageFiles refuses the files that can be refused without reading them.
func (r Reader) checkPageFiles(files []PageFile) error {
	if len(files) == 0 {
		return fault.New(fault.InvalidArgument, "A PDF needs at least one page. Name the PDFs or pictures to join.")
	}
	var total int64
	for _, file := range files {
		if kind := file.File.Kind; kind != document.PDF && !kind.IsPicture() {
			return fault.New(fault.UnsupportedFormat,
				"%q: By its content it is not a PDF, or a JPEG, PNG, GIF, WebP, BMP, TIFF, HEIC or AVIF picture. "+
					"Export it as a PDF from the program that opens it, and use that.", file.Name)
		}
		total += file.File.Info().Size
	}
	if total > r.limits.MaxDocumentBytes {
		return r.tooLargeTogether()
	}
	return nil
}

func (r Reader) tooLargeTogether() error {
	return fault.New(fault.LimitExceeded,
		"The files come to more than %d bytes (limits.max_document_bytes). Join fewer, or have the operator raise that.",
		r.limits.MaxDocumentBytes)
}

// aboutFile returns err with the name of a file before its message.
func aboutFile(name string, err error) error {
	failure := fault.From(err)
	return fault.Mark(fault.New(failure.Code, "%q: %s", name, failure.Message), err)
}

// A heifPicture is the first picture of a HEIC or AVIF file, as a JPEG or a PNG in memory.
type heifPicture struct {
	file      *File
	upright   bool // its EXIF orientation no longer applies
	hasOthers bool
}

func (r Reader) firstHEIFPicture(ctx context.Context, f *File) (heifPicture, error) {
	ctx, release, err := r.takeCore(ctx)
	if err != nil {
		return heifPicture{}, err
	}
	defer release()
	described, err := r.Describe(ctx, f)
	if err != nil {
		return heifPicture{}, err
	}
	decoded, err := r.decodeHEIF(ctx, f, described)
	if err != nil {
		return heifPicture{}, err
	}
	return heifPicture{
		file:      bitmapFile(decoded.Pictures[0]),
		upright:   decoded.Upright,
		hasOthers: len(decoded.Pictures) > 1,
	}, nil
}

// checkKeysStayWhole refuses to choose pages from a PDF whose text has a private key. A key is masked by its first
// line, so a later page of it would be shown if it stood alone.
func (r Reader) checkKeysStayWhole(ctx context.Context, files []PageFile) error {
	for _, file := range files {
		if file.File.Kind != document.PDF || strings.TrimSpace(file.Pages) == "" {
			continue
		}
		t, err := r.WithoutOCR().Text(ctx, file.File, document.Options{})
		if err != nil {
			return aboutFile(file.Name, err)
		}
		_ = t.Close() // it was not even read
		if t.Masked {
			return fault.New(fault.AccessDenied,
				`%q: It holds a private key, which could not be masked if its pages were parted. Give "" for its pages.`,
				file.Name)
		}
	}
	return nil
}

// quoteFirstWords ends each page's line with the first words on that page, if it has any. They are taken from the
// masked text of the whole.
func quoteFirstWords(lines []string, pages document.Text) {
	const mostWords, mostLetters = 8, 60
	outline, masked := assemble(pages)
	for i, section := range outline.Sections[:min(len(lines), len(outline.Sections))] {
		var words []string
		for word := range strings.FieldsSeq(string(masked[min(section.Offset, outline.Bytes):][:section.Length])) {
			if strings.Trim(word, "|-#:") != "" { // which is only Markdown
				words = append(words, word)
			}
			if len(words) == mostWords {
				break
			}
		}
		if len(words) > 0 {
			lines[i] += fmt.Sprintf(": %.*q", mostLetters, strings.Join(words, " "))
		}
	}
}
