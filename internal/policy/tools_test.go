package policy

import (
	"strings"
	"testing"

	"remit/internal/fault"
)

func TestEachToolHasOneToolset(t *testing.T) {
	seen := map[string]bool{}
	for _, set := range vocabulary {
		for _, tool := range set.tools {
			equal(t, ToolsetOf(tool), set.name)
			seen[tool] = true
		}
	}
	equal(t, len(seen), 48)
	equal(t, ToolsetOf("files"), "")
}

func TestCheckToolsets(t *testing.T) {
	must(t, CheckToolsets([]string{"default", "all", "media"}))
	fails(t, CheckToolsets([]string{"files", "file"}), fault.InvalidArgument, `"file"`, "default, all, files")
}

func TestLists(t *testing.T) {
	for _, tc := range []struct{ workspace, toolsets, listed, unlisted string }{
		{"path: ~/w", "default", "fs_read git_log", "apply_proposal task_run fs_inspect drive_search gws_call nonsense"},
		{"path: ~/w", "all", "fs_read fs_inspect snapshot", "scaffold apply_proposal drive_search"},
		{"path: ~/w", "changes media", "workspace_roots fs_inspect", "fs_read apply_proposal"},
		{"path: ~/w", "", "workspace_roots", "fs_read"},
		{"path: ~/w, writes: review, tasks: [t]", "all", "propose_operations scaffold task_run", "sheets_clear_values"},
		{"drive: X", "default", "fs_read drive_search", "git_log"},
		{"sheets: [X]", "default", "workspace_roots sheets_get_values gws_call", "fs_read sheets_clear_values"},
		{"sheets: [X], writes: auto", "default", "sheets_clear_values propose_undo", "propose_operations"},
	} {
		p := parse(t, "google: {route: rest}\ntasks: {t: {command: [x]}}\nworkspaces: {w: {"+tc.workspace+"}}")
		for want, tools := range map[bool]string{true: tc.listed, false: tc.unlisted} {
			for tool := range strings.FieldsSeq(tools) {
				if p.Lists(strings.Fields(tc.toolsets), tool) != want {
					t.Errorf("{%s} with [%s]: want %s listed = %v", tc.workspace, tc.toolsets, tool, want)
				}
			}
		}
	}
}

func TestAllowLists(t *testing.T) {
	for workspace, want := range map[string][]bool{
		"path: ~/w":                     {true, true, true, true},
		"path: ~/w, tools: [], ops: []": {false, false, false, false},
		"path: ~/w, tools: [git]":       {false, true, true, true},
		"drive: X, tools: [fs_read]":    {true, false, true, false},
		"drive: X, ops: [trash]":        {true, true, false, true},
	} {
		w := parse(t, "google: {route: rest}\nworkspaces: {w: {"+workspace+"}}").Workspaces[0]
		equal(t, []bool{w.AllowsTool("fs_read"), w.AllowsTool("git_log"), w.AllowsOp("move"), w.AllowsOp("trash")}, want)
	}
}
