package web

import (
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tree"
)

// chunkSize is how many steps the browser lays out at a time.
const chunkSize = 100

// A groupView is a group of related steps, under one heading.
type groupView struct {
	Title  string
	Class  string // in CSS, for a group that comes first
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
	Folder  int       // the number of the step that makes the folder which it goes in, or 0
	Picture bool      // a thumbnail of its file may be had
	Tone    plan.Mark // the CSS class that colours its verb
	Verb    string
	Object  string
	Outcome string // what became of a step that is not in effect
	Detail  *stepDetail
}

// A stepLayout sorts a plan's steps into the groups of its page.
type stepLayout struct {
	status   store.Status
	journal  map[int]store.JournalEntry
	open     bool // the steps can be unticked
	pictures bool // the page can fetch thumbnails

	folders map[int]int  // see stepView.Folder
	planned map[int]bool // the steps whose item an earlier step makes, changes or brings
}

// The groups that come before all else, in their order.
const (
	standingGroup = iota
	warningGroup
	trashGroup
	overwriteGroup
	noLeadingGroup
)

var leadingGroups = [noLeadingGroup]groupView{
	standingGroup:  {Title: "Still in effect", Class: "standing"},
	warningGroup:   {Title: "Look closely", Class: "warning"},
	trashGroup:     {Title: "Into the trash", Class: "destroying"},
	overwriteGroup: {Title: "Overwritten", Class: "destroying"},
}

func (l *stepLayout) leadingGroupOf(line plan.Line) int {
	switch {
	case l.status == store.PartlyUndone && l.journal[line.Number].State == store.Done:
		return standingGroup
	case warns(line):
		return warningGroup
	case line.Effect == plan.Removes && !line.Empty:
		return trashGroup
	case line.Effect == plan.Overwrites:
		return overwriteGroup
	}
	return noLeadingGroup
}

// groups returns the groups of steps that a person must see first, and then the others by destination.
func (l *stepLayout) groups(steps []plan.Step) (leading, others []groupView) {
	l.relate(steps)
	var leaders [noLeadingGroup][]plan.Line
	takeLeader := func(line plan.Line) bool {
		i := l.leadingGroupOf(line)
		if i != noLeadingGroup {
			leaders[i] = append(leaders[i], line)
		}
		return i != noLeadingGroup
	}
	for _, group := range plan.Groups(steps, true) {
		group.Shown = slices.DeleteFunc(group.Shown, takeLeader)
		group.Folded = slices.DeleteFunc(group.Folded, takeLeader)
		if len(group.Shown)+len(group.Folded) == 0 {
			continue
		}
		view := groupView{Title: plainTitle(group), Size: group.Size(), Open: l.open, Shown: l.chunks(group.Shown)}
		if len(group.Folded) > 0 {
			view.Tally = group.Tally()
			view.Folded = l.chunks(group.Folded)
		}
		others = append(others, view)
	}

	for i, lines := range leaders {
		if len(lines) == 0 {
			continue
		}
		slices.SortFunc(lines, func(a, b plan.Line) int { return a.Number - b.Number })
		view := leadingGroups[i]
		view.Size = text.Count(len(lines), "step")
		view.Open = l.open
		view.Shown = l.chunks(lines)
		leading = append(leading, view)
	}
	return leading, others
}

// plainTitle returns the title of a group that is not empty, and has nothing left that goes to the trash.
func plainTitle(group plan.Group) string {
	lines := group.Shown
	if len(lines) == 0 {
		lines = group.Folded
	}
	switch line := lines[0]; {
	case !line.InTree:
		return "In the spreadsheet"
	case line.Effect == plan.Removes:
		return group.Title
	case !strings.HasSuffix(group.Title, "/") && line.Workspace == "":
		return "In the top folder"
	}
	return group.Title
}

// relate works out what each step has to do with those before it.
func (l *stepLayout) relate(steps []plan.Step) {
	l.folders, l.planned = map[int]int{}, map[int]bool{}
	makers := map[string]int{} // the step that makes each folder
	var filled tree.PathSet
	for _, step := range steps {
		preview := step.Body.Preview()
		if !preview.InTree {
			continue
		}
		if filled.Covers(preview.Source()) {
			l.planned[step.Number] = true
		}
		destination := preview.Destination()
		filled.Add(destination)
		if maker := makers[tree.Parent(destination)]; maker != 0 {
			l.folders[step.Number] = maker
		}
		if preview.Effect == plan.Adds && preview.Folder {
			makers[destination] = step.Number
		}
	}
}

// chunks returns the views of some steps, in chunks.
func (l *stepLayout) chunks(lines []plan.Line) [][]stepView {
	views := make([]stepView, len(lines))
	for i, line := range lines {
		views[i] = stepView{
			Number:  line.Number,
			Open:    l.open,
			Folder:  l.folders[line.Number],
			Picture: l.hasPicture(line),
			Verb:    line.Verb,
			Object:  line.Object,
			Outcome: outcomeOf(l.status, l.journal[line.Number].State),
			Detail:  detailOf(line, l.pictures && l.open),
		}
		if l.open || views[i].Outcome == "" {
			views[i].Tone = line.Effect.Mark()
		}
	}
	return slices.Collect(slices.Chunk(views, chunkSize))
}

// hasPicture reports whether a step moves, trashes or replaces a picture or a PDF that is in the workspace now.
func (l *stepLayout) hasPicture(line plan.Line) bool {
	if !l.pictures || line.Folder || l.planned[line.Number] || !mayHaveThumbnail(line.Path) {
		return false
	}
	return l.open && line.Effect != plan.Adds && line.Effect != plan.Copies ||
		l.status == store.Applied && line.Effect == plan.Moves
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
		return "taken back"
	}
	return "undone"
}
