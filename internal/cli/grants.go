package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
)

func grantsCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]grantView]
	var name string
	command := asJSON.addTo(&cobra.Command{
		Use:     "grants",
		Short:   "List the Drive items that have been granted",
		Example: "  remit grants --json",
		Args:    cobra.NoArgs,
		RunE: withHome(func(_ *cobra.Command, home *app.App, _ []string) error {
			return record(home, "grants", func(entry *audit.Entry) error {
				entry.Workspace = name
				return listGrants(term, home, asJSON, name)
			})
		}),
	})

	command.PersistentFlags().StringVarP(&name, "workspace", "w", "", "only this workspace's grants")
	command.AddCommand(&cobra.Command{
		Use:     "revoke ID|URL",
		Short:   "Take a grant away",
		Example: "  remit grants revoke 1AbC",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(_ *cobra.Command, home *app.App, args []string) error {
			return record(home, "grants revoke", func(entry *audit.Entry) (err error) {
				entry.Workspace = name
				entry.Subject, err = driveID(args[0])
				if err != nil {
					return err
				}
				return revokeGrant(term, home, name, entry.Subject)
			})
		}),
	})
	return command
}

// A grantView is a grant as scripts see it.
type grantView struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Root      string    `json:"root"`
	GrantedAt time.Time `json:"granted_at"`
}

func listGrants(term *terminal, home *app.App, asJSON jsonOutput[[]grantView], name string) error {
	grants, err := home.Log.Store.Grants()
	if err != nil {
		return err
	}

	rows := []grantView{}
	for _, g := range grants {
		if name == "" || name == g.Workspace {
			rows = append(rows, grantView{ID: g.Item, Workspace: g.Workspace, Root: g.Root, GrantedAt: g.GrantedAt})
		}
	}
	switch {
	case asJSON.wanted():
		return asJSON.print(term, rows)
	case len(rows) == 0 && len(grants) > 0:
		term.printf("Nothing is granted to a workspace called %s. `remit grants` lists what the others have.\n",
			text.Escape(name))
		return nil
	case len(rows) == 0:
		term.printf("Nothing is granted. Pick files with `remit grant`.\n")
		return nil
	}

	table := term.newTable("ITEM\tWORKSPACE\tGRANTED")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\n", text.Escape(r.ID), text.Escape(r.Workspace), localTime(r.GrantedAt))
	}
	return table.Flush()
}

func revokeGrant(term *terminal, home *app.App, name, item string) error {
	var revoked int
	err := home.Log.Store.Update(store.Durable, func(tx store.Tx) (err error) {
		revoked, err = tx.DeleteGrants(name, item)
		return err
	})
	switch {
	case err != nil:
		return err
	case revoked == 0:
		return fault.New(fault.NotFound, "There is no such grant of %s. See `remit grants`.", item)
	}
	term.printf("Revoked %s of %s. It stays reachable if it lies inside a workspace's folder.\n",
		text.Count(revoked, "grant"), item)
	return nil
}
