package cli

import (
	"context"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
)

func settleCommand(term *terminal) *cobra.Command {
	return withYesFlag(&cobra.Command{
		Use:     "settle ID ran|not-run",
		Short:   "Say whether the steps that Remit cannot tell took effect",
		Example: "  remit settle prop_3fa1c09b77de not-run",
		Args:    cobra.ExactArgs(2),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			return user.record("settle", func(entry *audit.Entry) error {
				entry.ProposalID = args[0]
				if args[1] != "ran" && args[1] != "not-run" {
					return fault.New(fault.InvalidArgument,
						"%.40q is no answer. Look at what the plan changes, and give ran or not-run.", args[1])
				}
				entry.Subject = args[1]
				return settlePlan(command.Context(), term, home, user, entry, args[0], args[1] == "ran")
			})
		}),
	})
}

// settlePlan records the person's word on whether a plan's steps in doubt took effect.
func settlePlan(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, id string, ran bool,
) error {
	if err := user.require("settle"); err != nil {
		return err
	}
	session, err := home.TrustedSession(entry)
	if err != nil {
		return err
	}

	loaded, err := session.ToSettle(ctx, id)
	if err != nil {
		return err
	}
	if err := printPlan(term, home, loaded, loaded.InDoubt(), false); err != nil {
		return err
	}

	question := "Record that this took effect?"
	next := "Recorded."
	if !ran {
		question = "Record that this did not take effect?"
	}
	if !ran && loaded.Status == store.Interrupted {
		next += " Make it now with `remit apply " + id + "`, or close the plan with `remit undo " + id + "`."
	}

	if err := user.confirm(ctx, question); err != nil {
		return err
	}
	err = session.Settle(ctx, id, loaded.InDoubt(), ran)
	if err == nil {
		term.printf("%s\n", next)
	}
	return err
}
