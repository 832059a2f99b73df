package web

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/approve"
	"remit/internal/concurrent"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
)

// fewLeading is the most steps that may stand between the top of a plan's page and its search box.
const fewLeading = 30

// A planView is the data of a plan's page.
type planView struct {
	card
	Notices    noticesView
	Places     []string      // the folders, or whatever else the plan changes
	Saves      *plan.Routine // the routine that it saves, if any
	Unreadable string        // why the steps cannot be shown, if so
	Erased     bool          // its steps were pruned, or have expired
	InDoubt    int           // how many steps may or may not have run
	StepTotal  string        // how many steps are shown, in words
	Keeping    string        // a sentence on what Remit keeps so that the plan can be undone

	People     approve.Names // who proposed and who approved it, in a team
	NoApproval string        // why this person cannot approve it, if so
	HealthPath string

	Leading     []groupView // the steps that destroy or warn
	Groups      []groupView // all the others
	Searchable  bool        // there are more steps than can be seen at a glance
	SearchFirst bool        // so many steps lead that the search box comes before them
	Outlines    []outlineView
	LeftOut     []leftOutView
}

// Open reports whether the plan can be approved here. It cannot unless its steps are shown, and none is in doubt.
func (view *planView) Open() bool {
	return view.card.Open() && view.Unreadable == "" && view.InDoubt == 0
}

// Why returns the reason why the plan's run stopped, or "".
func (view *planView) Why() string { return forPerson(view.Failure) }

// Remarks returns Remit's own notes on the plan, but for the one that names a plan which it replaces.
func (view *planView) Remarks() (remarks []string) {
	replaced := engine.Replaces(view.Proposal)
	for _, note := range view.Notes {
		if replaced == "" || !strings.Contains(note, replaced) {
			remarks = append(remarks, forPerson(note))
		}
	}
	return remarks
}

func (s *Server) planRoutes(mux router) {
	mux.Handle("GET /{$}", signedInPage(s, "pending", s.pendingPage))
	mux.Handle("POST /{$}", signedInJSON(s, unaudited, s.refreshWaiting))
	mux.Handle("GET /history", signedInPage(s, "history", s.historyPage))
	mux.Handle("GET /plans/{id}", signedInPage(s, "plan", s.planPage))
	mux.Handle("GET /plans/{id}/steps/{number}/picture", signedInImage(s, s.stepPicture))
	mux.Handle("GET /plans/{id}/steps/{number}/pages/{page}", signedInImage(s, s.stepPicture))

	mux.Handle("POST /plans/{id}/trim", signedInJSON(s, unaudited, forApprovers(s, personal(s.previewSkip))))
	mux.Handle("POST /plans/{id}/standing", signedInJSON(s, unaudited, s.planStatus))
	mux.Handle("POST /plans/{id}/folder", signedInJSON(s, unaudited, personal(s.openFolder)))
	mux.Handle("POST /plans/{id}/twins", signedInJSON(s, unaudited, personal(s.findTwins)))
	// withdraw writes its own row.
	mux.Handle("POST /plans/{id}/withdraw", signedInJSON(s, unaudited, forApprovers(s, personal(s.withdraw))))
	mux.Handle("POST /plans/{id}/challenge", signedInJSON(s, unaudited, forApprovers(s, s.approvalChallenge)))
	mux.Handle("POST /plans/{id}/approve", signedInJSON(s, "approve", forApprovers(s, personal(s.approve))))
	mux.Handle("POST /plans/{id}/apply", signedInJSON(s, "apply", forApprovers(s, personal(s.apply))))
	mux.Handle("POST /plans/{id}/reject", signedInJSON(s, "reject", forApprovers(s, personal(s.reject))))
	mux.Handle("POST /plans/{id}/undo", signedInJSON(s, "undo", forApprovers(s, personal(s.undo))))
}

