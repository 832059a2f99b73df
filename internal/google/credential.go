package google

import (
	"context"
	"strings"
)

// Service is one of Google's products.
type Service string

// The services.
const (
	DriveService  Service = "drive"
	SheetsService Service = "sheets"
)

// A Credential gives access to one service. It is safe for concurrent use.
type Credential interface {
	// Token returns an access token whose scopes fit the policy. rejected is one
	// that Google has just refused, or "". Without a usable credential it fails
	// with ErrLater and fault.AuthRequired, and says how to get one.
	Token(ctx context.Context, rejected string) (Token, error)
}

// A Token is a bearer token, with what is known of it.
type Token struct {
	Value string
	// Robot is the address that items must be shared with, if the token is that
	// of a service account acting as itself.
	Robot string
}

// An Endpoint is a loopback URL that stands in for every Google host, or "".
type Endpoint string

// URL returns where to send a request for a path on one of Google's hosts.
func (e Endpoint) URL(host, path string) string {
	if e == "" {
		return "https://" + host + path
	}
	return strings.TrimSuffix(string(e), "/") + path
}
