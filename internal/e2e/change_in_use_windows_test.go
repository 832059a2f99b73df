package e2e

import (
	"os"
	"strings"
	"testing"
)

// os.Open shares a file as Word does: others may read it, but not move or replace it.
func TestAFileInUseIsLeftOutOfAPlanByName(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"letter.txt": "old", "notes.txt": "old", "fixed.txt": "old", "late.txt": "x"})
	restored := planBaseline(w)
	letter, err := os.Open(w.path("letter.txt"))
	must(t, err)
	defer letter.Close()
	must(t, os.Chmod(w.path("fixed.txt"), 0o444))

	p := c.propose(move("letter.txt", "Done/"), planEdit("fixed.txt", "old", "new"), move("notes.txt", "Done/"))
	equal(t, len(p.Validation.Rejected), 2)
	contains(t, p.Validation.Rejected[0].Detail, `"letter.txt" is open in another program`)
	contains(t, p.Validation.Rejected[1].Detail, `"fixed.txt" is read-only`)
	planApply(c, p.ID)

	// One that is opened after the proposal stops the plan before it has changed anything, until it is closed.
	late := planValid(c, planTrash("late.txt"))
	held, err := os.Open(w.path("late.txt"))
	must(t, err)
	c.apply(late).fails("plan_stale", "is open in another program")
	must(t, held.Close())
	planApply(c, late)

	planApply(c, planReverse(c, late).ID)
	planApply(c, planReverse(c, p.ID).ID)
	must(t, os.Chmod(w.path("fixed.txt"), 0o644))
	restored()
}

func TestANameIsJudgedByWindowsOwnRules(t *testing.T) {
	t.Parallel()
	_, c := planWorld(t, "auto", files{"a.txt": "a"})
	for name, why := range map[string]string{"CON": "device", "a:b": `holds ":"`, "what?": `holds "?"`, "end.": "dot"} {
		rejected := c.propose(planWrite(name, "x")).Validation.Rejected
		equal(t, rejected[0].ReasonCode, "invalid_name")
		contains(t, rejected[0].Detail, why)
	}
	planValid(c, planRename("a.txt", strings.Repeat("会", 90)+".txt"))
}
