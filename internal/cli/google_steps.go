package cli

import (
	"os"
	"slices"

	"remit/internal/app"
	"remit/internal/google"
	"remit/internal/policy"
	"remit/internal/text"
)

// printGoogleSteps says how to sign in for the workspaces on Google that the first configuration declares.
func printGoogleSteps(term *terminal, home *app.App, declared []policy.Workspace) {
	if i := slices.IndexFunc(declared, isOnDrive); i >= 0 {
		term.printf("Unless you have signed in for Drive, run `remit add --drive %s`, which leads through the "+
			"OAuth client and the sign-in.\n", declared[i].Drive)
	}
	if i := slices.IndexFunc(declared, isSheets); i >= 0 {
		if p, err := trustedPolicy(home); err == nil {
			printSheetsSignIn(term, p.GoogleAccount(declared[i].Account))
		}
	}
}

// printSheetsSignIn says how to sign in to an account, and where its OAuth client goes if there is none.
func printSheetsSignIn(term *terminal, account policy.Google) {
	first := ""
	if _, err := os.Stat(account.ClientFile); err != nil {
		first = "save an OAuth client from Google as " + text.Escape(account.ClientFile) + ", and "
	}
	term.printf("Unless you have signed in for Sheets, %srun %s.\n", first, google.AuthCommand("", account.Account))
}
