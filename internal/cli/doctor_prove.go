package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/doctor"
	"remit/internal/doctor/proof"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/text"
)

// A prover runs one proof, and notes in entry what it did.
type prover func(ctx context.Context, entry *audit.Entry) (doctor.Diagnosis, error)

// proverOf returns the proof of a workspace.
func proverOf(term *terminal, home *app.App, workspace string) prover {
	if doctor.IsOnDrive(home, workspace) {
		return liveProver(term, home, workspace, "")
	}
	return func(ctx context.Context, entry *audit.Entry) (doctor.Diagnosis, error) {
		return doctor.Prove(ctx, home, entry, workspace)
	}
}

// liveProver returns the live check of a Drive workspace or, for "", of an account's My Drive. At a terminal it says
// what it is trying, on standard error.
func liveProver(term *terminal, home *app.App, workspace, account string) prover {
	return func(ctx context.Context, entry *audit.Entry) (_ doctor.Diagnosis, err error) {
		options := proof.LiveOptions{Workspace: workspace}
		if options.Account, err = policy.AccountName(account); err != nil {
			return doctor.Diagnosis{}, err
		}
		if term.isInteractive() {
			options.Progress = func(name string) { fmt.Fprintf(term.stderr, "Trying: %s\n", name) }
		}
		return doctor.ProveGoogle(ctx, home, entry, version(), options)
	}
}

// prove is `remit doctor --prove` and `--google`. It needs no terminal, since it changes nothing but its own scratch
// folder.
func prove(
	command *cobra.Command, term *terminal, home *app.App, asJSON jsonOutput[doctor.Diagnosis], run prover,
) error {
	if term.isInteractive() && !asJSON.wanted() {
		if err := offerToClear(command.Context(), term, home, newPerson(term, home, command)); err != nil {
			return err
		}
	}
	ctx, stop := untilSignalled(command.Context())
	defer stop()
	var found doctor.Diagnosis
	err := record(home, doctor.ProveAction, func(entry *audit.Entry) (err error) {
		found, err = run(ctx, entry)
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
			term.printf("A proof that was stopped has left %s.%s\n", text.Escape(one.Path), one.DriveNote())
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
