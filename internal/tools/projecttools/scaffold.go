package projecttools

import (
	"context"

	"remit/internal/fault"
	"remit/internal/feature/scaffold"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
	"remit/internal/tools/proposalview"
)

type scaffoldArgs struct {
	projectview.WorkspaceArgs
	TargetRel  string `json:"target_rel" required:"true" doc:"The folder to fill, made if missing"`
	TemplateID string `json:"template_id"`
	InlineSpec struct {
		Files []scaffold.File `json:"files" required:"true" min:"1"`
	} `json:"inline_spec"`
	Vars      map[string]string `json:"vars"`
	Select    []string          `json:"select" doc:"Only these files: paths or globs"`
	Overwrite bool              `json:"overwrite" doc:"Otherwise existing files are skipped"`
	DryRun    bool              `json:"dry_run" default:"true"`
}

// ScaffoldResult is the result of the scaffold tool.
type ScaffoldResult struct {
	Planned    []scaffold.Planned `json:"planned"`
	Truncated  bool               `json:"truncated,omitempty"`
	Stats      scaffoldStats      `json:"stats"`
	ProposalID string             `json:"proposal_id"` // empty if every file is skipped
	Next       string             `json:"next"`
	projectview.Report
}

type scaffoldStats struct {
	FilesPlanned int  `json:"files_planned"`
	FilesWritten int  `json:"files_written"`
	BytesWritten int  `json:"bytes_written"`
	DryRun       bool `json:"dry_run"`
}

func scaffoldTool(templates scaffold.Library) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "scaffold",
		Title:       "Plan project from template",
		Kinds:       []policy.Kind{policy.Local},
		NeedsWrites: true,
		Description: "Propose a project's files from template_id or inline_spec, with {{ name }} filled from vars; " +
			"dry_run false also applies it, like apply_proposal. " +
			"Built in: pyproject_min and python_cli_min (project_name, package_name?, description?), " +
			"notebook_lab (title?), readme_license (project_name, owner?, year?), go_cli (module).",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args scaffoldArgs) (ScaffoldResult, error) {
		return runScaffold(ctx, call, templates, args)
	})
}

func runScaffold(
	ctx context.Context, call *tools.Call, templates scaffold.Library, args scaffoldArgs,
) (ScaffoldResult, error) {
	w, err := call.Open(ctx, args.ID(), args.TargetRel, tools.ForWriting)
	if err != nil {
		return ScaffoldResult{}, err
	}
	template, err := args.template(templates)
	if err != nil {
		return ScaffoldResult{}, err
	}

	files, warnings, err := template.Render(scaffold.Options{
		Vars:      args.Vars,
		Select:    args.Select,
		Now:       call.Now(),
		FileBytes: w.Limits.MaxWriteBytes,
	})
	if err != nil {
		return ScaffoldResult{}, err
	}

	layout, err := scaffold.NewLayout(ctx, w, args.TargetRel, files, args.Overwrite)
	if err != nil {
		return ScaffoldResult{}, err
	}
	result := ScaffoldResult{
		Stats: scaffoldStats{FilesPlanned: len(files), DryRun: args.DryRun},
		Next:  "Every file exists already. Set overwrite to replace them.",
	}
	if len(layout.Writes) > 0 {
		p, err := layout.Propose(ctx, call.LimitedSession, w, warnings)
		if err == nil && !args.DryRun {
			p, err = applyOrFail(ctx, call, p.ID)
		}
		if err != nil {
			return ScaffoldResult{}, err
		}
		if p.Status == store.Applied {
			result.Stats.FilesWritten = len(layout.Writes)
			result.Stats.BytesWritten = layout.Bytes
		}
		result.ProposalID = p.ID
		result.Next, err = proposalview.NextAction(ctx, call, p)
		if err != nil {
			return ScaffoldResult{}, err
		}
	}

	result.Report = projectview.NewReport(call, 0, warnings...)
	return tools.Fit(call.Limits().PageBytes, len(files), func(n int) ScaffoldResult {
		result.Planned = layout.Planned[:n]
		result.Truncated = n < len(files)
		return result
	}), nil
}

func (args scaffoldArgs) template(library scaffold.Library) (scaffold.Template, error) {
	switch {
	case args.InlineSpec.Files == nil:
		return library.Find(args.TemplateID)
	case args.TemplateID != "":
		return scaffold.Template{}, fault.New(fault.InvalidArgument,
			"Both template_id and inline_spec were given. Leave one out.")
	}
	return scaffold.Inline(args.InlineSpec.Files, args.Vars), nil
}

// applyOrFail applies a proposal, and returns an error if one of its steps fails.
func applyOrFail(ctx context.Context, call *tools.Call, id string) (store.Proposal, error) {
	outcome, err := call.Apply(ctx, id, nil)
	if err == nil && outcome.Status != store.Applied && outcome.Status != store.Applying {
		err = fault.New(fault.WorkspaceUnavailable,
			"%s is %s. %s See `%s`.", id, outcome.Status, outcome.Failure, call.Command("show", id))
	}
	return outcome.Proposal, err
}
