package e2e

import (
	"testing"

	"golang.org/x/sys/windows"
)

func TestTidyingLeavesWhatWindowsHides(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a.pdf": "a", "b.pdf": "b", "c.pdf": "c", "private.pdf": "p"})
	must(t, windows.SetFileAttributes(windows.StringToUTF16Ptr(w.path("private.pdf")), windows.FILE_ATTRIBUTE_HIDDEN))
	proposed := c.call("propose_organization", args{})
	contains(t, proposed.text, "a.pdf", "Left alone: 1 file")
	lacks(t, proposed.text, "private.pdf")
}
