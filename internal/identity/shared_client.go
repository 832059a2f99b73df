package identity

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"remit/internal/fault"
)

// Secrets is where replicas keep what they share. Get fails with fs.ErrNotExist if there is no such secret.
type Secrets interface {
	Get(name string) ([]byte, error)
	Set(name string, value []byte) error
}

// SharedClientSecret names the secret that holds the review page's registration.
const SharedClientSecret = "review-page-client"

// A sharedClient is the review page's registration, which replicas keep between them.
type sharedClient struct {
	Issuer      string    `json:"issuer"`
	RedirectURL string    `json:"redirect_url"`
	ID          string    `json:"id"`
	Secret      string    `json:"secret"`
	Expires     time.Time `json:"expires,omitzero"`
}

// sharedClient returns the stored registration, after replacing one that can no longer be used. Replicas that do so
// at the same moment each finish their own sign-in, and all use the last that was stored from then on.
func (p *Provider) sharedClient(
	ctx context.Context, known *published, redirectURL string, secrets Secrets,
) (sharedClient, error) {
	old, err := p.storedClient(redirectURL, secrets)
	if err != nil {
		return old, err
	}
	if old.ID != "" {
		if forgotten, err := p.hasForgotten(ctx, known, old); err != nil || !forgotten {
			return old, err
		}
	}

	p.registering.Lock()
	defer p.registering.Unlock()
	client, err := p.storedClient(redirectURL, secrets)
	if err != nil || client.ID != "" && client.ID != old.ID { // another sign-in has registered meanwhile
		return client, err
	}
	if client, err = p.register(ctx, known, redirectURL); err != nil {
		return client, err
	}
	stored, err := json.Marshal(client)
	if err != nil {
		return client, err
	}
	return client, secrets.Set(SharedClientSecret, stored)
}

// storedClient returns the stored registration. That is zero if there is none for this provider and address, or it is
// about to expire.
func (p *Provider) storedClient(redirectURL string, secrets Secrets) (client sharedClient, err error) {
	stored, err := secrets.Get(SharedClientSecret)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return client, err
	}
	fits := json.Unmarshal(stored, &client) == nil &&
		client.Issuer == p.settings.Issuer && client.RedirectURL == redirectURL
	if !fits || !client.Expires.IsZero() && time.Until(client.Expires) < 10*time.Minute {
		return sharedClient{}, nil
	}
	return client, nil
}

// register registers a new client for the review page (RFC 7591).
func (p *Provider) register(ctx context.Context, known *published, redirectURL string) (sharedClient, error) {
	const advice = "The operator must register a client whose redirect address is %s, " +
		"and put its id in `http.client_id`."
	if known.registrationURL == "" { // the operator may have just turned it on
		if fresh, err := p.refresh(ctx); err == nil {
			known = fresh
		}
	}
	if known.registrationURL == "" {
		return sharedClient{}, fault.New(fault.ConfigurationError,
			"The identity provider does not let clients register themselves. "+advice, redirectURL)
	}
	if !p.registrations.Allow() {
		return sharedClient{}, p.unavailable(errors.New("registering the review page has just failed"))
	}
	client, err := oauthex.RegisterClient(ctx, known.registrationURL, &oauthex.ClientRegistrationMetadata{
		ClientName:              "Remit",
		RedirectURIs:            []string{redirectURL},
		GrantTypes:              []string{"authorization_code"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: "client_secret_basic",
	}, p.client)
	if _, unreachable := errors.AsType[*url.Error](err); unreachable {
		return sharedClient{}, p.unavailable(err)
	}
	if err != nil {
		return sharedClient{}, fault.New(fault.ConfigurationError,
			"The identity provider would not register the review page (%.200q). "+advice, err.Error(), redirectURL)
	}
	return sharedClient{
		Issuer:      p.settings.Issuer,
		RedirectURL: redirectURL,
		ID:          client.ClientID,
		Secret:      client.ClientSecret,
		Expires:     client.ClientSecretExpiresAt,
	}, nil
}

// hasForgotten reports whether the provider no longer knows a client. It would tell a browser so, and never Remit. So
// this offers it a code that it never gave out: it refuses that as invalid_grant only from a client that it knows.
func (p *Provider) hasForgotten(ctx context.Context, known *published, client sharedClient) (bool, error) {
	_, s := p.begin(known, client.RedirectURL, client.ID, client.Secret)
	config := p.oauthConfig(known, s)
	if client.Secret != "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInHeader // as it was registered
	}
	_, err := config.Exchange(oidc.ClientContext(ctx, p.client), rand.Text(), oauth2.VerifierOption(s.Verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode < 500 {
		return refused.ErrorCode == "invalid_client", nil
	}
	if err != nil {
		return false, p.unavailable(err)
	}
	return false, nil
}

// checkAnswers fails unless the provider serves its metadata now.
func (p *Provider) checkAnswers(ctx context.Context) error {
	address := strings.TrimSuffix(p.settings.Issuer, "/") + "/.well-known/openid-configuration"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return p.unavailable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return p.unavailable(errors.New(response.Status))
	}
	return nil
}
