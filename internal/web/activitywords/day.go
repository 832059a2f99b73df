// Package activitywords puts what package activity finds into the words and links of the review page: the days of an
// account, and the story of a file. It reads no record itself.
package activitywords

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"remit/internal/feature/activity"
	"remit/internal/store"
	"remit/internal/text"
)

// A list shows its first lines among the others of its day. On a page of its own it shows many more at a time.
const (
	linesOfEvents = 20
	linesOfPlan   = 8
	linesOfPage   = 500
)

// A Day is one day of the account.
type Day struct {
	Title   string // such as "Yesterday"
	Date    string // in full, if Title does not say it
	Part    string // which part of the day this is, if not all of it
	Summary string
	Lists   []List
}

// A List is one part of a day: the events of one kind, or the changes of one plan.
type List struct {
	Key     string // names it in an address
	Title   Phrase
	Size    string
	Notes   []string
	Folded  bool
	Lines   []Line
	More    Phrase // leads to the lines that follow these
	Earlier Phrase // and to those before them
}

// eventLists gives the order of a day's lists, and what each is called. The plans come in place of the empty kind.
var eventLists = []struct {
	kind        activity.Kind
	title, note string
	folded      bool
}{
	{kind: activity.Read, title: "Read"},
	{kind: activity.Refused, title: "Refused"},
	{kind: activity.Sent, title: "Sent to a model", note: "The start of each file’s text was sent, to sort it."},
	{
		kind: activity.Judged, title: "Sorted by their text",
		note: "If Remit was set to sort with Claude, the start of each file’s text was sent to that model. " +
			"The record does not say whether it was.",
	},
	{kind: activity.Service, title: "Asked of Google", note: "The record does not say whether any content came back."},
	{kind: activity.Task, title: "Tasks run", note: "What a task reads, changes or sends is not recorded."},
	{},
	{kind: activity.ByPerson, title: "What you did"},
	{kind: activity.ReadByCommand, title: "Read by a command", note: "These were not asked for through the assistant."},
	{kind: activity.Proposed, title: "Plans proposed", folded: true},
	{kind: activity.Searched, title: "Where it searched", folded: true},
	{kind: activity.Listed, title: "Where it saw only names, sizes and dates", folded: true},
	{kind: activity.Failed, title: "What did not work", folded: true},
}

// A Page says which part of an account a request asks for.
type Page struct {
	Address         *url.URL
	Now             time.Time
	Only            string // the Key of the one list to show, or ""
	Skip            int    // how many of that list's lines come before this page
	NamesWorkspaces bool   // there are several, so a file's must be said
}

// Days puts the days of an account into words.
func Days(account activity.Account, page Page) (days []Day) {
	w := dayWriter{writer: writer{namesWorkspaces: page.NamesWorkspaces}, Page: page}
	for _, day := range account.Days {
		days = append(days, w.day(day))
	}
	return days
}

// A dayWriter puts days into words for one request.
type dayWriter struct {
	writer
	Page
}

func (w dayWriter) day(day *activity.Day) Day {
	view := Day{Title: longDate(day.Date), Summary: summaryOf(day)}
	switch today := activity.StartOfDay(w.Now.Local()); {
	case day.Date.Equal(today):
		view.Title, view.Date = "Today", view.Title
	case activity.NextDay(day.Date).Equal(today):
		view.Title, view.Date = "Yesterday", view.Title
	}
	if day.HasEarlier || day.HasLater {
		view.Part = "This day takes more than one page. What follows covers only " + timeSpan(day.First, day.Last) + "."
	}

	for _, shape := range eventLists {
		events := day.Events[shape.kind]
		if shape.kind == "" {
			view.Lists = append(view.Lists, w.planLists(day)...)
		} else if len(events) > 0 && w.shows(string(shape.kind)) {
			list := List{Key: string(shape.kind), Title: Phrase{Text: shape.title}}
			if events[0].By != "" {
				list.Title.Text = "What people did"
			}
			list.Folded = shape.folded && w.Only == ""
			if shape.note != "" {
				list.Notes = []string{shape.note}
			}
			first, end := w.paginate(&list, day, len(events), linesOfEvents)
			for _, event := range events[first:end] {
				list.Lines = append(list.Lines, w.eventLine(event))
			}
			view.Lists = append(view.Lists, list)
		}
	}
	return view
}

