package web

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"sync"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

// An accountCard is one Google account.
type accountCard struct {
	Name     string
	SignedIn bool // Remit keeps a sign-in for it, which may have run out
}

// accountCards returns each account that a workspace uses, or that is still signed in.
func (s *Server) accountCards(p *policy.Policy) (cards []accountCard) {
	used := google.AccountsOf(p)
	for _, name := range append([]string{policy.DefaultAccount}, slices.Sorted(maps.Keys(p.GoogleAccounts))...) {
		signedIn := s.home.Google.For(p.GoogleAccount(name)).Account.SignInLocation() != ""
		if signedIn || slices.Contains(used, name) {
			cards = append(cards, accountCard{Name: policy.AccountLabel(name), SignedIn: signedIn})
		}
	}
	return cards
}

func saveGoogleClient(_ *exchange, folder driveFolder, in driveRequest) (empty, error) {
	return empty{}, folder.signIn.SaveClient([]byte(in.File))
}

// A googleVisit lets one request at a time wait for a person who is on one of Google's pages.
type googleVisit struct {
	mu   sync.Mutex
	stop func() // ends the latest visit and waits for it. It may be called again
}

// begin ends any earlier visit. The caller must call finish once its context has ended or it is done.
func (v *googleVisit) begin(ctx context.Context) (_ context.Context, finish func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.stop != nil {
		v.stop()
	}
	ctx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	v.stop = func() {
		cancel()
		<-finished
	}
	return ctx, func() {
		cancel()
		close(finished)
	}
}

// end ends the visit that is under way, if any, and waits for it.
func (v *googleVisit) end() {
	_, finish := v.begin(context.Background())
	finish()
}

// A visitLine is a line of the answer to a visit: first the address of Google's page, and then the outcome.
type visitLine struct {
	URL     string `json:"url,omitempty"`
	Done    bool   `json:"done,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// visitGoogle runs a flow that takes the person to Google, for the account of a workspace. The flow lasts no longer
// than its request, so it ends when the person leaves the page.
func (s *Server) visitGoogle(
	ex *exchange, folder driveFolder, flow func(context.Context, auth.Browser) error,
) (visitLine, error) {
	ex.entry.Subject = folder.workspace.Account
	ctx, finish := s.googleVisit.begin(ex.Context())
	defer finish()

	err := flow(ctx, auth.Browser{Visit: func(url string) {
		// If the browser has gone, the request's context ends the flow.
		_ = json.NewEncoder(ex.w).Encode(visitLine{URL: url})
		_ = http.NewResponseController(ex.w).Flush()
	}})
	abandoned := err != nil && ctx.Err() != nil
	if abandoned {
		ex.entry.FailureReason = audit.Declined
		err = nil
	}
	// The row is written here, so that whoever ends the visit waits for it too.
	ex.audited = true
	if err := s.home.Log.Close(ex.entry, err); err != nil {
		return visitLine{Problem: text.Escape(wordsForPage(err, folder.workspace.Account))}, nil
	}
	return visitLine{Done: !abandoned}, nil
}

func (s *Server) signInToGoogle(ex *exchange, folder driveFolder, _ driveRequest) (visitLine, error) {
	login := func(ctx context.Context, browser auth.Browser) error {
		services := google.ServicesOf(folder.set.Policy, folder.workspace.Account)
		_, err := folder.signIn.Login(ctx, slices.Contains(services, google.SheetsService), browser)
		return err
	}
	return s.visitGoogle(ex, folder, login)
}

// pickOnGoogle opens Google's Picker. What is picked inside the folder needs no grant, so none is recorded.
func (s *Server) pickOnGoogle(ex *exchange, folder driveFolder, _ driveRequest) (visitLine, error) {
	pick := func(ctx context.Context, browser auth.Browser) error {
		_, err := folder.signIn.Pick(ctx, browser)
		return err
	}
	return s.visitGoogle(ex, folder, pick)
}

func (s *Server) cancelGoogleVisit(*exchange, empty) (empty, error) {
	s.googleVisit.end()
	return empty{}, nil
}

// A signOutResult says what signing out erased.
type signOutResult struct {
	Erased string `json:"erased"`
}

func (s *Server) signOutOfGoogle(ex *exchange, in settingsRequest) (signOutResult, error) {
	if in.Account == "" { // which would mean the default one
		return signOutResult{}, fault.New(fault.InvalidArgument, "No account was named. Reload the page.")
	}
	account, err := policy.AccountName(in.Account)
	if err != nil {
		return signOutResult{}, err
	}
	ex.entry.Subject = account
	s.googleVisit.end() // or a tab that is still open at Google could sign in again
	_, erased, err := settings.SignOut(s.home, ex.entry, account)
	return signOutResult{Erased: text.Count(erased, "plan")}, err
}
