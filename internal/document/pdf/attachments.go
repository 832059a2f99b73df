package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/fault"
)

// Attachment returns the file that Text lists under name, and its name as listed, which may be in another Unicode
// form.
func (e *Engine) Attachment(
	src *io.SectionReader,
	name string,
	limits document.Limits,
) (stored string, content []byte, err error) {
	stored = norm.NFC.String(name)
	err = e.withFile(src, limits, func(f *file) error {
		content, err = f.findAttachment(stored, limits)
		return err
	})
	if err != nil {
		return "", nil, err
	}
	return stored, content, nil
}

// errFound ends a search through the attachments.
var errFound = errors.New("found")

func (f *file) findAttachment(name string, limits document.Limits) (content []byte, err error) {
	_, err = f.eachAttachment(limits, func(listed string, attachment references.FPDF_ATTACHMENT) (err error) {
		if listed != name {
			return nil
		}
		content, err = f.attachmentContent(attachment, limits)
		return cmp.Or(err, errFound)
	})
	switch {
	case errors.Is(err, errFound):
		return content, nil
	case err != nil:
		return nil, err
	}
	return nil, fault.New(fault.NotFound, "The PDF has no attachment %q. Read its text, which lists them.", name)
}

// Unpack gives sink every attachment, under the name that Text lists. One whose content is missing or too large has
// the type "other", and one of the notes says why.
func (e *Engine) Unpack(
	src *io.SectionReader, limits document.Limits, sink document.MemberSink,
) (notes []string, err error) {
	err = e.withFile(src, limits, func(f *file) error {
		damaged, err := f.eachAttachment(limits, func(name string, attachment references.FPDF_ATTACHMENT) error {
			content, err := f.attachmentContent(attachment, limits)
			member := document.Member{
				Name:       name,
				Type:       "file",
				Size:       int64(len(content)),
				Compressed: -1,
				Unsafe:     name == "." || name == "..",
			}
			if reason, coded := errors.AsType[*fault.Error](err); coded {
				member.Type = "other"
				notes = append(notes, fmt.Sprintf("%q cannot be saved. %s", name, reason.Message))
			} else if err != nil {
				return err
			}
			return sink.Pass(member, bytes.NewReader(content))
		})
		if len(damaged) > 0 {
			notes = append(notes, "Damage kept "+document.NamePages(damaged)+" from being searched for attachments.")
		}
		return err
	})
	return notes, err
}

// eachAttachment calls visit with each attachment, in the order and by the name in which Text lists them. It returns
// the indexes of the pages that are too damaged to look at.
func (f *file) eachAttachment(
	limits document.Limits, visit func(name string, attachment references.FPDF_ATTACHMENT) error,
) (damaged []int, err error) {
	names := attachmentNames{}
	embedded, err := f.embeddedFiles(limits)
	if err != nil {
		return nil, err
	}
	for _, attachment := range embedded {
		if err := visit(names.add(f.attachmentName(attachment)), attachment); err != nil {
			return nil, err
		}
	}
	for index := range f.pages {
		err := f.eachAnnotation(index, func(a annotation) error {
			if attachment := a.attachment(); attachment != "" {
				return visit(names.add(f.attachmentName(attachment)), attachment)
			}
			return nil
		})
		if errors.Is(err, pdfiumerrors.ErrPage) {
			damaged = append(damaged, index)
		} else if err != nil {
			return nil, err
		}
	}
	return damaged, nil
}

// embeddedFiles returns the files that are attached to the document as a whole, as those of a portfolio are.
func (f *file) embeddedFiles(limits document.Limits) ([]references.FPDF_ATTACHMENT, error) {
	count, err := f.lib.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.ref})
	if err != nil {
		return nil, err
	}
	if count.AttachmentCount > limits.Members {
		return nil, fault.New(fault.LimitExceeded,
			"The PDF has %d attachments, over the limit of %d. Split it, or raise limits.max_members.",
			count.AttachmentCount, limits.Members)
	}
	var files []references.FPDF_ATTACHMENT
	for i := range count.AttachmentCount {
		got, err := f.lib.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: f.ref, Index: i})
		if err == nil { // a viewer too passes over a damaged entry
			files = append(files, got.Attachment)
		}
	}
	return files, nil
}

// attachment returns the file that is pinned to the page by a, or "".
func (a annotation) attachment() references.FPDF_ATTACHMENT {
	if a.kind != enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT {
		return ""
	}
	got, err := a.lib.FPDFAnnot_GetFileAttachment(
		&requests.FPDFAnnot_GetFileAttachment{Document: a.file.ref, Annotation: a.ref})
	if err != nil {
		return ""
	}
	return got.Attachment
}

// attachmentName returns the name of an attached file, without the folder that it came from.
func (f *file) attachmentName(attachment references.FPDF_ATTACHMENT) string {
	var name string
	if got, err := f.lib.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: attachment}); err == nil {
		name = markdown.OneLine(clean(got.Name[strings.LastIndexAny(got.Name, `/\`)+1:]))
	}
	return cmp.Or(name, "attachment")
}

func (f *file) attachmentContent(attachment references.FPDF_ATTACHMENT, limits document.Limits) ([]byte, error) {
	limit := min(limits.DocumentBytes, limits.InflatedBytes)
	got, err := f.lib.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: attachment})
	switch {
	case err != nil:
		return nil, err
	case got.Contents == nil:
		return nil, fault.New(fault.UnsupportedFormat,
			"The PDF names that attachment, but does not hold its content. Ask its sender for the file.")
	case int64(len(got.Contents)) > limit:
		return nil, fault.New(fault.LimitExceeded,
			"The attachment is over the limit of %d bytes. Save it from a PDF viewer, or raise "+
				"limits.max_document_bytes and limits.max_inflated_bytes.", limit)
	}
	return got.Contents, nil
}

// attachmentNames counts how often each name has been asked for in one document.
type attachmentNames map[string]int

// add returns name, or if that is taken, the name with a number before its extension.
func (taken attachmentNames) add(name string) string {
	extension := path.Ext(name)
	unique := name
	for taken[unique] > 0 {
		taken[name]++
		unique = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), taken[name], extension)
	}
	taken[unique] = 1
	return unique
}
