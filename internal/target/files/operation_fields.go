package files

import (
	"slices"
	"strings"

	"remit/internal/plan"
)

// A fieldSet lists the JSON names of the fields that an operation needs, and of those that it may have.
type fieldSet struct{ needed, optional []string }

// checkFields rejects an operation that is unknown, lacks a field, or has one that it does not take.
func (o Operation) checkFields() error {
	if o.Malformed != "" {
		return reject(plan.InvalidOperation, "%s", o.Malformed)
	}
	kind, known := operationKinds[o.Op]
	if o.Op.OnlyInMail() {
		return reject(plan.InvalidOperation, "%s works only on mail. Give a workspace that is a mail account.", o.Op)
	}
	if !known {
		return reject(plan.InvalidOperation, "There is no operation %q. Use one that the schema lists.", o.Op)
	}
	fields := kind.fields
	if kind.expandByID != nil && o.usesIDs() && o.Path == "" {
		fields = kind.fieldsByID
	}

	given := o.GivenFields()
	for _, name := range fields.needed {
		if !slices.Contains(given, name) {
			return reject(plan.InvalidOperation, "%s needs %s, and %s is missing or empty.",
				o.Op, strings.Join(fields.needed, ", "), name)
		}
	}
	valid := slices.Concat(fields.needed, fields.optional)
	for _, name := range given {
		if !slices.Contains(valid, name) {
			return reject(plan.InvalidOperation, "%s takes %s, but not %s. %s",
				o.Op, strings.Join(valid, ", "), name, insteadOfField(name))
		}
	}
	return nil
}

// GivenFields lists the JSON names of the fields that are given. A blank field is not, unless blank
// is a value for this operation: a blank path names the root, and a write may have no content.
func (o Operation) GivenFields() []string {
	var names []string
	note := func(name string, given bool) {
		if given {
			names = append(names, name)
		}
	}
	note("path", o.Path != "" || !o.usesIDs() && !slices.Contains(operationKinds[o.Op].fields.needed, "paths"))
	note("to", o.To != "")
	note("new_name", o.NewName != nil && (*o.NewName != "" || o.Op == Rename))
	note("glob", o.Glob != "")
	note("recursive", o.Recursive)
	note("include_ignored", o.IncludeIgnored)
	note("content", o.Content != nil && (*o.Content != "" || o.Op == Write))
	note("overwrite", o.Overwrite)
	note("executable", o.Executable)
	note("old_text", o.OldText != "")
	note("new_text", o.NewText != nil && (*o.NewText != "" || o.Op == Edit))
	note("all", o.All)
	note("encoding", o.Encoding != "")
	note("to_workspace", o.ToWorkspace != "")
	note("on_conflict", o.OnConflict != "" && o.OnConflict != "reject")
	note("older_than", o.OlderThan != "")
	note("regex", o.Regex)
	note("tracked", o.Tracked)
	note("sheet", o.Sheet != "")
	note("range", o.Range != "")
	note("values", len(o.Values) > 0)
	note("formulas", o.Formulas)
	note("member", o.Member != "")
	note("paths", len(o.Paths) > 0)
	note("pages", len(o.Pages) > 0)
	note("rotate", o.Rotate != 0)
	note("rotations", len(o.Rotations) > 0)
	note("seen", o.Seen != nil)
	note("flagged", o.Flagged != nil)
	note("subject", o.Subject != "")
	note("file_id", o.FileID != "")
	note("new_parent_id", o.NewParentID != "")
	note("expected_old_parent_id", o.ExpectedOldParentID != "")
	note("ref", o.Ref != "")
	note("name", o.hasName())
	note("parent_id", o.ParentID != "")
	return names
}

// usesIDs reports whether any field of ByID is given.
func (o Operation) usesIDs() bool { return o.hasName() || o.ByID != ByID{Name: o.Name} }

// hasName reports whether the field "name" is given. Some clients send every field, so a blank name
// counts as none, except in a create_folder that has no path either.
func (o Operation) hasName() bool {
	return o.Name != nil && (*o.Name != "" || o.Op == CreateFolder && o.Path == "")
}
