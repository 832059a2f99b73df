package organize

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/document/extract"
	"remit/internal/target/files/local/localtest"
	"remit/internal/tree"
)

func TestFoldersPastTheLimitAreNoted(t *testing.T) {
	root := t.TempDir()
	add := func(i int) {
		if err := os.Mkdir(filepath.Join(root, fmt.Sprint("client ", i)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	notes := func() string {
		w := localtest.Configured(t, "workspaces: {w: {path: '"+root+"', writes: review}}").Open(t, "w")
		loose := looseFiles{path: tree.Root}
		job, err := loose.job(t.Context(), w, Destination{Workspace: w, Path: tree.Root}, extract.Reader{}, "")
		if err != nil || len(job.Folders) != maxDestinations {
			t.Fatalf("%d folders, %v", len(job.Folders), err)
		}
		return strings.Join(loose.notes, " ")
	}
	for i := range maxDestinations {
		add(i)
	}
	if got := notes(); got != "" {
		t.Errorf("with no folder left out: %s", got)
	}
	add(maxDestinations)
	if got := notes(); !strings.Contains(got, "first 2,000 folders") {
		t.Errorf("got %q", got)
	}
}
