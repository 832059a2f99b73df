package web

import (
	"net/http"
	"os"
	"slices"
	"strings"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
)

// chunkSize is how many steps the browser lays out at a time.
const chunkSize = 100

// A planView is the data of a plan's page.
type planView struct {
	card
	Places     []string      // the folders, or whatever else the plan changes
	Saves      *plan.Routine // the routine that it saves, if any
	Unreadable string        // why the steps cannot be shown, if so
	Erased     bool          // its steps were pruned, or have expired
	StepTotal  string        // how many steps are shown, in words
	InEffect   int           // how many steps are in effect
	Keeping    string        // a sentence on what Remit keeps so that the plan can be undone
	Flagged    int           // how many steps have a warning, or need a person
	Outlines   []outlineView
	Groups     []groupView
	Rejected   []plan.Rejection
}

// Open reports whether the plan can be approved here, which it cannot unless its steps are shown.
func (view *planView) Open() bool { return view.card.Open() && view.Unreadable == "" }

// A groupView is a group of related steps, under one heading.
type groupView struct {
	Title  string
	Size   string
	Tally  string       // a summary of the folded steps
	Open   bool         // the steps can be unticked
	Shown  [][]stepView // in chunks of chunkSize
	Folded [][]stepView // likewise, and hidden until the person unfolds them
}

// A stepView is one step's line. It has only fields, which a template reads far faster than methods.
type stepView struct {
	Number  int
	Open    bool      // it can be unticked
	Tone    plan.Mark // the CSS class that colours its verb
	Verb    string
	Object  string
	Outcome string // what became of a step that is not in effect
	Detail  *stepDetail
}

func (s *Server) planRoutes(mux *http.ServeMux) {
	mux.Handle("GET /{$}", signedInPage(s, "pending", s.pendingPage))
	mux.Handle("GET /history", signedInPage(s, "history", s.historyPage))
	mux.Handle("GET /plans/{id}", signedInPage(s, "plan", s.planPage))

	mux.Handle("POST /plans/{id}/trim", signedInJSON(s, unaudited, s.previewSkip))
	mux.Handle("POST /plans/{id}/standing", signedInJSON(s, unaudited, s.planStatus))
	mux.Handle("POST /plans/{id}/withdraw", signedInJSON(s, unaudited, s.withdraw)) // it writes its own row
	mux.Handle("POST /plans/{id}/challenge", signedInJSON(s, unaudited, s.approvalChallenge))
	mux.Handle("POST /plans/{id}/approve", signedInJSON(s, "approve", s.approve))
	mux.Handle("POST /plans/{id}/apply", signedInJSON(s, "apply", s.apply))
	mux.Handle("POST /plans/{id}/reject", signedInJSON(s, "reject", s.reject))
	mux.Handle("POST /plans/{id}/undo", signedInJSON(s, "undo", s.undo))
}

func (s *Server) planPage(ex *exchange) (pageData[*planView], error) {
	shown, err := s.requestedCard(ex)
	if err != nil {
		return pageData[*planView]{}, err
	}
	view := &planView{card: shown}
	for _, place := range (engine.Plan{Proposal: shown.Proposal}).Places() {
		view.Places = append(view.Places, abbreviateHome(place.Where))
	}
	records := s.recordsEngine(ex)
	loaded, err := records.Load(shown.Proposal)
	if err == nil {
		view.Rejected, err = records.RejectionsOf(shown.ID, 0, store.NoLimit)
	}
	if err == nil {
		view.Saves, err = loaded.Saves()
	}
	if err == nil {
		view.addSteps(loaded)
	} else {
		view.Unreadable = fault.From(err).Message // the person can still reject it
	}
	return titled(view.Heading(), view), nil
}

// addSteps fills in the steps and the outlines. For an open plan they show what would run. For any
// other, the list has every step and the outlines show what is in effect.
func (view *planView) addSteps(loaded engine.Plan) {
	var inEffect []plan.Step
	for _, done := range loaded.InEffect() {
		inEffect = append(inEffect, done.Step)
	}
	view.InEffect = len(inEffect)
	view.Erased = len(loaded.Steps) == 0 && loaded.StepCount > 0

	steps := loaded.Steps
	switch {
	case view.Open():
		steps = loaded.Remaining()
		view.Keeping = plan.Keeping(steps)
		view.Outlines = outlinesOf(view.Status, steps, steps)
	case len(inEffect) > 0 && view.Status != store.Applying:
		view.Outlines = outlinesOf(view.Status, steps, inEffect)
	}
	view.StepTotal = describeTotal(len(steps), 0)

	for _, group := range plan.Groups(steps, true) {
		shown := groupView{
			Title:  group.Title,
			Size:   group.Size(),
			Open:   view.Open(),
			Shown:  view.stepChunks(group.Shown, loaded.Journal),
			Folded: view.stepChunks(group.Folded, loaded.Journal),
		}
		if len(group.Folded) > 0 {
			shown.Tally = group.Tally()
		}
		view.Groups = append(view.Groups, shown)
	}
}

// abbreviateHome writes the user's home folder as ~.
func abbreviateHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(os.PathSeparator)) {
		return "~" + path[len(home):]
	}
	return path
}

// stepChunks returns the views of some steps, in chunks. It also counts them in view.Flagged.
func (view *planView) stepChunks(steps []plan.Line, journal map[int]store.JournalEntry) [][]stepView {
	shown := make([]stepView, len(steps))
	open := view.Open()
	for i, step := range steps {
		shown[i] = stepView{
			Number:  step.Number,
			Open:    open,
			Verb:    step.Verb,
			Object:  step.Object,
			Outcome: outcomeOf(view.Status, journal[step.Number].State),
			Detail:  detailOf(step.Step),
		}
		if open || shown[i].Outcome == "" {
			shown[i].Tone = step.Effect.Mark()
		}
		if step.ReviewReason != "" || step.Warning != "" {
			view.Flagged++
		}
	}
	return slices.Collect(slices.Chunk(shown, chunkSize))
}

// outcomeOf says what became of a step. It is "" for one that is in effect, or whose plan is still pending.
func outcomeOf(status store.Status, state store.State) string {
	switch {
	case state == store.Done || status == store.Pending:
		return ""
	case status == store.Applying:
		return "not finished"
	case state != store.NotBegun && state != store.Reversed:
		return "in doubt"
	case status == store.Interrupted:
		return "yet to run"
	case state == store.NotBegun:
		return "did not run"
	case status == store.Failed:
		return "rolled back"
	}
	return "undone"
}
