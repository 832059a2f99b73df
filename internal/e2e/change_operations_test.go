package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"remit/internal/e2e/disktest"
)

// planUTF16 is ASCII text as little-endian UTF-16 with a byte-order mark.
func planUTF16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

var planOperations = []struct {
	name   string
	before files
	ops    []args
	after  files
}{
	{"create folders", files{}, []args{planFolder("a/b/c")}, files{"a/b/c/": ""}},
	{"move to a new path", files{"a": "1"}, []args{planMove("a", "x/y/b")}, files{"x/y/b": "1"}},
	{"move into a folder", files{"a": "1", "d/": ""}, []args{planMove("a", "d/")}, files{"d/a": "1"}},
	{"move a folder", files{"d/a": "1", "d/e/": ""}, []args{planMove("d", "x/")}, files{"x/d/a": "1", "x/d/e/": ""}},
	{"move links as links", files{"a": "1", "l": "-> a", "m": "-> gone"},
		[]args{planMove("l", "d/"), planMove("m", "d/")},
		files{"a": "1", "d/l": "-> a", "d/m": "-> gone"}},
	{"move through a linked folder", files{"a": "1", "d/": "", "l": "-> d"}, []args{planMove("a", "l/")},
		files{"d/a": "1", "l": "-> d"}},
	{"move by the other Unicode form", files{"e\u0301": "1"}, []args{planMove("\u00e9", "d/")},
		files{"d/e\u0301": "1"}},
	{"rename", files{"d/a": "1"}, []args{planRename("d/a", "b")}, files{"d/b": "1"}},
	{"rename by case alone", files{"a": "1"}, []args{planRename("a", "A")}, files{"A": "1"}},
	{"rename by Unicode form alone", files{"e\u0301": "1"}, []args{planRename("e\u0301", "\u00e9")},
		files{"\u00e9": "1"}},
	{"swap two names", files{"a": "1", "b": "2"}, []args{
		planRename("a", "t"), planRename("b", "a"), planRename("t", "b"),
	},
		files{"a": "2", "b": "1"}},
	{"match one level", files{"a.pdf": "1", "B.PDF": "2", "c.txt": "3", "d/e.pdf": "4"}, []args{planGlob("*.pdf", "p")},
		files{"p/a.pdf": "1", "p/B.PDF": "2", "c.txt": "3", "d/e.pdf": "4"}},
	{"match at depth what is not in place", files{"p/a.pdf": "1", "d/e/b.pdf": "2"},
		[]args{planWith(planGlob("*.pdf", "p"), "recursive", true)}, files{"p/a.pdf": "1", "p/b.pdf": "2", "d/e/": ""}},
	{"match with placeholders", files{"d/a.JPG": "1", "d/b.png": "2", "c.png": "3"},
		[]args{planWith(planGlob("*.{jpg,png}", "{year}/{month}/{ext}"), "path", "d")},
		files{"2021/03/jpg/a.JPG": "1", "2021/03/png/b.png": "2", "c.png": "3", "d/": ""}},
	{"match what earlier steps left", files{"a.txt": "1", "b.txt": "2"},
		[]args{planTrash("a.txt"), planWrite("c.txt", "3"), planGlob("*.txt", "t")},
		files{"t/b.txt": "2", "t/c.txt": "3"}},
	{"copy a file", files{"a": "\x00\x01"}, []args{planCopy("a", "d/b")}, files{"a": "\x00\x01", "d/b": "\x00\x01"}},
	{"copy a folder", files{"d/a": "1", "d/e/": ""}, []args{planCopy("d", "x")}, files{
		"d/a": "1", "d/e/": "", "x/a": "1", "x/e/": "",
	}},
	{"copy and edit both", files{"a": "one"}, []args{
		planCopy("a", "b"), planEdit("a", "one", "1"), planEdit("b", "one", "2"),
	},
		files{"a": "1", "b": "2"}},
	{"write", files{}, []args{planWrite("d/a", "é\r\n"), planWrite("empty", "")}, files{"d/a": "é\r\n", "empty": ""}},
	{"overwrite", files{"a": "old"}, []args{planOverwrite("a", "new"), planOverwrite("b", "2")},
		files{"a": "new", "b": "2"}},
	{"edit CRLF", files{"a": "1\r\n2\r\n3\r\n"}, []args{planEdit("a", "1\n2", "1\nx\ny")},
		files{"a": "1\r\nx\r\ny\r\n3\r\n"}},
	{"edit mixed line ends", files{"a": "1\r\n2\n3\r\n4"}, []args{planEdit("a", "2", "x")},
		files{"a": "1\r\nx\n3\r\n4"}},
	{"edit after a byte-order mark", files{"a": "\ufeffone\n"}, []args{planEdit("a", "one", "two")},
		files{"a": "\ufefftwo\n"}},
	{"edit UTF-16", files{"a": planUTF16("1\r\n2\r\n")}, []args{planEdit("a", "2\n", "x\ny\n")},
		files{"a": planUTF16("1\r\nx\r\ny\r\n")}},
	{"edit a named encoding", files{"a": "caf\xe9 \xa3"}, []args{
		planWith(planEdit("a", "café", "thé"), "encoding", "windows-1252"),
	},
		files{"a": "th\xe9 \xa3"}},
	{"edit literally", files{"a": "x.* y"}, []args{planEdit("a", ".*", "$$5 $& $1")}, files{"a": "x$$5 $& $1 y"}},
	{"edit all to nothing", files{"a": "x1x2"}, []args{planWith(planEdit("a", "x", ""), "all", true)},
		files{"a": "12"}},
	{"edit twice beneath a moved folder", files{"d/a": "one"},
		[]args{
			planEdit("d/a", "one", "two"), planMove("d", "e"), planEdit("e/a", "two", "three"), planRename("e/a", "b"),
		},
		files{"e/b": "three"}},
	{"trash", files{"a": "1", "d/e/b": "2", "d/f/": "", "k": "3"},
		[]args{planTrash("a"), planTrash("d")}, files{"k": "3"}},
	{"trash links", files{"a": "1", "d/e/b": "2", "d/l": "-> e", "d/f/": "", "k": "3", "l": "-> k"},
		[]args{planTrash("a"), planTrash("d"), planTrash("l")}, files{"k": "3"}},
	{"reuse a trashed name", files{"a": "1", "b": "2", "d/c": "3"},
		[]args{planTrash("a"), planRename("b", "a"), planTrash("d"), planWrite("d/c", "4")},
		files{"a": "2", "d/c": "4"}},
	{"trash what the plan made", files{"a": "1"}, []args{planWrite("d/b", "2"), planMove("a", "d/"), planTrash("d")},
		files{}},
}

