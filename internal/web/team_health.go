package web

import (
	"remit/internal/doctor"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/text"
)

// teamHealthPath is where a team's Health page is, since /health tells a load balancer that the server is alive.
const teamHealthPath = "/checks"

func (s *Server) teamHealthRoutes(mux router) {
	page := func(*exchange) (pageData[[]string], error) { return titled[[]string]("Health", nil), nil }
	settle := func(ex *exchange, in settleRequest) (empty, error) {
		if err := s.checkHasRequiredKey(ex); err != nil {
			return empty{}, err
		}
		return s.settle(ex, in)
	}
	mux.Handle("GET "+teamHealthPath, signedInPage(s, "health", page))
	mux.Handle("POST /health/checks", signedInJSON(s, unaudited, s.runOwnChecks))
	mux.Handle("POST /health/settle/{id}", confirmedJSON(s, "settle", forApprovers(s, settle)))
}

// runOwnChecks looks at the person's workspaces and their unfinished plans. It does not run doctor, whose findings
// are about the host and everyone's workspaces.
func (s *Server) runOwnChecks(ex *exchange, _ empty) (htmlPart, error) {
	var view healthView
	var err error
	if view.Doubts, err = s.doubts(ex); err != nil {
		view.Problems = append(view.Problems, doubtsUnknown(err))
	}
	records := s.recordsEngine(ex)
	for _, declared := range records.Workspaces.Served {
		name := "“" + text.Escape(declared.ID) + "”"
		if details, err := s.checkWorkspace(ex, declared); err != nil {
			failed := finding{Title: name + " cannot be reached", Details: []string{fault.From(err).Message}}
			view.Problems = append(view.Problems, failed)
		} else {
			view.Fine = append(view.Fine, finding{Title: name + " can be reached", Details: details})
		}
	}

	interrupted, err := records.List(ex.Context(), store.Interrupted)
	if err != nil {
		return htmlPart{}, err
	}
	words := topicWordings[doctor.Plans]
	for _, p := range interrupted {
		view.Problems = append(view.Problems, finding{
			Title:    words.trouble,
			Details:  []string{words.advice},
			Link:     "/plans/" + p.ID,
			LinkText: words.linkText,
		})
	}
	html, err := fragment("findings", view)
	return htmlPart{HTML: html}, err
}

// checkWorkspace opens one of the person's workspaces, and returns what there is to say of it.
func (s *Server) checkWorkspace(ex *exchange, declared policy.Workspace) (details []string, err error) {
	details = []string{"writes: " + string(declared.Writes)}
	if declared.Kind != policy.Sheets {
		return details, ex.visit.workspaces.Check(ex.Context(), declared.ID)
	}
	opened, err := doctor.OpenSpreadsheets(ex.Context(), s.home, ex.visit.rules, declared)
	return append(details, opened), err
}
