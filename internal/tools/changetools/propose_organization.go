package changetools

import (
	"cmp"
	"context"

	"remit/internal/feature/organize"
	"remit/internal/target/files"
	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

type organizationArgs struct {
	tools.FolderArgs
	Instructions string `json:"instructions"`
	MaxFiles     int    `json:"max_files" min:"1"`
	ToWorkspace  string `json:"to_workspace"`
	To           string `json:"to"`
}

func proposeOrganization(organizer *organize.Organizer) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "propose_organization",
		Title:       "Plan tidying",
		NeedsWrites: true,
		Description: "Plan tidying a folder, with no need to list it: sorts its loose files into existing or new " +
			"subfolders, its own or those of the folder to (in to_workspace). Then apply_proposal.",
		Effect: tools.Proposes,
	}, func(ctx context.Context, call *tools.Call, args organizationArgs) (proposalview.Proposal, error) {
		w, path, err := call.OpenFolder(ctx, args.FolderArgs, tools.ForWriting)
		if err != nil {
			return proposalview.Proposal{}, err
		}
		query := organize.Query{Path: path, Instructions: args.Instructions, MaxFiles: args.MaxFiles, Entry: call.Entry}
		if args.ToWorkspace != "" || args.To != "" {
			// Not call.Open, since the audit entry names the folder that is organised.
			other, err := call.Workspaces.Open(ctx, cmp.Or(args.ToWorkspace, w.ID), true)
			if err != nil {
				return proposalview.Proposal{}, err
			}
			defer other.Close()
			query.To = &organize.Destination{Workspace: other, Path: args.To}
		}
		request, err := organizer.Organize(ctx, w, call.Workspaces.Policy.Organizer, query)
		if err != nil {
			return proposalview.Proposal{}, err
		}

		p, err := files.Propose(ctx, call.LimitedSession, w, request)
		if err != nil {
			return proposalview.Proposal{}, err
		}
		page, err := proposalview.Page(ctx, call, p, 0, 0)
		if len(request.Ops) == 0 {
			page.Next = "There is nothing to move, and so nothing to apply."
			if note := call.VisibilityNote(w); note != "" {
				page.Next += " " + note
			}
		}
		return page, err
	})
}
