package app_test

import (
	"encoding/json"
	"testing"
)

// proposeUndo proposes the undo of a plan, checks the reply, and returns the undo's id.
func (h syncedHome) proposeUndo(t *testing.T, id string, wanted ...string) string {
	t.Helper()
	var undo struct{ ID string }
	must(t, json.Unmarshal([]byte(h.expect(t, "propose_undo", "{'proposal_id':'"+id+"'}", wanted...)), &undo))
	return undo.ID
}

func TestAPlanWithRejectionsSaysThatItIsOnlyPartOfTheJob(t *testing.T) {
	h := newSyncedHome(t)
	const partial = "leaves out 1 rejected item"
	h.apply(t, h.propose(t, "{'op':'create_folder','path':'a'}", "!only part"), "!only part")
	id := h.propose(t, "{'op':'create_folder','path':'b'},{'op':'trash','path':'absent'}", partial)
	h.apply(t, id, "'applied':true", partial)
	h.expect(t, "get_proposal", "{'proposal_id':'"+id+"'}", "has been applied", partial)
}

func TestAskingTwiceForAnUndoLeavesOnePlanWaiting(t *testing.T) {
	h := newSyncedHome(t)
	id := h.propose(t, "{'op':'write','path':'a','content':'1'},{'op':'write','path':'b','content':'2'}")
	h.apply(t, id, "'applied':true")
	first := h.proposeUndo(t, id)
	if second := h.proposeUndo(t, id); second != first {
		t.Errorf("both %s and %s wait", first, second)
	}

	h.apply(t, h.propose(t, "{'op':'trash','path':'a'}"), "'applied':true")
	partial := h.proposeUndo(t, id, "It replaces "+first, "undo that one first")
	h.apply(t, first, "proposal_not_pending", "only if it is still wanted")
	h.apply(t, partial, "'applied':true", "only part")
	h.proposeUndo(t, id, "Nothing can be undone", "!propose again")
}

func TestAdviceFitsWhatTheCallerMeant(t *testing.T) {
	h := newSyncedHome(t)
	for operation, want := range map[string]string{
		"{'op':'move','path':'Desktop/note.md','to':'{year}/'}":            "Only move_matching fills it in",
		"{'op':'move_matching','path':'Desktop','glob':'*','to':'{year}'}": "!fills it in",
		"{'op':'move','paths':['Desktop/note.md'],'to':'a/'}":              "one operation for each path",
		"{'op':'move','path':'Desktop/*.md','to':'a/'}":                    "Give a glob",
		"{'op':'make_pdf','paths':['a.zip!/b.pdf'],'to':'c.pdf'}":          "extract it",
	} {
		h.propose(t, operation, want)
	}
	h.expect(t, "fs_image", "{'path':'Desktop/note.md'}", "unsupported_format", "!fs_inspect")
}

func TestAToolThatTakesOneWorkspaceSaysSoWhenAskedForAll(t *testing.T) {
	t.Setenv("PATH", "") // so that no OCR runs, which needs the built binary
	h := newSyncedHome(t)
	for tool, arguments := range map[string]string{
		"fs_list": "", "fs_search_content": ",'query':'a'", "repo_map": "", "git_status": "", "snapshot": "",
		"propose_operations": ",'ops':[{'op':'create_folder','path':'a'}]",
	} {
		h.expect(t, tool, "{'workspace':'*'"+arguments+"}", tool+" works on one workspace at a time", "one of: w.")
	}
	h.expect(t, "find_documents", "{'workspace':'*','query':'elsewhere'}", "note.md")
}

func TestANoteSpellsAnArgumentAsItsToolDoes(t *testing.T) {
	t.Setenv("PATH", "") // so that no OCR runs, which needs the built binary
	h := newSyncedHome(t)
	h.write(t, "Desktop/.gitignore", "*.md")
	h.expect(t, "fs_read", "{'path':'Desktop/.gitignore'}", "*.md") // the fixture keeps that name online only
	h.expect(t, "fs_search_content", "{'path':'Desktop','query':'a'}", "Pass includeIgnored")
	h.expect(t, "search_text", "{'rel_path':'Desktop','query':'a'}", "Pass include_ignored")
}
