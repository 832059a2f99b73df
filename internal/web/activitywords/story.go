package activitywords

import (
	"remit/internal/feature/activity"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

// A Story is the data of the page of one file's story.
type Story struct {
	Title          string // escaped
	Whereabouts    Line
	Days           []StoryDay // oldest first
	Earlier, Later string     // the addresses of what this page leaves out
}

// A StoryDay is the part of a story that happened on one day.
type StoryDay struct {
	Date  string
	Lines []Line
}

// StoryOf puts into words the story of the file at a position.
func StoryOf(at activity.Position, story activity.Story) *Story {
	view := &Story{Title: titleOf(at), Whereabouts: whereabouts(story)}
	if story.Earlier != nil {
		view.Earlier = StoryURL(*story.Earlier)
	}
	if story.Later != nil {
		view.Later = StoryURL(*story.Later)
	}
	for _, entry := range story.Entries {
		if entry.Event != nil {
			view.add(longDate(entry.Event.Last), storyEventLine(entry.Event))
		} else {
			view.add(longDate(entry.Run.At), storyChangeLine(entry))
		}
	}
	return view
}

func titleOf(at activity.Position) string {
	switch {
	case isMessage(at.File):
		return "A message"
	case at.RemoteID() != "":
		return "An item on Google"
	}
	return text.Escape(tree.Name(at.Path))
}

func (view *Story) add(date string, line Line) {
	if len(view.Days) == 0 || view.Days[len(view.Days)-1].Date != date {
		view.Days = append(view.Days, StoryDay{Date: date})
	}
	day := &view.Days[len(view.Days)-1]
	day.Lines = append(day.Lines, line)
}

// whereabouts says where a story leaves its file.
func whereabouts(story activity.Story) (line Line) {
	switch {
	case story.End.RemoteID() != "":
		line.say("The record knows it by its id:")
	case story.Later != nil:
		line.say("At the end of this page it was at")
	case story.End.TrashedBy != "":
		line.say("It was put in Remit’s trash from")
	case story.Replaced:
		line.say("Another file has since taken its place. It was last known at")
	default:
		line.say("Last known at")
	}
	line.add(writer{namesWorkspaces: true}.name(story.End.File))
	return line
}

func storyEventLine(e *activity.Event) Line {
	words := storyWords[e.Kind]
	line := Line{Label: words.label, Tone: words.tone, Remark: remarkOn(e), When: timeSpan(e.First, e.Last)}
	if e.Count > 1 {
		words.sentence += " " + howOften(e.Count)
	}
	line.say(words.sentence + ", as")
	line.add(writer{}.name(e.File))
	return line
}

func storyChangeLine(entry activity.Entry) Line {
	run, c := *entry.Run, entry.Change
	names := writer{namesWorkspaces: c.To.Path != "" && c.To.Workspace != c.File.Workspace}
	line := Line{Label: changeLabel(c), Tone: string(c.Effect.Mark()), When: timeOfDay(run.At)}
	switch {
	case c.Label != "":
		line.say(c.Label)
	case entry.CopyOfIt:
		line.say("A copy was made at")
		line.add(names.linkedName(c.To, run.PositionOf(c)))
	case c.Effect == plan.Copies:
		line.say("Made as a copy of")
		line.add(names.linkedName(c.File, activity.Position{File: c.File, Row: run.Row, Step: c.Step}))
	case c.Effect == plan.Moves:
		line.say("From")
		line.add(names.name(c.File))
		line.say("to")
		line.add(names.name(c.To))
	default:
		line.add(names.name(c.File))
	}
	by := "a plan"
	if run.Undoes != "" {
		by = "an undo"
	}
	line.say("by")
	line.add(planLink(run.ID, by))

	if entry.Outer != "" {
		line.remark("This was done to the folder or archive that held it.")
	}
	if c.InDoubt {
		line.remark("It is not known whether this took effect.")
	}
	line.remark(approvalOf(run))
	return line
}
