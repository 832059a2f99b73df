package activitywords

import (
	"cmp"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"time"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/feature/activity"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tree"
)

// A Phrase is some words, or a name, which may be a link. Its Text is not escaped.
type Phrase struct {
	Text   string
	URL    string
	IsName bool
}

// A Line is one line of a day or of a file's story.
type Line struct {
	Label   string // a word or two on what happened
	Tone    string // the CSS class that colours Label
	Phrases []Phrase
	Remark  string // goes beneath the phrases
	When    string
}

func (l *Line) say(words string) { l.Phrases = append(l.Phrases, Phrase{Text: words}) }

func (l *Line) add(p Phrase) { l.Phrases = append(l.Phrases, p) }

func (l *Line) remark(sentence string) {
	l.Remark = strings.TrimSpace(l.Remark + " " + sentence)
}

func planLink(id, words string) Phrase {
	return Phrase{Text: words, URL: "/plans/" + url.PathEscape(id)}
}

// StoryURL returns the address of the story of the file at a position.
func StoryURL(at activity.Position) string {
	parameters := map[string]string{
		"workspace": at.Workspace,
		"path":      at.Path,
		"row":       strconv.FormatInt(at.Row, 10),
		"trashed":   at.TrashedBy,
	}
	if at.Step > 0 {
		parameters["step"] = strconv.Itoa(at.Step)
	}
	return ChangedURL(&url.URL{Path: "/activity/file"}, parameters)
}

// A writer puts events and changes into words.
type writer struct {
	namesWorkspaces bool // there are several, so a file's must be said
}

// isMessage reports whether the record knows a file as a message of a mailbox. Its workspace may be long gone, so
// this goes by its id, which ends in the message's file name. No id of Google's has a dot.
func isMessage(f activity.File) bool { return strings.Contains(f.RemoteID(), ".eml") }

// name returns what a file is called.
func (w writer) name(f activity.File) Phrase {
	name := f.Path
	switch {
	case isMessage(f):
		name = "Message " + f.RemoteID()
	case f.RemoteID() != "":
		name = "Google item " + f.RemoteID()
	case name == "" || name == tree.Root:
		return Phrase{Text: "All of " + cmp.Or(f.Workspace, "your folders")}
	}
	if w.namesWorkspaces && f.Workspace != "" {
		name = f.Workspace + ": " + name
	}
	return Phrase{Text: name, IsName: true}
}

// linkedName is name with a link to a story.
func (w writer) linkedName(f activity.File, story activity.Position) Phrase {
	name := w.name(f)
	if name.IsName && story.Workspace != "" {
		name.URL = StoryURL(story)
	}
	return name
}

// eventLine returns an event's line in its day's list.
func (w writer) eventLine(e *activity.Event) Line {
	line := Line{When: timeSpan(e.First, e.Last), Remark: remarkOn(e)}
	if e.Count > 1 {
		line.When = howOften(e.Count) + ", " + line.When
	}
	switch {
	case e.Kind == activity.ByPerson:
		line.Phrases = personPhrases(e)
		if e.By != "" {
			line.remark("By " + e.By + ".")
		}
	case e.Kind == activity.Proposed:
		line.add(planLink(e.ProposalID, "A plan for "+e.File.Workspace))
	case e.IsStep:
		line.add(planLink(e.ProposalID, "A change that it asked for in a plan"))
		line.remark("The plan names what was left out.")
	case e.ProposalID != "":
		line.add(planLink(e.ProposalID, "A request about a plan"))
	case e.Subject != "":
		line.add(Phrase{Text: e.Subject, IsName: true})
	case e.Kind == activity.Searched || e.Kind == activity.Listed:
		line.add(w.name(e.File))
	case e.File.Path == "" || e.File.Path == tree.Root:
		line.say("A request that names no file")
	default:
		line.add(w.linkedName(e.File, activity.Position{File: e.File, Row: e.Row}))
	}
	return line
}

// remarkOn returns why an event did not succeed, or how little of a file it read.
func remarkOn(e *activity.Event) string {
	switch {
	case e.Kind == activity.ByPerson && e.Reason == string(fault.AccessDenied):
		return whyPersonWasDenied(e)
	case e.Reason == audit.Declined && e.By != "":
		return "They said no."
	case e.Reason != "":
		return cmp.Or(reasonWords[e.Reason], "The reason given was “"+strings.ReplaceAll(e.Reason, "_", " ")+"”.")
	case e.Excerpts == e.Count:
		return "Only what a search found in it."
	}
	return ""
}

// whyPersonWasDenied explains access_denied for a person's own action. In reasonWords it is about an assistant's.
func whyPersonWasDenied(e *activity.Event) string {
	switch {
	case e.By != "" && e.ProposalID != "":
		return "They were not allowed to decide on that plan."
	case e.Action == "sign in":
		return "The team’s settings do not list them."
	case e.Action == "passkey add":
		return "A first passkey can be added only just after signing in."
	}
	return "Remit’s rules, or the permissions there, did not allow it."
}

