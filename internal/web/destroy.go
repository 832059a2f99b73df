package web

import (
	"context"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/trash"
)

// maxNamedItems is how many items the statement before a prune names. It counts the others.
const maxNamedItems = 200

// A pruneRequest says what to destroy, as the argument and the flag of `remit prune` do.
type pruneRequest struct {
	Plan      string `json:"plan"`
	OlderThan string `json:"olderThan"`
	Digest    string `json:"digest"` // of the statement that the person agreed to
}

// pruningOf returns what a request would destroy now, and its digest.
func (s *Server) pruningOf(ex *exchange, in pruneRequest) (pruning trash.Pruning, digest string, err error) {
	switch {
	case (in.Plan == "") == (in.OlderThan == ""):
		err = fault.New(fault.InvalidArgument, "Choose either a plan or an age. Reload the page, and try again.")
	case in.Plan != "":
		pruning, err = trash.OfPlan(ex.Context(), s.home, s.recordsEngine(ex), in.Plan)
	default:
		age, ageErr := text.ParseAge(in.OlderThan)
		if ageErr != nil {
			return pruning, "", ageErr
		}
		pruning, err = trash.OlderThan(s.home, s.recordsEngine(ex), age)
	}
	if err == nil {
		digest, err = pruning.Digest()
	}
	return pruning, digest, err
}

// A statementView says all that a prune would destroy.
type statementView struct {
	Plans   int    // whose text is erased
	Files   int    // of undo data
	Size    string // of those files
	Tally   string // of the items among them
	Named   []trashItemView
	Unnamed int // the other items
	// Leftovers counts the chains that have undo data and no items, such as a failed plan.
	Leftovers    int
	WaitingUndos int // that are turned down
	Spared       int // items that stay, since their plans are unfinished
	InDrive      int // items that stay, since they are in Drive
}

// A statementResponse is what a person must agree to before a prune.
type statementResponse struct {
	HTML   string `json:"html"`
	Digest string `json:"digest"`
}

// pruneStatement says what a request would destroy, and changes nothing.
func (s *Server) pruneStatement(ex *exchange, in pruneRequest) (statementResponse, error) {
	// The digest is taken first. If anything changes before the items are listed, the prune is then refused.
	pruning, digest, err := s.pruningOf(ex, in)
	if err != nil {
		return statementResponse{}, err
	}
	listing, err := trash.List(ex.Context(), s.home, s.recordsEngine(ex))
	if err != nil {
		return statementResponse{}, err
	}
	pending, err := s.home.Log.Store.Proposals(store.Pending)
	if err != nil {
		return statementResponse{}, err
	}
	view := statementOf(pruning, listing, pending)
	if in.Plan != "" {
		view.Spared = 0 // nobody asked for other plans' items to go
	}
	html, err := fragment("prune-statement", view)
	return statementResponse{HTML: html, Digest: digest}, err
}

// statementOf sorts the items in the trash into those that a pruning destroys, and those that stay.
func statementOf(pruning trash.Pruning, listing trash.Listing, pending []store.Proposal) statementView {
	total := pruning.Total()
	view := statementView{Plans: len(pruning.Plans), Files: total.Files, Size: text.Size(total.Bytes)}
	goes, hasItems := map[string]bool{}, map[string]bool{} // by chain
	for _, id := range pruning.IDs() {
		goes[id] = true
	}

	var going []trash.Item
	for _, group := range listing.Groups {
		inHome := slices.DeleteFunc(slices.Clone(group.Items), func(item trash.Item) bool { return item.Remote })
		view.InDrive += len(group.Items) - len(inHome)
		switch {
		case goes[group.ChainID] && len(inHome) > 0:
			hasItems[group.ChainID] = true
			going = append(going, inHome...)
			named := inHome[:min(len(inHome), maxNamedItems-len(view.Named))]
			view.Named = append(view.Named, viewOfTrashGroup(group, named).Items...)
		case group.Unfinished != "":
			view.Spared += len(inHome)
		}
	}
	view.Tally = tallyKept(going)
	view.Unnamed = len(going) - len(view.Named)

	for id := range goes {
		if pruning.Usage[id].Files > 0 && !hasItems[id] {
			view.Leftovers++
		}
	}
	for _, p := range pending {
		if goes[p.ChainID] {
			view.WaitingUndos++
		}
	}
	return view
}

// A doneResponse says in a sentence or two what an action did.
type doneResponse struct {
	Message string `json:"message"`
}

// destroy is `remit prune`. It destroys nothing unless that is just what the person's statement said.
func (s *Server) destroy(ex *exchange, in pruneRequest) (doneResponse, error) {
	pruning, digest, err := s.pruningOf(ex, in)
	if err != nil {
		return doneResponse{}, err
	}
	ex.entry.Subject = pruning.Subject()
	if digest != in.Digest || len(pruning.Plans) == 0 {
		return doneResponse{}, fault.New(fault.PlanStale,
			"The trash has changed since you were shown what would go, so nothing was destroyed. Look again.")
	}
	result, err := pruning.Destroy(context.WithoutCancel(ex.Context())) // closing the tab must not stop it half-way
	if err != nil {
		result.Failures = append(result.Failures, err)
	}
	message := describePrune(result)
	if len(result.Failures) > 0 {
		return doneResponse{}, fault.New(fault.Internal, "%s", message)
	}
	return doneResponse{Message: message}, nil
}

// describePrune says what was destroyed, what was spared, and the first thing that went wrong.
func describePrune(result trash.Result) string {
	var sentences []string
	plans := text.Count(len(result.Pruned), "plan")
	switch {
	case result.Destroyed.Files > 0:
		sentences = append(sentences, "Destroyed "+result.Destroyed.String()+", and the text of "+plans+".")
	case len(result.Pruned) > 0:
		sentences = append(sentences, "Destroyed the text of "+plans+".")
	}
	if spared := len(result.Spared); spared > 0 {
		sentences = append(sentences, "Remit spared "+text.Count(spared, "plan")+" that had been used meanwhile.")
	}
	if len(result.Failures) > 0 {
		sentences = append(sentences, "Not everything could be destroyed.", fault.From(result.Failures[0]).Message)
	}
	return strings.Join(sentences, " ")
}
