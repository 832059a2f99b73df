package cli

import (
	"context"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/cli/demo"
	"remit/internal/policy"
	"remit/internal/store"
)

func demoCommand(term *terminal) *cobra.Command {
	var onDrive bool
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Watch receipts being read, filed and put back, in a throwaway home",
		Example: "  remit demo\n  remit demo --drive",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return demo.Run(command.Context(), demo.Options{
				OnDrive: onDrive,
				Stdout:  term.stdout,
				Stderr:  term.stderr,
				Bold:    term.bold,
				Version: version(),
				PersonIn: func(home *app.App) demo.Person {
					return demoPerson{user: &person{term: term, home: home, assumeYes: true}}
				},
			})
		},
	}
	command.Flags().BoolVar(&onDrive, "drive", false,
		"show a Drive folder, on an emulator of Google that runs on this machine")
	return command
}

// A demoPerson says yes to everything, which is safe only in the demo's own home. It implements demo.Person.
type demoPerson struct{ user *person }

func (d demoPerson) Init(declaration policy.Declaration) error {
	_, err := initConfig(d.user.home, declaration)
	return err
}

func (d demoPerson) Approve(ctx context.Context, id string) error {
	entry := d.user.home.Log.Begin(audit.CLI, "approve")
	_, err := showAndApprove(ctx, d.user, &entry, id, approveOptions{approver: "demo"}, "")
	return err
}

func (d demoPerson) Undo(ctx context.Context, id string) error {
	return d.user.record("undo", func(entry *audit.Entry) error { return undo(ctx, d.user, entry, id) })
}

func (d demoPerson) ShowAudit() error {
	if err := showAudit(d.user.term, d.user.home, jsonOutput[[]store.AuditRow]{}, 30); err != nil {
		return err
	}
	return verifyAudit(d.user.term, d.user.home, jsonOutput[audit.Verdict]{}, "")
}
