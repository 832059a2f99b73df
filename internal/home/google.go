package home

import (
	"fmt"
	"sync"

	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/policy"
)

// connections holds one connection for each policy.Google that has been used.
type connections struct {
	mu   sync.Mutex
	made map[string]*connection
}

// A connection outlives calls, so that they share its tokens and its pacing.
type connection struct {
	account *auth.Account
}

func (h *Home) connect(settings policy.Google) *connection {
	h.google.mu.Lock()
	defer h.google.mu.Unlock()
	key := fmt.Sprintf("%q", settings)
	if h.google.made[key] == nil {
		if h.google.made == nil {
			h.google.made = map[string]*connection{}
		}
		h.google.made[key] = &connection{account: &auth.Account{}}
	}
	return h.google.made[key]
}

// Account returns the Google credentials as p judges them. It reads nothing yet.
func (h *Home) Account(p *policy.Policy) *auth.Account { return h.connect(p.Google).account }

// Drive returns the route to Drive that p chooses. It sends nothing yet.
func (h *Home) Drive(p *policy.Policy) (google.Drive, error) {
	return nil, fault.New(fault.WorkspaceUnavailable, "This build cannot reach Drive by the route %q.", p.Google.Route)
}