func (w dayWriter) shows(key string) bool { return w.Only == "" || w.Only == key }

func (w dayWriter) planLists(day *activity.Day) (lists []List) {
	for _, run := range day.Runs {
		if !w.shows(run.ID) {
			continue
		}
		list := List{Key: run.ID, Title: planLink(run.ID, runTitle(run)), Notes: runNotes(run)}
		first, end := w.paginate(&list, day, len(run.Changes), linesOfPlan)
		for _, change := range run.Changes[first:end] {
			list.Lines = append(list.Lines, w.changeLine(run, change))
		}
		lists = append(lists, list)
	}
	return lists
}

// paginate returns which of a list's lines to show, and gives the list its size and its links to the others.
func (w dayWriter) paginate(list *List, day *activity.Day, total, among int) (first, end int) {
	date := day.Date.Format(time.DateOnly)
	from := func(skip int) string {
		changes := map[string]string{"from": date, "to": date, "show": list.Key, "skip": strconv.Itoa(skip)}
		return ChangedURL(w.Address, changes)
	}
	comma := func(n int) string { return humanize.Comma(int64(n)) }
	if total > 0 {
		list.Size = comma(total)
	}
	if w.Only == "" {
		if total > among {
			list.More = Phrase{Text: comma(total-among) + " more. Show all " + comma(total), URL: from(0)}
		}
		return 0, min(total, among)
	}

	first = min(w.Skip, max(total-1, 0))
	end = min(total, first+linesOfPage)
	if end-first < total {
		list.Size = comma(first+1) + " to " + comma(end) + " of " + comma(total)
	}
	if first > 0 {
		list.Earlier = Phrase{Text: "Previous page", URL: from(max(first-linesOfPage, 0))}
	}
	if end < total {
		list.More = Phrase{Text: "Next page", URL: from(end)}
	}
	return first, end
}

// summaryOf says in a sentence or two what happened on a day.
func summaryOf(day *activity.Day) string {
	did := []string{"read no files"}
	if read := len(day.Events[activity.Read]); read > 0 {
		did[0] = "read " + text.Count(read, "file")
	}
	if n := day.Times(activity.Searched); n > 0 {
		did = append(did, "searched "+howOften(n))
	}
	if n := day.Times(activity.Task); n > 0 {
		did = append(did, "ran "+text.Count(n, "task"))
	}
	if n := len(day.Events[activity.Proposed]); n > 0 {
		did = append(did, "proposed "+text.Count(n, "plan"))
	}
	if n := day.Times(activity.Refused); n > 0 {
		did = append(did, "was refused "+howOften(n))
	}
	sentences := []string{"The assistant " + joinWithAnd(did) + "."}
	if n := len(day.Events[activity.Sent]); n > 0 {
		sentences = append(sentences, "Text from "+text.Count(n, "file")+" was sent to a model.")
	}
	if n := len(day.Events[activity.Judged]); n > 0 {
		sentences = append(sentences, "The text of "+text.Count(n, "file")+" was used for sorting.")
	}
	if len(day.Runs) > 0 {
		sentences = append(sentences, changesSummary(day))
	}
	return strings.Join(sentences, " ")
}

func changesSummary(day *activity.Day) string {
	var changed []string
	files, folders := day.Changed()
	if files > 0 {
		changed = append(changed, text.Count(files, "file"))
	}
	if folders > 0 {
		changed = append(changed, text.Count(folders, "folder"))
	}
	plans := text.Count(len(day.Runs), "plan")
	for _, run := range day.Runs {
		settled := run.Status != store.Applying && run.Status != store.Interrupted
		if !run.NamesGone && run.Unreadable == "" && settled {
			continue
		}
		if len(changed) == 0 {
			return plans + " ran, and what changed is not known."
		}
		return plans + " changed at least " + joinWithAnd(changed) + "."
	}
	return plans + " changed " + cmp.Or(joinWithAnd(changed), "nothing") + "."
}
