package e2e

import "testing"

func TestOneWayToWriteRunsOnlyTheAcceptedSteps(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "1", "b": "2"})
	nothing := c.propose(planMove("a", "b"))
	equal(t, nothing.Validation.OK, false)
	c.apply(nothing.ID).fails("plan_rejected")
	w.atTerminal("", "approve", nothing.ID, "--yes").wants(2, "plan_rejected")

	planApply(c, c.propose(planMove("a", "b"), planMove("missing", "new/"), planRename("a", "bad."),
		planRename("b", "c")).ID)
	equal(t, planTree(w), files{"a": "1", "c": "2"})
}

func TestOneWayToWriteRefusesTamperedSteps(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, statement := range map[string]string{
		"changed": `UPDATE steps SET body = replace(body, 'tidy.txt', 'evil.txt') WHERE body LIKE '%tidy.txt%'`,
		"removed": `DELETE FROM steps WHERE body LIKE '%tidy.txt%'`,
	} {
		for _, writes := range []string{"review", "auto"} {
			t.Run(name+" under "+writes, func(t *testing.T) {
				t.Parallel()
				w, c := planWorld(t, writes, files{"a": "1", "b": "2"})
				unchanged := planBaseline(w)
				id := planValid(c, planRename("a", "c"), planRename("b", "tidy.txt"))
				if writes == "review" {
					planApprove(w, id)
				}
				equal(t, planSQL(w, statement), 1)
				c.apply(id).fails("approval_invalid")
				w.atTerminal("", "approve", id, "--yes", "--apply").wants(2, "approval_invalid")
				unchanged()
			})
		}
	}
}

func TestOneWayToWriteIsClosedByWritesOff(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1", "../other/": ""})
	id := planApprove(w, planValid(c, planTrash("a")))
	w.configure("workspaces:\n  w: {path: $ROOT}\n  other: {path: $BASE/other, writes: auto}\n")
	w.atTerminal("y\n", "trust").wants(0)
	c.apply(id).fails("mutations_disabled")
	w.run("apply", id).wants(2, "mutations_disabled")
	equal(t, planTree(w), files{"a": "1"})
}

func TestOneWayToWriteHonoursTheOpsList(t *testing.T) {
	t.Parallel()
	w, c := planConfigured(t, "workspaces:\n  w: {path: $ROOT, writes: auto, ops: [move, rename]}\n",
		files{"a": "1", "d/": ""})
	const refused = "op_not_allowed"
	planTryAll(w, c, nil, []planHostile{
		planLast("trash", refused, planTrash("a")),
		planLast("write", refused, planWrite("b", "x")),
		planLast("edit", refused, planEdit("a", "1", "2")),
		planLast("copy", refused, planCopy("a", "b")),
		planLast("folder", refused, planFolder("e")),
		planLast("implied folder", refused, planMove("a", "e/")),
	})
	planApply(c, planValid(c, planMove("a", "d/"), planRename("d/a", "b")))
}

func TestUndoTakesAwayFoldersWithoutTheTrashOp(t *testing.T) {
	t.Parallel()
	w, c := planConfigured(t, "workspaces:\n  w: {path: $ROOT, writes: auto, ops: [create_folder, move]}\n",
		files{"a": "1"})
	restored := planBaseline(w)
	planUndo(w, planApply(c, planValid(c, planMove("a", "d/"))))
	restored()
}

func TestPlansObeyTheInnermostWorkspace(t *testing.T) {
	t.Parallel()
	w, c := planConfigured(t, `workspaces:
  w: {path: $ROOT, writes: auto}
  closed: {path: $ROOT/p/closed}
  careful: {path: $ROOT/careful, writes: review}
  narrow: {path: $ROOT/narrow, writes: auto, ops: [rename]}
`, files{"f": "f", "p/closed/a": "1", "careful/a": "1", "narrow/a": "1"})
	const closed = "op_not_allowed access_denied"
	planTryAll(w, c, files{"link": "-> p/closed"}, []planHostile{
		planLast("edit where writes are off", closed, planEdit("p/closed/a", "1", "2")),
		planLast("move out", closed, planMove("p/closed/a", "a")),
		planLast("move in", closed, planMove("f", "p/closed/")),
		planLast("write through a link", closed, planWrite("link/b", "x")),
		planLast("an op that the inner list lacks", "op_not_allowed", planTrash("narrow/a")),
		planLast("move an inner root", "root_immutable", planRename("careful", "x")),
		planLast("move a folder that holds a root", "root_immutable", planRename("p", "x")),
		planLast("trash a folder that holds a root", "root_immutable", planTrash("p")),
	})
	for _, op := range []args{planMove("careful/a", "a"), planMove("f", "careful/")} {
		id := result[proposal](c.call("propose_operations", args{"workspace": "w", "ops": []args{op}})).ID
		c.apply(id).fails("approval_required")
		planApply(c, planApprove(w, id))
	}
}

func TestModelCannotApproveProtectedPathsUnderAuto(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{
		"f":                      "f",
		"AGENTS.md":              "rules",
		"app/.vscode/tasks.json": "{}",
		"cfg":                    "-> app/.vscode",
		"hub/workflows/ci.yml":   "x",
	})
	unchanged := planBaseline(w)
	plans := [][]args{
		{planWrite("x/settings.json", "{}"), planRename("x", ".claude")},
		{planWith(planWrite("run.sh", "x"), "executable", true)},
		{planEdit("AGENTS.md", "rules", "none")},
		{planTrash("AGENTS.md")},
		{planRename("AGENTS.md", "old.md")},
		{planRename("f", "CLAUDE.md")},
		{planCopy("f", ".zshrc")},
		{planWrite("cfg/launch.json", "{}")},
		{planRename("hub", ".github")},
		{planCopy("hub", ".github")},
		{planCopy("app", "app2")},
		{planTrash("app")},
	}
	for _, path := range []string{
		".bashrc", ".profile", "d/.idea/x", ".cursor/x", ".codex/x", ".gemini/x", ".mcp.json", "d/claude.MD",
		".gitlab-ci.yml",
		".husky/x", ".gitattributes", ".gitmodules", ".config/autostart/x.desktop", "Library/LaunchAgents/x.plist",
	} {
		plans = append(plans, []args{planWrite("harmless", "x"), planWrite(path, "x")})
	}
	for _, ops := range plans {
		if r := c.apply(planValid(c, ops...)); r.code() != "approval_required" {
			t.Fatalf("%v did not wait for a person: %s", ops, clip(r.text))
		}
	}
	unchanged()

	id := planApply(c, planApprove(w, planValid(c, plans[0]...)))
	equal(t, w.read(".claude/settings.json"), "{}")
	c.apply(planReverse(c, id).ID).fails("approval_required")
}