// personPhrases says what the person did, or tried to.
func personPhrases(e *activity.Event) []Phrase {
	words, known := actionWords[e.Action]
	if !known {
		words = deed{did: "Used", do: "use", what: "“" + e.Action + "”"}
	}
	verb := words.did
	switch {
	case e.Reason == audit.Declined:
		verb = "Did not " + words.do
	case e.Outcome != audit.OK:
		verb = "Tried to " + words.do
	}
	if e.ProposalID != "" {
		return []Phrase{planLink(e.ProposalID, verb+" "+words.what)}
	}
	said := strings.TrimSpace(verb + " " + words.what)
	if e.Subject == "" || words.hidesSubject {
		return []Phrase{{Text: said}}
	}
	return []Phrase{{Text: said + ":"}, {Text: e.Subject, IsName: true}}
}

// changeLine returns the line of one step of a plan that has run.
func (w writer) changeLine(run activity.Run, c activity.Change) Line {
	line := Line{Label: changeLabel(c), Tone: string(c.Effect.Mark())}
	story := run.PositionOf(c)
	switch {
	case c.Label != "" && c.Remote.Path == "":
		line.say(c.Label)
	case c.Label != "":
		line.add(Phrase{Text: c.Label, URL: StoryURL(story)})
	case c.To.Path != "":
		line.add(w.name(c.File))
		line.say("to")
		line.add(w.linkedName(c.To, story))
	default:
		line.add(w.linkedName(c.File, story))
	}
	switch {
	case c.RemovesEmptyFolder():
		line.remark("An empty folder.")
	case c.Folder && c.Effect != plan.Adds:
		line.remark("A folder, with all that was in it.")
	}
	if c.InDoubt {
		line.remark("It is not known whether this took effect.")
	}
	if c.Undone && run.Status != store.Undone {
		line.remark("This was undone later.")
	}
	return line
}

func changeLabel(c activity.Change) string {
	switch {
	case c.Restores():
		return "Restored"
	case c.Reverts():
		return "Edit undone"
	case c.RemovesEmptyFolder():
		return "Removed"
	case c.Effect == plan.Moves && tree.Parent(c.File.Path) == tree.Parent(c.To.Path):
		return "Renamed"
	case c.Effect == plan.Adds && c.Folder:
		return "New folder"
	}
	return effectLabels[c.Effect]
}

func runTitle(run activity.Run) string {
	what := "a plan"
	switch {
	case run.Undoes != "":
		what = "an undo"
	case run.RunOf != "":
		what = "a routine"
	}
	return "At " + timeOfDay(run.At) + " " + what + " " + cmp.Or(strings.TrimSuffix(run.Recap(), "."), "ran")
}

// runNotes returns sentences on who allowed a run, on what became of it, and on what is no longer known of it.
func runNotes(run activity.Run) []string {
	notes := []string{strings.TrimSpace(approvalOf(run) + " " + statusWords[run.Status])}
	switch {
	case run.Unreadable != "":
		notes = append(notes, "Its changes cannot be shown. "+run.Unreadable)
	case run.NamesGone:
		notes = append(notes, "It had "+text.Count(run.StepCount, "step")+". Their names have been erased.")
	case run.Pruned():
		notes = append(notes, "The names remain, but what it trashed or replaced has been destroyed.")
	case !run.Local:
		notes = append(notes, "Its changes were sent to Google or to your mail server.")
	}
	if run.Runs > 1 {
		notes = append(notes, "It ran in several parts, perhaps on other days too. These are the changes of them all.")
	}
	return notes
}

// approvalOf says who allowed a run, and how.
func approvalOf(run activity.Run) string {
	if run.Channel == "" {
		if routine, found := strings.CutPrefix(run.ApprovedBy, "routine:"); found {
			return "It ran under your routine “" + routine + "”."
		}
		if run.ApprovedBy == engine.ByPolicy {
			return "Nobody was asked, since your settings allowed it."
		}
	}
	return strings.TrimSpace("Approved by "+run.ApprovedBy+" "+channelWords[run.Channel]) + "."
}

func timeOfDay(t time.Time) string { return t.Local().Format("15:04") }

func longDate(t time.Time) string { return t.Local().Format("Monday 2 January 2006") }

// DateAndTime returns a moment in local time, to the minute.
func DateAndTime(t time.Time) string { return t.Local().Format("2 January 2006, 15:04") }

// timeSpan returns two times of one day, or one if they are the same to the minute.
func timeSpan(first, last time.Time) string {
	if timeOfDay(first) == timeOfDay(last) {
		return timeOfDay(last)
	}
	return timeOfDay(first) + " to " + timeOfDay(last)
}

func howOften(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return text.Count(n, "time")
}

// joinWithAnd returns a list such as "a, b and c".
func joinWithAnd(parts []string) string {
	last := len(parts) - 1
	if last < 1 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

// ChangedURL returns an address with some of its parameters set, or removed where their value is "".
func ChangedURL(address *url.URL, changes map[string]string) string {
	query := address.Query()
	for name, value := range changes {
		query.Set(name, value)
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: address.Path, RawQuery: query.Encode()}).String()
}
