package home

import (
	"fmt"
	"sync"

	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/google/rest"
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
	drive   google.Drive // nil if the route does not lead there
}

func (h *Home) connect(settings policy.Google) *connection {
	h.google.mu.Lock()
	defer h.google.mu.Unlock()
	key := fmt.Sprintf("%q", settings)
	if c, ok := h.google.made[key]; ok {
		return c
	}
	c := &connection{account: auth.New(settings, h.Secrets)}
	if settings.Route == "rest" {
		c.drive = rest.NewDrive(google.Endpoint(settings.Endpoint), c.account.For(google.DriveService))
	}
	if h.google.made == nil {
		h.google.made = map[string]*connection{}
	}
	h.google.made[key] = c
	return c
}

// Account returns the Google credentials as p judges them. It reads nothing yet.
func (h *Home) Account(p *policy.Policy) *auth.Account { return h.connect(p.Google).account }

// Drive returns the route to Drive that p chooses. It sends nothing yet.
func (h *Home) Drive(p *policy.Policy) (google.Drive, error) {
	if drive := h.connect(p.Google).drive; drive != nil {
		return drive, nil
	}
	return nil, fault.New(fault.WorkspaceUnavailable, "This build cannot reach Drive by the route %q. "+
		"Choose the route rest: give `--route rest` when declaring a workspace, or set `google.route` and run `remit trust`.", p.Google.Route)
}
