package gittools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/read/git"
	"remit/internal/tools"
	"remit/internal/tools/gitview"
)

type gitBranchesArgs struct {
	repositoryArgs
	Offset int `json:"offset" min:"0"`
}

type gitBranchesResult struct {
	gitview.Repository
	Current   string         `json:"current,omitempty"`
	Detached  bool           `json:"detached"`
	Branches  []listedBranch `json:"branches"`
	Worktrees []git.Worktree `json:"worktrees"`
	tools.Paging
}

type listedBranch struct {
	Name     string `json:"name"`
	Head     string `json:"head"`
	Upstream string `json:"upstream,omitempty"`
	Current  bool   `json:"current"`
}

func gitBranches() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "git_branches",
		Title:       "Git branches",
		Kinds:       []policy.Kind{policy.Local},
		Description: "List a Git repository's local branches and worktrees.",
	}, onRepository(func(
		ctx context.Context, call *tools.Call, repo *git.Repository, args gitBranchesArgs,
	) (none gitBranchesResult, err error) {
		current, err := repo.Current(ctx)
		if err != nil {
			return none, err
		}
		worktrees, err := repo.Worktrees(ctx)
		if err != nil {
			return none, err
		}

		all, err := repo.Branches(ctx)
		total := max(len(all), len(worktrees)) // the two lists are paged together
		branches := tools.Map(tools.Skip(all, args.Offset), func(b git.Branch) listedBranch {
			return listedBranch{Name: b.Name, Head: b.Head, Upstream: b.Upstream, Current: b.Current}
		})
		worktrees = tools.Skip(worktrees, args.Offset)
		return tools.Fit(call.Limits().PageBytes, max(len(branches), len(worktrees)), func(n int) gitBranchesResult {
			return gitBranchesResult{
				Repository: gitview.Describe(repo),
				Current:    current,
				Detached:   current == "",
				Branches:   tools.First(branches, n),
				Worktrees:  tools.First(worktrees, n),
				Paging:     tools.PageOf(args.Offset, n, total),
			}
		}), err
	}))
}
