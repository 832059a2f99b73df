package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// Windows refuses to move a folder while anything beneath it is open. Neither Linux nor Wine does, so this test
// looks at what is open.
func TestNothingIsOpenBeneathAFolderThatIsAboutToMove(t *testing.T) {
	opened, root := backendWith(t, "folder/deep/one", "folder/deep/two")
	b := opened.(*backend)
	do := func(step files.Step, folder string) {
		t.Helper()
		_, err := b.prepare(step)
		must(t, err)
		descriptors, err := filepath.Glob("/proc/self/fd/*")
		must(t, err)
		for _, descriptor := range descriptors {
			if path, _ := os.Readlink(descriptor); strings.HasPrefix(path, folder+"/") {
				t.Errorf("%s is open during a %s", path, step.Op)
			}
		}
		must(t, b.Do(t.Context(), step))
	}

	must(t, b.Do(t.Context(), files.Step{Op: files.Move, Path: "folder/deep/one", To: "one"}))
	trash := files.Step{Op: files.Trash, Path: "folder", Keep: "p/1", Expect: files.Expect{Kind: tree.Folder}}
	do(trash, filepath.Join(root, "folder"))
	do(files.Step{Op: files.Restore, Path: "folder", From: "p/1"}, filepath.Join(b.keepPath, "p", "1"))
}
