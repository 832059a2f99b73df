package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

// declarationFlags adds the flags that init, add and serve share, and returns a
// function that joins them with a command's folders.
func declarationFlags(command *cobra.Command) func(dirs []string) (policy.Declaration, error) {
	var d policy.Declaration
	flags := command.Flags()
	flags.StringVar((*string)(&d.Writes), "writes", "", "off, review or auto (a new workspace gets review)")
	flags.StringVar(&d.Drive, "drive", "", "a Google Drive folder's id or URL")
	flags.StringSliceVar(&d.Sheets, "sheets", nil, "spreadsheet ids or URLs, or all")
	flags.StringVar(&d.IMAP, "imap", "", "a mail account, as in imaps://sam@imap.example.org")
	flags.StringVar(&d.Route, "route", "", "how the whole Google account is reached: mcp or rest")
	return func(dirs []string) (policy.Declaration, error) {
		if !slices.Contains([]policy.Writes{"", policy.WritesOff, policy.WritesReview, policy.WritesAuto}, d.Writes) {
			return d, fault.New(fault.InvalidArgument, "--writes cannot be %q. Use off, review or auto.", d.Writes)
		}
		if _, err := d.MailServer(); d.IMAP != "" && err != nil {
			return d, err
		}
		if boolFlag(command, "open-browser") {
			dirs = settings.BundleFolders(dirs)
		}
		for _, dir := range dirs {
			path, err := policy.ExpandPath(dir)
			if err != nil {
				return d, err
			}
			d.Dirs = append(d.Dirs, path)
		}
		return d, nil
	}
}

func initCommand(term *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:     "init [FOLDER...]",
		Short:   "Write the first configuration",
		Example: "  remit init ~/Downloads\n  remit init ~/src/api --writes off",
	}
	declaration := declarationFlags(command)
	command.RunE = withHome(func(_ *cobra.Command, home *app.App, dirs []string) error {
		d, err := declaration(dirs)
		if err != nil {
			return err
		}
		declared, err := initConfig(home, d)
		if err != nil {
			return err
		}
		term.printf("Wrote and pinned %s\n", text.Escape(home.Config.Path()))
		printDeclared(term, declared)
		printChosenRoute(term, d)
		if startsOnREST(home) {
			term.printf("%s\n", restNotice)
		}
		if i := slices.IndexFunc(declared, isMail); i >= 0 {
			printMailLoginStep(term, declared[i])
		}
		printGoogleSteps(term, home, declared)
		if len(declared) == 0 {
			term.printf("No workspace is declared yet. Add one with `remit add FOLDER`.\n")
		}
		term.printf("Next, run `remit install CLIENT`, or have your MCP client run: %s\n",
			text.Escape(home.Command("serve")))
		return nil
	})
	return command
}

// initConfig writes and pins the first configuration, and returns the workspaces in it.
func initConfig(home *app.App, d policy.Declaration) (declared []policy.Workspace, err error) {
	err = record(home, "init", func(entry *audit.Entry) error {
		declared, err = settings.Init(home, d)
		entry.Subject = settings.IDs(declared)
		return err
	})
	return declared, err
}

// printDeclared lists workspaces that have just been declared.
func printDeclared(term *terminal, declared []policy.Workspace) {
	for _, w := range declared {
		term.printf("  %s: %s (writes: %s)\n", w.ID, text.Escape(w.Place()), w.Writes)
	}
}

