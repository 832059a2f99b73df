package projecttools

import (
	"context"
	"errors"

	"remit/internal/policy"
	"remit/internal/read/git"
	"remit/internal/tools"
	"remit/internal/tools/gitview"
	"remit/internal/tools/projectview"
	"remit/internal/workspace"
)

type gitGraphArgs struct {
	projectview.WorkspaceArgs
	RelPath      string `json:"rel_path"`
	LastCommits  int    `json:"last_commits" default:"20" min:"0" max:"200"`
	WithFiles    bool   `json:"with_files"`
	AuthorsStats bool   `json:"authors_stats" default:"true"`
}

// A graph sums up a repository. Outside one it has empty lists and a note.
type graph struct {
	gitview.Repository
	Branches    []graphBranch `json:"branches"`
	LastCommits []graphCommit `json:"last_commits"`
	Authors     []git.Author  `json:"authors"`

	gitMS int64 // for metrics.git_cmd_ms
}

type graphBranch struct {
	Name      string `json:"name"`
	IsCurrent bool   `json:"is_current"`
	Ahead     *int   `json:"ahead,omitempty"`
	Behind    *int   `json:"behind,omitempty"`
	Commit    string `json:"commit"`
}

type graphCommit struct {
	Hash       string          `json:"hash"`
	Author     string          `json:"author"`
	Email      string          `json:"email"`
	Date       string          `json:"date"`
	Message    string          `json:"message"`
	Files      []git.FileCount `json:"files,omitzero"`
	TotalFiles int             `json:"total_files,omitempty"`
}

type gitGraphResult struct {
	graph
	projectview.Report
}

func gitGraph() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "git_graph",
		Title:       "Git overview",
		Kinds:       []policy.Kind{policy.Local},
		Description: "Sum up a Git repository: its branches, latest commits and authors.",
	}, func(ctx context.Context, call *tools.Call, args gitGraphArgs) (gitGraphResult, error) {
		w, err := call.Open(ctx, args.ID(), args.RelPath, tools.ForReading)
		if err != nil {
			return gitGraphResult{}, err
		}
		g, err := readGraph(ctx, call, w, args)
		if err != nil {
			return gitGraphResult{}, err
		}
		report := projectview.NewReport(call, 0)
		report.Metrics.GitMS = g.gitMS
		return tools.Fit(w.Limits.PageBytes, g.longest(), func(n int) gitGraphResult {
			result := gitGraphResult{graph: g.first(n), Report: report}
			if n < g.longest() {
				result.Warnings = []string{"The longer lists are cut to fit a reply. " +
					"Ask for fewer last_commits, or use git_log and git_show."}
			}
			return result
		}), nil
	})
}

// readGraph reads the repository that holds args.RelPath. The caller fits the result to a page.
func readGraph(ctx context.Context, call *tools.Call, w *workspace.Workspace, args gitGraphArgs) (graph, error) {
	g := graph{Branches: []graphBranch{}, LastCommits: []graphCommit{}, Authors: []git.Author{}}
	repo, err := git.Open(ctx, w, args.RelPath)
	if absent, ok := errors.AsType[git.Absent](err); ok {
		g.Note = absent.Error()
		return g, nil
	}
	if err != nil {
		return g, err
	}

	branches, err := repo.Branches(ctx)
	if err != nil {
		return g, err
	}
	commits, err := repo.Log(ctx, git.LogQuery{
		Limit:     min(args.LastCommits, call.Limits().GitLastCommits),
		WithFiles: args.WithFiles,
	})
	if err == nil && args.AuthorsStats {
		g.Authors, err = repo.Authors(ctx)
	}

	g.Branches = tools.Map(branches, func(b git.Branch) graphBranch {
		return graphBranch{
			Name:      b.Name,
			IsCurrent: b.Current,
			Ahead:     b.Ahead,
			Behind:    b.Behind,
			Commit:    b.Head,
		}
	})

	g.LastCommits = tools.Map(commits, func(c git.Commit) graphCommit {
		if args.WithFiles {
			c.Files = tools.OrEmpty(c.Files)
		}
		return graphCommit{
			Hash:       c.ID,
			Author:     gitview.Shorten(c.Author),
			Email:      gitview.Shorten(c.Email),
			Date:       tools.Timestamp(c.Date),
			Message:    gitview.Shorten(c.Message),
			Files:      c.Files,
			TotalFiles: len(c.Files),
		}
	})
	g.Repository = gitview.Describe(repo)
	g.gitMS = repo.Spent.Milliseconds()
	return g, err
}

// longest returns the length of the longest list, at any depth.
func (g graph) longest() int {
	n := max(len(g.Branches), len(g.LastCommits), len(g.Authors))
	for _, c := range g.LastCommits {
		n = max(n, len(c.Files))
	}
	return n
}

// first returns g with up to n items in each list.
func (g graph) first(n int) graph {
	g.Branches = tools.First(g.Branches, n)
	g.Authors = tools.First(g.Authors, n)
	g.LastCommits = tools.Map(tools.First(g.LastCommits, n), func(c graphCommit) graphCommit {
		c.Files = tools.First(c.Files, n)
		return c
	})
	return g
}
