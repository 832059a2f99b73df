package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/web"
)

func passkeyCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]passkeyView]
	command := &cobra.Command{
		Use:     "passkey",
		Short:   "Manage the passkeys that approve plans in a browser",
		Example: "  remit passkey add laptop",
	}
	command.AddCommand(
		&cobra.Command{
			Use:     "add [NAME]",
			Short:   "Enrol a fingerprint reader, a phone or a security key",
			Example: "  remit passkey add laptop",
			Args:    cobra.MaximumNArgs(1),
			RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
				user := newPerson(term, home, command)
				entry := home.Log.Begin(audit.CLI, "passkey add")
				if err := addPasskey(command.Context(), term, home, user, &entry, strings.Join(args, "")); err != nil {
					return user.closeEntry(&entry, err)
				}
				return nil // approve.Enrol has written the audit row
			}),
		},
		asJSON.addTo(&cobra.Command{
			Use:     "list",
			Short:   "List the enrolled passkeys",
			Example: "  remit passkey list",
			Args:    cobra.NoArgs,
			RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
				user := newPerson(term, home, command)
				return user.record("passkey list", func(*audit.Entry) error {
					return listPasskeys(command.Context(), user, asJSON)
				})
			}),
		}),
		withYesFlag(&cobra.Command{
			Use:     "remove NAME",
			Short:   "Remove a passkey, and with it the approvals that it signed",
			Example: "  remit passkey remove laptop",
			Args:    cobra.ExactArgs(1),
			RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
				user := newPerson(term, home, command)
				return user.record("passkey remove", func(entry *audit.Entry) error {
					return removePasskey(command.Context(), term, home, user, entry, args[0])
				})
			}),
		}))
	return command
}

func addPasskey(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, name string,
) error {
	if err := term.requireInteractive("passkey add"); err != nil {
		return err
	}
	if address := home.Config.TeamAddress(); address != "" {
		return fault.New(fault.InvalidArgument,
			"In a team, each person adds their own passkey, at %s/passkeys.", address)
	}
	if _, err := home.Page.Port(); err != nil {
		return err
	}
	ring, _, err := home.Passkeys()
	if err != nil {
		return err
	}

	entry.Subject, err = approve.PasskeyName(ring, name)
	if err != nil {
		return err
	}
	question := fmt.Sprintf("Add the passkey “%s”?", entry.Subject)
	if len(ring.Keys) > 0 {
		if err := user.requireAndConfirm(ctx, "passkey add", question); err != nil {
			return err
		}
	}

	invitation, err := approve.Invite(ring, entry.Subject)
	if err != nil {
		return err
	}
	answer, err := user.askAuthenticator(ctx, web.Request{
		Purpose:  web.Enrol,
		Command:  "passkey add",
		Question: question,
		Options:  string(invitation.Options),
	})
	if err != nil {
		return err
	}

	credential, err := invitation.Credential(answer)
	if err != nil {
		return err
	}
	if err := user.checkPasskeyNotNewlyRequired(); err != nil && len(ring.Keys) > 0 {
		return err
	}

	entry.Principal = user.principal
	if err := approve.Enrol(home.Log, *entry, ring.Holder, entry.Subject, credential, len(ring.Keys) == 0); err != nil {
		return err
	}
	term.printf("Enrolled %s. From now on your assistant gives you a link to each plan.\n", entry.Subject)
	return nil
}

type passkeyView struct {
	Name    string    `json:"name"`
	AddedAt time.Time `json:"added_at"`
	UsedAt  time.Time `json:"used_at"`
}

func listPasskeys(ctx context.Context, user *person, asJSON jsonOutput[[]passkeyView]) error {
	term, home := user.term, user.home
	if err := user.requireAndConfirm(ctx, "passkey list", "List your passkeys?"); err != nil {
		return err
	}
	keys, err := home.Log.Store.Passkeys()
	if err != nil {
		return err
	}

	views := make([]passkeyView, len(keys))
	for i, key := range keys {
		views[i] = passkeyView{Name: key.Name, AddedAt: key.AddedAt, UsedAt: key.UsedAt}
	}
	switch {
	case asJSON.wanted():
		return asJSON.print(term, views)
	case len(keys) == 0:
		term.printf("No passkey is enrolled. Add one with `remit passkey add`.\n")
		return nil
	}

	table := term.newTable("NAME\tADDED\tLAST USED")
	for _, key := range views {
		fmt.Fprintf(table, "%s\t%s\t%s\n", text.Escape(key.Name), localTime(key.AddedAt), localTime(key.UsedAt))
	}
	return table.Flush()
}

func removePasskey(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, name string,
) error {
	if err := user.require("passkey remove"); err != nil {
		return err
	}
	entry.Subject = name
	required := user.transcript != nil
	if err := approve.CheckRemovable(home.Log.Store.Reader, name, required); err != nil {
		return err
	}

	if err := user.confirm(ctx, fmt.Sprintf("Remove the passkey “%s”?", text.Escape(name))); err != nil {
		return err
	}
	err := approve.RemovePasskey(home.Log, name, required)
	if err == nil {
		term.printf("Removed %s. You can also delete it from its device.\n", text.Escape(name))
	}
	return err
}
