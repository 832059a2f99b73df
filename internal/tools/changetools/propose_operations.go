package changetools

import (
	"context"

	"remit/internal/document/extract"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

type proposeArgs struct {
	tools.WorkspaceArg
	Ops            []files.Operation `json:"ops" required:"true" min:"1"`
	Note           string            `json:"note" doc:"Why, for the person"`
	IdempotencyKey string            `json:"idempotency_key"`
	Replaces       string            `json:"replaces" doc:"A pending plan to withdraw"`
	SaveAs         string            `json:"save_as" doc:"Name of a routine to repeat these moves and trashings"`
	Every          string            `json:"every" doc:"How often it runs, such as 7d"`
}

// ProposeOperations is the name of the tool that plans changes to files.
const ProposeOperations = "propose_operations"

const onDrive = "On Drive, ids also work: create_folder(ref: #name, name, parent_id), " +
	"move(file_id, new_parent_id: an id or ref), rename or trash(file_id)."

func proposeOperations(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        ProposeOperations,
		Title:       "Plan changes",
		NeedsWrites: true,
		Description: "Plan file changes, all in one call; nothing changes until apply_proposal. " +
			"Ops run in order, making missing folders: " +
			"create_folder(path), move or copy(path, to: a new path, or a folder ending in /), " +
			"rename(path, new_name), " +
			"move_matching(glob, to: a folder that may hold {ext}, {year} {month} {day} by time modified, " +
			"{taken_year} {taken_month} {taken_day} by a photo's date taken; path, recursive, older_than), " +
			"write(path, content: Markdown for a .docx, or values for an .xlsx; overwrite), " +
			"edit(path: text or a .docx, old_text: unique unless all, new_text; regex, glob, recursive), " +
			"set_cells(path: an .xlsx, sheet, range, values, formulas), " +
			"trash(path; glob, older_than; kept, freeing no space, until a person prunes), " +
			"extract(path: an archive or mail, to: a folder, member), archive(paths, to: a .zip), " +
			"make_pdf(paths: PDFs and pictures, pages, rotate, to). " + onDrive,
		Effect: tools.Proposes,
	}, func(ctx context.Context, call *tools.Call, args proposeArgs) (proposalview.Proposal, error) {
		access := tools.Access(files.ChangesOwnWorkspace(args.Ops, args.Workspace))
		w, err := call.Open(ctx, args.Workspace, "", access)
		if err != nil {
			return proposalview.Proposal{}, err
		}
		if max(len(args.Note), len(args.IdempotencyKey)) > proposalview.MaxNoteBytes {
			return proposalview.Proposal{}, fault.New(fault.InvalidArgument,
				"note and idempotency_key take at most %d bytes each. Shorten them.", proposalview.MaxNoteBytes)
		}

		if files.TakesLong(args.Ops) {
			ctx = call.LiftDeadline()
		}

		asked := proposeArgs{Ops: args.Ops, SaveAs: args.SaveAs, Every: args.Every}
		idempotency, err := engine.NewIdempotency(args.IdempotencyKey, asked)
		if err != nil {
			return proposalview.Proposal{}, err
		}
		p, err := files.Propose(ctx, call.LimitedSession, w, files.Request{
			Request: engine.Request{
				Kind:        files.ProposalKind,
				Note:        args.Note,
				Idempotency: idempotency,
				Replaces:    args.Replaces,
			},
			Ops:       args.Ops,
			SaveAs:    files.SaveAs{Name: args.SaveAs, Every: args.Every},
			Documents: documents,
			Progress:  call.Progress,
		})
		if err != nil {
			return proposalview.Proposal{}, err
		}
		return proposalview.Page(ctx, call, p, 0, 0)
	})
}
