package web

import (
	"slices"

	"remit/internal/audit"
	"remit/internal/feature/activity"
	"remit/internal/store"
	"remit/internal/web/activitywords"
)

// auditPageRows is the length of a page of the full record.
const auditPageRows = 100

// An auditView is the data of one page of the full record, which is the audit log row by row.
type auditView struct {
	logFilter
	continuation
	Only store.AuditFilter
	Rows []auditLine
}

// An auditLine is a row of the audit log.
type auditLine struct{ store.AuditRow }

// Asked returns the row's target, unless that only repeats its one file.
func (l auditLine) Asked() string {
	if slices.Equal(l.FileNames(), []string{l.Target}) {
		return ""
	}
	return l.Target
}

// Given returns the files whose content the row's action gave out, each with a link to its story.
func (l auditLine) Given() (files []activitywords.Phrase) {
	for _, file := range activity.FilesOf(l.AuditRow) {
		name := file.Path
		if file.Workspace != l.Workspace {
			name = file.Workspace + ":" + name
		}
		story := activitywords.StoryURL(activity.Position{File: file, Row: l.ID})
		files = append(files, activitywords.Phrase{Text: name, URL: story})
	}
	return files
}

// Actors returns the choices of the filter by actor.
func (auditView) Actors() []string {
	return []string{string(audit.Client), string(audit.CLI), string(audit.Review), string(audit.System)}
}

// Outcomes returns the choices of the filter by outcome.
func (auditView) Outcomes() []string {
	return []string{string(audit.OK), string(audit.Refused), string(audit.Error), string(audit.Started)}
}

func (s *Server) auditPage(ex *exchange) (pageData[*auditView], error) {
	filter, err := logFilterOf(ex)
	if err != nil {
		return pageData[*auditView]{}, err
	}
	view := &auditView{logFilter: filter, Only: store.AuditFilter{
		Actor:      ex.FormValue("actor"),
		Outcome:    ex.FormValue("outcome"),
		Tool:       ex.FormValue("tool"),
		ProposalID: ex.FormValue("plan"),
		Workspace:  filter.Workspace,
	}}
	rows, rest, err := s.activityReader(ex).Rows(filter.Query, view.Only, auditPageRows)
	view.continuation = continuationOf(ex, rest)
	for _, row := range rows {
		view.Rows = append(view.Rows, auditLine{AuditRow: row})
	}
	return titled("Full record", view), err
}
