package e2e

import (
	"archive/zip"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
)

// A trial is a plan of every kind of step, with its folder as it is before and after.
type trial struct {
	*world
	ops    []args
	before map[string]string // a snapshot
	after  files
	made   files // the documents and archives that are there after it too, each with some text that it holds

	disks  []*disktest.Disk // those that were made for it
	copies bool             // whether no rename can take an item from the root to the home
}

// placedWorld is an empty world whose home may be on another file system than its root.
func placedWorld(t *testing.T, homeElsewhere bool) *world {
	w := emptyWorld(t)
	if homeElsewhere {
		planHomeElsewhere(w)
	}
	return w
}

// newTrial writes a set of files under each prefix, and lists the operations on them. No two files have the
// same content, so a lost one cannot be taken for another.
func newTrial(w *world, prefixes ...string) *trial {
	t := w.t
	r := &trial{world: w, after: files{}}
	r.configure("workspaces:\n  w: {path: $ROOT, writes: auto}\n")
	must(t, os.MkdirAll(r.root, 0o755))
	hasLinks := disktest.TrySymlink("x", r.path("link")) && os.Remove(r.path("link")) == nil
	for _, d := range prefixes {
		r.write(files{
			d + "a": d + "A", d + "b": d + "B", d + "log": d + "old", d + "over": d + "O", d + "dir/x": d + "X",
		})
		if hasLinks {
			r.write(files{d + "dir/link": "-> x"})
			r.after[d+"copy/link"] = "-> x"
		}
		must(t, os.Chmod(r.path(d+"log"), 0o640))
		maps.Copy(r.after, files{
			d + "a":        d + "B",
			d + "b":        d + "A",
			d + "done/log": d + "new",
			d + "over":     "P",
			d + "copy/x":   d + "X",
			d + "dir":      "N",
		})
		r.ops = append(r.ops, planRename(d+"a", "t"), planRename(d+"b", "a"), planRename(d+"t", "b"),
			planEdit(d+"log", "old", "new"),
			planMove(d+"log", d+"done/"), planOverwrite(d+"over", "P"), planCopy(d+"dir", d+"copy"),
			planTrash(d+"dir"), planWrite(d+"dir", "N"))
	}
	r.before = snapshot(t, r.root)
	return r
}

// A layout is a way to place a trial's root and home.
type layout struct {
	name string
	lay  func(t *testing.T, prefixes ...string) *trial
}

// plainLayouts need no mounts.
var plainLayouts = []layout{
	{name: "one disk", lay: func(t *testing.T, prefixes ...string) *trial {
		return newTrial(placedWorld(t, false), prefixes...)
	}},
	{name: "two disks", lay: func(t *testing.T, prefixes ...string) *trial {
		r := newTrial(placedWorld(t, true), prefixes...)
		r.copies = true
		return r
	}},
}

// add gives the trial more files, more operations, and what those make of the files.
func (r *trial) add(before, after files, ops ...args) {
	r.write(before)
	maps.Copy(r.after, after)
	r.ops = append(r.ops, ops...)
	r.before = snapshot(r.t, r.root)
}

// replug takes each of the trial's disks away and brings it back under another device number.
func (r *trial) replug() {
	for _, disk := range r.disks {
		disk.Replug()
	}
}

// checkNothingIsLost checks that every file's content is still somewhere, before any recovery.
func (r *trial) checkNothingIsLost() {
	r.t.Helper()
	var held strings.Builder
	for _, dir := range []string{r.root, filepath.Join(r.home, "kept")} {
		if _, err := os.Stat(dir); err == nil {
			for detail := range maps.Values(snapshot(r.t, dir)) {
				held.WriteString(detail + "\n")
			}
		}
	}
	for name, detail := range r.before {
		if fields := strings.Fields(detail); detail[0] == '-' && !strings.Contains(held.String(), fields[1]) {
			r.t.Fatalf("the content of %s is lost", name)
		}
	}
}

// restore brings a plan, in whatever state, to an end, and then the folder back to
// what it was. If finish is set, an interrupted plan is finished on the way. It returns the
// status in which it found the plan.
func (r *trial) restore(id string, finish bool) (found string) {
	r.t.Helper()
	c := r.serve()
	defer c.session.Close()
	found = planGet(c, id).Proposal.Status
	switch {
	case found == "pending":
		equal(r.t, snapshot(r.t, r.root), r.before)
		fallthrough
	case found == "interrupted" && finish:
		planApply(c, id)
		fallthrough
	case found == "applied":
		r.checkWithoutStaging(c, r.checkResult)
	}
	if found != "failed" && found != "undone" {
		reverse := planReverse(c, id)
		if reverse.Validation.RejectedCount > 0 {
			r.t.Fatalf("the undo of a plan found %s rejects %+v", found, reverse.Validation.Rejected)
		}
		planApply(c, reverse.ID)
		equal(r.t, planGet(c, id).Proposal.Status, "undone")
	}
	r.checkWithoutStaging(c, func() { equal(r.t, snapshot(r.t, r.root), r.before) })
	r.run("audit", "verify").wants(0)
	return found
}

// checkResult checks that the folder is as the plan should leave it.
func (r *trial) checkResult() {
	r.t.Helper()
	tree := planTree(r.world)
	for name, text := range r.made {
		content := tree[name]
		if filepath.Ext(name) != ".pdf" {
			content = unzipAll(r.t, content)
		}
		contains(r.t, content, text)
		delete(tree, name)
	}
	equal(r.t, tree, r.after)
}

// unzipAll returns the content of all of a zip's members, which must match their checksums.
func unzipAll(t *testing.T, content string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	must(t, err)
	var all strings.Builder
	for _, member := range archive.File {
		opened, err := member.Open()
		must(t, err)
		text, err := io.ReadAll(opened)
		must(t, err)
		all.Write(text)
	}
	return all.String()
}

// checkWithoutStaging runs a check once no staging file is left. A failing disk can leave one behind, which
// the next plan clears, so a plan is applied and undone first if there is one.
func (r *trial) checkWithoutStaging(c *client, check func()) {
	r.t.Helper()
	staging := false
	must(r.t, filepath.WalkDir(r.root, func(_ string, entry fs.DirEntry, err error) error {
		staging = staging || err == nil && strings.HasPrefix(entry.Name(), ".remit-")
		return err
	}))
	if staging {
		planApply(c, planReverse(c, planApply(c, planValid(c, planFolder("next")))).ID)
	}
	check()
}
