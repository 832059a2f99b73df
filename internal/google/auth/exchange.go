package auth

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"remit/internal/google"
)

const (
	tokenHost = "oauth2.googleapis.com"

	attemptLimit = 10 * time.Second
	// obtainLimit is inside the usual call's, so that a call can say what went wrong.
	obtainLimit = 20 * time.Second
)

// obtain asks Google for a source's access.
func (a *Account) obtain(ctx context.Context, service google.Service, from source) (got access, err error) {
	ctx, cancel := context.WithTimeout(ctx, obtainLimit)
	defer cancel()
	got = access{source: from, token: &oauth2.Token{AccessToken: from.token}}
	if from.token == "" {
		if got.token, err = a.mint(ctx, from); err != nil {
			return access{}, err
		}
	}
	switch got.scopes = stated(got.token); {
	case got.scopes != "":
	case from.PrivateKey != "":
		got.scopes = from.Scopes
	case service == google.SheetsService:
		// No scope is too wide for Sheets, so it asks once and can do without an answer.
		got.scopes, err = a.tokenInfo(ctx, got.token)
		got.unknown, err = err != nil, nil
	default:
		got.scopes, err = a.granted(ctx, got.token)
	}
	return got, err
}

// mint gets a new access token for a consent or a service account.
func (a *Account) mint(ctx context.Context, from source) (*oauth2.Token, error) {
	if from.PrivateKey == "" {
		return a.request(ctx, from.refused, func(ctx context.Context) (*oauth2.Token, error) {
			return a.config(from.client).TokenSource(ctx, &oauth2.Token{RefreshToken: from.RefreshToken}).Token()
		})
	}
	if !isRSA(from.PrivateKey) {
		return nil, required("The credential from %s has a damaged private_key. Download a new key for the service account.", from.origin)
	}
	config := jwt.Config{Email: from.ClientEmail, PrivateKey: []byte(from.PrivateKey), PrivateKeyID: from.PrivateKeyID,
		Subject: from.subject, Scopes: from.Scopes.list(), TokenURL: a.endpoint.URL(tokenHost, "/token")}
	return a.request(ctx, from.refused, func(ctx context.Context) (*oauth2.Token, error) { return config.TokenSource(ctx).Token() })
}

// isRSA tells a bad key from a bad connection, whose errors package jwt leaves alike.
func isRSA(text string) bool {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	_, isPKCS8 := parsed.(*rsa.PrivateKey)
	_, err := x509.ParsePKCS1PrivateKey(block.Bytes)
	return isPKCS8 || err == nil
}

// request gets a token under the retry policy. refused explains an answer that
// asking again will not change, given OAuth's code for it.
func (a *Account) request(ctx context.Context, refused func(code string) error, send func(context.Context) (*oauth2.Token, error)) (token *oauth2.Token, err error) {
	err = a.retry(ctx, func(ctx context.Context) error {
		token, err = send(context.WithValue(ctx, oauth2.HTTPClient, a.http))
		answer, ok := errors.AsType[*oauth2.RetrieveError](err)
		switch {
		case err == nil && token.AccessToken == "":
			return errors.New("it holds no token")
		case !ok:
			return err
		case !isRefusal(answer.Response):
			return statusOf(answer.Response)
		}
		var body struct{ Error string }
		_ = json.Unmarshal(answer.Body, &body) // package jwt leaves ErrorCode empty
		return refused(cmp.Or(errorCode(body.Error), http.StatusText(answer.Response.StatusCode)))
	})
	return token, err
}

func (a *Account) retry(ctx context.Context, attempt func(context.Context) error) error {
	return google.Retrier{Clock: a.clock}.Do(ctx, google.Call{Limit: attemptLimit}, func(ctx context.Context, _ google.Token) error { return attempt(ctx) })
}

func isRefusal(response *http.Response) bool {
	status := response.StatusCode
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}

// statusOf describes an answer without its body, which may repeat a secret.
func statusOf(response *http.Response) error {
	return google.ReadProblem(&http.Response{StatusCode: response.StatusCode, Header: response.Header, Body: http.NoBody}, time.Now())
}

// stated returns the scopes that came with a token, if any did.
func stated(token *oauth2.Token) scopes {
	granted, _ := token.Extra("scope").(string)
	return scopesOf(strings.Fields(granted)...)
}

// granted returns the scopes that Google says a token has.
func (a *Account) granted(ctx context.Context, token *oauth2.Token) (granted scopes, err error) {
	if granted = stated(token); granted == "" {
		err = a.retry(ctx, func(ctx context.Context) error {
			granted, err = a.tokenInfo(ctx, token)
			return err
		})
	}
	return granted, err
}

// tokenInfo makes one attempt to learn a token's scopes.
func (a *Account) tokenInfo(ctx context.Context, token *oauth2.Token) (scopes, error) {
	address := a.endpoint.URL(tokenHost, "/tokeninfo?access_token="+url.QueryEscape(token.AccessToken))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var response *http.Response
	if err == nil {
		response, err = a.http.Do(request)
	}
	if err != nil {
		return "", errors.Unwrap(err) // a url.Error, which quotes the token
	}
	defer response.Body.Close()
	var info struct{ Scope string }
	switch {
	case isRefusal(response):
		return "", errTokenRefused()
	case response.StatusCode != http.StatusOK:
		return "", statusOf(response)
	case json.NewDecoder(io.LimitReader(response.Body, maxFileBytes)).Decode(&info) != nil:
		return "", errors.New("it is not the JSON that was expected")
	}
	return scopesOf(strings.Fields(info.Scope)...), nil
}
