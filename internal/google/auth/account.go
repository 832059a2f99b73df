// Package auth finds the credential for each of Google's services, and signs a
// person in.
package auth

import (
	"context"

	"remit/internal/fault"
	"remit/internal/google"
)

// An Account is the credentials on this machine.
type Account struct{}

// For returns the credential for one service.
func (a *Account) For(google.Service) google.Credential { return credential{} }

type credential struct{}

func (credential) Token(context.Context, string) (google.Token, error) {
	return google.Token{}, google.Fail(google.ErrLater, fault.AuthRequired, "Nobody is signed in to Google.")
}
