package change

import (
	"context"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
)

// Untold returns the steps of which only a person can say whether they ran.
func (p Plan) Untold() (steps []plan.Step) {
	for _, step := range p.Steps {
		if p.Journal[step.Number].State == store.Untold {
			steps = append(steps, step)
		}
	}
	return steps
}

// settled fails while a step of the plan may or may not be in effect.
func (p Plan) settled() error {
	for _, step := range p.Steps {
		switch p.Journal[step.Number].State {
		case store.Started, store.Reverting:
			return fault.New(fault.WorkspaceUnavailable, "Remit cannot yet tell whether step %d of %s ran. Try again when its workspace can be reached.", step.Number, p.ID)
		case store.Untold:
			return fault.New(fault.ApprovalRequired, "Remit cannot tell whether step %d of %s ran, and will not risk making it twice. "+
				"A person must look, and say so with `remit settle %s`.", step.Number, p.ID, p.ID)
		default:
		}
	}
	return nil
}

// Settle records a person's word on whether a plan's Untold steps ran. The plan
// is then applied if nothing else remains, and otherwise still interrupted.
func (c Caller) Settle(ctx context.Context, id string, ran bool) error {
	p, w, release, err := c.hold(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	r := &run{Engine: c.Engine, w: w}
	if r.Plan, err = c.Load(p); err != nil {
		return err
	}
	for _, step := range r.Untold() {
		r.advance(&r.unlogged, step, store.Started, ran)
	}
	status := store.Interrupted
	if len(r.Remaining()) == 0 {
		status = store.Applied
	}
	return r.log(func(tx store.Tx) error { return r.conclude(tx, id, status, "") })
}
