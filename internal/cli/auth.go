package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/text"
)

func authCommand(term *terminal) *cobra.Command {
	runLogin := withHome(func(command *cobra.Command, home *app.App, _ []string) error {
		return record(home, "auth login", func(*audit.Entry) error {
			return login(command.Context(), term, home)
		})
	})
	command := &cobra.Command{
		Use:   "auth",
		Short: "Sign in to Google",
		Long: "Sign in to Google in a browser, for the scopes that the configuration declares.\n" +
			"With BROWSER=none the address is only printed.",
		Example: "  remit auth\n  remit auth status",
		Args:    cobra.NoArgs,
		RunE:    runLogin,
	}

	command.AddCommand(
		&cobra.Command{
			Use:     "login",
			Short:   "Sign in, as `remit auth` does",
			Example: "  remit auth login",
			Args:    cobra.NoArgs,
			RunE:    runLogin,
		},
		withJSONFlag(&cobra.Command{
			Use:     "status",
			Short:   "Show which credential each Google service uses, or what is wrong",
			Example: "  remit auth status --json",
			Args:    cobra.NoArgs,
			RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
				return record(home, "auth status", func(entry *audit.Entry) error {
					return authStatus(command.Context(), term, home, wantsJSON(command), entry)
				})
			}),
		}),
		withYesFlag(&cobra.Command{
			Use:     "logout",
			Short:   "Forget the sign-in, and erase all that Remit stores from Google",
			Example: "  remit auth logout",
			Args:    cobra.NoArgs,
			RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
				user := newPerson(term, home, command)
				return user.record("auth logout", func(entry *audit.Entry) error {
					return logout(command.Context(), term, home, user, entry)
				})
			}),
		}))
	return command
}

func login(ctx context.Context, term *terminal, home *app.App) error {
	p, err := trustedPolicy(home)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	account := home.Google.For(p.Google).Account
	services := google.ServicesOf(p)
	if p.Google.Route != "rest" {
		term.printf("Google's MCP servers take only an OAuth client that was made with " +
			"\"Use this client for an AI-powered agent\" ticked,\n" +
			"in a project that has their services enabled. " +
			"With any other, signing in works and every call then fails.\n")
	}

	granted, err := account.Login(ctx, slices.Contains(services, google.SheetsService), term.openGooglePage)
	if err != nil {
		return err
	}
	term.printf("Signed in, with %s.\nThe sign-in is kept in %s.\n", text.Escape(strings.Join(granted, ", ")),
		text.Escape(auth.SignInLocation(home.Secrets)))
	if len(services) == 0 {
		term.printf("Next, make a Drive workspace with `remit workspace init`.\n")
	}

	// Signing in may not be enough: another credential may take precedence, or a scope's box may
	// have been left unticked on Google's consent page.
	for _, service := range services {
		printStatus(term, account.Status(ctx, service))
	}
	return nil
}

func printStatus(term *terminal, status auth.Status) {
	term.printf("%s: %s\n", status.Service, text.Escape(status.String()))
	if status.Warning != "" {
		term.printf("  %s\n", text.Escape(status.Warning))
	}
}

// authStatus succeeds if every service that a workspace needs has a credential
// or, with no such workspace, if any service has.
func authStatus(ctx context.Context, term *terminal, home *app.App, asJSON bool, entry *audit.Entry) error {
	p, err := trustedPolicy(home)
	if err != nil {
		return err
	}
	services := google.ServicesOf(p)
	needed := len(services)
	if needed == 0 {
		services = []google.Service{google.DriveService, google.SheetsService}
		needed = 1
	}

	var report struct {
		OK       bool          `json:"ok"`
		SignIn   string        `json:"sign_in_kept_in,omitempty"`
		Services []auth.Status `json:"services"`
	}
	for _, service := range services {
		status := home.Google.For(p.Google).Account.Status(ctx, service)
		report.Services = append(report.Services, status)
		if status.OK {
			needed--
		}
	}

	report.OK = needed <= 0
	report.SignIn = auth.SignInLocation(home.Secrets)
	if asJSON {
		err = printJSON(term, report)
	} else {
		for _, status := range report.Services {
			printStatus(term, status)
		}
	}

	if !report.OK {
		i := slices.IndexFunc(report.Services, func(s auth.Status) bool { return !s.OK })
		entry.FailureReason = string(report.Services[i].Code)
		return errReported
	}
	return err
}

func logout(ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry) error {
	if err := user.require("auth logout"); err != nil {
		return err
	}
	term.printf("This forgets Remit's sign-in, and erases its grants and its plans for Drive and Sheets.\n" +
		"Those plans can then be neither applied, finished nor undone. Your files and the audit log stay.\n")
	if err := user.confirm(ctx, "Sign out of Google?"); err != nil {
		return err
	}

	if err := home.Log.Start(*entry); err != nil {
		return err
	}
	// Both are tried even if one fails: a locked keyring must not stop the data from being erased, nor
	// a running plan stop the sign-in from being forgotten.
	forgetErr := auth.Forget(home.Secrets)
	erased, err := home.Retention.EraseAll()
	if err := errors.Join(forgetErr, err); err != nil {
		return err
	}

	term.printf("Signed out, and erased %s. Credentials of gws are left as they are.\n"+
		"Google still lists the app, so that picked files stay reachable after another sign-in.\n"+
		"To revoke it, go to https://myaccount.google.com/connections\n", text.Count(erased, "plan"))
	return nil
}
