package scaffold

import (
	"context"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/target/files"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// What becomes of a file.
const (
	Create    = "create"
	Overwrite = "overwrite"
	Skip      = "skip"
)

// Planned says what becomes of one file.
type Planned struct {
	Op   string `json:"op"`
	Path string `json:"path"`
}

// A Layout is a template's files as they would lie in a workspace.
type Layout struct {
	Planned []Planned
	Writes  []files.Operation // for those that are not skipped
	Bytes   int               // in Writes
}

// NewLayout places files in the folder target, which need not exist. It changes nothing.
func NewLayout(
	ctx context.Context, w *workspace.Workspace, target string, rendered []File, overwrite bool,
) (Layout, error) {
	folder, err := w.Stat(ctx, target)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return Layout{}, err
	}
	if err == nil && folder.Info.Kind != tree.Folder {
		return Layout{}, fault.New(fault.InvalidArgument, "%q is not a folder. Choose another target_rel.",
			folder.Asked)
	}
	var layout Layout
	for _, file := range rendered {
		planned := Planned{Op: Create, Path: tree.Join(folder.Asked, file.Path)}
		_, err := w.Stat(ctx, planned.Path)
		switch {
		case err == nil && overwrite:
			planned.Op = Overwrite
		case err == nil:
			planned.Op = Skip
		case !fault.Is(err, fault.NotFound):
			return Layout{}, err
		}
		layout.Planned = append(layout.Planned, planned)
		if planned.Op != Skip {
			layout.Bytes += len(file.Content)
			layout.Writes = append(layout.Writes, files.Operation{Op: files.Write, Path: planned.Path,
				Content: &file.Content, Overwrite: planned.Op == Overwrite, Executable: file.Executable})
		}
	}
	return layout, nil
}

// Propose stores the plan for a layout. Part of a project is of no use, so one
// rejected file withdraws the whole.
func (l Layout) Propose(
	ctx context.Context, session engine.LimitedSession, w *workspace.Workspace, notes []string,
) (store.Proposal, error) {
	p, err := files.Propose(ctx, session, w, files.Request{
		Request: engine.Request{Kind: "scaffold", Notes: notes},
		Ops:     l.Writes,
	})
	if err != nil || p.RejectedCount == 0 {
		return p, err
	}
	if err := session.Withdraw(ctx); err != nil {
		return p, err
	}
	rejected, err := session.RejectionsOf(p.ID, 0, 1)
	if err != nil {
		return p, err
	}
	return p, fault.New(fault.PlanRejected,
		"Nothing was written, because %s was rejected (%s): %s Or leave the file out with select.",
		rejected[0].Summary, rejected[0].Reason, rejected[0].Detail)
}
