package auth

import (
	"strings"

	"remit/internal/fault"
	"remit/internal/google"
)

// required is the failure of a credential that a person has to put right.
func required(format string, args ...any) error {
	return google.Fail(google.ErrLater, fault.AuthRequired, format, args...)
}

// errorCode returns s if it has the shape of OAuth's codes, which no secret has.
func errorCode(s string) string {
	if len(s) > 40 || strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return ""
	}
	return s
}

const checkClient = "Its OAuth client may have been deleted, or have a new secret."

// refused explains why Google gives a source no token.
func (s source) refused(code string) error {
	var why string
	switch {
	case s.subject != "" && (code == "unauthorized_client" || code == "access_denied"):
		why = "To act as " + s.subject + ", it needs domain-wide delegation for " + s.Scopes.String() + ". Ask a Workspace administrator, or unset " + subjectVariable + "."
	case s.PrivateKey != "":
		why = "Check that the service account and its key still exist, that this machine's clock is right, and any " + scopesVariable + " and " + subjectVariable + "."
	case code == "invalid_grant":
		why = "It has expired or was revoked. That also happens after 7 days while the app is in Testing, after six months unused, " +
			"and to the oldest of more than 100 sign-ins. " + s.renewal()
	default:
		why = checkClient + " " + s.renewal()
	}
	return required("Google refused the credential from %s (%s). %s", s.origin, code, why)
}

func (s source) renewal() string {
	switch s.origin {
	case signInOrigin:
		return "Run `remit auth` to sign in again."
	case fileVariable:
		return "Replace the file with a new `gws auth export --unmasked`, or unset the variable and run `remit auth`."
	}
	return "Replace the file with a new `gws auth export --unmasked`, or run `remit auth`."
}

// codeRefused explains why Google will not finish a sign-in.
func codeRefused(code string) error {
	if code == "invalid_grant" {
		return required("Google would not finish the sign-in (%s), so nothing has changed. Run the command again.", code)
	}
	return required("Google would not finish the sign-in (%s). %s Download the client's JSON again.", code, checkClient)
}

func errTokenRefused() error {
	return required("Google refused the access token. One that is given in %s lasts about an hour, and is never refreshed: "+
		"give a new one, or unset the variable and run `remit auth`.", tokenVariable)
}
