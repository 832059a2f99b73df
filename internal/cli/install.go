package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/client"
	"remit/internal/fault"
	"remit/internal/text"
)

func installCommand(term *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "install CLIENT",
		Short: "Register Remit with an MCP client",
		Long: "Register Remit with " + strings.Join(client.IDs(), ", ") +
			".\nEvery other setting is kept, and the file is backed up first.",
		Example:   "  remit install claude-desktop\n  remit install codex --print",
		Args:      cobra.ExactArgs(1),
		ValidArgs: client.IDs(),
	}

	onlyPrint := command.Flags().Bool("print", false, "change nothing, and print what to paste")
	command.RunE = withHome(func(command *cobra.Command, home *app.App, args []string) error {
		return record(home, "install", func(entry *audit.Entry) error {
			c, err := client.Find(args[0])
			if err != nil {
				return err
			}
			entry.Subject = c.ID
			return installIn(command.Context(), term, home, c, *onlyPrint)
		})
	})
	return command
}

func installIn(ctx context.Context, term *terminal, home *app.App, c client.Client, onlyPrint bool) error {
	entry, err := client.EntryFor(home.Dir)
	if err != nil {
		return err
	}
	if strings.Contains(entry.Command, string(filepath.Separator)+"go-build") {
		return fault.New(fault.InvalidArgument,
			"`go run` made this binary, and it will not stay. "+
				"Run `go install ./cmd/remit`, and then `remit install %s`.", c.ID)
	}

	snippet, err := c.Snippet(entry)
	if err != nil {
		return err
	}
	var result client.Result
	if onlyPrint {
		err = client.ErrManualEdit
	} else {
		result, err = c.Install(ctx, entry)
	}

	printBackup(term, result)
	switch {
	case err != nil:
		err = explainManualEdit(term, c, err, "Add this to")
		term.printf("%s", snippet)
		if c.Note != "" {
			fmt.Fprintln(term.stderr, text.Escape(c.Note)) // standard output has only what to paste
		}
		return err
	case result.Changed:
		term.printf("Registered Remit with %s, in %s. Restart it to use Remit.\n", c.Title, text.Escape(c.Path))
	default:
		term.printf("%s has Remit already.\n", c.Title)
	}

	if c.Note != "" {
		term.printf("%s\n", text.Escape(c.Note))
	}
	if !home.Config.Exists() {
		term.printf("No folder is declared yet. Run `remit init FOLDER`.\n")
	}
	return nil
}

// explainManualEdit says what a person must change in a client's settings themselves, and why if Remit
// tried and failed.
func explainManualEdit(term *terminal, c client.Client, why error, instruction string) error {
	place := text.Escape(cmp.Or(c.Path, "the settings of "+c.Title))
	if errors.Is(why, client.ErrManualEdit) {
		fmt.Fprintf(term.stderr, "Nothing was changed. %s %s.\n", instruction, place)
		return nil
	}
	fmt.Fprintf(term.stderr, "Remit could not change the settings of %s: %s.\n%s %s.\n", c.Title,
		text.Escape(why.Error()), instruction, place)
	return errReported
}

func printBackup(term *terminal, result client.Result) {
	if result.Backup != "" {
		term.printf("The settings as they were are in %s\n", text.Escape(result.Backup))
	}
}

func uninstallCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall CLIENT",
		Short:     "Take Remit out of an MCP client; its home stays",
		Example:   "  remit uninstall cursor",
		Args:      cobra.ExactArgs(1),
		ValidArgs: client.IDs(),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			return record(home, "uninstall", func(entry *audit.Entry) error {
				c, err := client.Find(args[0])
				if err != nil {
					return err
				}
				entry.Subject = c.ID
				result, err := c.Uninstall(command.Context())
				printBackup(term, result)
				switch {
				case err != nil:
					return explainManualEdit(term, c, err, `Remove the server "remit" from`)
				case result.Changed:
					term.printf("Removed Remit from %s.\n", c.Title)
				default:
					term.printf("%s does not have Remit.\n", c.Title)
				}
				return nil
			})
		}),
	}
}
