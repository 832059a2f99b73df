package plan

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"remit/internal/text"
	"remit/internal/tree"
)

// A Preview shows a plan to a person. All of it comes from the hashed steps and
// Remit's own rejections, with every name and line of content escaped.
type Preview struct {
	Steps    []Step
	Rejected []Rejection
	Colour   bool
	// Brief shortens long runs of plain moves and new folders to a sample and a
	// tally. Whatever displaces something, or waits for a person, is always shown.
	Brief bool
}

const (
	briefAbove  = 200 // steps in a plan
	briefSample = 5   // steps in a group
)

// Styles, as ANSI parameters.
const (
	bold, faint              = "1", "2"
	red, green, yellow, cyan = "31", "32", "33", "36"
)

// Render writes the steps grouped by destination, the rejections, and last the totals.
func (p Preview) Render(w io.Writer) {
	width := 1
	if len(p.Steps) > 0 {
		width = len(strconv.Itoa(p.Steps[len(p.Steps)-1].Number))
	}
	groups := map[string][]Step{}
	for _, step := range p.Steps {
		groups[step.group()] = append(groups[step.group()], step)
	}
	for _, title := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return groups[a][0].Number - groups[b][0].Number }) {
		p.group(w, title, groups[title], width)
	}
	p.rejections(w)
	p.totals(w)
}

func (s Step) group() string {
	switch {
	case s.Sheet != nil:
		return strings.TrimSpace("In the spreadsheet " + text.Escape(s.Path))
	case s.Removes():
		return "Into Remit's trash"
	case s.Op == CreateFolder:
		return "In " + text.Escape(s.Path) + "/"
	case tree.Parent(s.Target()) == tree.Root:
		return "In the workspace's root"
	}
	return "In " + text.Escape(tree.Parent(s.Target())) + "/"
}

func (p Preview) group(w io.Writer, title string, steps []Step, width int) {
	fmt.Fprintf(w, "%s %s\n", p.paint(bold, title), p.paint(faint, "("+text.Count(len(steps), "step")+")"))
	var passed []Step
	for i, step := range steps {
		plain := step.Hold == "" && !step.Contents.Folder && (step.Op == Move || step.Op == Copy) || step.Op == RemoveFolder
		if p.Brief && len(p.Steps) > briefAbove && len(steps) > 2*briefSample && i >= briefSample && plain {
			passed = append(passed, step)
			continue
		}
		p.step(w, step, width)
	}
	if len(passed) > 0 {
		fmt.Fprintf(w, "  %*s  %s\n", width, "…", p.paint(faint, tally(passed)))
	}
	fmt.Fprintln(w)
}

// tally describes steps that are not shown one by one.
func tally(steps []Step) string {
	types, folders := map[string]int{}, map[string]bool{}
	for _, step := range steps {
		types[cmp.Or(strings.ToLower(path.Ext(step.Path)), "other")]++
		folders[tree.Parent(step.Path)] = true
	}
	var common []string
	for _, ext := range slices.SortedFunc(maps.Keys(types), func(a, b string) int { return cmp.Or(types[b]-types[a], strings.Compare(a, b)) }) {
		common = append(common, fmt.Sprintf("%d %s", types[ext], text.Escape(ext)))
	}
	if len(common) > briefSample {
		common = append(common[:briefSample], "…")
	}
	return fmt.Sprintf("and %s more from %s: %s", humanize.Comma(int64(len(steps))), text.Count(len(folders), "folder"), strings.Join(common, ", "))
}

func (p Preview) step(w io.Writer, step Step, width int) {
	line := step.Summary()
	switch {
	case step.Removes() || step.Op == Write && step.Replaces():
		line = p.paint(red, line)
	case step.Op != Move && step.Op != Rename && step.Creates():
		line = p.paint(green, line)
	}
	fmt.Fprintf(w, "  %s  %s\n", p.paint(faint, fmt.Sprintf("%*d", width, step.Number)), line)
	indent := strings.Repeat(" ", width+6)
	if step.Hold != "" && step.Hold != notUndoable {
		fmt.Fprintf(w, "%s%s\n", indent, p.paint(yellow, "! Needs a person: "+text.Escape(step.Hold)+"."))
	}
	if step.Final != "" {
		fmt.Fprintf(w, "%s%s\n", indent, p.paint(red, "! Cannot be undone: "+text.Escape(step.Final)+"."))
	}
	if step.Sheet != nil {
		p.cells(w, step.Sheet, indent)
	}
	diff := step.Diff
	if step.Op == Write && step.Creates() {
		diff = text.DiffProposed(nil, step.Content, "")
	}
	for line := range strings.Lines(diff) {
		style := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		fmt.Fprintf(w, "%s%s\n", indent, p.paint(style, text.EscapeLine(strings.TrimSuffix(line, "\n"))))
	}
}

func (p Preview) rejections(w io.Writer) {
	if len(p.Rejected) == 0 {
		return
	}
	fmt.Fprintln(w, p.paint(bold+";"+yellow, "Rejected, and not part of the plan"))
	shown := map[Reason]int{}
	for _, rejected := range p.Rejected {
		if shown[rejected.Reason]++; !p.Brief || shown[rejected.Reason] <= 4*briefSample {
			fmt.Fprintf(w, "  %s\n      %s %s\n", text.Escape(rejected.Summary), p.paint(yellow, "["+string(rejected.Reason)+"]"), text.Escape(rejected.Detail))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(shown)) {
		if more := shown[reason] - 4*briefSample; p.Brief && more > 0 {
			fmt.Fprintf(w, "  … and %s more for %s\n", humanize.Comma(int64(more)), reason)
		}
	}
	fmt.Fprintln(w)
}

func (p Preview) totals(w io.Writer) {
	if p.Brief && len(p.Steps) > briefAbove {
		fmt.Fprintln(w, p.paint(faint, "`remit show` lists every step."))
	}
	var kept int64
	for _, step := range p.Steps {
		if (step.Removes() || step.Replaces()) && step.Drive.Item == "" {
			kept += step.Contents.Bytes
		}
	}
	if kept > 0 {
		fmt.Fprintf(w, "%s will be kept in Remit's home until `remit prune`.\n", size(kept))
	}
	line := "Total: " + text.Count(len(p.Steps), "step")
	if len(p.Steps) > 0 {
		line += " (" + Total(p.Steps).String() + ")"
	}
	if len(p.Rejected) > 0 {
		line += ", " + humanize.Comma(int64(len(p.Rejected))) + " rejected"
	}
	fmt.Fprintln(w, p.paint(bold, line))
}

func (p Preview) paint(style, s string) string {
	if !p.Colour || style == "" {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

// Totals counts steps by what they do.
type Totals map[string]int

// Total counts steps.
func Total(steps []Step) Totals {
	totals := Totals{}
	for _, step := range steps {
		totals[string(step.Op)]++
	}
	return totals
}

func (t Totals) String() string {
	var parts []string
	for _, op := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, humanize.Comma(int64(t[op]))+" "+op)
	}
	return strings.Join(parts, ", ")
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
