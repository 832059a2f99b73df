package doctor

import (
	"context"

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
	if p.Google.Route == "rest" && len(google.ServicesOf(p)) > 0 {
		found.warn(GoogleRoute.check(),
			"From 2027-02-01 Google's terms require an AI tool to use its MCP servers, not the REST APIs, "+
				"apparently except in a project that is internal to one organisation. "+
				"Unless yours is, set `google.route: mcp`.")
	}

	for _, service := range google.ServicesOf(p) {
		check := Google.of(string(service))
		status := home.Google.For(p.Google).Account.Status(ctx, service)
		if status.Warning != "" {
			found.warn(check, "It uses "+status.String()+". "+status.Warning)
			continue
		}
		found.record(check, status.OK, status.String())
	}
}
