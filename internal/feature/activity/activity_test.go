package activity_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/feature/activity"
	"remit/internal/store"
	"remit/internal/store/secret"
)

// A fixture is a real log with a clock that the test sets.
type fixture struct {
	*testing.T
	activity.Reader
	now time.Time
}

func newFixture(t *testing.T) *fixture {
	dir := t.TempDir()
	state, err := store.Open(filepath.Join(dir, "state.db"), secret.Store{Dir: dir})
	f := &fixture{T: t}
	f.must(err)
	t.Cleanup(func() { f.must(state.Close()) })
	zone := time.FixedZone("east", 9*60*60)
	f.now = time.Date(2026, 3, 1, 12, 0, 0, 0, zone)
	log := audit.Log{Store: state, Now: func() time.Time { return f.now }}
	f.Reader = activity.Reader{Engine: &engine.Engine{Log: log}, Zone: zone, Limits: activity.DefaultLimits}
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got  %s\nwant %s", got, want)
	}
}

// record logs a call, which by default is the assistant's in the workspace w, and ended with code if that is set.
func (f *fixture) record(e audit.Entry, code fault.Code) {
	f.Helper()
	e.Actor = cmp.Or(e.Actor, audit.Client)
	e.Workspace = cmp.Or(e.Workspace, "w")
	e.Began = f.now
	var result error
	if code != "" {
		result = fault.New(code, "no")
	}
	if err := f.Engine.Close(e, result); !fault.Is(err, code) {
		f.must(err)
	}
}

func (f *fixture) read(paths ...string) {
	f.record(audit.Entry{Tool: "fs_read_many", Files: paths}, "")
}

func (f *fixture) account(q activity.Query) activity.Account {
	f.Helper()
	account, err := f.Account(q)
	f.must(err)
	return account
}

// describe lists a day's events of a kind.
func describe(day *activity.Day, kind activity.Kind) string {
	var all []string
	for _, e := range day.Events[kind] {
		line := fmt.Sprintf("%s:%s×%d %s", e.File.Workspace, e.File.Path, e.Count, e.Reason)
		all = append(all, strings.TrimSpace(line))
	}
	return strings.Join(all, ", ")
}

// pages follows an account to its end, and lists the files read on each day of each page.
func (f *fixture) pages(q activity.Query) string {
	var pages []string
	for range 20 {
		account := f.account(q)
		var days []string
		for _, day := range account.Days {
			part := map[bool]string{true: " (part)"}[day.HasEarlier || day.HasLater]
			days = append(days, fmt.Sprintf("%d%s %s", day.Date.Day(), part, describe(day, activity.Read)))
		}
		pages = append(pages, strings.Join(days, "; "))
		if q.Before = account.Rest.Before; q.Before == 0 {
			break
		}
	}
	return strings.Join(pages, " | ")
}

func TestOnlyContentCountsAsRead(t *testing.T) {
	f := newFixture(t)
	f.read("a", "b")
	f.record(audit.Entry{Tool: "fs_list", Subject: "listed"}, "")
	f.record(audit.Entry{Tool: "fs_search_files", Subject: "."}, "")
	f.record(audit.Entry{Tool: "find_documents", Workspace: "*", Subject: "v, w", Files: []string{"w:a", "v:c:d"}}, "")
	f.record(audit.Entry{Tool: "fs_read", Subject: ".env"}, fault.AccessDenied)
	f.record(audit.Entry{Tool: "fs_read_many", Subject: "3 paths", Files: []string{"b"}, Failures: []audit.Failure{
		{Path: ".env", Code: fault.AccessDenied}, {Path: "gone", Code: fault.NotFound},
	}}, "")
	f.record(audit.Entry{Tool: "fs_read", Actor: audit.CLI, Files: []string{"mine"}}, "")
	f.record(audit.Entry{Tool: "propose_organization", Sent: []string{"sent"}, ProposalID: "p"}, "")
	f.record(audit.Entry{Tool: "classify_documents", Files: []string{"judged"}}, "")
	f.record(audit.Entry{Tool: "classify_documents", Subject: "2 paths", Sent: []string{"lost"}}, fault.Timeout)
	f.record(audit.Entry{Tool: "sheets_get_values", Workspace: "s", Subject: "ID1"}, "")
	f.record(audit.Entry{Tool: "sheets_update_values", Workspace: "s", Subject: "ID2", ProposalID: "q"}, "")

	day := f.account(activity.Query{}).Days[0]
	for kind, want := range map[activity.Kind]string{
		activity.Read:          "s:id:ID1×1, w:b×2, w:a×2, v:c:d×1",
		activity.Listed:        "w:listed×1",
		activity.Searched:      ":×1, w:.×1",
		activity.Refused:       "w:.env×2 access_denied",
		activity.Failed:        "w:×1 timeout, w:gone×1 not_found",
		activity.ReadByCommand: "w:mine×1",
		activity.Sent:          "w:lost×1, w:sent×1",
		activity.Judged:        "w:judged×1",
		activity.Proposed:      "s:×1, w:×1",
	} {
		f.equal(describe(day, kind), want)
	}
	f.equal(f.pages(activity.Query{Workspace: "v"}), "1 v:c:d×1")
	f.equal(f.pages(activity.Query{Name: "B"}), "1 w:b×2")
}

