package web

import (
	"net/url"
	"slices"

	"remit/internal/engine"
	"remit/internal/store"
)

// pageRows is the length of a page of history or of the log.
const pageRows = 100

// A listView is the data of one page of the waiting plans, or of the history.
type listView struct {
	Cards []card
	Older string // the address of the next page
}

// isWaiting reports whether a proposal belongs on the first page rather than in the history.
func isWaiting(p store.Proposal) bool {
	return engine.CheckOpen(p) == nil || p.Status == store.Applying
}

func (s *Server) pendingPage(ex *exchange) (pageData[*listView], error) {
	return s.listPage(ex, "Waiting for you", true)
}

func (s *Server) historyPage(ex *exchange) (pageData[*listView], error) {
	return s.listPage(ex, "History", false)
}

// listPage lists the proposals that are waiting, or those that are not, newest first.
func (s *Server) listPage(ex *exchange, title string, waiting bool) (pageData[*listView], error) {
	records := s.recordsEngine(ex)
	all, err := records.List(ex.Context(), "")
	if err != nil {
		return pageData[*listView]{}, err
	}
	if i := slices.IndexFunc(all, func(p store.Proposal) bool { return p.ID == ex.FormValue("before") }); i >= 0 {
		all = all[:i]
	}

	list := &listView{}
	for _, p := range slices.Backward(all) {
		if isWaiting(p) != waiting {
			continue
		}
		if len(list.Cards) == pageRows {
			list.Older = olderPageURL(ex, list.Cards[pageRows-1].ID)
			break
		}
		shown, err := s.cardOf(ex.Context(), records, p)
		if err != nil {
			return pageData[*listView]{}, err
		}
		list.Cards = append(list.Cards, shown)
	}
	return titled(title, list), nil
}

// olderPageURL returns the request's address, with its filters, changed to list what came before id.
func olderPageURL(ex *exchange, id string) string {
	query := ex.URL.Query()
	query.Set("before", id)
	return (&url.URL{Path: ex.URL.Path, RawQuery: query.Encode()}).String()
}
