package engine

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
)

// These limit the notes and warnings that every page of a proposal repeats. A warning that is left
// out here is still shown beside its step.
const (
	maxNotes    = 10
	maxWarnings = 5
)

// A Request is what is stored with a proposal besides its steps.
type Request struct {
	Kind        string   // what asked for it, such as "operations" or "organization"
	Note        string   // the assistant's own words
	Notes       []string // Remit's own remarks
	Idempotency Idempotency

	Replaces string        // a pending proposal, which is withdrawn if this one can run
	Routine  *plan.Routine // that stands once the plan has been applied
}

// Propose stores the plan that draft makes for a target, given the new proposal's id. If the
// request has been answered before, it returns that proposal and does not call draft.
func (s Session) Propose(
	ctx context.Context, target Target, request Request, draft func(id string) (plan.Draft, error),
) (store.Proposal, error) {
	p := s.newProposal(target.Info(), request.Kind)
	p.Note = request.Note
	p.Notes = request.Notes
	p.IdempotencyKey = request.Idempotency.key
	p.RequestDigest = request.Idempotency.digest

	earlier, found, err := earlierAnswer(s.Store.Reader, p)
	if err != nil {
		return store.Proposal{}, err
	}
	if found {
		return s.Get(ctx, earlier.ID)
	}
	if request.Routine != nil {
		encoded, err := json.Marshal(request.Routine)
		if err != nil {
			return store.Proposal{}, err
		}
		p.Routine = string(encoded)
	}
	if err := s.checkReplaceable(ctx, request.Replaces); err != nil {
		return store.Proposal{}, err
	}

	s.clearBlobs()
	defer s.clearBlobs()
	drafted, err := draft(p.ID)
	var saved store.Proposal
	if err == nil {
		saved, err = s.save(ctx, target, p, drafted, request.Replaces)
	}
	if saved.ID != p.ID {
		_ = s.Blobs.Remove(p.ID) // what stays is cleared later, as abandoned
	}
	return saved, err
}

// checkReplaceable fails unless id is empty, or names a pending proposal that the caller can see. In a team it must
// also be the caller's own, since only someone who approves may turn down another's.
func (s Session) checkReplaceable(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	caller := s.Entry.Principal
	s.Entry = &audit.Entry{} // the call's own entry is about the new proposal
	old, err := s.Get(ctx, id)
	switch {
	case err != nil:
		return err
	case checkRejectable(old) != nil:
		return fault.New(fault.ProposalNotPending,
			"%s is %s, and only a pending plan can be replaced. Leave out replaces.", id, old.Status)
	case s.Workspaces.Policy.ServesTeam() && old.Principal != caller:
		return fault.New(fault.AccessDenied,
			"%s is someone else's, and only its author can replace it. Leave out replaces.", id)
	}
	return nil
}

func (s Session) newProposal(info TargetInfo, kind string) store.Proposal {
	var random [6]byte
	rand.Read(random[:])
	id := "prop_" + hex.EncodeToString(random[:])
	p := store.Proposal{
		ID:        id,
		ChainID:   id,
		Kind:      kind,
		Status:    store.Pending,
		CreatedAt: s.Now(),
		Principal: s.Entry.Principal,
		Workspace: info.Workspace.ID,
		Identity:  info.Identity,
		Location:  info.Location,
		RunOf:     s.runOf,
	}
	for _, other := range info.Others {
		recorded := RecordedWorkspace{Workspace: other.Workspace.ID, Identity: other.Identity, Location: other.Location}
		p.Others = append(p.Others, recorded)
	}
	for _, one := range info.all() {
		if !s.Workspaces.KindOf(one.Workspace).Local && !slices.Contains(p.Accounts, one.Workspace.Account) {
			p.Accounts = append(p.Accounts, one.Workspace.Account)
		}
	}
	p.Local = len(p.Accounts) == 0
	return p
}

// ErrNothingToDo is how Propose says that a run of a routine found no work, and so was not stored. The
// proposal that comes with it has only its notes.
var ErrNothingToDo = errors.New("the routine has nothing to do")

