package web

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"remit/internal/audit"
	"remit/internal/store"
)

func (s *Server) activityRoutes(mux *http.ServeMux) {
	mux.Handle("GET /audit", signedInPage(s, "audit", s.auditPage))
	mux.Handle("POST /audit/verify", signedInJSON(s, unaudited, s.verifyAudit))
}

// An auditView is the data of one page of the audit log.
type auditView struct {
	store.AuditFilter
	Rows  []auditLine
	Older string // the address of the next page
}

// An auditLine is a row of the audit log, with its time parsed for the template.
type auditLine struct{ store.AuditRow }

func (l auditLine) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, l.TS) // verifying the chain reports a damaged row
	return at
}

// Actors returns the choices of the filter by actor.
func (auditView) Actors() []string {
	return []string{string(audit.Client), string(audit.CLI), string(audit.Review), string(audit.System)}
}

// Outcomes returns the choices of the filter by outcome.
func (auditView) Outcomes() []string {
	return []string{string(audit.OK), string(audit.Refused), string(audit.Error), string(audit.Started)}
}

func (s *Server) auditPage(ex *exchange) (pageData[*auditView], error) {
	view := &auditView{AuditFilter: store.AuditFilter{
		Actor:      ex.FormValue("actor"),
		Outcome:    ex.FormValue("outcome"),
		Tool:       ex.FormValue("tool"),
		Workspace:  ex.FormValue("workspace"),
		ProposalID: ex.FormValue("plan"),
	}}
	below, err := strconv.ParseInt(ex.FormValue("before"), 10, 64)
	if err != nil {
		below = math.MaxInt64
	}
	rows, err := s.home.Log.Store.AuditBefore(below, view.AuditFilter, pageRows+1)
	if len(rows) > pageRows {
		rows = rows[:pageRows]
		view.Older = olderPageURL(ex, strconv.FormatInt(rows[pageRows-1].ID, 10))
	}
	for _, row := range rows {
		view.Rows = append(view.Rows, auditLine{AuditRow: row})
	}
	return titled("Audit log", view), err
}

// verifyAudit checks the log's hash chain. That reads the whole log, so the script asks for it
// only once the page has been drawn.
func (s *Server) verifyAudit(*exchange, empty) (audit.Verdict, error) { return s.home.Log.Verify("") }
