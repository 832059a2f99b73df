package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"remit/internal/home"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/text"
)

func storeCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[store.Move]
	command := &cobra.Command{
		Use:     "store",
		Short:   "Move this home's records into a team's database",
		Example: "  remit store move",
	}
	command.AddCommand(asJSON.addTo(&cobra.Command{
		Use:   "move",
		Short: "Copy this home's store into the PostgreSQL that REMIT_DATABASE_URL names",
		Long: "Copy this home's plans, approvals, audit log and secrets into the empty PostgreSQL that\n" +
			"REMIT_DATABASE_URL names, with the secrets encrypted under REMIT_DATA_KEY. All of it is copied or\n" +
			"none, and the home's own store is left as it is. Stop the servers that use this home first.",
		Example: "  remit store move",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := policy.DefaultHome()
			if err != nil {
				return err
			}
			move, err := home.MoveStore(command.Context(), dir, store.DatabaseFromEnv())
			if err != nil {
				return err
			}
			if asJSON.wanted() {
				return asJSON.print(term, move)
			}
			printMove(term, dir, move)
			return nil
		},
	}))
	return command
}

func printMove(term *terminal, dir string, move store.Move) {
	if move.Already {
		term.printf("This home's store has already been moved into the database, so nothing was changed.\n")
		return
	}
	term.printf("Moved the store of %s into the database:\n", text.Escape(dir))
	for _, table := range slices.Sorted(maps.Keys(move.Rows)) {
		if move.Rows[table] > 0 {
			term.printf("  %-11s %s\n", table, text.Count(move.Rows[table], "row"))
		}
	}
	term.printf("  %-11s %d\n", "secrets", move.Secrets)
	term.printf("  %-11s %d bytes, of %s\n", "new content", move.BlobBytes, text.Count(move.BlobPlans, "plan"))
	if move.Head != "" {
		term.printf("The counts match, and the audit chain verifies. Its head is unchanged: %s\n", move.Head)
	}
	if move.SetAside > 0 {
		term.printf("What the unused database had logged (%s) is kept in its table audit_before_move.\n",
			text.Count(move.SetAside, "row"))
	}
	term.printf("The undo data of local folders stays in this home, and so does the configuration.\n" +
		"So do state.db, secrets and blobs, which are intact, and which nothing that the team erases will reach.\n" +
		"A Remit that runs here without REMIT_DATABASE_URL still uses them: it can undo a local folder's plans,\n" +
		"but could also apply an approved plan a second time. Remove those three once the database is backed up\n" +
		"and no local plan needs undoing.\n")
}