// save stores a new proposal with its draft, withdraws the one that it replaces if that is not "", and
// returns the new one as it then stands.
func (s Session) save(
	ctx context.Context, target Target, p store.Proposal, draft plan.Draft, replaces string,
) (store.Proposal, error) {
	if p.RunOf != "" && len(draft.Steps)+len(draft.Rejected) == 0 {
		return store.Proposal{Notes: draft.Notes}, ErrNothingToDo
	}
	steps, bodies, err := encodeSteps(draft.Steps)
	if err != nil {
		return store.Proposal{}, err
	}
	rejections := make([][]byte, len(draft.Rejected))
	s.Entry.Rejections = map[string]int{}
	for i, rejected := range draft.Rejected {
		rejections[i], _ = json.Marshal(rejected) // strings and a number always encode
		s.Entry.Rejections[string(rejected.Reason)]++
	}

	summarise(&p, draft.Steps, bodies)
	p.RejectedCount = len(rejections)
	if !Runnable(p) {
		p.Status = store.Rejected // there is nothing for a person to decide
	}
	if p.RunOf != "" && p.ReviewReason == "" {
		if _, p.ReviewReason, err = s.coveringRoutine(s.Store.Reader, p); err != nil {
			return store.Proposal{}, err
		}
	}
	if p.Notes, err = s.notesFor(p, target.Cost(draft.Steps), replaces, draft.Notes); err != nil {
		return store.Proposal{}, err
	}

	id := p.ID
	durability := store.Quick
	if replaces != "" {
		durability = store.Durable // the old plan's approval must not come back
	}
	err = s.Store.Update(durability, func(tx store.Tx) error {
		// A call that was sent twice may have been answered meanwhile.
		earlier, found, err := earlierAnswer(tx.Reader, p)
		if err != nil || found {
			id = earlier.ID
			return err
		}
		if replaces != "" && Runnable(p) {
			if err := s.withdraw(tx, replaces); err != nil {
				return err
			}
		}
		return tx.InsertProposal(p, steps, rejections)
	})
	if err != nil {
		return store.Proposal{}, err
	}
	return s.Get(ctx, id)
}

// withdraw rejects a proposal that is no longer wanted, and gives that an audit row of its own.
func (s Session) withdraw(tx store.Tx, id string) error {
	old, err := tx.Proposal(id)
	if err != nil {
		return err
	}
	if err := s.reject(tx, id); err != nil {
		return err
	}
	entry := s.Begin(s.Entry.Actor, "withdraw")
	entry.Principal = s.Entry.Principal
	s.Entry = &entry
	s.noteProposal(old)
	return s.Append(tx, entry, audit.OK, "")
}

// A proposal that replaces another has a note with that one's id between these.
const (
	replacesPrefix = "It replaces "
	replacesSuffix = ", which is withdrawn."
)

// Replaces returns the id of the proposal that was withdrawn in favour of p, or "".
func Replaces(p store.Proposal) string {
	for _, note := range p.Notes {
		rest, begins := strings.CutPrefix(note, replacesPrefix)
		if id, ends := strings.CutSuffix(rest, replacesSuffix); begins && ends {
			return id
		}
	}
	return ""
}

// notesFor returns Remit's remarks on a new proposal, with those that matter most first.
func (s Session) notesFor(p store.Proposal, cost, replaces string, drafted []string) ([]string, error) {
	notes, err := s.routineNotes(p)
	switch {
	case replaces != "" && Runnable(p):
		notes = append(notes, replacesPrefix+replaces+replacesSuffix)
	case replaces != "":
		notes = append(notes, fmt.Sprintf("%s is not withdrawn, since nothing here was accepted.", replaces))
	}
	if cost != "" {
		notes = append(notes, cost)
	}
	notes = slices.Concat(notes, p.Notes, drafted)
	if more := len(notes) - maxNotes; more > 0 {
		notes = append(notes[:maxNotes], fmt.Sprintf("%d more remarks are left out.", more))
	}
	return notes, err
}

// summarise sets the fields of p that follow from its steps.
func summarise(p *store.Proposal, steps []plan.Step, bodies [][]byte) {
	p.PlanHash = hashOf(*p, bodies)
	p.StepCount = len(steps)
	p.Totals = plan.Total(steps)
	p.KeptBytes = plan.KeptBytes(steps)
	p.ReviewReason = ""
	if p.Routine != "" {
		p.ReviewReason = savesRoutine
	}
	p.Warnings = nil

	warned := 0
	for _, step := range steps {
		if step.ReviewReason != "" && p.ReviewReason == "" {
			p.ReviewReason = fmt.Sprintf("step %d: %s", step.Number, step.ReviewReason)
		}
		if step.Warning == "" {
			continue
		}
		warned++
		if warned <= maxWarnings {
			p.Warnings = append(p.Warnings, fmt.Sprintf("Step %d: %.300s.", step.Number, text.Escape(step.Warning)))
		}
	}
	if more := warned - maxWarnings; more > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The preview has %s.", text.Count(more, "more warning")))
	}
}
