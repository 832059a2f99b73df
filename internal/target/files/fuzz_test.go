package files_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
)

const marker = "what no path may reach"

// newRigWithSecrets puts the marker outside the rig's root and in denied files, with links to each.
func newRigWithSecrets(f *testing.F) (r *rig, outside string) {
	r = newRig(f, f.TempDir(), policy.WritesReview)
	outside = f.TempDir()
	contents := map[string]string{
		"a": "text a\r\n", "d/b": "text b", "d/e/é": "text", ".env": marker, "d/.ssh/x": marker,
	}
	for name, content := range contents {
		must(f, os.MkdirAll(filepath.Dir(filepath.Join(r.root, name)), 0o755))
		must(f, os.WriteFile(filepath.Join(r.root, name), []byte(content), 0o644))
	}
	must(f, os.WriteFile(filepath.Join(outside, "x"), []byte(marker), 0o644))
	links := map[string]string{
		"out": outside, "up": "..", "env": ".env", "d/keys": ".ssh", "in": "d/e", "loop": "loop",
	}
	for name, target := range links {
		disktest.Symlink(f, target, filepath.Join(r.root, name))
	}
	return r, outside
}

func FuzzPath(f *testing.F) {
	r, outside := newRigWithSecrets(f)
	for _, seed := range []string{
		"a", "d/../a", "in/e\u0301", "in/../keys/x", "out/x", ".ENV", "env", "loop/a", "d\\.ssh\\x", "a\x00",
		"$ROOT/d/b", "$ROOT/../$OUT/x", "up/$OUT/x", "id:x",
	} {
		f.Add(seed)
	}
	w, err := r.session().Workspaces.Open(f.Context(), "", false)
	must(f, err)
	defer w.Close()
	f.Fuzz(func(t *testing.T, path string) {
		path = strings.NewReplacer("$ROOT", r.root, "$OUT", filepath.Base(outside)).Replace(path)
		file, place, err := w.Open(t.Context(), path)
		if err != nil {
			if fault.Is(err, fault.Internal) {
				t.Fatal(err)
			}
			return
		}
		defer file.Close()
		content, _ := io.ReadAll(file)
		if !strings.HasPrefix(string(content), "text") || !filepath.IsLocal(place.Path) {
			t.Fatalf("read %q at %q", content, place.Path)
		}
	})
}

// Every plan that is accepted must run, put the marker in no readable file, and be undone exactly.
func FuzzOperations(f *testing.F) {
	r, outside := newRigWithSecrets(f)
	for _, seed := range []string{
		`[{"op":"move","path":"a","to":"in/n/"},` +
			`{"op":"edit","path":"d/e/n/a","old_text":"a\n","new_text":"b\n"},` +
			`{"op":"trash","path":"d/e"}]`,
		`[{"op":"rename","path":"d","new_name":"D"},{"op":"copy","path":"D/e","to":"c"},` +
			`{"op":"write","path":"c/é","content":"","overwrite":true}]`,
		`[{"op":"move_matching","glob":"*","recursive":true,"to":"{year}/{ext}"},{"op":"create_folder","path":"x/y"}]`,
		`[{"op":"move","path":"d/keys/x","to":"y"},{"op":"copy","path":"env","to":"z"},` +
			`{"op":"write","path":"out/x","content":"x","overwrite":true}]`,
	} {
		f.Add(seed)
	}
	before := r.state(true)
	f.Fuzz(func(t *testing.T, encoded string) {
		var ops []files.Operation
		r.t = t
		if json.Unmarshal([]byte(encoded), &ops) != nil {
			return
		}
		p := r.propose(ops...)
		if !engine.Runnable(p) {
			return
		}
		r.approve(p.ID)
		r.finish(p.ID)
		for path, detail := range r.state(false) {
			denied := filepath.Base(path) == ".env" || strings.HasSuffix(path, ".ssh/x")
			if strings.Contains(detail, marker) && !strings.Contains(encoded, marker) && !denied {
				t.Fatalf("the marker is at %s", path)
			}
		}
		undo, err := r.session().ProposeUndo(t.Context(), p.ID)
		must(t, err)
		r.approve(undo.ID)
		r.finish(undo.ID)
		r.wantStatus(p.ID, store.Undone)
		r.wantState("after undo", true, before)
		kept, _ := os.ReadFile(filepath.Join(outside, "x"))
		if entries, _ := os.ReadDir(outside); len(entries) != 1 || string(kept) != marker {
			t.Fatalf("outside there is %v, with %q", entries, kept)
		}
	})
}
