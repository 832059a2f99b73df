package server

import (
	"strings"
	"time"

	"golang.org/x/time/rate"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/tools"
)

// An OpenBrowser opens the person's browser at a path of the review page, signed in. The person's side supplies it,
// and the link that signs in never comes back from it.
type OpenBrowser func(path string) error

// newOpenings returns the limit on opening the browser, which keeps an assistant from burying a person in tabs.
func newOpenings() *rate.Limiter { return rate.NewLimiter(rate.Every(10*time.Second), 6) }

// canOpenBrowser reports whether the server was given a way to open the browser, and the pin lets it. The pin
// decides even while the configuration is not trusted, since the page is where a person can then trust it.
// A team has no page on this machine.
func (g *Gate) canOpenBrowser() bool {
	if g.OpenBrowser == nil || !g.home.Config.OpensBrowser() {
		return false
	}
	set, _ := g.home.Workspaces()
	return !set.Policy.ServesTeam()
}

// A reviewPage is the tools.ReviewPage of one call.
type reviewPage struct {
	gate   *Gate
	public string // a team's address, or ""
	// inChat reports whether the person can approve a plan in the client's MCP App. It may be nil.
	inChat func(store.Proposal) bool
}

func (r reviewPage) CanOpen() bool { return r.gate.canOpenBrowser() }

func (r reviewPage) IsPublic() bool { return r.public != "" }

func (r reviewPage) PublicURL() string { return r.public }

// command returns a command line. A team's people do not paste it, and are not told this machine's paths.
func (r reviewPage) command(args ...string) string {
	if r.IsPublic() {
		return "remit " + strings.Join(args, " ")
	}
	return r.gate.home.Command(args...)
}

// forTeam applies tools.ForTeam to an error.
func (r reviewPage) forTeam(err error) error {
	if !r.IsPublic() {
		return err
	}
	coded := fault.From(err)
	return fault.New(coded.Code, "%s", tools.ForTeam(coded.Message, r))
}

func (r reviewPage) URL(id string) string {
	if r.IsPublic() {
		return r.public + planPath(id)
	}
	if keys, _ := r.gate.home.Log.Store.Passkeys(); len(keys) == 0 && !r.CanOpen() {
		return ""
	}
	origin, err := r.gate.home.Page.Start()
	if err != nil {
		r.gate.Logger.Warn("the review page could not be started", "error", err)
		return ""
	}
	return origin + planPath(id)
}

func planPath(id string) string { return "/plans/" + id }

func (r reviewPage) Open(path string) error {
	if !r.gate.openings.Allow() {
		return fault.New(fault.LimitExceeded,
			"The browser has just been opened several times. Ask the person to look there, or try again in a minute.")
	}
	return r.gate.OpenBrowser(path)
}

func (r reviewPage) Present(p store.Proposal) tools.Presented {
	switch {
	case r.inChat != nil && r.inChat(p):
		return tools.InChat
	case !r.CanOpen():
		return tools.Nowhere
	}
	if err := r.openOnce(p); err != nil {
		r.gate.Logger.Warn("the browser was not opened", "error", audit.Scrub(err.Error()))
		return tools.Nowhere
	}
	return tools.InBrowser
}

// openOnce opens the browser on a plan, unless any server has done so. A failure leaves it to be tried again.
func (r reviewPage) openOnce(p store.Proposal) error {
	state := r.gate.home.Log.Store
	var first bool
	err := state.Update(store.Quick, func(tx store.Tx) (err error) {
		first, err = tx.SetBrowserOpened(p.ID, true)
		return err
	})
	if err != nil || !first {
		return err
	}
	if err = r.Open(planPath(p.ID)); err != nil {
		_ = state.Update(store.Quick, func(tx store.Tx) error { // the failure to open is the one to report
			_, err := tx.SetBrowserOpened(p.ID, false)
			return err
		})
	}
	return err
}

// withPageAdvice adds to an error about the configuration that the page can mend it, if the page can be opened.
func (g *Gate) withPageAdvice(err error) error {
	coded := fault.From(err)
	switch coded.Code {
	case fault.ConfigChanged, fault.ConfigurationError, fault.MutationsDisabled, fault.WorkspaceUnavailable,
		fault.UnknownWorkspace:
		if g.canOpenBrowser() {
			return fault.New(coded.Code, "%s %s", coded.Message, tools.FoldersAdvice)
		}
	}
	return err
}
