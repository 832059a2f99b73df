package home

import (
	"context"
	"fmt"
	"sync"

	"remit/internal/drive"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/google/rest"
	"remit/internal/policy"
	"remit/internal/workspace"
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
	shelf   drive.Shelf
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
	if route := h.connect(p.Google).drive; route != nil {
		return route, nil
	}
	return nil, fault.New(fault.WorkspaceUnavailable, "This build cannot reach Drive by the route %q. "+
		"Choose the route rest: give `--route rest` when declaring a workspace, or set `google.route` and run `remit trust`.", p.Google.Route)
}

func (h *Home) driveOpener(p *policy.Policy) workspace.DriveOpener {
	return func(ctx context.Context, declared policy.Workspace, resume string) (workspace.DriveBackend, error) {
		route, err := h.Drive(p)
		if err != nil {
			return nil, err
		}
		grants, err := h.Log.Store.Grants()
		if err != nil {
			return nil, err
		}
		folder := drive.Folder{Route: route, ID: declared.Drive, Shelf: &h.connect(p.Google).shelf}
		for _, grant := range grants {
			if grant.Workspace == declared.ID && grant.Root == declared.Drive {
				folder.Grants = append(folder.Grants, grant.Item)
			}
		}
		return drive.Open(ctx, folder, resume)
	}
}
