package policy

import (
	"slices"
	"strings"

	"remit/internal/fault"
)

// A toolset is a group of tools that are listed together.
type toolset struct {
	name  string
	tools []string
	// wanted reports whether a workspace gives the toolset something to do. It
	// is nil for a toolset that must be asked for.
	wanted func(Workspace) bool
}

var vocabulary = []toolset{
	{"files", []string{
		"workspace_roots", "fs_list", "fs_stat", "fs_read", "fs_read_many", "fs_search_files",
		"fs_search_content", "fs_image", "repo_map", "open_recent", "find_duplicates",
	}, holdsFiles},
	{"changes", []string{
		"propose_operations", "propose_organization", "propose_undo", "get_proposal", "apply_proposal",
	}, writable},
	{"git", []string{"git_status", "git_diff", "git_log", "git_show", "git_branches"}, ofKind(Local)},
	{"tasks", []string{"task_list", "task_run"}, func(w Workspace) bool { return len(w.Tasks) > 0 }},
	{"drive", []string{"drive_search", "drive_list_folder", "drive_read_file"}, ofKind(Drive)},
	{"sheets", []string{
		"sheets_get_spreadsheet", "sheets_get_values", "sheets_batch_get_values",
		"sheets_update_values", "sheets_append_values", "sheets_batch_update_values",
		"sheets_clear_values", "sheets_batch_update", "gws_call",
	}, ofKind(Sheets)},
	{"media", []string{
		"fs_inspect", "fs_contact_sheet", "fs_archive_list", "fs_archive_entry",
		"fs_pdf_info", "fs_pdf_page", "fs_pdf_text", "fs_office_text",
	}, nil},
	{"project", []string{"search_text", "git_graph", "snapshot", "scaffold", "classify_documents"}, nil},
}

func holdsFiles(w Workspace) bool { return w.Kind == Local || w.Kind == Drive }
func writable(w Workspace) bool   { return w.Writes == WritesReview || w.Writes == WritesAuto }

func ofKind(kind Kind) func(Workspace) bool {
	return func(w Workspace) bool { return w.Kind == kind }
}

// changeable returns the test for a workspace that the tool could change, or nil
// if the tool is of use without one.
func changeable(tool string) func(Workspace) bool {
	switch tool {
	case "propose_undo", "get_proposal", "apply_proposal", "propose_operations", "propose_organization", "scaffold",
		"sheets_update_values", "sheets_append_values", "sheets_batch_update_values", "sheets_clear_values", "sheets_batch_update":
		return func(w Workspace) bool { return writable(w) && w.Fits(tool) }
	}
	return nil
}

// Fits reports whether a tool can act on this kind of workspace at all.
func (w Workspace) Fits(tool string) bool {
	switch set := ToolsetOf(tool); {
	case tool == "" || tool == "propose_undo" || tool == "get_proposal" || tool == "apply_proposal":
		return true
	case tool == "gws_call":
		return w.Kind != Local
	case set == "sheets":
		return w.Kind == Sheets
	case set == "drive":
		return w.Kind == Drive
	case set == "git" || set == "tasks" || tool == "git_graph" || tool == "scaffold":
		return w.Kind == Local
	}
	return holdsFiles(w)
}

func findToolset(tool string) toolset {
	for _, set := range vocabulary {
		if slices.Contains(set.tools, tool) {
			return set
		}
	}
	return toolset{}
}

// ToolsetOf returns the name of a tool's toolset, or "" if there is no such tool.
func ToolsetOf(tool string) string { return findToolset(tool).name }

func toolsetNames() []string {
	var names []string
	for _, set := range vocabulary {
		names = append(names, set.name)
	}
	return names
}

func toolsetChoices() []string { return append([]string{"default", "all"}, toolsetNames()...) }

// CheckToolsets returns a [fault.InvalidArgument] unless every name is a
// toolset, "default" or "all".
func CheckToolsets(names []string) error {
	valid := toolsetChoices()
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return fault.New(fault.InvalidArgument, "There is no toolset %q. Choose from %s.", name, strings.Join(valid, ", "))
		}
	}
	return nil
}

// Lists reports whether the named toolsets take a tool in, as far as the
// configuration can tell: any local workspace counts as a Git repository.
func (p *Policy) Lists(toolsets []string, tool string) bool {
	if tool == "workspace_roots" {
		return true
	}
	set := findToolset(tool)
	if fits := changeable(tool); set.name == "" || fits != nil && !slices.ContainsFunc(p.Workspaces, fits) {
		return false
	}
	all := slices.Contains(toolsets, "all")
	switch {
	case slices.Contains(toolsets, set.name):
		return true
	case set.wanted == nil:
		return all
	default:
		return (all || slices.Contains(toolsets, "default")) && slices.ContainsFunc(p.Workspaces, set.wanted)
	}
}
