// Package web is the person's side in a browser: the pages on which plans are read, approved and undone, and
// folders, the trash and passkeys are managed. One person's pages are served by a process of their own. Only
// ClientApp, OpenSignedIn and TeamHandler run in the MCP server's process, which is handed them and cannot import
// this package.
//
// Each page has a file with its routes, such as plan.go, folders.go or trash.go, and a template of that name in pages.
// Server.routes and Server.teamRoutes list them all, and handler.go has what every handler is made with. The packages
// beneath this one, but for signin, only prepare what a page shows.
package web

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"remit/internal/app"
	"remit/internal/concurrent"
	"remit/internal/home/page"
	"remit/internal/passkey"
	"remit/internal/store"
)

//go:embed pages assets
var files embed.FS

// A Server serves one home's pages.
type Server struct {
	home     *app.App
	page     page.Claim
	origin   string
	lastUsed atomic.Pointer[time.Time] // when the last request came

	// These are kept only in memory, so they end with the process.
	sessions   concurrent.ExpiringMap[string, *session]          // by cookie
	challenges concurrent.ExpiringMap[string, passkey.Challenge] // by id, until answered

	googleVisit googleVisit // the sign-in to Google that is under way, if any

	team *team // set if it serves a team, which uses none of the fields above but home
}

// A router is where routes are registered.
type router interface {
	Handle(pattern string, handler http.Handler)
}

// New returns the server for a page that has been claimed.
func New(h *app.App, page page.Claim) *Server {
	s := &Server{home: h, page: page, origin: passkey.Origin(page.Port)}
	s.challenges.Limit = maxChallenges
	s.lastUsed.Store(new(h.Log.Now()))
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", http.FileServerFS(files))

	s.signInRoutes(mux)
	s.planRoutes(mux)
	s.activityRoutes(mux)
	s.folderRoutes(mux)
	s.driveRoutes(mux)
	s.passkeyRoutes(mux)
	s.trashRoutes(mux)
	s.routineRoutes(mux)
	s.healthRoutes(mux)
	mux.HandleFunc("GET /", s.notFound)
	return s.guard(mux)
}

// Serve answers until ctx ends, and then releases the page.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	serving, ctx := errgroup.WithContext(ctx)
	for _, listener := range s.page.Listeners {
		serving.Go(func() error { return server.Serve(listener) })
	}
	<-ctx.Done()

	// Closing connections at once is safe: a running plan goes on without one, and Home.Close waits for it.
	err := errors.Join(s.page.Release(), server.Close())
	s.googleVisit.end() // its audit row must be written before the home is closed
	if ended := serving.Wait(); !errors.Is(ended, http.ErrServerClosed) {
		return ended
	}
	return err
}

// A page that was started on demand stays for idleTimeout after its last request,
// and for as long as a plan younger than planLinkTTL waits.
const (
	idleTimeout = 30 * time.Minute
	planLinkTTL = 24 * time.Hour
)

// ServeWhileNeeded is Serve for a process that was started on demand, which nobody will stop. It
// also returns once the page is no longer needed.
func (s *Server) ServeWhileNeeded(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for ctx.Err() == nil && s.needed() {
			time.Sleep(2 * time.Second)
		}
	}()
	return s.Serve(ctx)
}

// needed reports whether the page was used lately, or someone may yet follow a link to a waiting
// plan. The page of a home that has been deleted is not needed.
func (s *Server) needed() bool {
	if _, err := os.Stat(s.home.Dir); err != nil {
		return false
	}
	now := s.home.Log.Now()
	if now.Sub(*s.lastUsed.Load()) < idleTimeout {
		return true
	}
	waiting, _ := s.home.Log.Store.Proposals(store.Pending) // a store that cannot be read needs no page
	return slices.ContainsFunc(waiting, func(p store.Proposal) bool {
		return isWaiting(p) && now.Sub(p.CreatedAt) < planLinkTTL
	})
}
