package e2e

import (
	"os"
	"testing"
)

func TestNothingIsLostToAStalePlan(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name      string
		op        args
		meanwhile files
	}{
		{"edit", planEdit("doc.txt", "one", "1"), files{"doc.txt": "one TWO"}},
		{"overwrite", planOverwrite("doc.txt", "x"), files{"doc.txt": "one TWO"}},
		{"move a changed file", planRename("doc.txt", "b"), files{"doc.txt": "longer than before"}},
		{"trash a changed file", planTrash("doc.txt"), files{"doc.txt": "longer than before"}},
		{"move onto a newcomer", planRename("doc.txt", "b"), files{"b": "mine"}},
		{"copy onto a newcomer", planCopy("doc.txt", "b"), files{"b": "mine"}},
		{"write onto a newcomer", planOverwrite("d/doc.txt", "x"), files{"d/doc.txt": "mine"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w, c := planWorld(t, "review", files{"doc.txt": "one two", "d/": ""})
			id := planApprove(w, planValid(c, planFolder("first"), test.op))
			was, err := os.Stat(w.path("doc.txt"))
			must(t, err)
			w.write(test.meanwhile)
			must(t, os.Chtimes(w.path("doc.txt"), was.ModTime(), was.ModTime()))
			unchanged := planBaseline(w)

			c.apply(id).fails("plan_stale", "doc.txt")
			unchanged()
			state := planGet(c, id)
			equal(t, []string{state.Proposal.Status, state.Approval.State}, []string{"pending", "active"})
		})
	}
}

func TestNothingIsLostWhenAFolderIsSwappedUnderAPlan(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"d/a": "1", "f": "f", "../outside/": ""})
	trash := planValid(c, planTrash("d"))
	into := planValid(c, planMove("f", "d/"))
	rename := planValid(c, planRename("d", "e"))
	must(t, os.Rename(w.path("d"), w.path("old")))
	w.write(files{"d": "-> ../outside"})
	c.apply(into).fails("plan_stale")
	must(t, os.Remove(w.path("d")))
	w.write(files{"d/a": "1"})
	c.apply(trash).fails("plan_stale")

	// The first folder is still the same folder with more in it.
	must(t, os.RemoveAll(w.path("d")))
	must(t, os.Rename(w.path("old"), w.path("d")))
	w.write(files{"d/new": "2"})
	planApply(c, rename)
	equal(t, planTree(w), files{"e/a": "1", "e/new": "2", "f": "f"})
}

func TestNothingIsLostWhenTwoPlansRace(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, test := range []struct {
		name   string
		routes [2]string
		ops    [2]args
		after  [2]files
	}{
		{"edits of one file", [2]string{"w", "w"}, [2]args{planEdit("in/a", "1", "x"), planEdit("in/a", "2", "y")},
			[2]files{{"in/a": "x2", "in/b": "b"}, {"in/a": "1y", "in/b": "b"}}},
		{"moves to one name", [2]string{"w", "w"}, [2]args{planRename("in/a", "c"), planRename("in/b", "c")},
			[2]files{{"in/c": "12", "in/b": "b"}, {"in/a": "12", "in/c": "b"}}},
		{"edits through two workspaces", [2]string{"w", "in"}, [2]args{
			planEdit("in/a", "1", "x"), planEdit("a", "2", "y"),
		},
			[2]files{{"in/a": "x2", "in/b": "b"}, {"in/a": "1y", "in/b": "b"}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w, c := planConfigured(t,
				"workspaces:\n  w: {path: $ROOT, writes: auto}\n  in: {path: $ROOT/in, writes: auto}\n",
				files{"in/": ""})
			for range effort(2, 5) {
				must(t, os.RemoveAll(w.path("in/c")))
				w.write(files{"in/a": "12", "in/b": "b"})
				var ids []string
				for i, route := range test.routes {
					ids = append(ids,
						result[proposal](c.call("propose_operations",
							args{"workspace": route, "ops": test.ops[i : i+1]})).ID)
				}
				winner := planRace(w, "plan_stale", ids...)
				equal(t, planTree(w), test.after[winner])
			}
		})
	}
}

