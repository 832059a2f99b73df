package extract

import (
	"context"
	"errors"

	"remit/internal/document"
	"remit/internal/document/worker"
	"remit/internal/fault"
)

// refuseIfKey fails with fault.AccessDenied and the message refusal if a document's text has a private key in it. If
// the text cannot be had for now, as when a limit is met, it fails with that error, since there may be a key. A file
// of a format that no parser takes has no text, and passes.
func (r Reader) refuseIfKey(ctx context.Context, f *File, refusal string) error {
	t, err := r.WithoutOCR().Text(ctx, f, document.Options{})
	switch {
	case fault.Is(err, fault.UnsupportedFormat) && !errors.Is(err, worker.ErrCrashed):
		return nil
	case err != nil:
		return err
	}
	defer t.Close()
	if t.Masked {
		return fault.New(fault.AccessDenied, "%s", refusal)
	}
	return nil
}
