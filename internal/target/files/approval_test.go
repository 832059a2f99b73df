package files_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/target/files"
)

var twoFolders = []files.Operation{{Op: files.CreateFolder, Path: "a"}, {Op: files.CreateFolder, Path: "b"}}

func TestModelCannotApproveAnInterruptedPlanPastItsApproval(t *testing.T) {
	r := newRig(t, t.TempDir(), policy.WritesReview)
	p := r.propose(twoFolders...)
	r.approve(p.ID)
	r.crash(rand.New(rand.NewPCG(1, 1)), p)
	r.now = r.now.Add(time.Minute)
	if _, err := r.apply(p.ID); !fault.Is(err, fault.ApprovalInvalid) {
		t.Fatalf("got %v, want approval_invalid", err)
	}
	r.approve(p.ID)
	r.finish(p.ID)
}

func TestModelCannotApproveWhatWasNotShown(t *testing.T) {
	r := newRig(t, t.TempDir(), policy.WritesReview)
	p := r.propose(twoFolders...)
	shown, err := r.session().Review(t.Context(), p.ID, true)
	must(t, err)
	_, err = r.session().Skip(t.Context(), p.ID, []int{1})
	must(t, err)
	consent := approve.Consent{Approver: "test", TTL: time.Minute}
	_, err = approve.Grant(r.home.Log, r.home.Log.Begin(audit.CLI, "approve"), shown.Plan, consent)
	if !fault.Is(err, fault.ApprovalInvalid) {
		t.Errorf("got %v, want approval_invalid", err)
	}
}

func TestASecondUndoOfOnePlanIsStaleOnceTheFirstHasRun(t *testing.T) {
	r := newRig(t, t.TempDir(), policy.WritesAuto)
	p := r.propose(twoFolders...)
	r.finish(p.ID)
	twin, err := r.session().ProposeUndo(t.Context(), p.ID)
	must(t, err)
	r.undo(p.ID)
	if _, err := r.apply(twin.ID); !fault.Is(err, fault.PlanStale) || !strings.Contains(err.Error(), "undone already") {
		t.Fatal(err)
	}
}

func TestASkipKeepsAFolderThatIsNeededWhereItIsMovedTo(t *testing.T) {
	r := newRig(t, t.TempDir(), policy.WritesAuto)
	p := r.propose(
		files.Operation{Op: files.Write, Path: "a/b/skipped", Content: new("text")},
		files.Operation{Op: files.Move, Path: "a", To: "c"},
		files.Operation{Op: files.Move, Path: "c/b", To: "d"})
	skipped, err := r.session().Skip(t.Context(), p.ID, []int{3})
	must(t, err)
	if len(skipped) != 1 {
		t.Fatalf("it skipped %v", skipped)
	}
	r.finish(p.ID)
}
