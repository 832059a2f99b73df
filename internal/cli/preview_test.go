package cli

import (
	"strings"
	"testing"

	"remit/internal/plan"
	"remit/internal/target/files"
)

func TestPreviewShowsAWarningEscapedUnderItsStep(t *testing.T) {
	warned := files.Step{
		Number:  1,
		Op:      files.Move,
		Path:    "x/a",
		To:      "src/a",
		Warning: "it \x1b[8msplits a link",
	}
	var screen strings.Builder
	planPrinter{out: &screen}.print([]plan.Step{warned.Envelope()}, nil)
	const want = "move x/a → src/a\n       ! Warning: it \\x1b[8msplits a link.\n"
	if !strings.Contains(screen.String(), want) {
		t.Errorf("missing %q in:\n%s", want, &screen)
	}
}

func TestRemovingAnEmptyFolderIsNotListedAsTrashing(t *testing.T) {
	trashed := files.Step{Number: 1, Op: files.Trash, Path: "a.txt"}
	removed := files.Step{Number: 2, Op: files.RemoveFolder, Path: "Paid"}
	var screen strings.Builder
	planPrinter{out: &screen}.print([]plan.Step{trashed.Envelope(), removed.Envelope()}, nil)
	for _, want := range []string{"Into Remit's trash (1 step)\n  1 ", "Empty folders (1 step)\n  2 "} {
		if !strings.Contains(screen.String(), want) {
			t.Errorf("missing %q in:\n%s", want, &screen)
		}
	}
}
