package files_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"remit/internal/policy"
	"remit/internal/target/files"
)

// rigWithTwoFiles returns a rig whose root holds a.txt and b.txt.
func rigWithTwoFiles(t *testing.T) *rig {
	r := newRig(t, t.TempDir(), policy.WritesAuto)
	for _, name := range []string{"a.txt", "b.txt"} {
		must(t, os.WriteFile(filepath.Join(r.root, name), []byte(name), 0o600))
	}
	return r
}

// zipAndTrash returns the operations that zip some paths, and then trash each text file.
func zipAndTrash(paths ...string) []files.Operation {
	return []files.Operation{
		{Op: files.Archive, Paths: paths, To: "all.zip"},
		{Op: files.Trash, Path: ".", Glob: "*.txt"},
	}
}

// wantSkipped checks which steps go if one is skipped.
func (r *rig) wantSkipped(id string, number int, want ...int) {
	r.t.Helper()
	preview, err := r.session().PreviewSkip(r.t.Context(), id, []int{number})
	must(r.t, err)
	if !slices.Equal(preview.Skipped, want) {
		r.t.Errorf("skipping step %d takes out %v, want %v", number, preview.Skipped, want)
	}
}

func TestNothingIsTrashedWithoutTheZipThatHoldsIt(t *testing.T) {
	for _, paths := range [][]string{{"a.txt", "b.txt"}, {"."}} {
		r := rigWithTwoFiles(t)
		r.wantSkipped(r.propose(zipAndTrash(paths...)...).ID, 1, 1, 2, 3)

		must(t, os.WriteFile(filepath.Join(r.root, "all.zip"), nil, 0o600))
		if p := r.propose(zipAndTrash(paths...)...); p.StepCount != 0 {
			t.Errorf("the zip of %q cannot be made, and the plan still has %d steps", paths, p.StepCount)
		}
	}
}

func TestAnUndoKeepsAZipUnlessAllThatItHoldsComesBack(t *testing.T) {
	r := rigWithTwoFiles(t)
	p := r.propose(zipAndTrash("a.txt", "b.txt")...)
	r.finish(p.ID)
	undo, err := r.session().ProposeUndo(t.Context(), p.ID)
	must(t, err)
	r.wantSkipped(undo.ID, 1, 1, 3)
	r.wantSkipped(undo.ID, 2, 2, 3)
}

func TestANoteCountsOperationsAsAPersonDoes(t *testing.T) {
	p := rigWithTwoFiles(t).propose(
		files.Operation{Op: files.CreateFolder, Path: "new"},
		files.Operation{Op: files.Copy, Path: "a.txt", To: "b.txt", OnConflict: files.SkipOnConflict},
	)
	if len(p.Notes) != 1 || !strings.HasPrefix(p.Notes[0], "The 2nd operation skipped 1 item") {
		t.Errorf("the notes are %q", p.Notes)
	}
}
