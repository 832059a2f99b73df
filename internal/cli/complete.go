package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/engine"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
)

// choices lists what an argument or a flag can be.
type choices func(home *app.App) []string

// addCompletions tells the shell what each command's first argument and flags can be.
func addCompletions(root *cobra.Command) {
	open := proposalIDs(func(p store.Proposal) bool { return engine.CheckOpen(p) == nil })
	workspaces := func(home *app.App) []string {
		set, _ := home.Workspaces() // a policy that is not yet trusted has names too
		return namesOf(set.Served, nil, func(w policy.Workspace) string { return w.ID })
	}
	arguments := map[string]choices{
		"remove":  workspaces,
		"doctor":  workspaces,
		"show":    proposalIDs(func(store.Proposal) bool { return true }),
		"approve": open,
		"apply":   open,
		"undo":    proposalIDs(engine.Undoable),
		"prune":   proposalIDs(engine.Undoable),
		"reject":  proposalIDs(func(p store.Proposal) bool { return p.Status == store.Pending }),
		"settle":  proposalIDs(func(p store.Proposal) bool { return p.Status == store.Interrupted }),
		"call": func(home *app.App) []string {
			return namesOf(home.Tools, nil, func(t tools.Tool) string { return t.Name })
		},
		"token revoke": func(home *app.App) []string {
			tokens, err := home.Log.Store.Tokens()
			return namesOf(tokens, err, func(t store.Token) string { return t.Name })
		},
	}

	flags := map[string]choices{
		"workspace": workspaces,
		"status":    func(*app.App) []string { return statusNames() },
		"writes":    func(*app.App) []string { return []string{"off", "review", "auto"} },
		"route":     func(*app.App) []string { return []string{"mcp", "rest"} },
	}

	var register func(*cobra.Command)
	register = func(command *cobra.Command) {
		name := strings.TrimPrefix(command.CommandPath(), "remit ")
		if list := arguments[name]; list != nil {
			command.ValidArgsFunction = completion(list, true)
		}
		for flag, list := range flags {
			// This fails for a command with no such flag.
			_ = command.RegisterFlagCompletionFunc(flag, completion(list, false))
		}
		for _, sub := range command.Commands() {
			register(sub)
		}
	}

	register(root)

	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  remit help approve"
		case "completion":
			command.Example = "  source <(remit completion bash)"
			for _, shell := range command.Commands() {
				shell.Example = "  remit completion " + shell.Name()
			}
		}
	}
}

// completion returns a completion function that offers the choices in list. If onlyFirst is set, it
// offers them only for a command's first argument.
func completion(list choices, onlyFirst bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if onlyFirst && len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		home, err := openHome()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer home.Close()
		return list(home), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// proposalIDs offers the proposals that fit, newest first, each with what it does.
func proposalIDs(fits func(store.Proposal) bool) choices {
	return func(home *app.App) []string {
		all, err := home.Log.Store.Proposals("")
		all = slices.DeleteFunc(all, func(p store.Proposal) bool { return !fits(p) })
		slices.Reverse(all)
		return namesOf(all, err, func(p store.Proposal) string {
			return cobra.CompletionWithDesc(p.ID,
				string(p.Status)+" in "+p.Workspace+": "+plan.Totals(p.Totals).String())
		})
	}
}

// namesOf returns each item's name. It returns none if the items could not be read, since a shell
// cannot show an error.
func namesOf[T any](items []T, err error, name func(T) string) (names []string) {
	if err != nil {
		return nil
	}
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}
