package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/trash"
)

// pruneOptions are the flag and the argument of `remit prune`.
type pruneOptions struct {
	ids       []string // one plan's id, or none to go by age
	olderThan string
}

func pruneCommand(term *terminal) *cobra.Command {
	var options pruneOptions
	command := withYesFlag(&cobra.Command{
		Use:     "prune [ID]",
		Short:   "Destroy old undo data, or one plan's: trashed files, earlier versions, and the text in plans",
		Example: "  remit prune --older-than 90d\n  remit prune prop_3fa1c09b77de",
		Args:    cobra.MaximumNArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			if len(args) > 0 && command.Flags().Changed("older-than") {
				return fault.New(fault.InvalidArgument,
					"Give a plan's id or --older-than, not both. A plan that is named is pruned whatever its age.")
			}
			options.ids = args
			user := newPerson(term, home, command)
			return user.record("prune", func(entry *audit.Entry) error {
				return prune(command.Context(), term, home, user, entry, options)
			})
		}),
	})
	command.Flags().StringVar(&options.olderThan, "older-than", "30d", "spare what was applied or undone more recently")
	return command
}

func prune(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, options pruneOptions,
) error {
	if err := user.require("prune"); err != nil {
		return err
	}
	age, err := text.ParseAge(options.olderThan)
	if err != nil {
		return err
	}

	session := home.RecordsSession(entry)
	var pruning trash.Pruning
	var nothing string
	if len(options.ids) > 0 {
		pruning, err = trash.OfPlan(ctx, home, session, options.ids[0])
		nothing = options.ids[0] + " has no undo data in Remit's home, so there is nothing to destroy."
	} else {
		pruning, err = trash.OlderThan(home, session, age)
		nothing = "No undo data is older than " + options.olderThan + ", other than that of unfinished plans."
	}
	if err != nil {
		return err
	}

	if len(pruning.Plans) == 0 {
		term.printf("%s\n", text.Escape(nothing))
		return home.ForgetText() // in case an earlier prune was stopped before this
	}
	for _, p := range pruning.Plans {
		term.printf("%s  %s  %s  %s  %s\n", p.ID, localTime(p.UpdatedAt), text.Escape(p.Workspace), p.Status,
			pruning.Usage[p.ID])
	}
	entry.Subject = pruning.Subject()
	term.printf("What these plans trashed or replaced could then not be brought back, nor their text be shown.\n")
	if err := user.confirm(ctx, "Destroy "+pruning.Total().String()+" for good?"); err != nil {
		return err
	}
	return destroyAndReport(ctx, term, home, pruning)
}

// destroyAndReport carries out a pruning, and prints what became of it.
func destroyAndReport(ctx context.Context, term *terminal, home *app.App, pruning trash.Pruning) error {
	result, err := pruning.Destroy(ctx)
	for _, failure := range result.Failures {
		fmt.Fprintln(term.stderr, text.Escape(fault.From(failure).Message))
	}
	for _, id := range result.Spared {
		term.printf("%s has been used meanwhile, and is spared.\n", id)
	}
	if err != nil {
		return err
	}

	term.printf("Destroyed %s, and the text of %s.\n", result.Destroyed, text.Count(len(result.Pruned), "plan"))
	if pending, err := home.Log.Store.Proposals(store.Pending); err == nil && len(pending) > 0 {
		term.printf("Pending plans (%d) keep their own text, which may quote these files. "+
			"Reject them and prune again to destroy it.\n", len(pending))
	}
	if len(result.Failures) > 0 {
		return fault.New(fault.Internal,
			"Not all of the undo data was destroyed. Mend what is named above, and prune again.")
	}
	return nil
}
