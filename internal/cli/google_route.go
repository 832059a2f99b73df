package cli

import (
	"strings"

	"remit/internal/app"
	"remit/internal/doctor"
	"remit/internal/policy"
)

// printChosenRoute says which route to Google an account that had none was given, unless the person stated it.
func printChosenRoute(term *terminal, d policy.Declaration) {
	if route, reason := chosenRoute(d); route != "" {
		term.printf("Google's route is %s: %s\n", route, reason)
	}
}

// setsRoute reports whether a change to the configuration gives some account a route.
func setsRoute(change policy.Change) bool {
	return strings.HasPrefix(change.Key, "google.") && strings.HasSuffix(change.Key, ".route")
}

// chosenRoute returns the route that Remit picks for a declaration, and why, or "" if it picks none.
func chosenRoute(d policy.Declaration) (route, reason string) {
	if d.Route != "" || d.Drive == "" && len(d.Sheets) == 0 {
		return "", ""
	}
	account, _ := policy.AccountName(d.Account) // the declaration has been checked
	return policy.DefaultRoute(account)
}

// restNotice is what a person is told whenever an account is given the route rest.
const restNotice = "The route rest is for every workspace of this Google account. " + doctor.RESTWarning +
	" Check them at https://workspace.google.com/terms/ai-tools."

// choosesREST reports whether a change to the configuration gives some account the route rest.
func choosesREST(change policy.Change) bool {
	return setsRoute(change) && strings.EqualFold(change.Now, policy.RouteREST)
}

// startsOnREST reports whether the first configuration, which has just been written, has the route rest.
func startsOnREST(home *app.App) bool {
	p, err := trustedPolicy(home)
	return err == nil && p.Google.Route == policy.RouteREST
}
