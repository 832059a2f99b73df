package files

import (
	"cmp"
	"context"
	"strings"

	"remit/internal/document/extract"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/workspace"
)

// A workspace can be read as a tree of files, and yet be changed by steps of its own, as mail is. This file holds
// what such a kind needs of this package.

// A Planner is the backend of a workspace that makes its own plans from a caller's operations.
type Planner interface {
	Propose(
		ctx context.Context, session engine.LimitedSession, w *workspace.Workspace, request Request,
	) (store.Proposal, error)
}

// The operations that only mail has.
const (
	Mark       Op = "mark"
	WriteDraft Op = "draft"
)

// OnlyInMail reports whether no workspace of files has the operation.
func (op Op) OnlyInMail() bool { return op == Mark || op == WriteDraft }

// JoinList lets a draft's recipients be given as a list.
func (o *Operation) JoinList(field string, items []string) (joined string, ok bool) {
	return strings.Join(items, ", "), o.Op == WriteDraft && field == "to"
}

func errNotFiles(w *workspace.Workspace) error {
	return fault.New(fault.InvalidArgument,
		"Workspace %q holds %s, where no file can be put or changed. Choose a folder.", w.ID, w.Declared().Kind)
}

// A Receiver drafts the steps that save, in workspaces of files, the members of what a Planner's workspace holds.
// Its target is the host of that one's: see engine.Guest.
type Receiver struct {
	target  *target
	drafter *drafter
}

// OpenReceiver opens some writable workspaces, at least one. Closing its Target closes them.
func OpenReceiver(ctx context.Context, set workspace.Set, ids []string) (r *Receiver, err error) {
	var all []*workspace.Workspace
	defer func() {
		for i := 0; err != nil && i < len(all); i++ {
			all[i].Close()
		}
	}()
	for _, id := range ids {
		w, err := set.Open(ctx, id, true)
		if err != nil {
			return nil, err
		}
		all = append(all, w)
	}
	t, err := newTarget(set.Blobs(), all...)
	return &Receiver{target: t}, err
}

// Target returns the receiver's workspaces, as the engine uses them.
func (r *Receiver) Target() engine.Target { return r.target }

// Begin starts on the proposal with an id. The caller then calls End.
func (r *Receiver) Begin(id string, session engine.LimitedSession, request Request) {
	r.drafter = request.newDrafter(r.target, id, session.Now())
	for _, c := range r.drafter.all {
		c.name = c.workspace.ID // even if there is only one, since the plan has the Planner's workspace too
	}
}

// Unpack drafts the extract operation at index, whose path lies in from. origin says what is there, for a person.
// It returns the numbers of the steps that save its members, and whether no member is left unsaved. It returns
// an error only if the whole plan should stop.
func (r *Receiver) Unpack(
	ctx context.Context, index int, op Operation, from *workspace.Workspace, origin string,
) (steps []int, whole bool, err error) {
	d := r.drafter.within(op.ToWorkspace)
	earlier, rejected := len(d.Steps), len(d.Rejected)
	u := unpacking{drafter: d, op: resolvedOperation{Operation: op, index: index}, origin: origin}
	if err := d.recordRejection(index, op.Summary, u.receive(ctx, from)); err != nil {
		return nil, false, err
	}
	whole = u.empty || len(d.Rejected) == rejected && len(d.skipped) == 0
	d.noteSkipped(index)
	return d.numbersAfter(earlier), whole, nil
}

func (u *unpacking) receive(ctx context.Context, from *workspace.Workspace) error {
	op := u.op.Operation
	if err := cmp.Or(op.checkFields(), u.tree.CheckGiven(ctx, op.To, true)); err != nil {
		return err
	}
	opened, place, err := from.Open(ctx, op.Path)
	if err != nil {
		return err
	}
	file, err := extract.NewFile(opened, place.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	u.op.place, u.denied = place, from.MemberJudge(place.Path)
	if !from.Rules().IsReadable(place.Path) && u.tree.IsReadable(op.To) {
		u.reviewReason = exposesContent
	}
	return u.unpack(ctx, file)
}

// End returns all that has been drafted. Its steps are numbered from 1.
func (r *Receiver) End() (plan.Draft, error) { return r.drafter.Draft, r.drafter.newBlobs.Close() }
