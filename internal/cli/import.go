package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/cli/predecessor"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

func importCommand(term *terminal) *cobra.Command {
	return withYesFlag(&cobra.Command{
		Use:   "import FILE...",
		Short: "Convert the configuration of a server that Remit replaces",
		Long: "Convert the workspaces.yaml of mcp-desktop-tools, the config.json of local-workspace-mcp or the\n" +
			".env of cwops. It needs a terminal once a configuration exists, and leaves the files as they are.",
		Example: "  remit import ~/.config/local-workspace-mcp/config.json\n  remit import workspaces.yaml .env",
		Args:    cobra.MinimumNArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			return user.record("import", func(entry *audit.Entry) error {
				return importFiles(command.Context(), term, home, user, entry, args)
			})
		}),
	})
}

func importFiles(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, paths []string,
) error {
	if home.Config.Exists() {
		if err := user.require("import"); err != nil {
			return err
		}
	}
	var imports []policy.Import
	var templates []string
	for _, path := range paths {
		converted, err := predecessor.Read(path)
		if err != nil {
			return err
		}
		term.printf("Read %s as the configuration of %s.\n", text.Escape(path), converted.Server)
		term.warn(converted.Warnings...)
		imports = append(imports, converted.Import)
		templates = append(templates, converted.Templates)
	}

	addition, err := home.Config.Import(imports)
	if err != nil {
		return fault.New(fault.From(err).Code,
			"Nothing was imported, since the result would not be valid. Correct the old file or Remit's. %s",
			fault.From(err).Message)
	}
	term.warn(addition.Notes...)
	entry.Subject = settings.IDs(addition.Workspaces)
	if len(addition.Changes) == 0 {
		term.printf("There is nothing new to import.\n")
		return nil
	}

	printChanges(term, addition.Changes)
	if !addition.First() {
		if err := user.require("import"); err != nil {
			return err
		}
		if err := user.confirm(ctx, "Add and trust this?"); err != nil {
			return err
		}
	}

	if err := addition.Commit(); err != nil {
		return err
	}
	term.printf("Wrote and pinned %s\n", text.Escape(home.Config.Path()))
	for _, folder := range templates {
		importTemplates(term, home, folder)
	}
	if err := settings.PinRoots(home, addition.Workspaces); err != nil {
		return err
	}
	return printStoppedRoutines(term, home)
}

func importTemplates(term *terminal, home *app.App, folder string) {
	if folder == "" {
		return
	}
	copied, err := home.Templates.Adopt(folder)
	if len(copied) > 0 {
		term.printf("Copied the templates %s to %s\n", text.Escape(strings.Join(copied, ", ")),
			text.Escape(home.Templates.Dir))
	}
	if err != nil {
		term.warn(fmt.Sprintf("env.templates_user_dir was not wholly carried over (%v). Copy the rest to %s.", err,
			home.Templates.Dir))
	}
}