// needRenames skips the row of planOperations that has the given name, if the disk cannot make its rename.
func needRenames(t *testing.T, row string) {
	t.Helper()
	if row == "rename by case alone" {
		disktest.NeedRenameOfCase(t)
	}
}

func TestOperationsApplyUndoAndRedo(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, test := range planOperations {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			needRenames(t, test.name)
			w, c := planWorld(t, "auto", test.before)
			planRoundTrip(w, c, test.before, test.ops, test.after)
		})
	}
}

func TestOperationsWithTheHomeOnAnotherFilesystem(t *testing.T) {
	t.Parallel()
	for _, test := range planOperations {
		if name := test.name; !strings.Contains(name, "trash") && !strings.Contains(name, "write") &&
			!strings.Contains(name, "edit both") {
			continue
		}
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w := emptyWorld(t)
			planHomeElsewhere(w)
			w.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\n")
			w.write(test.before)
			planRoundTrip(w, w.serve(), test.before, test.ops, test.after)
		})
	}
}

// planHomeElsewhere puts the home where no rename from the root can reach it.
func planHomeElsewhere(w *world) {
	dir := disktest.OtherFileSystem(w.t)
	if dir == "" {
		w.t.Skip("there is no second file system. REMIT_TEST_OTHER_DISK can name a folder on one")
	}
	w.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	w.home = filepath.Join(dir, "home")
}

