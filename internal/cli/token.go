package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
)

func tokenCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]store.Token]
	var token store.Token
	create := withYesFlag(&cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token, and print it once",
		Example: "  remit token create ci\n  remit token create reports --workspace budget --read-only",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			token.Name = args[0]
			if command.Flags().Changed("workspace") && len(token.Workspaces) == 0 {
				return fault.New(fault.InvalidArgument,
					"--workspace is empty. Name a workspace, or leave the flag out for all.")
			}
			entry := home.Log.Begin(audit.CLI, "token create")
			if err := createToken(command.Context(), term, home, user, &entry, token); err != nil {
				return user.closeEntry(&entry, err)
			}
			return nil // approve.IssueToken has written the audit row
		}),
	})

	create.Flags().StringSliceVarP(&token.Workspaces, "workspace", "w", nil, "limit it to these workspaces")
	create.Flags().BoolVar(&token.ReadOnly, "read-only", false, "allow only the tools that read")
	command := &cobra.Command{
		Use:     "token",
		Short:   "Manage the bearer tokens of `serve --http`",
		Example: "  remit token create ci",
	}

	command.AddCommand(create,
		asJSON.addTo(&cobra.Command{
			Use:     "list",
			Short:   "List the tokens, without their secrets",
			Example: "  remit token list",
			Args:    cobra.NoArgs,
			RunE: withHome(func(_ *cobra.Command, home *app.App, _ []string) error {
				return listTokens(term, home, asJSON)
			}),
		}),
		&cobra.Command{
			Use:     "revoke NAME",
			Short:   "End a token at once",
			Example: "  remit token revoke ci",
			Args:    cobra.ExactArgs(1),
			RunE: withHome(func(_ *cobra.Command, home *app.App, args []string) error {
				return record(home, "token revoke", func(entry *audit.Entry) error {
					return revokeToken(term, home, entry, args[0])
				})
			}),
		})
	return command
}

func createToken(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, token store.Token,
) error {
	if err := cmp.Or(user.require("token create"), approve.CheckName("token", token.Name)); err != nil {
		return err
	}
	entry.Subject = token.Name
	set, err := home.Workspaces()
	if err != nil {
		return err
	}

	for _, id := range token.Workspaces {
		// An empty id must fail too, and Find would take it to mean the only workspace.
		if _, err := set.Find(cmp.Or(id, " "), false); err != nil {
			return err
		}
	}
	question := fmt.Sprintf("Make the token “%s”, %s?", token.Name, describeScope(token))
	if err := user.confirmWithPasskey(ctx, question); err != nil {
		return err
	}

	entry.Principal = user.principal
	secret, err := approve.IssueToken(home.Log, *entry, token)
	if err == nil {
		fmt.Fprintf(term.stderr, "Made %s, %s. It is shown only now:\n", token.Name, describeScope(token))
		term.printf("%s\n", secret)
	}
	return err
}

func describeScope(token store.Token) string {
	where := cmp.Or(strings.Join(token.Workspaces, ", "), "every workspace")
	if token.ReadOnly {
		return "for reading " + where
	}
	return "for " + where
}

func listTokens(term *terminal, home *app.App, asJSON jsonOutput[[]store.Token]) error {
	tokens, err := home.Log.Store.Tokens()
	switch {
	case err != nil:
		return err
	case asJSON.wanted():
		return asJSON.print(term, append([]store.Token{}, tokens...))
	case len(tokens) == 0:
		term.printf("There is no token. Make one with `remit token create NAME`.\n")
		return nil
	}
	table := term.newTable("NAME\tCREATED\tREACH")
	for _, token := range tokens {
		fmt.Fprintf(table, "%s\t%s\t%s\n", text.Escape(token.Name), localTime(token.CreatedAt),
			text.Escape(describeScope(token)))
	}
	return table.Flush()
}

func revokeToken(term *terminal, home *app.App, entry *audit.Entry, name string) error {
	entry.Subject = name
	err := home.Log.Store.Update(store.Durable, func(tx store.Tx) error {
		found, err := tx.DeleteToken(name)
		if err == nil && !found {
			err = fault.New(fault.NotFound,
				"There is no token %.60q. `remit token list` shows their names.", audit.Scrub(name))
		}
		return err
	})
	if err == nil {
		term.printf("Revoked %s.\n", text.Escape(name))
	}
	return err
}
