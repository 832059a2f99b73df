package change

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/workspace"
)

// The kinds of proposal.
const (
	KindOperations = "operations"
	KindUndo       = "undo"
)

// A Request asks for a proposal.
type Request struct {
	Kind           string
	Ops            []plan.Operation
	Note           string   // the assistant's own words
	Notes          []string // Remit's
	IdempotencyKey string
}

// Propose validates operations and stores the plan that they make. It changes
// nothing in the workspace.
func (c Caller) Propose(ctx context.Context, w *workspace.Workspace, request Request) (store.Proposal, error) {
	return c.propose(w, request, func(id string) (plan.Draft, error) {
		if len(request.Ops) > w.Limits.MaxSteps {
			return plan.Draft{}, fault.New(fault.LimitExceeded, "There are more than %d operations (limits.max_steps). Split them into smaller plans.", w.Limits.MaxSteps)
		}
		return w.Build(ctx, id+"/", request.Ops)
	})
}

// ProposeStep stores a plan of one step on a spreadsheet, which draft makes unless
// the request has been answered before.
func (c Caller) ProposeStep(workspaceID string, request Request, draft func() (plan.Step, error)) (store.Proposal, error) {
	w, err := c.Workspaces.OpenTarget(workspaceID, true)
	if err != nil {
		return store.Proposal{}, err
	}
	defer w.Close()
	return c.propose(w, request, func(string) (plan.Draft, error) {
		step, err := draft()
		return plan.Draft{Steps: []plan.Step{step}}, err
	})
}

func (c Caller) propose(w workspace.Target, request Request, build func(id string) (plan.Draft, error)) (store.Proposal, error) {
	if earlier, found, err := c.Store.ProposalByKey(w.Declared().ID, request.IdempotencyKey); err != nil {
		return earlier, err
	} else if found {
		return c.Get(earlier.ID)
	}
	p := c.blank(w, request.Kind)
	p.Note, p.Notes, p.IdempotencyKey = request.Note, request.Notes, request.IdempotencyKey
	draft, err := build(p.ID)
	if err != nil {
		return p, err
	}
	return c.save(w, p, draft)
}

// ProposeUndo stores the plan that reverses what a proposal did. If an earlier
// undo of it was interrupted, that one is returned, to be finished.
func (c Caller) ProposeUndo(ctx context.Context, id string) (store.Proposal, error) {
	original, err := c.Get(id)
	if err != nil {
		return original, err
	}
	c.Entry.Target = id
	if !Undoable(original) {
		return original, fault.New(fault.ProposalNotPending, "%s is %s, so there is nothing to undo. Only an applied or interrupted plan can be.", id, original.Status)
	}
	w, err := c.open(original, true)
	if err != nil {
		return original, err
	}
	defer w.Close()
	chain, err := c.Store.Chain(original.Origin)
	if err != nil {
		return original, err
	}
	for _, other := range chain {
		if other.Undoes == id && (other.Status == store.Applying || other.Status == store.Interrupted) {
			return c.Get(other.ID)
		}
	}
	loaded, err := c.Load(original)
	if err == nil {
		err = loaded.settled()
	}
	if err != nil {
		return original, err
	}
	p := c.blank(w, KindUndo)
	p.Undoes, p.Origin = id, original.Origin
	draft, err := w.Undo(ctx, p.Origin+"/"+p.ID+"-", loaded.InEffect())
	if err != nil {
		return p, err
	}
	return c.save(w, p, draft)
}

// open opens the workspace that a proposal was made for.
func (c Caller) open(p store.Proposal, write bool) (workspace.Target, error) {
	w, err := c.Workspaces.OpenTarget(p.Workspace, write)
	if err == nil && w.Identity() != p.Identity {
		w.Close()
		return nil, fault.New(fault.PlanStale, "Workspace %q is no longer the folder that %s was made for. Point it back there, or propose again.", p.Workspace, p.ID)
	}
	return w, err
}

func (e *Engine) blank(w workspace.Target, kind string) store.Proposal {
	var random [6]byte
	rand.Read(random[:])
	id := "prop_" + hex.EncodeToString(random[:])
	return store.Proposal{ID: id, Origin: id, Workspace: w.Declared().ID, Identity: w.Identity(), Kind: kind, Status: store.Pending, CreatedAt: e.Now()}
}

// maxNotes bounds a proposal's remarks, which come with every page of it.
const maxNotes = 10

func (c Caller) save(w workspace.Target, p store.Proposal, draft plan.Draft) (store.Proposal, error) {
	steps, bodies := make([]store.Step, len(draft.Steps)), make([][]byte, len(draft.Steps))
	for i, step := range draft.Steps {
		body, err := step.Encode()
		if err != nil {
			return p, err
		}
		steps[i], bodies[i] = store.Step{Number: step.Number, Undoes: step.Undoes, Body: body}, body
	}
	rejections := make([][]byte, len(draft.Rejected))
	c.Entry.Rejections = map[string]int{}
	for i, rejected := range draft.Rejected {
		rejections[i], _ = json.Marshal(rejected) // strings and a number always encode
		c.Entry.Rejections[string(rejected.Reason)]++
	}
	describe(&p, draft.Steps, bodies)
	if cost := w.Cost(draft.Steps); cost != "" {
		p.Notes = append([]string{cost}, p.Notes...)
	}
	if p.Notes = append(p.Notes, draft.Notes...); len(p.Notes) > maxNotes {
		p.Notes = append(p.Notes[:maxNotes], fmt.Sprintf("%d more remarks are left out.", len(p.Notes)-maxNotes))
	}

	err := c.Store.Update(store.Quick, func(tx store.Tx) error {
		// A call that was sent twice may have been answered meanwhile.
		earlier, found, err := tx.ProposalByKey(p.Workspace, p.IdempotencyKey)
		if err != nil || found {
			p = earlier
			return err
		}
		return tx.InsertProposal(p, steps, rejections)
	})
	if err != nil {
		return p, err
	}
	return c.Get(p.ID)
}

// describe sets the fields of p that follow from its steps.
func describe(p *store.Proposal, steps []plan.Step, bodies [][]byte) {
	p.PlanHash, p.StepCount, p.Totals = plan.Hash(p.Workspace, p.Identity, bodies), len(steps), plan.Total(steps)
	p.Hold = ""
	for _, step := range steps {
		if step.Hold != "" {
			p.Hold = fmt.Sprintf("step %d: %s", step.Number, step.Hold)
			break
		}
	}
}
