package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/policy"
)

// A Visit sends a person to a URL, and returns without waiting for them.
type Visit func(url string)

// Login asks a person to allow the policy's Drive scopes, and Sheets if sheets is
// set, and stores what they allow in place of any earlier sign-in. It returns
// the scopes that Google granted, which may be fewer.
func (a *Account) Login(ctx context.Context, sheets bool, visit Visit) (granted []string, err error) {
	wanted := a.declared()
	if sheets {
		wanted = scopesOf(append(wanted.list(), spreadsheets)...)
	}
	if wanted == "" {
		return nil, fault.New(fault.ConfigurationError, "google.scopes is empty, so there is nothing to sign in for. Add drive.file to it.")
	}
	given, _, err := a.ask(ctx, wanted, visit)
	switch undeclared := a.undeclared(given.Scopes); {
	case err != nil:
		return nil, err
	case undeclared != "":
		return nil, required("Google granted a Drive scope that the policy does not declare (%s), so the sign-in was not stored. Use an OAuth "+
			"client that no other program shares, or list that scope under `google.scopes` in config.yaml and run `remit trust`.", undeclared)
	case given.Scopes.among(wanted) == "":
		return nil, required("Nothing that Remit asked for was allowed, so the sign-in was not stored. Run `remit auth` again, and tick each box.")
	case given.RefreshToken == "":
		return nil, required("Google gave no refresh token, so the sign-in would not last. Use an OAuth client of the type Desktop app.")
	}
	return given.Scopes.list(), a.signIn.save(given)
}

// Pick shows a person Google's Picker, and returns the ids that they chose.
//
// A pick is a sign-in for drive.file alone, perhaps to another account. So it is
// stored only if Drive has no credential that works, and no scope is lost by it.
func (a *Account) Pick(ctx context.Context, visit Visit) (ids []string, err error) {
	given, answer, err := a.ask(ctx, driveFile, visit,
		oauth2.SetAuthURLParam("trigger_onepick", "true"),
		oauth2.SetAuthURLParam("allow_multiple", "true"),
		oauth2.SetAuthURLParam("allow_folder_selection", "true"))
	if err != nil {
		return nil, err
	}
	for picked := range strings.SplitSeq(answer.Get("picked_file_ids"), ",") {
		if id, ok := policy.GoogleID(picked); ok && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if _, err := a.choose(ctx, google.DriveService, ""); !fault.Is(err, fault.AuthRequired) {
		return ids, nil
	}
	stored, err := a.signIn.load()
	known := err == nil || KeptIn(a.signIn.secrets) == ""
	if known && stored.Scopes.without(given.Scopes) == "" && given.RefreshToken != "" && a.misfit(google.DriveService, given.Scopes) == "" {
		return ids, a.signIn.save(given)
	}
	return ids, nil
}

// ask runs the flow for installed apps. It returns the person's consent, and the
// query that their browser came back with.
func (a *Account) ask(ctx context.Context, wanted scopes, visit Visit, options ...oauth2.AuthCodeOption) (consent, url.Values, error) {
	own, err := readClient(a.settings.ClientFile)
	if err != nil {
		return consent{}, nil, err
	}
	config, state, verifier := a.config(own), rand.Text(), oauth2.GenerateVerifier()
	config.Scopes = wanted.list()
	options = append(options, oauth2.AccessTypeOffline, oauth2.ApprovalForce, oauth2.S256ChallengeOption(verifier),
		oauth2.SetAuthURLParam("include_granted_scopes", "false"))
	answer, err := awaitRedirect(ctx, state, func(address string) {
		config.RedirectURL = address
		visit(config.AuthCodeURL(state, options...))
	})
	if err != nil {
		return consent{}, nil, err
	}
	if answer.Get("code") == "" {
		return consent{}, nil, required("Access was not allowed in the browser (%s), so nothing has changed. Run the command again to retry.",
			cmp.Or(errorCode(answer.Get("error")), "no reason given"))
	}
	token, err := a.request(ctx, codeRefused, func(ctx context.Context) (*oauth2.Token, error) {
		return config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	})
	if err != nil {
		return consent{}, nil, err
	}
	granted, err := a.granted(ctx, token)
	return consent{own, token.RefreshToken, granted}, answer, err
}