// planRoundTrip proposes, rehearses, applies, undoes, redoes and undoes again.
func planRoundTrip(w *world, c *client, before files, ops []args, after files) {
	march := time.Date(2021, time.March, 15, 12, 0, 0, 123456700, time.UTC)
	for name, content := range before {
		if strings.HasSuffix(name, "/") {
			must(w.t, os.Chmod(w.path(name), 0o770))
		} else if !strings.HasPrefix(content, "-> ") {
			must(w.t, os.Chmod(w.path(name), 0o660))
			must(w.t, os.Chtimes(w.path(name), march, march))
		}
	}
	asAtFirst := planBaseline(w)
	id := planValid(c, ops...)
	if run := result[planRun](c.call("apply_proposal", args{"proposal_id": id})); !run.DryRun || run.Applied ||
		run.Status != "pending" {
		w.t.Errorf("want a dry run by default, got %+v", run)
	}
	asAtFirst()

	planApply(c, id)
	equal(w.t, planTree(w), after)
	asApplied := planBaseline(w)
	for _, check := range []func(){asAtFirst, asApplied, asAtFirst} {
		reverse := planReverse(c, id)
		if reverse.Validation.RejectedCount > 0 {
			w.t.Fatalf("reversing: %+v", reverse.Validation.Rejected)
		}
		planApply(c, reverse.ID)
		check()
		equal(w.t, planGet(c, id).Proposal.Status, "undone")
		id = reverse.ID
	}
}

func TestPlanStepsAreExplicitAndNumberedFromOne(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a.txt": "1", "b.txt": "2", "c.txt": "3", "x/b.txt": "taken"})
	p := c.propose(planFolder("y/z"), planGlob("*.txt", "x"))
	planRejects(t, p, 1, "destination_exists")
	equal(t, p.Totals, map[string]int{"create_folder": 2, "move": 2})
	run := result[planRun](c.apply(p.ID))
	equal(t, []int{p.StepCount, len(p.Ops), len(run.Results), run.Executed, run.Failed}, []int{4, 4, 4, 4, 0})
	for i := range min(len(p.Ops), len(run.Results)) {
		equal(t, []int{p.Ops[i].Index, run.Results[i].Index}, []int{i + 1, i + 1})
	}
	equal(t, planTree(w), files{"x/a.txt": "1", "b.txt": "2", "x/b.txt": "taken", "x/c.txt": "3", "y/z/": ""})
}

func TestMoveMatchingPassesOverWhatWalksSkip(t *testing.T) {
	t.Parallel()
	tree := files{".gitignore": "*.log\n", "a.log": "1", "id.pem": "2", "vendor/b.txt": "3", "c.txt": "4"}
	w, c := planConfigured(t, "workspaces:\n  w: {path: $ROOT, writes: auto, exclude: [vendor/]}\n", tree)
	planApply(c, planValid(c, planWith(planGlob("*.{log,pem,txt}", "x"), "recursive", true)))
	equal(t, planTree(w), files{
		".gitignore": "*.log\n", "a.log": "1", "id.pem": "2", "vendor/b.txt": "3", "x/c.txt": "4",
	})
}

func TestIdempotencyKeyReturnsTheFirstProposal(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1"})
	propose := func(c *client, key string) string {
		return result[proposal](c.call("propose_operations",
			args{"ops": []args{planTrash("a")}, "idempotency_key": key})).ID
	}
	first, other := propose(c, "k"), propose(c, "other")
	equal(t, propose(c, "k"), first)
	planApply(c, first)
	equal(t, propose(w.serve(), "k"), first)
	equal(t, planStatuses(w), map[string]string{first: "applied", other: "pending"})
}
