package google

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"remit/internal/fault"
)

// MaxReplyBytes bounds an answer that is read whole.
const MaxReplyBytes = 64 << 20

// NewHTTPClient returns a client for Google's hosts, which adds no token and
// leaves time limits to Retrier. It follows no redirect, since one would take a
// token or a file's name to a host that nobody chose.
func NewHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,
			// Without pings, every attempt would go down the same dead connection.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A Client sends authorized requests under the retry policy. It is safe for concurrent use.
type Client struct {
	retrier Retrier
	http    *http.Client
}

// NewClient returns a Client. It makes no request.
func NewClient(credential Credential, clock Clock) *Client {
	return &Client{Retrier{credential, clock}, NewHTTPClient()}
}

// A Request is an HTTP request that can be sent more than once.
type Request struct {
	Call
	Method, URL string
	Header      http.Header
	Body        []byte // JSON, unless Header has a Content-Type
}

// Do sends a request and gives a successful answer to read, which must bound what
// it takes. Unless Fail made it, an error from read counts as a broken connection.
func (c *Client) Do(ctx context.Context, request Request, read func(*http.Response) error) error {
	return c.retrier.Do(ctx, request.Call, func(ctx context.Context, token Token) error {
		outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
		if err != nil {
			return Fail(ErrRefused, fault.ConfigurationError, "No request can be made to that address. Check google.endpoint.")
		}
		if request.Body != nil {
			outgoing.Header.Set("Content-Type", "application/json")
		}
		maps.Copy(outgoing.Header, request.Header)
		outgoing.Header.Set("Authorization", "Bearer "+token.Value)
		outgoing.Header.Set("User-Agent", "remit (gzip)") // Google compresses only for an agent that says so
		response, err := c.http.Do(outgoing)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode >= http.StatusMultipleChoices {
			return ReadProblem(response, c.retrier.Clock.Now())
		}
		if err = read(response); request.Settle != nil && errors.Is(err, ErrRefused) {
			return errors.New("its answer could not be used") // and the write was not refused
		}
		return err
	})
}

// Bytes returns the body of a request's answer, or fault.LimitExceeded past 64 MB.
func (c *Client) Bytes(ctx context.Context, request Request) (body []byte, err error) {
	err = c.Do(ctx, request, func(response *http.Response) (err error) {
		body, err = readAll(response)
		return err
	})
	return body, err
}

// JSON decodes a request's answer, likewise bounded, into what a pointer points
// to. It decodes nothing if Settle finds the request done.
func (c *Client) JSON(ctx context.Context, request Request, into any) error {
	return c.Do(ctx, request, func(response *http.Response) error {
		body, err := readAll(response)
		if err == nil && json.Unmarshal(body, into) != nil {
			return errors.New("it is not the JSON that was expected")
		}
		return err
	})
}

func readAll(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	if err != nil {
		return nil, err
	}
	if len(body) > MaxReplyBytes {
		return nil, Fail(ErrRefused, fault.LimitExceeded, "Google's answer is larger than %d MB. Ask for less at a time.", MaxReplyBytes>>20)
	}
	return body, nil
}
