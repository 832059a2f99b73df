package web

import (
	"net/http"
	"strings"
	"time"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/feature/routine"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/text"
)

// listedRuns is how many of a routine's latest runs its card links to.
const listedRuns = 10

// Running and removing a routine need no terminal, and so no passkey. A renewal only proposes, and its approval does.
func (s *Server) routineRoutes(mux *http.ServeMux) {
	mux.Handle("GET /routines", signedInPage(s, "routines", s.routinesPage))
	mux.Handle("POST /routines/run", signedInJSON(s, "routine", s.runRoutine))
	mux.Handle("POST /routines/renew", signedInJSON(s, "routine renew", s.renewRoutine))
	mux.Handle("POST /routines/remove", signedInJSON(s, "routine remove", s.removeRoutine))
}

// A routinesView is the data of the page of routines.
type routinesView struct {
	Untrusted bool // no routine runs until the configuration is trusted again
	Routines  []routineView
}

// A routineView is one routine's card.
type routineView struct {
	engine.Routine
	Place      string
	LastResult string
	Overdue    bool
	Runs       []runView // newest first, and ending with the plan that saved it
	Waiting    *runView  // the run that waits for a person, if any
	Renewal    string    // the id of the waiting plan that renews it, if any
}

// A runView is a link to one of a routine's plans.
type runView struct {
	ID      string
	At      time.Time
	Outcome string
	Reason  string // why it needs a person
}

func (s *Server) routinesPage(ex *exchange) (pageData[*routinesView], error) {
	records := s.recordsEngine(ex)
	routines, err := records.Routines()
	if err != nil {
		return pageData[*routinesView]{}, err
	}
	view := &routinesView{Untrusted: records.Workspaces.Policy == nil}
	for _, one := range routines {
		shown, err := viewOfRoutine(records, one)
		if err != nil {
			return pageData[*routinesView]{}, err
		}
		view.Routines = append(view.Routines, shown)
	}
	return titled("Routines", view), nil
}

func viewOfRoutine(records engine.Session, one engine.Routine) (routineView, error) {
	view := routineView{
		Routine:    one,
		Place:      one.Workspace,
		LastResult: one.Record.LastResult,
		Overdue:    one.Record.NextRun.Before(records.Now()),
	}
	runs, err := records.Store.RunsOf(one.Record.ProposalID, listedRuns)
	if err != nil {
		return view, err
	}
	for _, p := range runs {
		run := runView{ID: p.ID, At: p.CreatedAt, Outcome: describeRun(p), Reason: p.ReviewReason}
		view.Runs = append(view.Runs, run)
		if p.Status == store.Pending && view.Waiting == nil {
			view.Waiting = &run
		}
		// The stored result of a run that made a plan gives commands to type, and the plan may have moved on since.
		if strings.Contains(one.Record.LastResult, p.ID) || one.Record.LastResult == "" && p.RunOf == "" {
			view.LastResult = run.Outcome
		}
		if name, found := rootNames(p)[one.Workspace]; found {
			view.Place = name
		}
	}
	view.Renewal, err = routine.PendingRenewal(records, one)
	return view, err
}

// describeRun says in a sentence how one of a routine's plans stands.
func describeRun(p store.Proposal) string {
	changes := text.Count(p.StepCount, "change")
	switch {
	case !engine.Runnable(p):
		return "Nothing that it found could be done."
	case p.Status == store.Applied && p.RejectedCount > 0:
		return "Made " + changes + ", and had to leave " + text.Count(p.RejectedCount, "other") + "."
	case p.Status == store.Applied && p.StepCount == 0:
		return "There was nothing to do."
	}
	return map[store.Status]string{
		store.Applied:      "Made " + changes + ".",
		store.Pending:      "Waits for you to review " + changes + ".",
		store.Applying:     "Is running now.",
		store.Failed:       "Failed, and put everything back.",
		store.Interrupted:  "Stopped part-way.",
		store.Rejected:     "Was turned down or withdrawn, and changed nothing.",
		store.Undone:       "Made " + changes + ", since undone.",
		store.PartlyUndone: "Was undone in part.",
		store.Expired:      "Its details have been erased.",
	}[p.Status]
}

// A routineRequest names a routine as it was shown.
type routineRequest struct {
	Name       string `json:"name"`
	ApprovedIn string `json:"approvedIn"` // the id of the plan that saved it
}

// shownRoutine returns the routine that a request names, unless it has been removed or replaced since it was shown.
func shownRoutine(session engine.Session, in routineRequest) (engine.Routine, error) {
	session.Entry.Subject = in.Name
	found, err := routine.Find(session, in.Name)
	switch {
	case fault.Is(err, fault.NotFound):
		err = fault.New(fault.NotFound, "That routine has been removed. Reload the page.")
	case err == nil && found.Record.ProposalID != in.ApprovedIn:
		err = routine.ErrReplaced
	}
	return found, err
}

func (s *Server) routineRunner() routine.Runner {
	return s.home.Routines(audit.Review, policy.Declaration{})
}

// runRoutine is `remit routine run NAME`. How the run went is stored, and the page shows it once it is reloaded.
func (s *Server) runRoutine(ex *exchange, in routineRequest) (empty, error) {
	if _, err := shownRoutine(s.recordsEngine(ex), in); err != nil {
		return empty{}, err
	}
	return empty{}, s.routineRunner().RunShown(ex.Context(), &ex.entry, in.Name, in.ApprovedIn)
}

// renewRoutine proposes a routine again, unless a plan that does so is waiting already.
func (s *Server) renewRoutine(ex *exchange, in routineRequest) (proposedResponse, error) {
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return proposedResponse{}, err
	}
	found, err := shownRoutine(changes, in)
	if err != nil {
		return proposedResponse{}, err
	}
	waiting, err := routine.PendingRenewal(changes, found)
	if err != nil || waiting != "" {
		ex.entry.ProposalID = waiting
		return proposedResponse{ID: waiting}, err
	}
	renewal, err := s.routineRunner().Renew(ex.Context(), &ex.entry, in.Name)
	return proposedResponse{ID: renewal.ID}, err
}

func (s *Server) removeRoutine(ex *exchange, in routineRequest) (empty, error) {
	records := s.recordsEngine(ex)
	found, err := shownRoutine(records, in)
	if err != nil {
		return empty{}, err
	}
	return empty{}, records.RemoveRoutine(found)
}
