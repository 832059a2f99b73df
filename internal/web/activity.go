package web

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/feature/activity"
	"remit/internal/web/activitywords"
)

func (s *Server) activityRoutes(mux router) {
	mux.Handle("GET /activity", signedInPage(s, "activity", s.activityPage))
	mux.Handle("GET /activity/file", signedInPage(s, "story", s.storyPage))
	mux.Handle("GET /audit", signedInPage(s, "audit", s.auditPage))

	// Checking the chain reads the whole log. So the script asks for it only once a page has been
	// drawn, and pages that ask meanwhile share the answer.
	var checking singleflight.Group
	verify := func(*exchange, empty) (audit.Verdict, error) {
		shared, err, _ := checking.Do("", func() (any, error) { return s.home.Log.Verify("") })
		verdict, _ := shared.(audit.Verdict)
		return verdict, err
	}
	mux.Handle("POST /audit/verify", signedInJSON(s, unaudited, verify))
}

// activityReader returns the only way by which a handler reads the log. In a team it has only the person's rows.
func (s *Server) activityReader(ex *exchange) activity.Reader {
	reader := activity.Reader{Engine: s.home.Engine, Zone: time.Local, Limits: activity.DefaultLimits}
	if ex.visit != nil {
		reader.Viewer = &activity.Viewer{Person: ex.visit.person, Policy: ex.visit.rules}
	}
	return reader
}

// A logFilter is the filter that the account and the full record share, as its form shows it.
type logFilter struct {
	activity.Query
	From, To string // dates, both included
}

// logFilterOf reads the filter in a request's address.
func logFilterOf(ex *exchange) (logFilter, error) {
	f := logFilter{From: ex.FormValue("from"), To: ex.FormValue("to")}
	f.Workspace = ex.FormValue("workspace")
	f.Name = strings.TrimSpace(ex.FormValue("file"))
	f.Before, _ = strconv.ParseInt(ex.FormValue("before"), 10, 64) // with none, it starts at the newest row

	var err error
	if f.Start, err = parseDay(f.From); err != nil {
		return f, err
	}
	lastDay, err := parseDay(f.To)
	if err != nil || f.To == "" {
		return f, err
	}
	if lastDay.Before(f.Start) {
		return f, fault.New(fault.InvalidArgument, "The first day is after the last. Go back, and swap them.")
	}
	f.End = activity.NextDay(lastDay)
	return f, nil
}

// parseDay returns the start of a day in local time, or the zero time for "".
func parseDay(date string) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	noon, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", time.Local)
	if err != nil {
		return noon, fault.New(fault.InvalidArgument, "“%.40s” is not a date. Go back, and pick one.", date)
	}
	return activity.StartOfDay(noon), nil
}

// IsSet reports whether the filter leaves anything out.
func (f logFilter) IsSet() bool {
	return f.From != "" || f.To != "" || f.Workspace != "" || f.Name != ""
}

// A continuation leads on from a page that does not reach the start of the log.
type continuation struct {
	Older string // the address of the next page, or ""
	Since string // how far back this one goes, in words
}

func continuationOf(ex *exchange, rest activity.Rest) continuation {
	if rest.Before == 0 {
		return continuation{}
	}
	return continuation{
		Older: activitywords.ChangedURL(ex.URL, map[string]string{"before": strconv.FormatInt(rest.Before, 10)}),
		Since: activitywords.DateAndTime(rest.Since),
	}
}

// An activityView is the data of the account of some days.
type activityView struct {
	logFilter
	continuation
	Workspaces []string // the choices of the filter
	Days       []activitywords.Day
	WholeDay   string // on a page that has only one list, the address of its day
}

func (s *Server) activityPage(ex *exchange) (pageData[*activityView], error) {
	filter, err := logFilterOf(ex)
	if err != nil {
		return pageData[*activityView]{}, err
	}
	account, err := s.activityReader(ex).Account(filter.Query)
	if err != nil {
		return pageData[*activityView]{}, err
	}
	view := &activityView{logFilter: filter, Workspaces: s.workspaceChoices(ex, account)}
	skip, _ := strconv.Atoi(ex.FormValue("skip"))
	page := activitywords.Page{
		Address:         ex.URL,
		Now:             s.home.Log.Now(),
		Only:            ex.FormValue("show"),
		Skip:            max(skip, 0),
		NamesWorkspaces: len(view.Workspaces) > 1,
	}
	view.Days = activitywords.Days(account, page)
	if page.Only == "" {
		view.continuation = continuationOf(ex, account.Rest)
	} else {
		view.WholeDay = activitywords.ChangedURL(ex.URL, map[string]string{"show": "", "skip": ""})
	}
	return titled("Activity", view), nil
}

// workspaceChoices returns the workspaces that are declared, that were asked for, or in which an
// account has a file read or a plan run.
func (s *Server) workspaceChoices(ex *exchange, account activity.Account) []string {
	ids := map[string]bool{ex.FormValue("workspace"): true}
	for _, declared := range s.recordsEngine(ex).Workspaces.Served {
		ids[declared.ID] = true
	}
	for _, day := range account.Days {
		for _, event := range day.Events[activity.Read] {
			ids[event.File.Workspace] = true
		}
		for _, run := range day.Runs {
			for _, id := range run.WorkspaceIDs() {
				ids[id] = true
			}
		}
	}
	delete(ids, "")
	return slices.Sorted(maps.Keys(ids))
}

func (s *Server) storyPage(ex *exchange) (pageData[*activitywords.Story], error) {
	at := activity.Position{
		File:      activity.File{Workspace: ex.FormValue("workspace"), Path: ex.FormValue("path")},
		TrashedBy: ex.FormValue("trashed"),
	}
	at.Row, _ = strconv.ParseInt(ex.FormValue("row"), 10, 64) // with none, it is the file that has the path now
	at.Step, _ = strconv.Atoi(ex.FormValue("step"))
	if at.Workspace == "" || at.Path == "" {
		return pageData[*activitywords.Story]{}, fault.New(fault.InvalidArgument,
			"This address names no file. Go to Activity, and choose one there.")
	}
	story, err := s.activityReader(ex).Story(at)
	if err != nil {
		return pageData[*activitywords.Story]{}, err
	}

	view := activitywords.StoryOf(at, story)
	return titled(view.Title, view), nil
}
