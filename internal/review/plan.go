package review

import (
	"os"
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/text"
)

const (
	// runLength is how many steps or lines the browser lays out at a time.
	runLength = 100
	// foldLines is how much of a long diff is open at first.
	foldLines = 200
)

type planView struct {
	card
	Place    string
	Left     string // the steps that are shown, counted
	Keeping  string
	Held     int // steps that carry a warning
	Outlines []outlineView
	Groups   []groupView
	Rejected []plan.Rejection
}

type groupView struct {
	Title, Size, Tally string
	Open               bool
	Shown, Passed      [][]stepView
}

// A stepView has only fields, which a template reads far faster than methods.
type stepView struct {
	Number       int
	Open         bool
	Tone         plan.Fate
	Verb, Object string
	Detail       *stepDetail
}

type stepDetail struct {
	Caution, Final string
	Diff, More     []diffLine
	Deeds          []string
	Grids          []gridView
}

type diffLine struct{ Tone, Text string }

func (s *Server) plan(v *visit) (screen, error) {
	records := s.records(v)
	p, err := records.Get(v.PathValue("id"))
	if err != nil {
		return screen{}, err
	}
	loaded, err := records.Load(p)
	if err != nil {
		return screen{}, err
	}
	view := &planView{Place: fromHome(loaded.Place())}
	if view.card, err = s.cardOf(p); err != nil {
		return screen{}, err
	}
	steps := loaded.Steps
	if view.Open() {
		steps = loaded.Remaining()
		view.Keeping = plan.Keeping(steps)
	}
	view.Left, view.Outlines = totals(len(steps), 0), outlinesOf(steps, steps)
	for _, group := range plan.Groups(steps, true) {
		shown := groupView{Title: group.Title, Size: group.Size(), Open: view.Open(), Shown: view.runs(group.Shown), Passed: view.runs(group.Passed)}
		if len(group.Passed) > 0 {
			shown.Tally = group.Tally()
		}
		view.Groups = append(view.Groups, shown)
	}
	view.Rejected, err = records.RejectionsOf(p.ID, 0, -1)
	return screen{Title: view.Heading(), Plan: view}, err
}

// fromHome writes the user's home folder as ~.
func fromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(os.PathSeparator)) {
		return "~" + path[len(home):]
	}
	return path
}

// Heading names a proposal in Remit's own words.
func (c card) Heading() string {
	if c.Undoes != "" {
		return "Undo " + text.Count(c.StepCount, "change") + " in " + text.Escape(c.Workspace)
	}
	return text.Count(c.StepCount, "change") + " in " + text.Escape(c.Workspace)
}

func (view *planView) runs(steps []*plan.Step) [][]stepView {
	shown, open := make([]stepView, len(steps)), view.Open()
	for i, step := range steps {
		shown[i] = stepView{step.Number, open, toneOf(step), step.Verb(), step.Object(), detailOf(step)}
		if step.Hold != "" {
			view.Held++
		}
	}
	return slices.Collect(slices.Chunk(shown, runLength))
}

func toneOf(step *plan.Step) plan.Fate {
	switch {
	case step.Displaces():
		return plan.Trashed
	case step.Adds():
		return plan.Added
	case step.To != "":
		return plan.Moved
	}
	return plan.Altered
}

func detailOf(step *plan.Step) *stepDetail {
	diff := step.Changes()
	if diff == "" && step.Hold == "" && step.Final == "" && step.Sheet == nil {
		return nil
	}
	detail := &stepDetail{Caution: step.Caution(), Final: step.Final}
	for line := range strings.Lines(diff) {
		tone := map[byte]string{'+': "plus", '-': "minus", '@': "hunk"}[line[0]]
		detail.Diff = append(detail.Diff, diffLine{tone, text.EscapeLine(strings.TrimSuffix(line, "\n"))})
	}
	if len(detail.Diff) > foldLines {
		detail.Diff, detail.More = detail.Diff[:foldLines], detail.Diff[foldLines:]
	}
	if step.Sheet != nil {
		detail.Deeds, detail.Grids = step.Sheet.Deeds, gridsOf(step.Sheet)
	}
	return detail
}
