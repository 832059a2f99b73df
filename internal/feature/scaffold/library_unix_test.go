//go:build unix

package scaffold

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestATemplateThatFailedToCopyCanBeAdoptedAgain(t *testing.T) {
	source, library := t.TempDir(), Library{Dir: t.TempDir()}
	pipe := filepath.Join(source, "mine", "uncopyable")
	err := errors.Join(
		os.Mkdir(filepath.Join(source, "mine"), 0o700),
		os.WriteFile(filepath.Join(source, "mine", manifestName), nil, 0o600),
		syscall.Mkfifo(pipe, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if copied, err := library.Adopt(source); err == nil || len(copied) > 0 {
		t.Fatalf("with a pipe in it, copied %q (%v)", copied, err)
	}
	if err := os.Remove(pipe); err != nil {
		t.Fatal(err)
	}
	if copied, err := library.Adopt(source); err != nil || !slices.Equal(copied, []string{"mine"}) {
		t.Errorf("copied %q (%v)", copied, err)
	}
}
