//go:build linux || darwin

package files_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"remit/internal/document/extract"
	"remit/internal/e2e/disktest"
	"remit/internal/policy"
	"remit/internal/target/files"
)

const quarantined = "0083;65a12345;Safari;"

// macAttributes has a value for each of the attributes that a Mac's user would miss.
var macAttributes = map[string]string{
	"com.apple.quarantine":                quarantined,
	"com.apple.metadata:_kMDItemUserTags": "bplist00\x00Red",
	"com.apple.FinderInfo":                "TEXTttxt" + strings.Repeat("\x00", 24),
	"com.apple.ResourceFork":              strings.Repeat("fork", 400),
}

// attributeName returns the name under which this system stores a Mac's attribute.
func attributeName(name string) string {
	if runtime.GOOS == "linux" {
		return "user." + name
	}
	return name
}

func (r *rig) putFile(path, content string, attributes map[string]string) {
	r.t.Helper()
	path = filepath.Join(r.root, path)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(r.t, os.WriteFile(path, []byte(content), 0o644))
	for name, value := range attributes {
		if err := unix.Setxattr(path, attributeName(name), []byte(value), 0); err != nil {
			r.t.Skipf("this disk holds no extended attributes: %v", err)
		}
	}
}

func (r *rig) attribute(path, name string) string {
	value := make([]byte, 4096)
	n, _ := unix.Getxattr(filepath.Join(r.root, path), attributeName(name), value)
	return string(value[:max(n, 0)])
}

func TestAMacsAttributesSurviveEachChangeAndItsUndo(t *testing.T) {
	check := func(t *testing.T, root string) {
		r := newRigAt(t, t.TempDir(), root, policy.WritesAuto)
		r.putFile("folder/a.txt", "old", macAttributes)
		wantKept := func(when, path string) {
			for name, want := range macAttributes {
				if got := r.attribute(path, name); got != want {
					t.Errorf("%s, %s has %s = %.30q", when, path, name, got)
				}
			}
		}
		edit := files.Operation{Op: files.Edit, Path: "folder/a.txt", OldText: "old", NewText: new("new")}
		for _, c := range []struct {
			op     files.Operation
			result string
		}{
			{op: edit, result: "folder/a.txt"},
			{op: files.Operation{Op: files.Copy, Path: "folder", To: "copy"}, result: "copy/a.txt"},
			{op: files.Operation{Op: files.Trash, Path: "folder"}},
		} {
			id := r.propose(c.op).ID
			r.finish(id)
			if c.result != "" {
				wantKept("after "+string(c.op.Op), c.result)
			}
			r.undo(id)
			wantKept("after the undo of "+string(c.op.Op), "folder/a.txt")
		}
	}
	t.Run("on the home's disk", func(t *testing.T) { check(t, t.TempDir()) })
	t.Run("on another disk", func(t *testing.T) {
		if testing.Short() {
			t.Skip("this test mounts a real disk")
		}
		check(t, disktest.New(t, disktest.Ext4).Dir)
	})
}

func zipOfOne(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, err := archive.Create(name)
	must(t, err)
	_, err = member.Write([]byte(content))
	must(t, err)
	must(t, archive.Close())
	return packed.String()
}

func TestWhatIsUnpackedFromAQuarantinedArchiveIsQuarantined(t *testing.T) {
	r := newRig(t, t.TempDir(), policy.WritesAuto)
	r.documents = extract.NewService(t.TempDir())
	defer r.documents.Close()
	inner := zipOfOne(t, "Tool.app/Contents/MacOS/tool", "program")
	r.putFile("outer.zip", zipOfOne(t, "inner.zip", inner), map[string]string{"com.apple.quarantine": quarantined})
	r.putFile("own.zip", inner, nil)

	id := r.propose(
		files.Operation{Op: files.Move, Path: "outer.zip", To: "moved.zip"},
		files.Operation{Op: files.Extract, Path: "moved.zip", To: "."},
		files.Operation{Op: files.Extract, Path: "inner.zip", To: "."},
		files.Operation{Op: files.Extract, Path: "own.zip", To: "own"},
	).ID
	r.finish(id)
	for path, want := range map[string]string{
		"inner.zip": quarantined, "Tool.app": quarantined, "Tool.app/Contents/MacOS/tool": quarantined,
		".": "", "own/Tool.app": "", "own/Tool.app/Contents/MacOS/tool": "",
	} {
		if got := r.attribute(path, "com.apple.quarantine"); got != want {
			t.Errorf("%s has the quarantine %q, want %q", path, got, want)
		}
	}
	r.undo(id)
}
