package web

import (
	"slices"
	"strconv"
	"strings"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
)

// These bound an outline as it is first drawn. A person can open any folder of it further.
const (
	outlineItems = 400 // in a tree
	folderItems  = 12  // in a folder, of folders and of files each
	moreItems    = 500 // that are added each time
)

// An outlineView is a file or folder in the tree that is drawn of a workspace before or after a plan.
type outlineView struct {
	Name   string
	Folder bool
	Mark   plan.Mark
	Label  string // the mark in words
	Items  []outlineView
	More   int    // items that are left out
	At     string // its tree's number and each folder's position on the way to it, such as "1.0.3"
}

// pendingLabels words the marks of an interrupted plan's remaining steps, so that they are not
// mistaken for what has happened.
var pendingLabels = map[plan.Mark]string{
	plan.Moved:    "to move",
	plan.Added:    "to add",
	plan.Altered:  "to change",
	plan.Trashed:  "to trash",
	plan.Restored: "to restore",
	plan.Emptied:  "to remove",
}

// outlinesOf returns the trees before and after, or none for a plan that leaves every file where it is.
func outlinesOf(status store.Status, steps, staying []plan.Step) (views []outlineView) {
	for i, root := range treesOf(status, steps, staying) {
		views = append(views, outlineOf(root, strconv.Itoa(i), outlineItems, folderItems, status))
	}
	return views
}

func treesOf(status store.Status, steps, staying []plan.Step) []*plan.Outline {
	reshapes := func(step plan.Step) bool {
		effect := step.Body.Preview().Effect
		return effect.Fills() || effect.Empties()
	}
	if !slices.ContainsFunc(steps, reshapes) {
		return nil
	}
	before, after := plan.Outlines(steps, staying)
	if before == nil {
		return nil
	}
	before.Name = "Before"
	after.Name = "After"
	if status == store.Interrupted {
		before.Name = "Now"
		after.Name = "If it is finished"
	}
	return []*plan.Outline{before, after}
}

// outlineOf returns the view of an item with at most room items beneath it, and at most ofEach folders and as many
// files directly in it. The room that a folder's own children leave is shared equally among its subfolders.
func outlineOf(item *plan.Outline, at string, room, ofEach int, status store.Status) outlineView {
	view := outlineView{Name: text.Escape(item.Name), Folder: item.Folder, Mark: item.Mark, At: at}
	view.Label = string(item.Mark)
	if status == store.Interrupted {
		view.Label = pendingLabels[item.Mark]
	}
	children := item.Children()
	var shown []int          // positions among the children
	counts := map[bool]int{} // of the children that are shown, by whether they are folders
	for i, child := range children {
		if counts[child.Folder] == ofEach || len(shown) >= room {
			view.More++
			continue
		}
		counts[child.Folder]++
		shown = append(shown, i)
	}

	roomEach := min(room-len(shown), outlineItems) / max(counts[true], 1)
	for _, i := range shown {
		view.Items = append(view.Items, outlineOf(children[i], at+"."+strconv.Itoa(i), roomEach, folderItems, status))
	}
	return view
}

// A folderRequest asks for more of one folder of an outline. Its selection has every step that will not run.
type folderRequest struct {
	selection
	At    string `json:"at"`    // see outlineView.At
	Drawn int    `json:"drawn"` // how many of the folder's items are drawn
}

// openFolder returns the list of a folder's items again, with more of them.
func (s *Server) openFolder(ex *exchange, in folderRequest) (htmlPart, error) {
	records := s.recordsEngine(ex)
	p, err := records.Get(ex.Context(), ex.PathValue("id"))
	if err != nil {
		return htmlPart{}, err
	}
	loaded, err := records.Load(p)
	if err != nil {
		return htmlPart{}, err
	}
	steps, staying := loaded.Steps, stepsInEffect(loaded)
	if engine.CheckOpen(p) == nil {
		slices.Sort(in.Skip)
		steps = loaded.Remaining()
		staying = slices.DeleteFunc(loaded.Remaining(), func(step plan.Step) bool {
			_, skipped := slices.BinarySearch(in.Skip, step.Number)
			return skipped
		})
	}

	var folder *plan.Outline
	items := treesOf(p.Status, steps, staying)
	for position := range strings.SplitSeq(in.At, ".") {
		i, err := strconv.Atoi(position)
		if err != nil || i < 0 || i >= len(items) || in.Shown != p.PlanHash {
			return htmlPart{}, fault.New(fault.PlanStale, "The plan has changed. Reload the page.")
		}
		folder = items[i]
		items = folder.Children()
	}
	ofEach := min(max(in.Drawn, 0), len(items)) + moreItems
	html, err := fragment("items", outlineOf(folder, in.At, 2*ofEach+outlineItems, ofEach, p.Status))
	return htmlPart{HTML: html}, err
}