func TestNothingIsLostToAnUndoOverLaterWork(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, test := range []struct {
		name         string
		op           args
		later, after files
		status       string
	}{
		{"edited since its move", planMove("a", "d/"), files{"d/a": "mine"}, files{"a": "mine"}, "undone"},
		{"system litter", planMove("a", "d/e/"), files{"d/.DS_Store": "x", "d/e/Thumbs.db": "x"}, files{"a": "1"},
			"undone"},
		{"a newcomer in the new folder", planMove("a", "d/"), files{"d/new": "mine"}, files{"a": "1", "d/new": "mine"},
			"partly_undone"},
		{"a denied newcomer", planMove("a", "d/"), files{"d/.env": "mine"}, files{"a": "1", "d/.env": "mine"},
			"partly_undone"},
		{"the old name taken", planMove("a", "d/"), files{"a": "mine"}, files{"a": "mine", "d/a": "1"},
			"partly_undone"},
		{"the trashed name taken", planTrash("a"), files{"a": "mine"}, files{"a": "mine"}, "partly_undone"},
		{"edited since the edit", planEdit("a", "1", "2"), files{"a": "3"}, files{"a": "3"}, "partly_undone"},
		{"edited since the write", planWrite("b", "2"), files{"b": "mine"}, files{"a": "1", "b": "mine"},
			"partly_undone"},
		{"edited since the copy", planCopy("a", "b"), files{"b": "mine"}, files{"a": "1", "b": "mine"},
			"partly_undone"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w, c := planWorld(t, "auto", files{"a": "1"})
			id := planApply(c, planValid(c, test.op, planFolder("bystander")))
			w.write(test.later)
			undo := planReverse(c, id)
			equal(t, undo.Validation.RejectedCount > 0, test.status == "partly_undone")
			planApply(c, undo.ID)
			equal(t, planTree(w), test.after)
			equal(t, planGet(c, id).Proposal.Status, test.status)
		})
	}
}

func TestNothingIsLostToAnUndoOfACopiedFolder(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"d/sub/a": "1"})
	id := planApply(c, planValid(c, planCopy("d", "e"), planFolder("bystander")))
	w.write(files{"e/sub/a": "mine"})
	planApply(c, planReverse(c, id).ID)
	equal(t, planTree(w), files{"d/sub/a": "1", "e/sub/a": "mine"})
}

func TestPartlyUndonePlanCanBeUndoneAgain(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1", "b": "2", "c": "3"})
	restored := planBaseline(w)
	id := planValid(c, planMove("a", "d/"), planMove("b", "d/"), planTrash("c"))
	equal(t, c.call("propose_undo", args{"proposal_id": id}).failed, true)
	planApply(c, id)
	w.write(files{"a": "in the way", "c": "in the way"})
	waiting := planReverse(c, id).ID
	planUndo(w, id)
	equal(t, planGet(c, waiting).Proposal.Status, "applied")
	equal(t, planGet(c, id).Proposal.Status, "partly_undone")

	must(t, os.Remove(w.path("a")))
	must(t, os.Remove(w.path("c")))
	planUndo(w, id)
	restored()
	equal(t, planGet(c, id).Proposal.Status, "undone")
	c.apply(id).fails("proposal_not_pending")
}

func TestStackedPlansUndoInReverse(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, home := range []string{"beside the root", "elsewhere"} {
		t.Run(home, func(t *testing.T) {
			t.Parallel()
			w := emptyWorld(t)
			if home == "elsewhere" {
				planHomeElsewhere(w)
			}
			w.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\n")
			w.write(files{"a": "1"})
			c, restored := w.serve(), planBaseline(w)
			var ids []string
			for _, op := range []args{
				planMove("a", "d/"), planEdit("d/a", "1", "2"), planRename("d", "e"), planTrash("e"),
			} {
				ids = append([]string{planApply(c, planValid(c, op))}, ids...)
			}
			for _, id := range ids {
				planUndo(w, id)
			}
			restored()
		})
	}
}

func TestPartlyUndonePlanRestoresIntoItsMovedFolder(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"d/a": "1"})
	restored := planBaseline(w)
	id := planApply(c, planValid(c, planFolder("bystander"), planRename("d", "e"), planTrash("e/a")))
	w.write(files{"e/a": "in the way"})
	planUndo(w, id)
	for name := range planTree(w) {
		must(t, os.Remove(w.path(name)))
	}
	planUndo(w, id)
	restored()
}

func TestUndoAfterRedoReversesOnlyOnce(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1", "b": "2"})
	restored := planBaseline(w)
	id := planApply(c, planValid(c, planRename("a", "t"), planRename("b", "a"), planRename("t", "b")))
	redo := planApply(c, planReverse(c, planApply(c, planReverse(c, id).ID)).ID)
	planUndo(w, id)
	restored()
	w.atTerminal("", "undo", redo, "--yes").wants(2)
	restored()
}
