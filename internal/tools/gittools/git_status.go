package gittools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/read/git"
	"remit/internal/tools"
	"remit/internal/tools/gitview"
)

type gitStatusResult struct {
	gitview.Repository
	Branch     string       `json:"branch,omitempty"`
	Detached   bool         `json:"detached"`
	Head       string       `json:"head"`
	Upstream   string       `json:"upstream,omitempty"`
	Ahead      int          `json:"ahead"`
	Behind     int          `json:"behind"`
	Clean      bool         `json:"clean"`
	Staged     []string     `json:"staged"`
	Modified   []string     `json:"modified"`
	Deleted    []string     `json:"deleted"`
	Renamed    []git.Rename `json:"renamed"`
	Untracked  []string     `json:"untracked"`
	Conflicted []string     `json:"conflicted"`
	Counts     statusCounts `json:"counts"`
	Truncated  bool         `json:"truncated"`
}

type statusCounts struct {
	Staged     int `json:"staged"`
	Modified   int `json:"modified"`
	Deleted    int `json:"deleted"`
	Renamed    int `json:"renamed"`
	Untracked  int `json:"untracked"`
	Conflicted int `json:"conflicted"`
}

func gitStatus() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "git_status",
		Title:       "Git status",
		Kinds:       []policy.Kind{policy.Local},
		Description: "Show a Git repository's branch and its staged, modified, untracked and conflicted files.",
	}, onRepository(func(
		ctx context.Context, call *tools.Call, repo *git.Repository, _ repositoryArgs,
	) (gitStatusResult, error) {
		s, err := repo.Status(ctx)
		counts := statusCounts{
			Staged:     len(s.Staged),
			Modified:   len(s.Modified),
			Deleted:    len(s.Deleted),
			Renamed:    len(s.Renamed),
			Untracked:  len(s.Untracked),
			Conflicted: len(s.Conflicted),
		}

		longest := max(counts.Staged, counts.Modified, counts.Deleted, counts.Renamed, counts.Untracked,
			counts.Conflicted)
		return tools.Fit(call.Limits().PageBytes, longest, func(n int) gitStatusResult {
			first := func(paths []string) []string { return tools.OrEmpty(tools.First(paths, n)) }
			return gitStatusResult{
				Repository: gitview.Describe(repo),
				Branch:     s.Branch,
				Detached:   s.Branch == "",
				Head:       s.Head,
				Upstream:   s.Upstream,
				Ahead:      s.Ahead,
				Behind:     s.Behind,
				Clean:      longest == 0,
				Staged:     first(s.Staged),
				Modified:   first(s.Modified),
				Deleted:    first(s.Deleted),
				Renamed:    tools.OrEmpty(tools.First(s.Renamed, n)),
				Untracked:  first(s.Untracked),
				Conflicted: first(s.Conflicted),
				Counts:     counts,
				Truncated:  n < longest,
			}
		}), err
	}))
}