func addCommand(term *terminal) *cobra.Command {
	command := withYesFlag(&cobra.Command{
		Use:   "add [FOLDER...]",
		Short: "Declare more workspaces",
		Long: "Declare more workspaces. With --drive it also leads through the OAuth client, the choice of scope and\n" +
			"the sign-in, and ends by listing the folder. Run it again to go on, or to change the scope or\n" +
			"route. With --imap it asks for the mail's password.",
		Example: "  remit add ~/Documents/Taxes --writes off\n" +
			"  remit add --imap imaps://sam@example.org@imap.example.org\n" +
			"  remit add --drive https://drive.google.com/drive/folders/1AbC --account work",
	})
	declaration := declarationFlags(command)
	account := command.Flags().String(accountFlag, "", "your own name for a further Google account, such as work")
	scope := command.Flags().String("scope", "", "what Google lets Remit see: drive.file, drive.readonly or drive")
	command.RunE = withHome(func(command *cobra.Command, home *app.App, dirs []string) error {
		ctx, user := command.Context(), newPerson(term, home, command)
		var d policy.Declaration
		var added []policy.Workspace
		err := user.record("add", func(entry *audit.Entry) (err error) {
			if err := user.require("add"); err != nil {
				return err
			}
			if d, err = declaration(dirs); err != nil {
				return err
			}
			d.Account, d.Scope = *account, *scope
			d.Revisit = !user.assumeYes || d.Scope != "" || d.Route != ""
			added, err = addWorkspaces(ctx, term, home, user, entry, d)
			return err
		})
		if i := slices.IndexFunc(added, isMail); err == nil && i >= 0 {
			err = leadToMailLogin(ctx, user, added[i])
		}
		if i := slices.IndexFunc(added, isOnDrive); err == nil && i >= 0 {
			return driveGuide{user: user, workspace: added[i], statedScope: d.Scope}.run(ctx)
		}
		return err
	})
	return command
}

func isOnDrive(w policy.Workspace) bool { return w.Kind == policy.Drive }
func isSheets(w policy.Workspace) bool  { return w.Kind == policy.Sheets }

// addWorkspaces shows what a declaration adds to the configuration and, if the person consents, adds
// and pins it.
func addWorkspaces(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, d policy.Declaration,
) ([]policy.Workspace, error) {
	if d.Empty() {
		return nil, fault.New(fault.InvalidArgument,
			"There is nothing to add. Name a folder, as in `remit add ~/Downloads`.")
	}
	change, err := settings.Add(home, d)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(change.Added, isOnDrive); i >= 0 {
		if len(change.Differences()) == 0 {
			entry.Subject = change.Subject
			term.printf("That folder is the workspace %s already.\n", change.Added[i].ID)
			return change.Added, nil
		}
		if !user.assumeYes {
			if err := checkDriveFolder(ctx, home, change.Policy, change.Added[i]); err != nil {
				return nil, err
			}
		}
	}
	if err := confirmAndCommit(ctx, term, user, entry, change, "Declare and trust this?"); err != nil {
		return nil, err
	}
	term.printf("Added to %s\n", text.Escape(home.Config.Path()))
	printDeclared(term, change.Added)
	if slices.ContainsFunc(change.Differences(), setsRoute) {
		printChosenRoute(term, d)
	}
	if i := slices.IndexFunc(change.Added, isSheets); i >= 0 {
		printSheetsSignIn(term, change.Policy.GoogleAccount(change.Added[i].Account))
	}
	return change.Added, printStoppedRoutines(term, home)
}

func removeCommand(term *terminal) *cobra.Command {
	return withYesFlag(&cobra.Command{
		Use:     "remove WORKSPACE",
		Short:   "Stop serving a workspace. Its files, plans and undo data stay",
		Example: "  remit remove taxes",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			return user.record("remove", func(entry *audit.Entry) error {
				return removeWorkspace(command.Context(), term, home, user, entry, args[0])
			})
		}),
	})
}

func removeWorkspace(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, id string,
) error {
	if err := user.require("remove"); err != nil {
		return err
	}
	change, err := settings.Remove(home, id)
	if err != nil {
		return err
	}
	if err := confirmAndCommit(ctx, term, user, entry, change, "Remove it, and trust this?"); err != nil {
		return err
	}
	term.printf("Removed %s from %s\n", id, text.Escape(home.Config.Path()))
	return printStoppedRoutines(term, home)
}
