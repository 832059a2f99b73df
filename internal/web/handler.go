package web

import (
	"encoding/json"
	"io"
	"net/http"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
)

// An exchange is one HTTP request, with its response and its audit entry.
type exchange struct {
	*http.Request
	w       http.ResponseWriter
	session *session // nil before sign-in
	body    []byte   // of a request in JSON
	entry   audit.Entry
	audited bool // the handler has written the entry's row, in the transaction of the change

	confirmed bool   // a passkey has signed the request
	visit     *visit // nil except on a team's page
	newSecret string // of a team's session, if the script has yet to be given it
}

// unaudited is the action name of a route whose requests get no audit row.
const unaudited = ""

// begin starts the exchange for a request. action is its name in the audit log.
func (s *Server) begin(w http.ResponseWriter, r *http.Request, action string) *exchange {
	ex := &exchange{Request: r, w: w, entry: s.home.Log.Begin(audit.Review, action)}
	ex.entry.ProposalID = r.PathValue("id")
	if s.team != nil {
		ex.visit, _ = r.Context().Value(visitKey{}).(*visit) // admit has put it there
		if signedIn := ex.visit.session; signedIn != nil {
			ex.session = &session{cookie: signedIn.Cookie, secret: signedIn.Secret}
			ex.entry.Principal = ex.visit.person.Principal()
		}
		return ex
	}
	if ex.session = s.sessionOf(r); ex.session != nil {
		ex.entry.Principal = ex.session.key.Name
	}
	return ex
}

// trustedEngine returns the engine for changing a plan or a workspace. It fails unless the policy is trusted.
func (s *Server) trustedEngine(ex *exchange) (engine.Session, error) {
	if ex.visit != nil {
		return ex.visit.engine(s.home, &ex.entry), nil
	}
	return s.home.TrustedSession(&ex.entry)
}

// recordsEngine returns the engine for looking at proposals, whatever state the policy is in.
func (s *Server) recordsEngine(ex *exchange) engine.Session {
	if ex.visit != nil {
		return ex.visit.engine(s.home, &ex.entry)
	}
	return s.home.RecordsSession(&ex.entry)
}

// empty is the type of a JSON request or response that has no fields.
type empty struct{}

// An htmlPart is a part of a page, for the script to put in place.
type htmlPart struct {
	HTML string `json:"html"`
}

// A proposedResponse names a new plan, whose page the script then opens.
type proposedResponse struct {
	ID string `json:"id"`
}

// An errorResponse is an error as the script receives it.
type errorResponse struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// publicJSON makes a handler that takes and returns JSON, and needs no session. It writes an
// audit row under the name action, unless that is unaudited.
func publicJSON[In, Out any](s *Server, action string, handle func(*exchange, In) (Out, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ex := s.begin(w, r, action)
		w.Header().Set("Content-Type", "application/json")
		var in In
		var out Out
		var err error
		if ex.body, err = io.ReadAll(r.Body); err != nil || json.Unmarshal(ex.body, &in) != nil {
			err = fault.New(fault.InvalidArgument, "The request could not be read. Reload the page.")
		} else {
			out, err = handle(ex, in)
		}
		byStranger := ex.visit != nil && ex.session == nil // anyone on the network, who must not fill the log
		if action != unaudited && !ex.audited && !byStranger {
			err = s.home.Log.Close(ex.entry, err)
		}

		// Write errors are ignored: a browser that has gone misses the response, and nothing else.
		if err != nil {
			writeError(w, statusOf(err), err)
			return
		}
		_ = json.NewEncoder(w).Encode(out)
	})
}

// writeError writes an error as the response to a script.
func writeError(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(errorResponse(*fault.From(err)))
}

// signedInJSON is publicJSON for a request that must carry both of a session's secrets.
func signedInJSON[In, Out any](s *Server, action string, handle func(*exchange, In) (Out, error)) http.Handler {
	return publicJSON(s, action, func(ex *exchange, in In) (out Out, err error) {
		if !ex.session.hasSecret(ex.Header.Get("Remit-Key")) {
			_ = s.endSession(ex) // so that reloading offers to sign in
			return out, fault.New(fault.AuthRequired, "You are signed out. Reload the page to sign in again.")
		}
		return handle(ex, in)
	})
}

// signedInPage makes the handler of a page that needs a session. It renders the named template
// with the data that load returns.
func signedInPage[View any](s *Server, template string, load func(*exchange) (pageData[View], error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ex := s.begin(w, r, unaudited)
		if ex.session == nil {
			s.showSignIn(ex)
			return
		}
		data, err := load(ex)
		if err == nil && ex.visit != nil {
			ex.newSecret, err = s.team.signIn.HandOver(ex.visit.session)
		}
		if err != nil {
			ex.renderError(err)
			return
		}
		render(ex, http.StatusOK, template, data)
	})
}

// notFound answers a request for a page that does not exist.
func (s *Server) notFound(w http.ResponseWriter, r *http.Request) {
	s.begin(w, r, unaudited).renderError(fault.New(fault.NotFound, "There is no page at this address."))
}

// statusOf returns the HTTP status for an error.
func statusOf(err error) int {
	switch code := fault.From(err).Code; {
	case code == fault.AuthRequired:
		return http.StatusUnauthorized
	case code == fault.ProposalNotFound || code == fault.NotFound:
		return http.StatusNotFound
	case code == fault.ProviderUnavailable:
		return http.StatusServiceUnavailable
	case code.Refusal():
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}
