package web

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/target/files/drive"
	"remit/internal/text"
	"remit/internal/trash"
)

// trashRows is how many items one page of the trash lists.
const trashRows = 100

// restoreRoutes are those of the trash that destroy nothing.
func (s *Server) restoreRoutes(mux router) {
	mux.Handle("GET /trash", signedInPage(s, "trash", s.trashPage))
	// Like an undo, a restore only proposes. Its approval is what needs the passkey.
	mux.Handle("POST /trash/restore/{id}", signedInJSON(s, "undo", forApprovers(s, s.restore)))
}

func (s *Server) trashRoutes(mux router) {
	s.restoreRoutes(mux)
	mux.Handle("POST /trash/statement", signedInJSON(s, unaudited, s.pruneStatement))
	mux.Handle("POST /trash/destroy", confirmedJSON(s, "prune", s.destroy))
}

// A trashView is the data of one page of the trash.
type trashView struct {
	Search       string
	Items        int    // in the whole trash
	Found        int    // that match the search
	Room         string // that all undo data takes, or "" if there is none
	Groups       []trashGroupView
	Forgotten    string // the name of the folder in Drive, if it may hold items that can no longer be listed
	First, Last  int    // the positions of this page's items among those found, from 1
	Newer, Older string // the addresses of the pages before and after
}

// A trashGroupView is those of one plan's items that are on the page.
type trashGroupView struct {
	ID         string
	Heading    string
	KeptAt     time.Time
	Tally      string // of all the plan's items
	Unfinished string // the id of the plan that must end before anything can be done here
	Unreadable string
	InHome     bool   // it keeps something that Remit can destroy
	InDrive    string // the name of the folder in Drive that holds some of its items, if any
	Items      []trashItemView

	MayRestore, MayDestroy bool
}

// A trashItemView is one item's line.
type trashItemView struct {
	trash.Item
	Name string
	From string // the folder that it came from
	Size string
}

func (s *Server) trashPage(ex *exchange) (pageData[*trashView], error) {
	listing, err := trash.List(ex.Context(), s.home, s.recordsEngine(ex))
	if err != nil {
		return pageData[*trashView]{}, err
	}
	view := &trashView{Search: strings.TrimSpace(ex.FormValue("q"))}
	if total := listing.Total(); total.Files > 0 {
		view.Room = text.Size(total.Bytes)
	}
	if listing.Expired {
		view.Forgotten = drive.TrashFolder
	}
	found := make([][]trash.Item, len(listing.Groups))
	for i, group := range listing.Groups {
		found[i] = itemsMatching(group.Items, view.Search)
		view.Items += len(group.Items)
		view.Found += len(found[i])
	}

	// A page that does not exist, or no longer does, gives the nearest one.
	number, _ := strconv.Atoi(ex.FormValue("page"))
	pages := max((view.Found+trashRows-1)/trashRows, 1)
	number = min(max(number, 1), pages)
	if number > 1 {
		view.Newer = trashPageURL(view.Search, number-1)
	}
	if number < pages {
		view.Older = trashPageURL(view.Search, number+1)
	}
	start, end := (number-1)*trashRows, min(number*trashRows, view.Found)
	view.First, view.Last = start+1, end

	for i, group := range listing.Groups {
		count := len(found[i])
		items := found[i][min(max(start, 0), count):min(max(end, 0), count)]
		start, end = start-count, end-count
		if len(items) > 0 || group.Unreadable != nil && number == 1 {
			shown := viewOfTrashGroup(group, items)
			shown.MayRestore = ex.mayDecide()
			shown.MayDestroy = ex.visit == nil
			view.Groups = append(view.Groups, shown)
		}
	}
	return titled("Trash", view), nil
}

// itemsMatching returns the items whose path holds search, in any letter case or Unicode form.
func itemsMatching(items []trash.Item, search string) []trash.Item {
	if search == "" {
		return items
	}
	fold := func(s string) string { return strings.ToLower(norm.NFC.String(s)) }
	search = fold(search)
	return slices.DeleteFunc(slices.Clone(items), func(item trash.Item) bool {
		return !strings.Contains(fold(item.Path), search)
	})
}

func trashPageURL(search string, number int) string {
	query := url.Values{"page": {strconv.Itoa(number)}}
	if search != "" {
		query.Set("q", search)
	}
	return "/trash?" + query.Encode()
}

// viewOfTrashGroup returns the view of a group that lists only some of its items.
func viewOfTrashGroup(group trash.Group, items []trash.Item) trashGroupView {
	roots := rootNames(group.Proposal)
	view := trashGroupView{
		ID:         group.ID,
		Heading:    "A plan in " + roots[group.Workspace],
		KeptAt:     group.KeptAt,
		Tally:      tallyKept(group.Items),
		Unfinished: group.Unfinished,
	}
	if group.Undoes != "" {
		view.Heading = "An undo in " + roots[group.Workspace]
	}
	if group.Unreadable != nil {
		view.Unreadable = fault.From(group.Unreadable).Message
		view.InHome = group.Local
	}
	for _, item := range group.Items {
		if item.Remote {
			view.InDrive = drive.TrashFolder
		} else {
			view.InHome = true
		}
	}
	for _, item := range items {
		shown := trashItemView{
			Item: item,
			Name: path.Base(item.Path),
			From: path.Join(roots[item.Workspace], path.Dir(item.Path)),
			Size: text.Size(item.Bytes),
		}
		if item.Folder {
			shown.Size = text.Count(item.Files, "file") + ", " + shown.Size
		}
		view.Items = append(view.Items, shown)
	}
	return view
}

// rootNames returns what a person calls each of a plan's workspaces, by its id: a local one by its folder's name.
func rootNames(p store.Proposal) map[string]string {
	names := map[string]string{}
	for _, place := range (engine.Plan{Proposal: p}).Places() {
		names[place.Workspace] = place.Workspace
		if filepath.IsAbs(place.Where) {
			names[place.Workspace] = filepath.Base(place.Where)
		}
	}
	return names
}

// tallyKept counts items in words, such as "2 trashed items and 1 earlier version".
func tallyKept(items []trash.Item) string {
	versions := 0
	for _, item := range items {
		if item.Version {
			versions++
		}
	}
	var counts []string
	if trashed := len(items) - versions; trashed > 0 {
		counts = append(counts, text.Count(trashed, "trashed item"))
	}
	if versions > 0 {
		counts = append(counts, text.Count(versions, "earlier version"))
	}
	return strings.Join(counts, " and ")
}

// A restoreRequest names the steps that displaced the items which a person wants back.
type restoreRequest struct {
	Steps []int `json:"steps"`
}

// restore proposes the plan that brings some items back, which is then reviewed like any other.
func (s *Server) restore(ex *exchange, in restoreRequest) (proposedResponse, error) {
	changes, err := s.trustedEngine(ex)
	if err != nil {
		return proposedResponse{}, err
	}
	restore, err := changes.ProposeRestore(ex.Context(), ex.PathValue("id"), in.Steps)
	return proposedResponse{ID: restore.ID}, err
}
