package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

func authCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[authReport]
	runLogin := withHome(func(command *cobra.Command, home *app.App, _ []string) error {
		return record(home, "auth login", func(entry *audit.Entry) error {
			account, err := accountOf(command)
			if err != nil {
				return err
			}
			return login(command.Context(), term, home, entry, account)
		})
	})
	command := &cobra.Command{
		Use:   "auth",
		Short: "Sign in to Google",
		Long: "Sign in to Google in a browser, for the scopes that the configuration declares.\n" +
			"With BROWSER=none the address is only printed. Over SSH, paste back the address that the browser ends at.",
		Example: "  remit auth\n  remit auth --account work\n  remit auth status",
		Args:    cobra.NoArgs,
		RunE:    runLogin,
	}
	command.PersistentFlags().String(accountFlag, "", "one of the accounts under google.accounts")

	command.AddCommand(
		&cobra.Command{
			Use:     "login",
			Short:   "Sign in, as `remit auth` does",
			Example: "  remit auth login",
			Args:    cobra.NoArgs,
			RunE:    runLogin,
		},
		asJSON.addTo(&cobra.Command{
			Use:     "status",
			Short:   "Show which account and credential each Google service uses, or what is wrong",
			Example: "  remit auth status --json",
			Args:    cobra.NoArgs,
			RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
				return record(home, "auth status", func(entry *audit.Entry) error {
					return authStatus(command, term, home, entry, asJSON)
				})
			}),
		}),
		withYesFlag(&cobra.Command{
			Use:     "logout",
			Short:   "Forget one account's sign-in, and erase all that Remit stores of it",
			Example: "  remit auth logout",
			Args:    cobra.NoArgs,
			RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
				user := newPerson(term, home, command)
				return user.record("auth logout", func(entry *audit.Entry) error {
					account, err := accountOf(command)
					if err != nil {
						return err
					}
					return logout(command.Context(), term, home, user, entry, account)
				})
			}),
		}))
	return command
}

// declaredAccount returns one of a policy's accounts.
func declaredAccount(p *policy.Policy, name string) (policy.Google, error) {
	if _, declared := p.GoogleAccounts[name]; !declared && name != policy.DefaultAccount {
		return policy.Google{}, fault.New(fault.InvalidArgument,
			"There is no account %[1]s. Add it along with a workspace: `remit add --drive URL --account %[1]s`.", name)
	}
	return p.GoogleAccount(name), nil
}

func login(ctx context.Context, term *terminal, home *app.App, entry *audit.Entry, name string) error {
	entry.Subject = name
	p, err := trustedPolicy(home)
	if err != nil {
		return err
	}
	declared, err := declaredAccount(p, name)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	account := home.Google.For(declared).Account
	services := google.ServicesOf(p, name)
	if declared.Route != policy.RouteREST {
		term.printf("Google's MCP servers take only an OAuth client that was made with " +
			"\"Use this client for an AI-powered agent\" ticked,\n" +
			"as in Personal mode. With any other, signing in works and every call then fails.\n")
	}

	granted, err := account.Login(ctx, slices.Contains(services, google.SheetsService), term.googleBrowser())
	if err != nil {
		return err
	}
	term.printf("Signed in, with %s.\nThe sign-in is kept in %s.\n", text.Escape(strings.Join(granted, ", ")),
		text.Escape(account.SignInLocation()))
	if len(services) == 0 {
		term.printf("Next, add a folder of yours with `remit add --drive URL`, " +
			"or make one with `remit workspace init`.\n")
	}

	// Signing in may not be enough: another credential may take precedence, or a scope's box may
	// have been left unticked on Google's consent page.
	for _, service := range services {
		printStatus(term, account.Status(ctx, service))
	}
	return nil
}

func printStatus(term *terminal, status auth.Status) {
	label := string(status.Service)
	if status.Account != policy.AccountLabel(policy.DefaultAccount) {
		label += " of " + status.Account
	}
	term.printf("%s: %s\n", label, text.Escape(status.String()))
	if status.Warning != "" {
		term.printf("  %s\n", text.Escape(status.Warning))
	}
}

// An authReport is what `remit auth status --json` prints.
type authReport struct {
	OK       bool          `json:"ok"`
	SignIn   string        `json:"sign_in_kept_in,omitempty"` // of the first account that has one
	Services []auth.Status `json:"services"`
}

// add reports on one account. It is in order if every service that its workspaces need has a credential or,
// with no such workspace, if any service has.
func (r *authReport) add(ctx context.Context, home *app.App, p *policy.Policy, declared policy.Google) {
	services := google.ServicesOf(p, declared.Account)
	needed := len(services)
	if needed == 0 {
		services = []google.Service{google.DriveService, google.SheetsService}
		needed = 1
	}
	account := home.Google.For(declared).Account
	for _, service := range services {
		status := account.Status(ctx, service)
		r.Services = append(r.Services, status)
		if status.OK {
			needed--
		}
	}
	r.OK = r.OK && needed <= 0
	r.SignIn = cmp.Or(r.SignIn, account.SignInLocation())
}

// authStatus reports on the account that the command names, or else on each that a workspace uses.
func authStatus(
	command *cobra.Command, term *terminal, home *app.App, entry *audit.Entry, asJSON jsonOutput[authReport],
) error {
	p, policyErr := trustedPolicy(home)
	named, nameErr := accountOf(command)
	if err := cmp.Or(policyErr, nameErr); err != nil {
		return err
	}
	accounts := google.AccountsOf(p)
	if len(accounts) == 0 || command.Flags().Changed(accountFlag) {
		accounts = []string{named}
	}
	report := authReport{OK: true}
	for _, name := range accounts {
		declared, err := declaredAccount(p, name)
		if err != nil {
			return err
		}
		report.add(command.Context(), home, p, declared)
	}

	var err error
	if asJSON.wanted() {
		err = asJSON.print(term, report)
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

// logout signs out of one account, which need no longer be declared.
func logout(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, account string,
) error {
	entry.Subject = account
	if err := user.require("auth logout"); err != nil {
		return err
	}
	term.printf("This forgets Remit's sign-in to the account %s, and erases its grants and its plans for Drive and "+
		"Sheets.\nThose plans can then be neither applied, finished nor undone. "+
		"Your files, any other account and the audit log stay.\n", policy.AccountLabel(account))
	if err := user.confirm(ctx, "Sign out of Google?"); err != nil {
		return err
	}

	wasSignedIn, erased, err := settings.SignOut(home, *entry, account)
	if err != nil {
		return err
	}
	if !wasSignedIn && erased == 0 && account != policy.DefaultAccount {
		term.printf("Nobody was signed in to an account called %s. `remit auth status` lists them.\n", account)
		return nil
	}

	term.printf("Signed out, and erased %s. Credentials of gws are left as they are.\n"+
		"Google still lists the app, so that picked files stay reachable after another sign-in.\n"+
		"To revoke it, go to https://myaccount.google.com/connections\n", text.Count(erased, "plan"))
	if set, _ := home.Workspaces(); set.Policy != nil { // the others stay whatever state the policy is in
		for _, other := range google.AccountsOf(set.Policy) {
			if other != account && home.Google.For(set.Policy.GoogleAccount(other)).Account.SignInLocation() != "" {
				term.printf("The account %s is still signed in.\n", policy.AccountLabel(other))
			}
		}
	}
	return nil
}
