package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

func workspaceCommand(term *terminal) *cobra.Command {
	var d policy.Declaration
	var folder, name string
	create := withYesFlag(&cobra.Command{
		Use:     "init",
		Short:   "Make a folder in My Drive, and declare it as a workspace",
		Example: "  remit workspace init\n  remit workspace init --name Invoices --route rest",
		Args:    cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
			user := newPerson(term, home, command)
			return user.record("workspace init", func(entry *audit.Entry) error {
				return makeWorkspace(command.Context(), term, home, user, entry, folder, d)
			})
		}),
	})

	create.Flags().StringVar(&folder, "name", "Remit Workspace", "the folder's name")
	create.Flags().StringVar((*string)(&d.Writes), "writes", "", "off, review or auto (default review)")
	create.Flags().StringVar(&d.Route, "route", "", "how the whole Google account is reached: mcp or rest")
	create.Flags().StringVar(&d.Account, accountFlag, "", "one of the accounts under google.accounts")

	seed := withYesFlag(&cobra.Command{
		Use:     "seed",
		Short:   "Put a few sample files in a Drive workspace",
		Example: "  remit workspace seed",
		Args:    cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
			user := newPerson(term, home, command)
			return user.record("workspace seed", func(entry *audit.Entry) error {
				return seedWorkspace(command.Context(), term, home, user, entry, name)
			})
		}),
	})

	seed.Flags().StringVarP(&name, "workspace", "w", "", "the Drive workspace, if there are several")

	command := &cobra.Command{
		Use:     "workspace",
		Short:   "Make a Drive workspace, or fill one with samples",
		Example: "  remit workspace init\n  remit workspace seed",
	}
	command.AddCommand(create, seed)
	return command
}

func makeWorkspace(
	ctx context.Context,
	term *terminal,
	home *app.App,
	user *person,
	entry *audit.Entry,
	name string,
	d policy.Declaration,
) error {
	if err := user.require("workspace init"); err != nil {
		return err
	}
	if strings.TrimSpace(name) == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.New(fault.InvalidArgument, "%.200q cannot name a folder. Give --name a line of text.", name)
	}
	// A trial with a made-up id finds what is wrong with the declaration while Drive is still untouched.
	d.Drive = "id-of-the-new-folder"
	trial, err := addToTrusted(home, d)
	if err != nil {
		return err
	}

	account := trial.Workspaces[0].Account
	route := home.Google.For(trial.Policy.GoogleAccount(account)).Drive
	if made, err := alreadyMade(ctx, term, home, entry, route, account, name); made || err != nil {
		return err
	}
	printChanges(term, trial.Changes)
	question := fmt.Sprintf("Make the folder \"%s\" in My Drive, and declare and trust this?", text.Escape(name))
	if err := user.confirm(ctx, question); err != nil {
		return err
	}

	entry.Workspace = settings.IDs(trial.Workspaces)
	if err := home.Log.Start(*entry); err != nil {
		return err
	}
	root, err := route.Create(ctx, google.File{}, name, google.Folder, nil)
	if err != nil {
		return err
	}

	entry.Subject = root.ID
	d.Drive = root.ID
	term.printf("Made https://drive.google.com/drive/folders/%s\n", text.Escape(root.ID))
	addition, err := addToTrusted(home, d)
	if err == nil {
		err = addition.Commit()
	}
	if err != nil {
		return fault.New(fault.From(err).Code,
			"%s Then declare the new folder with `remit add --drive %s`.", fault.From(err).Message, root.ID)
	}

	term.printf("Added to %s\n", text.Escape(home.Config.Path()))
	printDeclared(term, addition.Workspaces)
	if slices.ContainsFunc(addition.Changes, setsRoute) {
		printChosenRoute(term, d)
	}
	term.printf("Next, pick files for it with `remit grant`, or add samples with `remit workspace seed`.\n")
	return printStoppedRoutines(term, home)
}

// addToTrusted prepares an addition to the configuration. It fails if there are edits that are not yet
// trusted, which committing the addition would pin too.
func addToTrusted(home *app.App, d policy.Declaration) (*policy.Edit, error) {
	if _, err := trustedPolicy(home); err != nil {
		return nil, err
	}
	return home.Config.Add(d)
}

// alreadyMade reports whether the folder of one of an account's workspaces already has this name, and tells the
// person if so.
func alreadyMade(
	ctx context.Context, term *terminal, home *app.App, entry *audit.Entry, route google.Drive, account, name string,
) (bool, error) {
	p, err := trustedPolicy(home)
	if err != nil {
		return false, err
	}
	for _, declared := range p.OfKind(policy.Drive) {
		if declared.Account != account {
			continue
		}
		root, err := route.Get(ctx, declared.Drive)
		if err != nil && !errors.Is(err, google.ErrNotFound) {
			return false, err
		}
		if root.Name == name && !root.Trashed {
			entry.Workspace = declared.ID
			entry.Subject = root.ID
			term.printf("The folder \"%s\" is already the workspace %s, so nothing has changed. "+
				"To make another, give --name.\n", text.Escape(name), declared.ID)
			return true, nil
		}
	}
	return false, nil
}
