package fileview

import (
	"remit/internal/audit"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tree"
)

// Record notes in the audit entry that the reply holds content of f. A remote file is recorded by its
// id, never by its name.
func Record(call *tools.Call, f File) {
	name := f.resolvedPath
	if f.remoteID != "" {
		name = tree.IDPrefix + f.remoteID
	}
	call.Entry.Files = append(call.Entry.Files, name)
}

// recordMember notes in the audit entry that an archive's member was opened, or why it was not.
func recordMember(call *tools.Call, f File, err error) {
	name := extract.JoinMember(f.resolvedPath, f.member)
	switch {
	case f.remoteID != "": // a remote member's name stays out of the log
	case err != nil:
		call.Entry.Failures = append(call.Entry.Failures, audit.Failure{Path: name, Code: fault.From(err).Code})
	default:
		call.Entry.Files = append(call.Entry.Files, name)
	}
}
