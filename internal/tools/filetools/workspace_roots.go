package filetools

import (
	"context"
	"slices"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
)

type rootsResult struct {
	Workspaces []root `json:"workspaces"`
	Next       string `json:"next,omitempty"`
}

type root struct {
	ID          string        `json:"id"`
	Kind        policy.Kind   `json:"kind"`
	Description string        `json:"description,omitempty"`
	Available   bool          `json:"available"`
	Writes      policy.Writes `json:"writes"`
	Tasks       []string      `json:"tasks"`
	Interrupted []string      `json:"interrupted,omitempty"`
	Note        string        `json:"note,omitempty"`
}

func workspaceRoots() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:         "workspace_roots",
		Title:        "List workspaces",
		AlwaysListed: true,
		Description: "List your workspaces and whether each takes changes. With several, pass an id as `workspace` " +
			"to other tools.",
	}, func(ctx context.Context, call *tools.Call, _ struct{}) (rootsResult, error) {
		interrupted, err := call.List(ctx, store.Interrupted)
		if err != nil {
			return rootsResult{}, err
		}
		roots := tools.Map(call.Workspaces.Served, func(declared policy.Workspace) root {
			return describeRoot(ctx, call, declared, interrupted)
		})
		for _, asked := range call.Workspaces.Undeclared {
			roots = append(roots, root{
				ID:     asked.ID,
				Kind:   asked.Kind,
				Writes: policy.WritesOff,
				Tasks:  []string{},
				Note:   tools.ForTeam(asked.Note, call.Page),
			})
		}
		result := rootsResult{Workspaces: roots}
		if lacksSome := len(roots) == 0 || len(call.Workspaces.Undeclared) > 0; lacksSome && call.Page.CanOpen() {
			result.Next = "A folder is served once the person has added it. " + tools.FoldersAdvice
		}
		return result, nil
	})
}

// describeRoot describes one served workspace, and checks that it can be opened.
func describeRoot(ctx context.Context, call *tools.Call, declared policy.Workspace, interrupted []store.Proposal) root {
	r := root{
		ID:          declared.ID,
		Kind:        declared.Kind,
		Description: declared.Description,
		Writes:      declared.Writes,
		Tasks:       tools.OrEmpty(declared.Tasks),
	}

	isHidden := func(id string) bool {
		return !slices.ContainsFunc(call.Workspaces.Served, func(w policy.Workspace) bool { return w.ID == id })
	}
	for _, p := range interrupted {
		if p.Workspace == declared.ID && !slices.ContainsFunc(p.WorkspaceIDs(), isHidden) {
			r.Interrupted = append(r.Interrupted, p.ID)
		}
	}
	var note tools.Notes
	if err := call.Workspaces.Check(ctx, declared.ID); err != nil {
		note = append(note, fault.From(err).Message)
	} else {
		r.Available = true
	}

	note.AddIf(r.Available && r.Writes == policy.WritesOff, "Read-only. To allow changes, a person sets `writes: "+
		"review` in config.yaml and runs `remit trust`.")
	note.AddIf(len(r.Interrupted) > 0 && call.Page.IsPublic(),
		"An interrupted plan can be finished with apply_proposal or reversed with propose_undo.")
	note.AddIf(len(r.Interrupted) > 0 && !call.Page.IsPublic(),
		"An interrupted plan can be finished with `remit apply ID` or reversed with `remit undo ID`.")
	r.Note = tools.ForTeam(note.String(), call.Page)
	return r
}
