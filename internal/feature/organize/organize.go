// Package organize decides where a folder's loose files belong, with one of two
// engines, and compiles the answer to operations that are validated like any
// others. It reads through a governed workspace, and writes nothing.
package organize

import (
	"context"
	"slices"

	"remit/internal/audit"
	"remit/internal/document/extract"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/target/files"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

const (
	proposalKind    = "organization"
	maxInstructions = 4096 // bytes
)

// An Organizer remembers an engine's work between calls, so that a repeat
// carries on. It is safe for concurrent use.
type Organizer struct {
	Documents *extract.Service

	answers answerCache
}

func usesModel(settings policy.Organizer) bool { return settings.Engine == "claude" }

func (o *Organizer) sorter(settings policy.Organizer) (sorter, error) {
	if usesModel(settings) {
		return newClaude(settings, &o.answers)
	}
	return rulesEngine{own: prepareCategories(settings.Categories)}, nil
}

// A Query says which folder to organise, and how.
type Query struct {
	Path         string
	Instructions string
	MaxFiles     int // 0 for all
	// To, if set, is where the files are filed, in place of the folder that they are in.
	To *Destination
	// Copies is groups of identical files, by path. Of the loose files in each,
	// the first is organised and the others are trashed.
	Copies [][]string
	// Entry, if set, is told of each local file whose text is sent to a model.
	Entry *audit.Entry
}

// Organize returns the plan to propose for a folder. Apart from trashing
// Copies, it only moves the folder's loose files into folders beneath it, or beneath To.
func (o *Organizer) Organize(
	ctx context.Context, w *workspace.Workspace, settings policy.Organizer, query Query,
) (files.Request, error) {
	request := files.Request{Request: engine.Request{Kind: proposalKind}}
	if len(query.Instructions) > maxInstructions {
		return request, fault.New(fault.InvalidArgument,
			"Instructions take at most %d bytes. Shorten them.", maxInstructions)
	}
	chosen, err := o.sorter(settings)
	if err != nil {
		return request, err
	}
	loose, err := gather(ctx, w, query.Path)
	if err != nil {
		return request, err
	}
	to := Destination{Workspace: w, Path: loose.path}
	if query.To != nil {
		if to, err = query.To.resolve(ctx, w); err != nil {
			return request, err
		}
	}

	request.Ops = loose.trash(query.Copies)
	loose.limit(query.MaxFiles)
	if len(loose.files) > w.Limits.MaxSteps {
		return request, fault.New(fault.LimitExceeded, "The folder has %s, and a plan at most %d steps. "+
			"Pass max_files, or have the operator raise limits.max_steps.",
			text.Count(len(loose.files), "loose file"), w.Limits.MaxSteps)
	}
	request.Notes = loose.notes
	if len(loose.files) == 0 {
		return request, nil
	}

	job, err := loose.job(ctx, w, to, o.Documents.WithLimits(w.Limits), query.Instructions)
	if err != nil {
		return request, err
	}
	if query.Entry != nil && usesModel(settings) && !w.Features().Remote {
		for _, file := range job.Files {
			if file.Sample != "" {
				query.Entry.Sent = append(query.Entry.Sent, tree.Join(loose.path, file.Name))
			}
		}
	}

	arrangement, err := chosen.Arrange(ctx, job)
	if err != nil {
		return request, err
	}
	moves := compile(ctx, files.TreeOf(to.Workspace), loose.path, to.Path, job.Files, arrangement.Folders)
	if query.To != nil {
		moves = to.direct(ctx, w, loose, moves)
	}
	request.Ops = append(request.Ops, moves...)
	request.Notes = slices.Concat(arrangement.Notes, loose.notes)
	return request, nil
}
