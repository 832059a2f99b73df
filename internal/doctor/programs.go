package doctor

import (
	"context"
	"strings"

	"remit/internal/document/extract"
)

// checkPrograms says which of the outside programs that read scans and pictures are installed. Remit works
// without them, so a missing one is only a warning.
func checkPrograms(ctx context.Context, documents *extract.Service, found *Diagnosis) {
	const outside = " A copy that lies inside a workspace is never run."
	engine, missing := documents.Tesseract(ctx)
	switch {
	case engine.Program.Path == "":
		found.warn(OCR.check(), missing+outside)
	case len(engine.Missing) > 0:
		found.warn(OCR.check(), extract.MissingLanguages(engine))
	default:
		found.add(OCR.check(), engine.Program.Path+" reads "+strings.Join(engine.Languages, ", "), nil)
	}

	if decoder, missing := documents.HEIFDecoder(); missing != "" {
		found.warn(Pictures.check(), missing+outside)
	} else {
		found.add(Pictures.check(), decoder.Path, nil)
	}
}
