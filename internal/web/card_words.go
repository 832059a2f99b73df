package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"remit/internal/engine"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/web/passage"
)

// This file holds what a card says of its plan.

// cardNames is how many of a plan's items its card names.
const cardNames = 3

// headlineOf says what a plan does, given the steps that count.
func headlineOf(p store.Proposal, steps []plan.Step) string {
	return prefixOf(p) + plan.Headline(steps)
}

// prefixOf returns the words before a headline that say what sort of plan it is.
func prefixOf(p store.Proposal) string {
	switch {
	case p.Undoes != "" && p.Undoes != p.ChainID:
		return "Undo of an undo: " // or of a redo, which is an undo too
	case p.Undoes != "":
		return "Undo: "
	case p.Routine != "":
		return "A new routine. Its first run: "
	}
	return ""
}

// opNouns names one step of each common sort.
var opNouns = map[string]string{
	"create_folder": "new folder",
	"move":          "move",
	"rename":        "new name",
	"copy":          "copied item",
	"write":         "written file",
	"edit":          "edit",
	"trash":         "trashed item",
	"mark":          "marked message",
	"draft":         "draft",
	"restore":       "restored item",
}

// tallyOf counts a plan's steps in words. It stands in for the headline where the steps have not been read.
func tallyOf(p store.Proposal) string {
	counts := map[string]int{}
	for op, count := range p.Totals {
		counts[cmp.Or(opNouns[op], "change")] += count
	}
	var parts []string
	for _, noun := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, text.Count(counts[noun], noun))
	}
	return prefixOf(p) + cmp.Or(strings.Join(parts, ", "), "Changes nothing") + "."
}

// describe fills in what the card takes from the plan's steps.
func (c *card) describe(loaded engine.Plan) {
	if len(loaded.Steps) == 0 {
		return
	}
	steps := loaded.Steps
	if c.Open() {
		steps = loaded.Remaining()
	}
	c.Headline = headlineOf(c.Proposal, steps)
	if inEffect := stepsInEffect(loaded); len(inEffect) > 0 {
		c.Recap = plan.Recap(inEffect)
	}
	c.Names = namesOf(steps)
}

// namesOf names the first few items that steps act on, passing over new folders unless there is nothing else.
func namesOf(steps []plan.Step) string {
	var names, folders []string
	separator := ", "
	for _, step := range steps {
		preview := step.Body.Preview()
		name := text.Escape(tree.Name(preview.Path))
		if preview.Heading != "" {
			name, separator = preview.Heading, "; " // a heading has commas of its own
		}
		switch {
		case !preview.InTree:
			names = append(names, strings.TrimPrefix(preview.Object, "in "))
		case preview.Empty:
			folders = append(folders, name)
		case !slices.Contains(names, name):
			names = append(names, name)
		}
		if len(names) > cardNames {
			break
		}
	}
	if len(names) == 0 {
		names = folders
	}
	if len(names) > cardNames {
		return strings.Join(names[:cardNames], separator) + " and others"
	}
	return strings.Join(names, separator)
}

// Label says in a word or two where the plan stands.
func (c card) Label() string {
	switch {
	case c.ReplacedBy != "":
		return "replaced"
	case c.Status == store.Rejected && !engine.Runnable(c.Proposal):
		return "nothing to run"
	case c.State() == string(store.Pending):
		return "waiting"
	}
	return strings.ReplaceAll(c.State(), "_", " ")
}

// Words returns the assistant's note, escaped, with its line breaks but no empty lines.
func (c card) Words() string {
	var lines []string
	for line := range strings.Lines(c.Note) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return passage.EscapeLines(strings.Join(lines, "\n"))
}

// Where names the plan's workspaces.
func (c card) Where() string { return text.Escape(strings.Join(c.WorkspaceIDs(), " and ")) }

// When says when the plan was proposed.
func (c card) When() string { return c.CreatedAt.Local().Format("2 Jan 2006, 15:04") }