func TestADecisionInAClientIsThePersons(t *testing.T) {
	f := newFixture(t)
	f.record(audit.Entry{Tool: "approve", ProposalID: "p", ApprovedBy: "ann", Channel: store.ByClient}, "")
	f.record(audit.Entry{Tool: "apply_proposal", ProposalID: "p", ApprovedBy: "ann", Channel: store.ByClient}, "")
	f.record(audit.Entry{Tool: "decide", ProposalID: "q", Channel: store.ByClient}, "")
	f.record(audit.Entry{Tool: "approve"}, fault.ToolNotAllowed) // the assistant's own attempt
	var actions []string
	for _, event := range f.account(activity.Query{}).Days[0].Events[activity.ByPerson] {
		actions = append(actions, event.Action+" "+event.ProposalID)
	}
	f.equal(strings.Join(actions, ", "), "reject q, approve p")
}

func TestACallOfManyRowsCountsOnce(t *testing.T) {
	f := newFixture(t)
	var paths []string
	for i := range 500 {
		paths = append(paths, fmt.Sprint("folder/file-", i))
	}
	f.record(audit.Entry{Tool: "fs_search_content", Subject: ".", Files: paths}, "")
	day := f.account(activity.Query{}).Days[0]
	read := day.Events[activity.Read]
	f.equal(fmt.Sprint(len(read), read[0].Excerpts, day.Times(activity.Searched)), "500 1 1")
}

func TestDaysAreLocalAndPagesLoseNothing(t *testing.T) {
	f := newFixture(t)
	first := activity.StartOfDay(f.now)
	for i, name := range []string{"a", "b", "c", "d", "e", "f"} {
		hours := []time.Duration{0, 23, 24, 25, 26, 72}[i]
		f.now = first.Add(hours * time.Hour)
		f.read(name)
	}
	const second = "w:e×1, w:d×1, w:c×1"
	f.equal(f.pages(activity.Query{}), "4 w:f×1; 2 "+second+"; 1 w:b×1, w:a×1")
	f.equal(f.pages(activity.Query{Start: first.AddDate(0, 0, 1), End: first.AddDate(0, 0, 2)}), "2 "+second)

	f.Limits.Days = 2
	f.equal(f.pages(activity.Query{}), "4 w:f×1; 2 "+second+" | 1 w:b×1, w:a×1")
	f.Limits.Work = 6 // three rows, each with a name
	f.equal(f.pages(activity.Query{}), "4 w:f×1 | 2 "+second+" | 1 w:b×1, w:a×1")
	f.Limits.Work = 4
	f.equal(f.pages(activity.Query{}), "4 w:f×1 | 2 (part) w:e×1, w:d×1 | 2 (part) w:c×1 | 1 w:b×1, w:a×1")
	f.Limits.Rows = 2
	f.equal(f.pages(activity.Query{Name: "A"}), " |  | 1 w:a×1")

	story, err := f.Story(activity.Position{File: activity.File{Workspace: "w", Path: "a"}})
	for pages := 0; err == nil && story.Earlier != nil && pages < 9; pages++ {
		story, err = f.Story(*story.Earlier)
	}
	f.must(err)
	f.equal(fmt.Sprint(len(story.Entries), story.Earlier, story.Later != nil), "1 <nil> true")
}

func TestRowsAreSearchedByNameWithinTheLimits(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"CAFE\u0301", "отчёт", "Straße", "caf\u00e9s", "cafeteria"} {
		f.read(name)
	}
	f.Limits.Work = 4
	var pages [][]string
	for q := (activity.Query{Name: "Caf\u00e9", Before: 6}); q.Before > 0; {
		rows, rest, err := f.Rows(q, store.AuditFilter{}, 10)
		f.must(err)
		var names []string
		for _, row := range rows {
			names = append(names, row.FileNames()...)
		}
		pages = append(pages, names)
		q.Before = rest.Before
	}
	f.equal(fmt.Sprint(pages), "[[caf\u00e9s] [CAFE\u0301]]")
}

func TestADayMayBeginAfterMidnight(t *testing.T) {
	f := &fixture{T: t}
	zone, err := time.LoadLocation("America/Santiago")
	f.must(err)
	saturday := activity.StartOfDay(time.Date(2024, 9, 7, 15, 0, 0, 0, zone))
	sunday := activity.NextDay(saturday)
	f.equal(sunday.Format(time.DateTime), "2024-09-08 01:00:00")
	f.equal(activity.NextDay(sunday).Format(time.DateTime), "2024-09-09 00:00:00")
}

func TestAPlanThatCannotBeReadHidesNothingElse(t *testing.T) {
	f := newFixture(t)
	f.read("a")
	run := audit.Entry{Actor: audit.Client, Tool: "apply_proposal", Workspace: "w", ProposalID: "p", ApprovedBy: "ann"}
	f.must(f.Engine.Start(run))
	f.must(f.Engine.Start(run))
	day := f.account(activity.Query{Name: "a"}).Days[0]
	f.equal(fmt.Sprint(describe(day, activity.Read), " ", len(day.Runs), day.Runs[0].Unreadable != ""), "w:a×1 1 true")
}
