package drive_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"remit/internal/google"
	"remit/internal/google/emulator"
	"remit/internal/target/files"
)

// A noCopyRoute lists one file as Google does when its owner has turned copying off.
type noCopyRoute struct {
	google.Drive
	id string
}

func (r noCopyRoute) Children(ctx context.Context, folders []google.File) ([]google.File, error) {
	children, err := r.Drive.Children(ctx, folders)
	for i := range children {
		if children[i].ID == r.id {
			children[i].Lacks |= google.Copy
		}
	}
	return children, err
}

func TestAFolderIsNotCopiedInPartIfOneFileMayNotBe(t *testing.T) {
	w := newWorld(t, "rest")
	w.put("From/a.txt", "From/In/locked.txt", "From/z.txt")
	w.Drive = noCopyRoute{Drive: w.Drive, id: w.id("From/In/locked.txt")}
	w.wantRefusal(w.propose(copyOf("From", "To")), `may not copy "From/In/locked.txt"`)
}

func TestAFileThatMayNotBeDownloadedIsRefusedBeforeAnyStepRuns(t *testing.T) {
	w := newWorld(t, "rest")
	w.put("From/a.txt", "From/locked.txt")
	download := func(op files.Op, path string) proposed {
		request := files.Request{Ops: []files.Operation{{Op: op, Path: path, To: "got", ToWorkspace: "l"}}}
		return w.load(files.Propose(t.Context(), w.session().Limited(), w.open(), request))
	}
	earlier := download(files.Copy, "From")

	w.Update(w.id("From/locked.txt"), func(item *emulator.Item) { item.Limited = true })
	const why = `"locked.txt" does not allow it to be downloaded`
	w.wantStale(earlier, why)
	for _, path := range []string{"From", "From/locked.txt"} {
		w.wantRefusal(download(files.Copy, path), why)
		w.wantRefusal(download(files.Move, path), why)
	}
}

func TestTrashingAFileOfAnUploadedFolderNeedsOnlyItsOwnUpload(t *testing.T) {
	w := newWorld(t, "rest")
	must(t, os.Mkdir(filepath.Join(w.local, "up"), 0o700))
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		must(t, os.WriteFile(filepath.Join(w.local, "up", name), []byte(name), 0o600))
	}
	p := w.propose(
		files.Operation{Op: files.Copy, Path: "up", To: "up", ToWorkspace: "d"}, // steps 1 to 4
		trash("up/a.txt"),
		move("up/c.txt", "up/a.txt"),
		trash("up/a.txt"), // which is another file by now
		trash("up"),
	)
	for number, want := range map[int][]int{5: {2}, 7: {1, 2, 3, 4}, 8: {1, 2, 3, 4}} {
		if got := files.StepOf(p.steps[number-1]).Needs; !slices.Equal(got, want) {
			t.Errorf("step %d needs %v, want %v", number, got, want)
		}
	}
}
