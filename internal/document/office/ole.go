package office

import (
	"io"

	"github.com/richardlehane/mscfb"

	"remit/internal/fault"
)

// refuseOLE says why an OLE compound file cannot be read. Office keeps a
// password-protected document in one, as it kept every document until 2007.
func refuseOLE(src *io.SectionReader) error {
	file, err := mscfb.New(src)
	if err == nil {
		for _, stream := range file.File {
			// An old file may embed an encrypted one, further down.
			if stream.Name == "EncryptedPackage" && len(stream.Path) == 0 {
				return errEncrypted()
			}
		}
	}
	return fault.New(fault.UnsupportedFormat,
		"This is an old binary Office file, which Remit does not read. Save it in the new format (.docx, .xlsx or .pptx).")
}
