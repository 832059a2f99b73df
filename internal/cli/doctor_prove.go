package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/doctor"
	"remit/internal/doctor/proof"
	"remit/internal/fault"
	"remit/internal/text"
)

// prove is `remit doctor --prove`. It needs no terminal, since it changes nothing but its own scratch folder.
func prove(command *cobra.Command, term *terminal, home *app.App, workspace string) error {
	asJSON := wantsJSON(command)
	if term.isInteractive() && !asJSON {
		if err := offerToClear(command.Context(), term, home, newPerson(term, home, command)); err != nil {
			return err
		}
	}
	ctx, stop := untilSignalled(command.Context())
	defer stop()
	var found doctor.Diagnosis
	err := record(home, doctor.ProveAction, func(entry *audit.Entry) (err error) {
		found, err = doctor.Prove(ctx, home, entry, workspace)
		return err
	})
	if err != nil {
		return err
	}
	return printDiagnosis(term, asJSON, found)
}

// offerToClear asks about each leftover of a killed proof. One that stays does not stop the next proof.
func offerToClear(ctx context.Context, term *terminal, home *app.App, user *person) error {
	left, err := proof.Leftovers(ctx, home)
	for _, one := range left {
		failure := user.record(doctor.ClearAction, func(entry *audit.Entry) error {
			entry.Subject = one.ID
			if err := user.require("doctor --prove"); err != nil {
				return err
			}
			term.printf("A proof that was stopped has left %s.\n", text.Escape(one.Path))
			if err := user.confirm(ctx, "Destroy it, with all that is in it?"); err != nil {
				return err
			}
			return proof.Clear(ctx, home, one.ID)
		})
		if failure != nil && !errors.Is(failure, errReported) {
			term.printf("It was not cleared. %s\n", text.Escape(fault.From(failure).Message))
		}
	}
	return err
}
