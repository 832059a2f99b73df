package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/passkey"
	"remit/internal/store"
)

// A Purpose is what a link from a terminal is for.
type Purpose string

// The purposes. The last two are the names of the WebAuthn calls that the script makes.
const (
	SignIn  Purpose = "sign-in"
	Enrol   Purpose = "create"
	Confirm Purpose = "get"
)

// A Request is what a command asks of the browser. The page only relays it: the
// command made the challenge, and verifies the answer itself.
type Request struct {
	Purpose  Purpose
	Command  string // the command that is waiting, without "remit"
	Shown    string // what the terminal printed
	Question string
	Options  string // the WebAuthn options, as JSON
	Path     string // the page that a sign-in leads to, if not the first
}

// A Link is the address at which the browser picks up a Request. It works once, and for
// passkey.ChallengeTimeout at most.
type Link struct {
	URL    string
	log    audit.Log
	secret string
}

// NewLink stores a request for the page at origin. The link may go only to a terminal at which there is
// a person, or to the system's opener.
func NewLink(log audit.Log, origin string, request Request) (Link, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return Link{}, err
	}
	secret := rand.Text()
	now := log.Now()
	err = log.Store.Update(store.Quick, func(tx store.Tx) error {
		return tx.InsertTicket(secret, body, now, now.Add(passkey.ChallengeTimeout))
	})
	return Link{URL: origin + "/link/" + secret, log: log, secret: secret}, err
}

// ErrDeclined is the answer of a person who said no in the browser.
var ErrDeclined = errors.New("declined")

const (
	// declined is the answer that the script posts for no. It also marks a sign-in link as used.
	declined = "null"
	// linkPoll is how often a waiting command looks for its answer.
	linkPoll = 50 * time.Millisecond
	// pickUpTimeout is how long the page waits for the command to take its answer.
	pickUpTimeout = 5 * time.Second
)

// Await returns the authenticator's answer, unverified, and ends the link.
func (l Link) Await(ctx context.Context) (json.RawMessage, error) {
	defer l.end()
	for {
		ticket, found, err := l.log.Store.Ticket(l.secret, l.log.Now())
		switch {
		case err != nil:
			return nil, err
		case !found:
			return nil, fault.New(fault.Timeout, "The browser did not answer within %.0f minutes, "+
				"so nothing was done. Run the command again.", passkey.ChallengeTimeout.Minutes())
		case ticket.Answer == declined || ctx.Err() != nil:
			return nil, ErrDeclined
		case ticket.Answer != "" && l.end():
			return json.RawMessage(ticket.Answer), nil
		}
		time.Sleep(linkPoll)
	}
}

// end makes the link useless, and reports whether it was this call that did so. The command acts on an answer only
// if it ends the link, and the page says that nobody took the answer only if the page does.
func (l Link) end() (ended bool) {
	err := l.log.Store.Update(store.Quick, func(tx store.Tx) (err error) {
		ended, err = tx.DeleteTicket(l.secret)
		return err
	})
	return ended && err == nil // a ticket that could not be deleted still expires
}

var errLinkUsed = fault.New(fault.ApprovalInvalid,
	"This link has been used, or has expired. "+
		"For a new one, ask your assistant to open Remit, or run the command again.")

// linkRequest returns the Request behind the link in the URL, unless the link is used or has expired.
func (s *Server) linkRequest(ex *exchange) (request Request, err error) {
	ticket, found, err := s.home.Log.Store.Ticket(ex.PathValue("secret"), s.home.Log.Now())
	if err == nil && (!found || ticket.Answer != "") {
		err = errLinkUsed
	}
	if err == nil {
		err = json.Unmarshal(ticket.Body, &request)
	}
	return request, err
}

// useLink stores the answer to the link in the URL. It fails if the link has one already.
func (s *Server) useLink(ex *exchange, answer string) error {
	return s.home.Log.Store.Update(store.Quick, func(tx store.Tx) error {
		first, err := tx.AnswerTicket(ex.PathValue("secret"), answer)
		if err == nil && !first {
			err = errLinkUsed
		}
		return err
	})
}

// openLink answers a visit to a link. A sign-in link starts a session, and any other shows its question.
func (s *Server) openLink(w http.ResponseWriter, r *http.Request) {
	ex := s.begin(w, r, "sign in")
	request, err := s.linkRequest(ex)
	if err == nil && request.Purpose == SignIn {
		err = s.home.Log.Close(ex.entry, s.useLink(ex, declined))
	}
	switch {
	case err != nil:
		ex.renderError(err)
	case request.Purpose == SignIn:
		view := &signInView{Secret: s.startSession(ex, store.Passkey{}), Next: cmp.Or(request.Path, "/")}
		render(ex, http.StatusOK, "sign-in", titled("Signed in", view))
	default:
		render(ex, http.StatusOK, "ask", titled(request.Question, request))
	}
}

// answerLink passes the authenticator's answer, or the person's refusal, to the waiting command. It fails
// if no command takes it.
func (s *Server) answerLink(ex *exchange, answer json.RawMessage) (empty, error) {
	if _, err := s.linkRequest(ex); err != nil {
		return empty{}, err
	}
	if err := s.useLink(ex, string(answer)); err != nil {
		return empty{}, err
	}
	link := Link{log: s.home.Log, secret: ex.PathValue("secret")}
	for end := time.Now().Add(pickUpTimeout); time.Now().Before(end); time.Sleep(linkPoll) {
		if _, waits, err := s.home.Log.Store.Ticket(link.secret, s.home.Log.Now()); err != nil || !waits {
			return empty{}, err
		}
	}
	if link.end() {
		return empty{}, fault.New(fault.Timeout, "The command is no longer waiting, so nothing was done. Run it again.")
	}
	return empty{}, nil
}
