package web

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"remit/internal/engine"
	"remit/internal/store"
)

const (
	// pageRows is the length of a page of plans.
	pageRows = 100
	// listSteps is the most steps that are read for one page of cards. A plan that does not fit gets a tally in place
	// of its headline.
	listSteps = 30_000
)

// A listView is the data of one page of the waiting plans, or of the history.
type listView struct {
	Cards   []card
	Older   string // the address of the next page
	Version string // it changes when the list does
	Notices noticesView
}

// isWaiting reports whether a proposal belongs on the first page rather than in the history.
func isWaiting(p store.Proposal) bool {
	return engine.CheckOpen(p) == nil || p.Status == store.Applying
}

func (s *Server) pendingPage(ex *exchange) (pageData[*listView], error) {
	list, err := s.listOf(ex, true, "")
	if err == nil {
		list.Notices = s.notices(ex)
	}
	return titled("Waiting for you", list), err
}

func (s *Server) historyPage(ex *exchange) (pageData[*listView], error) {
	list, err := s.listOf(ex, false, "")
	return titled("History", list), err
}

// A listUpdate is the version of a list that the script has drawn, or in a response, the one that it should draw.
type listUpdate struct {
	Version string `json:"version"`
	HTML    string `json:"html,omitempty"` // if the version is a new one
}

// refreshWaiting returns the list of waiting plans, if that has changed since the script drew it.
func (s *Server) refreshWaiting(ex *exchange, drawn listUpdate) (listUpdate, error) {
	list, err := s.listOf(ex, true, drawn.Version)
	if err != nil || list.Version == drawn.Version {
		return listUpdate{Version: drawn.Version}, err
	}
	html, err := fragment("waiting", list)
	return listUpdate{Version: list.Version, HTML: html}, err
}

// listOf lists the proposals that are waiting, or those that are not, newest first. It reads no steps
// if the list's version is the one that is known already.
func (s *Server) listOf(ex *exchange, waiting bool, known string) (*listView, error) {
	records := s.recordsEngine(ex)
	all, err := records.List(ex.Context(), "")
	if err != nil {
		return nil, err
	}
	replacements := replacementsIn(all)
	before := ex.URL.Query().Get("before")
	if i := slices.IndexFunc(all, func(p store.Proposal) bool { return p.ID == before }); i >= 0 {
		all = all[:i]
	}

	list := &listView{}
	version := sha256.New()
	for _, p := range slices.Backward(all) {
		if isWaiting(p) != waiting {
			continue
		}
		if len(list.Cards) == pageRows {
			list.Older = ex.URL.Path + "?before=" + list.Cards[pageRows-1].ID
			break
		}
		shown, err := s.cardOf(ex, records, p)
		if err != nil {
			return nil, err
		}
		shown.ReplacedBy = replacements[p.ID]
		list.Cards = append(list.Cards, shown)
		fmt.Fprintln(version, p.ID, p.PlanHash, shown.State())
	}
	if list.Version = fmt.Sprintf("%x", version.Sum(nil)); list.Version != known {
		describeCards(records, list.Cards)
	}
	return list, nil
}

// describeCards gives cards their headlines and names. A plan that is damaged keeps its tally.
func describeCards(records engine.Session, cards []card) {
	room := listSteps
	for i := range cards {
		c := &cards[i]
		if c.StepCount > room {
			first, _ := records.StepsOf(c.Proposal, 0, 4*cardNames)
			c.Names = namesOf(first)
		} else if loaded, err := records.Load(c.Proposal); err == nil {
			room -= c.StepCount
			c.describe(loaded)
		}
	}
}

// replacementsIn returns the id of the proposal that took each withdrawn one's place.
func replacementsIn(all []store.Proposal) map[string]string {
	replacements := map[string]string{}
	for _, p := range all {
		if old := engine.Replaces(p); old != "" {
			replacements[old] = p.ID
		}
	}
	return replacements
}
