package gittools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/read/git"
	"remit/internal/tools"
	"remit/internal/tools/gitview"
)

type gitShowArgs struct {
	repositoryArgs
	Spec   string `json:"spec" required:"true" doc:"A commit, or REF:PATH"`
	Offset int    `json:"offset" min:"0"`
}

type gitShowResult struct {
	gitview.Repository
	Spec   string `json:"spec"`
	Output string `json:"output"`
	continuation
}

func gitShow() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "git_show",
		Title: "Show Git commit",
		Kinds: []policy.Kind{policy.Local},
		Description: "Show a commit's message and patch, or a file as it was in a commit. " +
			"If truncated, go on from nextOffset.",
	}, onRepository(func(
		ctx context.Context, call *tools.Call, repo *git.Repository, args gitShowArgs,
	) (gitShowResult, error) {
		return textPage(call, repo, args.Offset,
			func(out git.Output) error { return repo.Show(ctx, out, args.Spec) },
			func(page string, more continuation) gitShowResult {
				return gitShowResult{
					Repository:   gitview.Describe(repo),
					Spec:         args.Spec,
					Output:       page,
					continuation: more,
				}
			})
	}))
}