func (s *Server) planPage(ex *exchange) (pageData[*planView], error) {
	shown, err := s.requestedCard(ex)
	if err != nil {
		return pageData[*planView]{}, err
	}
	records := s.recordsEngine(ex)
	if shown.Status == store.Rejected {
		all, err := records.List(ex.Context(), "")
		if err != nil {
			return pageData[*planView]{}, err
		}
		shown.ReplacedBy = replacementsIn(all)[shown.ID]
	}

	view := &planView{card: shown, Notices: s.notices(ex), HealthPath: "/health"}
	if ex.visit != nil {
		view.HealthPath = teamHealthPath
	}
	if view.People, err = approve.NamesOn(records, shown.Proposal); err != nil {
		return pageData[*planView]{}, err
	}
	if shown.Open() && !shown.ReadOnly {
		if err := s.checkMayApprove(ex, records, shown.Proposal); err != nil {
			view.NoApproval = fault.From(err).Message
		}
	}
	for _, place := range (engine.Plan{Proposal: shown.Proposal}).Places() {
		view.Places = append(view.Places, placeName(place))
	}
	var rejected []plan.Rejection
	loaded, err := records.Load(shown.Proposal)
	if err == nil {
		rejected, err = records.RejectionsOf(shown.ID, 0, store.NoLimit)
	}
	if err == nil {
		err = view.addPlan(loaded, rejected, true)
	}
	if err != nil {
		view.Unreadable = forPerson(fault.From(err).Message) // the person can still reject it
	}
	return titled(view.Headline, view), nil
}

// staticPreview returns a plan as HTML for review.css and plan.css, with no script, control, image or link.
func staticPreview(loaded engine.Plan, rejected []plan.Rejection) (html string, err error) {
	view := &planView{card: newCard(loaded.Proposal)}
	if err := view.addPlan(loaded, rejected, false); err != nil {
		return "", err
	}
	return fragment("static-plan", view)
}

// addPlan fills in all that comes from the plan's steps. For an open plan, that is what would run. For any other, the
// list has every step and the outlines show what is in effect. Unless live is set, it leaves out what needs a script.
func (view *planView) addPlan(loaded engine.Plan, rejected []plan.Rejection, live bool) (err error) {
	if view.Saves, err = loaded.Saves(); err != nil {
		return err
	}
	if view.Status != store.Applying {
		view.InDoubt = len(loaded.InDoubt())
	}
	view.LeftOut = leftOutOf(rejected, view.Undoes != "")
	view.Erased = len(loaded.Steps) == 0 && loaded.StepCount > 0

	steps := loaded.Steps
	if view.Open() {
		steps = loaded.Remaining()
		view.Keeping = describeKeeping(steps)
	}
	// The trees of a long plan take as long as all the rest, so they are drawn meanwhile.
	outlines := make(chan func() []outlineView, 1)
	open, status := view.Open(), view.Status
	go func() {
		outlines <- concurrent.Catch(func() []outlineView {
			if !live {
				return nil
			}
			if open {
				return outlinesOf(status, steps, steps)
			}
			return outlinesOfRun(loaded)
		})
	}()

	view.describe(loaded)
	view.StepTotal = describeTotal(len(steps), 0)
	layout := stepLayout{
		status:   view.Status,
		journal:  loaded.Journal,
		open:     live && view.Open() && !view.ReadOnly,
		pictures: live && view.Local,
	}
	view.Leading, view.Groups = layout.groups(steps)
	view.Outlines = (<-outlines)()

	view.Searchable = len(steps) > fewLeading/2
	leading := 0
	for _, group := range view.Leading {
		leading += len(slices.Concat(group.Shown...))
	}
	view.SearchFirst = leading > fewLeading
	return nil
}

// outlinesOfRun returns the trees before and after what a finished plan has left in effect, if anything.
func outlinesOfRun(loaded engine.Plan) []outlineView {
	staying := stepsInEffect(loaded)
	if len(staying) == 0 || isWaiting(loaded.Proposal) {
		return nil
	}
	return outlinesOf(loaded.Status, loaded.Steps, staying)
}

// stepsInEffect returns the steps that have run and not been reversed.
func stepsInEffect(loaded engine.Plan) (steps []plan.Step) {
	for _, done := range loaded.InEffect() {
		steps = append(steps, done.Step)
	}
	return steps
}

// abbreviateHome writes the user's home folder as ~.
func abbreviateHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(os.PathSeparator)) {
		return "~" + path[len(home):]
	}
	return path
}

// placeName returns a folder's path, or else the workspace's name with the service that it lies on.
func placeName(place engine.Place) string {
	if filepath.IsAbs(place.Where) || place.Where == place.Workspace {
		return abbreviateHome(place.Where)
	}
	return place.Workspace + " (" + place.Where + ")"
}
