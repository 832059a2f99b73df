package hosted

import (
	"errors"
	"net/http"
	"sync"

	"remit/internal/google"
)

// An exchange is one attempt's token and, since the SDK does not pass them on, how its HTTP requests failed.
type exchange struct {
	token string

	mu  sync.Mutex
	err error
}

type exchangeKey struct{}

func (e *exchange) failure() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

// authorizing sends the requests of an exchange, and none after one has failed.
type authorizing struct {
	http.RoundTripper
	clock google.Clock
}

func (a authorizing) RoundTrip(request *http.Request) (*http.Response, error) {
	e, ok := request.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return nil, errors.New("the request belongs to no call")
	}
	if err := e.failure(); err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+e.token)
	response, err := a.RoundTripper.RoundTrip(request)
	// A 400 holds an error of the protocol's own, which is the SDK's to read.
	if err == nil && response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusBadRequest {
		defer response.Body.Close()
		err = explain(google.ReadProblem(response, a.clock.Now()))
	}
	if err != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.err = err
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, google.MaxReplyBytes)
	return response, nil
}

// explain adds what Google leaves unsaid on this route.
func explain(p *google.Problem) *google.Problem {
	switch {
	case p.Status == http.StatusUnauthorized:
		p.Advice = `Google also answers so if the OAuth client was not made with "Use this client for an AI-powered agent" ticked.`
	case p.Status == http.StatusForbidden && p.Reason == "" && p.Message == "":
		p.Reason, p.Advice = "SERVICE_DISABLED", "This route needs the product's MCP service enabled, as well as its API."
	case p.Status == http.StatusNotFound:
		p.Status, p.Message = http.StatusMisdirectedRequest, "no MCP server is at its address"
	}
	return p
}
