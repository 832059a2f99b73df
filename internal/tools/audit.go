package tools

import (
	"remit/internal/audit"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/read/search"
	"remit/internal/text"
	"remit/internal/workspace"
)

// RecordFiles notes in the audit entry that the reply holds content of the files at some resolved
// paths. Names in a remote workspace are never recorded. In a call on all workspaces, each path follows
// its workspace's id and a colon.
//
// A tool that returns a file's content must record that file, here or with fileview.Record, and must
// use RecordWithheld for each file that it was asked for and did not give.
func (c *Call) RecordFiles(w *workspace.Workspace, paths ...string) {
	if w.Features().Remote {
		return
	}
	if c.Entry.Workspace == AllWorkspaces {
		paths = Map(paths, func(path string) string { return w.ID + ":" + path })
	}
	c.Entry.Files = append(c.Entry.Files, paths...)
}

// RecordHits is RecordFiles for the files of the search hits that a reply shows.
func (c *Call) RecordHits(w *workspace.Workspace, hits []search.Hit) {
	c.RecordFiles(w, Map(hits, func(hit search.Hit) string { return extract.JoinMember(hit.Path, hit.Member) })...)
}

// RecordWithheld notes in the audit entry that the file which was asked for at path is not given, and
// why.
func (c *Call) RecordWithheld(w *workspace.Workspace, path string, why fault.Code) {
	failure := audit.Failure{Path: c.Workspaces.LoggedPath(w.ID, path), Code: why}
	// Opening an archive's member has noted its failure already.
	if n := len(c.Entry.Failures); n == 0 || c.Entry.Failures[n-1] != failure {
		c.Entry.Failures = append(c.Entry.Failures, failure)
	}
}

// SubjectOfMany returns the audit subject of a call that is given a list of paths: the path if there is
// one, and otherwise their count. The entry names the files themselves separately.
func SubjectOfMany(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return text.Count(len(paths), "path")
}
