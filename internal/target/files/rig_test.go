package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/document/extract"
	"remit/internal/engine"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/target/files"
	"remit/internal/target/files/local/localtest"
)

// A rig is a real home and folder, with a clock to set and a backend that can fail.
type rig struct {
	t         testing.TB
	home      localtest.Home
	root      string
	workspace string // the id of root
	now       time.Time
	// others has the roots of any further workspaces. A rig that has some makes random plans that span them.
	others    []string
	documents *extract.Service
	// injectFault, if set, is called before and after each step. It may panic, as a
	// crash, or return the error for that step.
	injectFault func(done bool) error
	// names is what the rig's random trees and plans are made of.
	names nameSet
	// replug, if set, is called before each apply and before each undo is proposed.
	replug func()
}

func newRig(t testing.TB, homeDir string, writes policy.Writes) *rig {
	t.Helper()
	return newRigAt(t, homeDir, t.TempDir(), writes)
}

// newRigAt declares root, which must exist, as the rig's workspace.
func newRigAt(t testing.TB, homeDir, root string, writes policy.Writes, others ...string) *rig {
	t.Helper()
	r := &rig{t: t, root: root, others: others, now: time.Now(), names: plainNames}
	r.home = localtest.OpenHome(t, homeDir, func() time.Time { return r.now })
	r.home.Folders.OpenBackend = func(root string) (files.Backend, error) {
		backend, err := r.home.Keep.OpenBackend(root)
		return faultyBackend{Backend: backend, rig: r}, err
	}
	declared, err := r.home.Config.Init(policy.Declaration{Dirs: append([]string{root}, others...), Writes: writes})
	must(t, err)
	r.workspace = declared[0].ID
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A faultyBackend calls its rig's injectFault around each step.
type faultyBackend struct {
	files.Backend
	*rig
}

func (b faultyBackend) Do(ctx context.Context, step files.Step) error {
	if b.injectFault == nil {
		return b.Backend.Do(ctx, step)
	}
	if err := b.injectFault(false); err != nil {
		return err
	}
	return errors.Join(b.Backend.Do(ctx, step), b.injectFault(true))
}

func (r *rig) session() engine.Session {
	set, err := r.home.Workspaces()
	must(r.t, err)
	entry := r.home.Log.Begin(audit.CLI, "test")
	return r.home.Session(set, &entry)
}

func (r *rig) propose(ops ...files.Operation) store.Proposal {
	r.t.Helper()
	c := r.session()
	w, err := c.Workspaces.Open(r.t.Context(), r.workspace, true)
	must(r.t, err)
	defer w.Close()
	p, err := files.Propose(r.t.Context(), c.Limited(), w, files.Request{Ops: ops, Documents: r.documents})
	must(r.t, err)
	return p
}

func (r *rig) approve(id string) {
	r.t.Helper()
	review, err := r.session().Review(r.t.Context(), id, true)
	must(r.t, err)
	consent := approve.Consent{Approver: "test", TTL: time.Minute}
	_, err = approve.Grant(r.home.Log, r.home.Log.Begin(audit.CLI, "approve"), review.Plan, consent)
	must(r.t, err)
}

func (r *rig) apply(id string) (engine.Outcome, error) {
	if r.replug != nil {
		r.replug()
	}
	// Now and then a random plan has a step that the policy may not approve.
	if p, err := r.home.Log.Store.Proposal(id); err == nil && p.Status == store.Pending && p.ReviewReason != "" {
		r.approve(id)
	}
	return r.session().Apply(r.t.Context(), id, nil)
}

// finish applies a plan, and fails the test unless all of it runs.
func (r *rig) finish(id string) {
	r.t.Helper()
	if outcome, err := r.apply(id); err != nil || outcome.Status != store.Applied {
		r.t.Fatalf("applying: %v, %s %s\n%s", err, outcome.Status, outcome.Failure, preview(r.steps(id)))
	}
}

// undo reverses a plan whole, and returns the id of the undo.
func (r *rig) undo(id string) string {
	r.t.Helper()
	if r.replug != nil {
		r.replug()
	}
	undo, err := r.session().ProposeUndo(r.t.Context(), id)
	must(r.t, err)
	if rejected, _ := r.home.Engine.RejectionsOf(undo.ID, 0, store.NoLimit); len(rejected) > 0 {
		r.t.Fatalf("the undo rejects %+v", rejected)
	}
	r.finish(undo.ID)
	r.wantStatus(id, store.Undone)
	return undo.ID
}

func (r *rig) wantStatus(id string, want store.Status) {
	r.t.Helper()
	if p, err := r.session().Get(r.t.Context(), id); err != nil || p.Status != want {
		r.t.Fatalf("%s is %s (%v), want %s. %s", id, p.Status, err, want, p.Failure)
	}
}

// state describes every item in the rig's folders: its mode, and its bytes or target.
func (r *rig) state(withTimes bool) map[string]string {
	r.t.Helper()
	state := r.stateOf(r.root, withTimes)
	for _, root := range r.others {
		for path, item := range r.stateOf(root, withTimes) {
			state[filepath.Base(root)+": "+path] = item
		}
	}
	return state
}

func (r *rig) stateOf(root string, withTimes bool) map[string]string {
	r.t.Helper()
	state := map[string]string{}
	must(r.t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		must(r.t, err)
		info, err := os.Lstat(filepath.Join(root, path)) // on Windows, the time in a listing may be out of date
		must(r.t, err)
		target, _ := os.Readlink(filepath.Join(root, path))
		state[path] = info.Mode().String() + target
		if info.Mode().IsRegular() {
			content, err := os.ReadFile(filepath.Join(root, path))
			must(r.t, err)
			if withTimes || !bytes.HasPrefix(content, []byte("PK")) { // a zip holds times
				state[path] += fmt.Sprintf(" %q", content)
			}
			if withTimes {
				state[path] += info.ModTime().String()
			}
		}
		return nil
	}))
	return state
}

func (r *rig) wantState(when string, withTimes bool, want map[string]string) {
	r.t.Helper()
	if diff := cmp.Diff(want, r.state(withTimes)); diff != "" {
		r.t.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}
