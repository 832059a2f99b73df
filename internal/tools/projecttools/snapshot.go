package projecttools

import (
	"context"
	"encoding/json"
	"errors"
	"math"

	"remit/internal/fault"
	"remit/internal/feature/snapshot"
	"remit/internal/feature/snapshot/mlflow"
	"remit/internal/read/survey"
	"remit/internal/tools"
	"remit/internal/tools/projectview"
	"remit/internal/workspace"
)

type snapshotArgs struct {
	projectview.WorkspaceArgs
	RelPath       string            `json:"rel_path"`
	IncludeGit    bool              `json:"include_git" default:"true"`
	IncludeFS     bool              `json:"include_fs" default:"true"`
	IncludeEnv    bool              `json:"include_env" default:"true" doc:"If the operator has opted in"`
	LargestFiles  int               `json:"largest_files" default:"50" min:"0" max:"1000"`
	MLflowLogging bool              `json:"mlflow_logging" doc:"Log a run to the operator's MLflow server"`
	Experiment    string            `json:"experiment"`
	RunName       string            `json:"run_name"`
	Tags          map[string]string `json:"tags" max:"100"`
}

// How much a snapshot takes of the lists that no argument bounds.
const (
	snapshotCommits = 20
	snapshotFolders = 50
)

// A projectSnapshot is what a snapshot records. It is saved whole as the artifact, and is the main
// part of the reply.
type projectSnapshot struct {
	Format      string                `json:"format"`
	WorkspaceID string                `json:"workspace_id"`
	RelPath     string                `json:"rel_path"`
	GeneratedAt string                `json:"generated_at"`
	Git         *graph                `json:"git,omitempty"`
	FS          *projectview.FileMap  `json:"fs,omitempty"`
	Env         *snapshot.Environment `json:"env,omitempty"`
	Truncated   bool                  `json:"truncated,omitempty"`
}

type snapshotResult struct {
	Snapshot projectSnapshot `json:"snapshot"`
	MLflow   mlflow.Logged   `json:"mlflow,omitzero"`
	projectview.Report
}

// SnapshotOutputs says where a snapshot goes, which only a person may choose.
type SnapshotOutputs struct {
	Save           func(artifact []byte) error // may be nil
	MLflowURI      string                      // overrides the configuration's
	ServerOptional bool                        // having no MLflow server is no cause for a warning
}

// Snapshot returns the snapshot tool, with a person's choice of outputs.
func Snapshot(outputs SnapshotOutputs) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "snapshot",
		Title:       "Snapshot project",
		Toolset:     toolset,
		Effect:      tools.Reports,
		Description: "Record a project's state: git_graph and repo_map in one result, optionally logged to MLflow.",
	}, func(ctx context.Context, call *tools.Call, args snapshotArgs) (snapshotResult, error) {
		w, err := call.Open(ctx, args.ID(), args.RelPath, tools.ForReading)
		if err != nil {
			return snapshotResult{}, err
		}
		taken, err := takeSnapshot(ctx, call, w, args)
		if err != nil {
			return snapshotResult{}, err
		}

		artifact, err := json.MarshalIndent(taken.projectSnapshot, "", "  ")
		artifact = append(artifact, '\n')
		if err == nil && outputs.Save != nil {
			err = outputs.Save(artifact)
		}
		if err != nil {
			return snapshotResult{}, err
		}

		result := snapshotResult{Snapshot: taken.projectSnapshot}
		var mlflowWarnings tools.Notes
		if args.MLflowLogging {
			result.MLflow, mlflowWarnings = logSnapshot(ctx, call, outputs, args, taken.projectSnapshot, artifact)
		}
		result.Report = projectview.NewReport(call, taken.overview.Scanned,
			append(taken.warnings, mlflowWarnings...)...)
		result.Metrics.Serialized = len(artifact)
		if taken.Git != nil {
			result.Metrics.GitMS = taken.Git.gitMS
		}
		return result.fit(w.Limits.PageBytes, taken.overview), nil
	})
}

// A takenSnapshot is a complete snapshot, before it is cut to fit a reply.
type takenSnapshot struct {
	projectSnapshot
	overview survey.Overview // from which FS was made
	warnings tools.Notes
}

func takeSnapshot(
	ctx context.Context, call *tools.Call, w *workspace.Workspace, args snapshotArgs,
) (taken takenSnapshot, err error) {
	start, err := w.Stat(ctx, args.RelPath)
	if err != nil {
		return taken, err
	}
	taken.projectSnapshot = projectSnapshot{
		Format:      snapshot.Format,
		WorkspaceID: w.ID,
		RelPath:     start.Path,
		GeneratedAt: tools.Timestamp(call.Entry.Began),
	}
	if args.IncludeGit {
		g, err := readGraph(ctx, call, w, gitGraphArgs{
			RelPath:      args.RelPath,
			LastCommits:  snapshotCommits,
			AuthorsStats: true,
		})
		switch {
		case errors.Is(ctx.Err(), context.Canceled):
			return taken, ctx.Err()
		case err != nil:
			taken.warnings.Add("Git is left out. " + fault.From(err).Message)
		case !g.Repo:
			taken.warnings.Add("Git is left out. " + g.Note)
		default:
			taken.Git = &g
		}
	}

	if args.IncludeFS {
		taken.overview, err = survey.Map(ctx, w, workspace.Scope{Path: args.RelPath}, survey.MapQuery{
			Folders: snapshotFolders,
			Largest: args.LargestFiles,
		})
		taken.FS = new(projectview.FileMapOf(taken.overview, math.MaxInt))
		taken.Truncated = taken.overview.TimedOut
		taken.warnings = append(taken.warnings, projectview.OverviewWarnings(taken.overview)...)
	}

	if args.IncludeEnv {
		taken.Env = snapshot.Describe()
	}
	return taken, err
}

// fit shrinks r to budget bytes: first by dropping largest_files, and then by cutting every list to
// the same length.
func (r snapshotResult) fit(budget int, overview survey.Overview) snapshotResult {
	if tools.EncodedSize(r) <= budget {
		return r
	}
	r.Snapshot.Truncated = true
	overview.Largest = nil
	r.Warnings = append(r.Warnings, "The snapshot is too large for a reply, "+
		"so largest_files is dropped and other lists may be cut. Ask for fewer, or a smaller rel_path.")
	longest := max(len(overview.Folders), len(overview.Extensions), len(overview.Languages))
	if r.Snapshot.Git != nil {
		longest = max(longest, r.Snapshot.Git.longest())
	}

	return tools.Fit(budget, longest, func(n int) snapshotResult {
		cut := r
		if g := r.Snapshot.Git; g != nil {
			cut.Snapshot.Git = new(g.first(n))
		}
		if r.Snapshot.FS != nil {
			cut.Snapshot.FS = new(projectview.FileMapOf(overview, n))
		}
		return cut
	})
}
