package drive_test

import (
	"fmt"
	"testing"
	"time"

	"remit/internal/google/emulator"
	"remit/internal/target/files"
)

func TestTheRequestsOfManyMoves(t *testing.T) {
	for _, shared := range []bool{false, true} {
		onEachRoute(t, func(t *testing.T, w *world) {
			const folders = 30
			if shared {
				w.Share(w.root, emulator.User(ann, emulator.Writer))
			}
			w.AddFolder(w.root, "to")
			var ops []files.Operation
			for i := range folders {
				folder := w.AddFolder(w.root, fmt.Sprint("from", i))
				for _, name := range []string{fmt.Sprint("a", i), fmt.Sprint("b", i)} {
					w.AddFile(folder, name, "x")
					ops = append(ops, move(fmt.Sprint("from", i, "/", name), "to/"))
				}
			}
			// Only the REST API's listings show which folders have the same readers.
			asked := folders + 1
			if w.Drive.Traits().AudienceIDs {
				asked = 0
			}
			count := func(what string, most int, work func()) {
				before := len(w.Requests())
				work()
				if made := len(w.Requests()) - before; made > most {
					t.Errorf("%s takes %d requests, want at most %d", what, made, most)
				}
			}
			const listing = 12
			var p proposed
			count("proposing", listing+asked, func() { p = w.propose(ops...) })
			count("applying", listing+len(ops), func() { w.mustApply(p) })
			count("proposing the undo", listing+asked, func() { p = w.proposeUndo(p) })
			count("undoing", listing+asked+len(ops), func() { w.mustApply(p) })
		})
	}
}

func TestTheReadersOfManyFoldersAreAskedForTogether(t *testing.T) {
	w := newWorld(t, "mcp")
	var ops []files.Operation
	for i := range 40 {
		w.AddFile(w.AddFolder(w.root, fmt.Sprint("from", i)), fmt.Sprint("a", i), "x")
		ops = append(ops, move(fmt.Sprint("from", i, "/a", i), "./"))
	}
	w.Inject(func(emulator.Request) emulator.Fault { return emulator.Fault{Delay: 20 * time.Millisecond} })
	if p := w.propose(ops...); len(p.steps) != len(ops) || w.MostAtOnce() < 2 {
		t.Errorf("%d steps, with %d requests at once", len(p.steps), w.MostAtOnce())
	}
}
