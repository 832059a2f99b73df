package doctor

import (
	"context"
	"time"

	"remit/internal/app"
	"remit/internal/google"
	"remit/internal/policy"
)

// checkGoogle checks the credential of each service that a workspace needs,
// and that old Google data is erased. Such data can outlive its workspace.
func checkGoogle(ctx context.Context, home *app.App, found *Diagnosis, p *policy.Policy) {
	if err := home.Retention.ExpireDue(); err != nil {
		found.add(GoogleErasure.check(), "", err)
	}
	ctx, cancel := context.WithTimeout(ctx, p.Limits.CallTimeout)
	defer cancel()
	for _, name := range google.AccountsOf(p) {
		checkAccount(ctx, home, found, p, p.GoogleAccount(name))
	}
}

func checkAccount(ctx context.Context, home *app.App, found *Diagnosis, p *policy.Policy, account policy.Google) {
	route, of := GoogleRoute.check(), ""
	if account.Account != policy.DefaultAccount {
		of = " of " + account.Account
		route.Name += of
	}
	if account.Route == policy.RouteREST {
		found.warn(route, RESTWarning+" Check them before you keep `route: rest`.")
	}
	for _, service := range google.ServicesOf(p, account.Account) {
		check := Google.of(string(service) + of)
		status := home.Google.For(account).Account.Status(ctx, service)
		if status.Warning != "" {
			found.warn(check, "It uses "+status.String()+". "+status.Warning)
			continue
		}
		found.record(check, status.OK, status.String())
	}
}

// lookLimit is how long Google has to list one folder, or to open one spreadsheet.
const lookLimit = 20 * time.Second

// withLookLimit applies lookLimit, unless a person is there. One of Google's prompts may wait for them for longer.
func withLookLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if google.ConversationOf(ctx).Ask != nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, lookLimit)
}
