package extract

import (
	"strings"
	"testing"

	"remit/internal/document"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tree"
)

func TestADocumentOverALimitIsNotSaidToHoldAKey(t *testing.T) {
	service := NewService(t.TempDir())
	defer service.Close()
	limits := policy.DefaultLimits()
	made, err := service.WithLimits(limits).MakeWordFile(t.Context(), strings.Repeat("Dear Ann\n\n", 2000))
	if err != nil {
		t.Fatal(err)
	}
	f, err := NewFile(tree.InMemory(made.Content, tree.Info{Size: int64(len(made.Content))}), "a.docx")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	readPart := func() error {
		part := document.Attachment{Name: "_rels/.rels"}
		_, err := service.WithLimits(limits).Attachment(t.Context(), f, part, func(string, bool) string { return "" })
		return err
	}
	if err := readPart(); err != nil {
		t.Fatal(err)
	}
	limits.MaxInflatedBytes = 8000 // enough for the part, and not for the text
	if err := readPart(); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("got %v", err)
	}
}
