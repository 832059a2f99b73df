package local

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"remit/internal/target/files"
)

func TestAMacsHiddenFlagCreationDateAndACLAreCopied(t *testing.T) {
	b, root := backendWith(t, "a")
	original, copied := filepath.Join(root, "a"), filepath.Join(root, "b")
	// A time of modification before a file's creation moves that back too.
	for _, when := range []time.Time{time.Unix(1e9, 0), time.Now()} {
		at := unix.NsecToTimespec(when.UnixNano())
		must(t, unix.UtimesNano(original, []unix.Timespec{at, at}))
	}
	must(t, unix.Chflags(original, unix.UF_HIDDEN))
	must(t, exec.Command("/bin/chmod", "+a", "everyone deny execute", original).Run())

	must(t, b.Do(t.Context(), files.Step{Op: files.Copy, Path: "a", To: "b", Keep: "p/1"}))
	var was, is unix.Stat_t
	must(t, unix.Stat(original, &was))
	must(t, unix.Stat(copied, &is))
	listing, err := exec.Command("/bin/ls", "-le", copied).Output()
	must(t, err)
	hasACL := strings.Contains(string(listing), "everyone deny execute")
	if is.Btim != was.Btim || is.Flags&unix.UF_HIDDEN == 0 || !hasACL {
		t.Errorf("the copy was created at %v, not %v, with the flags %#x: %s", is.Btim, was.Btim, is.Flags, listing)
	}
}
