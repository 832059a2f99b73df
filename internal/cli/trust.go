package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

func trustCommand(term *terminal) *cobra.Command {
	return withYesFlag(&cobra.Command{
		Use:     "trust",
		Short:   "Review what changed in the configuration, and pin it",
		Example: "  remit trust",
		Args:    cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
			user := newPerson(term, home, command)
			return user.record("trust", func(entry *audit.Entry) error {
				return trust(command.Context(), term, home, user, entry)
			})
		}),
	})
}

func trust(ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry) error {
	if err := user.require("trust"); err != nil {
		return err
	}
	change, err := settings.Trust(home)
	if err != nil {
		return err
	}
	if len(change.Differences()) == 0 {
		term.printf("Nothing has changed since the configuration was pinned.\n")
		return nil
	}
	if err := confirmAndCommit(ctx, term, user, entry, change, "Trust these changes?"); err != nil {
		return err
	}
	term.printf("Pinned. Running servers follow at once.\n")
	return printStoppedRoutines(term, home)
}

// confirmAndCommit shows a change to the configuration and, if the person consents, pins it.
func confirmAndCommit(
	ctx context.Context, term *terminal, user *person, entry *audit.Entry, change *settings.Change, question string,
) error {
	entry.Subject = change.Subject
	printChanges(term, change.Differences())
	for _, note := range change.Notes {
		term.printf("%s\n", text.Escape(note))
	}
	if err := user.confirm(ctx, question); err != nil {
		return err
	}
	return change.Commit()
}

// printChanges shows how the configuration would change, and what to know first if that chooses the route rest.
func printChanges(term *terminal, changes []policy.Change) {
	for _, change := range changes {
		term.printf("%s\n", text.Escape(change.Key))
		if change.Was != "" {
			term.printf("  - %s\n", text.Escape(change.Was))
		}
		if change.Now != "" {
			term.printf("  + %s\n", text.Escape(change.Now))
		}
	}
	if slices.ContainsFunc(changes, choosesREST) {
		term.printf("%s\n", restNotice)
	}
}
