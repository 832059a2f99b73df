package google

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"remit/internal/text"
)

const maxProblemBytes = 64 << 10

// A Problem is how one attempt failed.
type Problem struct {
	Status     int    // of HTTP, or 0 if no whole answer came
	Reason     string // Google's name for it, such as rateLimitExceeded or NOT_FOUND
	Message    string
	RetryAfter time.Duration
	Advice     string // a route's own, to follow the usual
	unsent     bool   // the request itself was never sent
}

// ReadProblem reads an answer that is not a success, in either of Google's
// shapes: Drive's list of errors, or the status and details of the newer APIs.
func ReadProblem(response *http.Response, now time.Time) *Problem {
	var body struct {
		Error struct {
			Message, Status string
			Errors, Details []struct{ Reason string }
		}
	}
	// The status must do for anything else, such as a proxy's page.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(&body)
	p := &Problem{Status: response.StatusCode, Message: body.Error.Message}
	for _, cause := range append(body.Error.Errors, body.Error.Details...) {
		p.Reason = cmp.Or(p.Reason, cause.Reason)
	}
	p.Reason = cmp.Or(p.Reason, body.Error.Status)

	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		p.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(asked); err == nil {
		p.RetryAfter = max(date.Sub(now), 0)
	}
	return p
}

// ProblemOf returns the problem that ended a call, or the zero Problem if it ended otherwise.
func ProblemOf(err error) Problem {
	if e, ok := errors.AsType[*explained](err); ok {
		return e.problem
	}
	return Problem{}
}

// problemIn describes an attempt's error.
func problemIn(err error) Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return *p
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // a query may hold names
	}
	op, ok := errors.AsType[*net.OpError](err)
	p := Problem{Message: err.Error(), unsent: ok && op.Op == "dial"}
	if errors.Is(err, context.DeadlineExceeded) {
		p.Message = "it took too long"
	}
	return p
}

// Unsent describes the error of an attempt that ended before its request was sent.
func Unsent(err error) error {
	p := problemIn(err)
	p.unsent = true
	return &p
}

// quotable makes another's words short, harmless on a terminal and free of tokens.
func (p Problem) quotable(tokens ...string) Problem {
	for _, words := range []*string{&p.Reason, &p.Message} {
		for _, token := range tokens {
			if token != "" {
				*words = strings.ReplaceAll(*words, token, "[token]")
			}
		}
		*words = text.Escape(fmt.Sprintf("%.300s", *words))
	}
	return p
}

// Error says what happened, as a sentence without its full stop.
func (p *Problem) Error() string {
	said := "Google gave no usable answer"
	if p.Status != 0 {
		said = strings.TrimSpace(fmt.Sprintf("Google answered %d %s", p.Status, p.Reason))
	}
	if p.Message != "" {
		said += " (" + p.Message + ")"
	}
	return said
}

func (p Problem) unauthorized() bool { return p.Status == http.StatusUnauthorized }

func (p Problem) lacksScope() bool {
	return p.Reason == "insufficientPermissions" || p.Reason == "ACCESS_TOKEN_SCOPE_INSUFFICIENT" ||
		p.Status == http.StatusForbidden && strings.Contains(p.Message, "insufficient authentication scopes")
}

var perDay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)per.?day|daily`) })

func (p Problem) spentForToday() bool {
	return p.Reason == "dailyLimitExceeded" || p.Reason == "downloadQuotaExceeded" ||
		p.throttled() && perDay().MatchString(p.Reason+" "+p.Message)
}

func (p Problem) throttled() bool {
	switch p.Reason {
	case "rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED", "RESOURCE_EXHAUSTED":
		return true
	default:
		return p.Status == http.StatusTooManyRequests
	}
}

func (p Problem) broken() bool {
	return p.Status == 0 || p.Status == http.StatusRequestTimeout || p.Status >= http.StatusInternalServerError
}

func (p Problem) transient() bool { return (p.broken() || p.throttled()) && !p.spentForToday() }

// ambiguous reports whether the request may have taken effect all the same.
func (p Problem) ambiguous() bool { return p.broken() && !p.unsent }
