package mail_test

import (
	"fmt"
	"testing"

	"remit/internal/target/files"
	"remit/internal/target/mail/mailtest"
)

func TestARenumberedDestinationStopsAMoveButNotADraft(t *testing.T) {
	r := newPlanRig(t, mailtest.Start(t))
	r.fillSample()
	r.deliver("Drafts", mailtest.Message{Subject: "Mine"})
	draft := r.propose(files.Operation{Op: files.WriteDraft, To: "kim@example.org", Subject: "Hi", Content: new("Hi")})
	move := r.propose(files.Operation{Op: files.Move, Paths: r.paths("INBOX", "Advert"), To: "Kept"})
	r.renumber("Drafts")
	r.renumber("Kept")

	_, err := r.session().Apply(t.Context(), move.ID, nil)
	wantParts(t, fmt.Sprint(err), "plan_stale", `"Kept" anew`, "Propose the same again")

	r.apply(draft)
	if drafts := r.paths("Drafts", "Hi"); len(drafts) != 1 {
		t.Fatalf("the plan left the drafts %q", drafts)
	}
	r.apply(r.proposeUndo(draft))
	if len(r.paths("Drafts", "")) != 1 || len(r.paths("Drafts", "Mine")) != 1 {
		t.Errorf("the undo leaves:\n%s", r.person.State())
	}
}
