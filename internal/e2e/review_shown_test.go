package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// asUTF16 returns the characters that pairs of ASCII bytes are in little-endian UTF-16.
func asUTF16(ascii string) string {
	var wide []rune
	for pair := range slices.Chunk([]byte(ascii), 2) {
		wide = append(wide, rune(pair[0])|rune(pair[1])<<8)
	}
	return string(wide)
}

func TestUntrustedTextIsShownWhateverTheEncoding(t *testing.T) {
	t.Parallel()
	const payload = "echo PAYLOAD; "
	disguised := func(path string) args {
		return planWith(planEdit(path, asUTF16("ls"), asUTF16(payload)), "encoding", "utf-16le")
	}
	w, c := planWorld(t, "review", files{
		"utf32":  "\xff\xfe\x00\x00a\x00\x00\x00",
		"utf16":  planUTF16("a\n"),
		"marked": "\xff\xfels",
		"latin1": "ls #\xe9\n",
		"plain":  "ls #!\n",
	})
	planRejects(t, c.propose(planOverwrite("utf32", payload)), 0, "invalid_operation")
	for name, ops := range map[string][]args{
		"over UTF-16":           {planOverwrite("utf16", payload)},
		"Latin-1 called UTF-16": {disguised("latin1")},
		"behind a mark":         {disguised("marked")},
		"after a NUL":           {planEdit("plain", "!", "\x00"), disguised("plain")},
		"after a new NUL":       {planWrite("new", "ls\x00!"), disguised("new")},
		"after a new mark":      {planWith(planEdit("plain", "ls", "ÿþls"), "encoding", "latin1"), disguised("plain")},
	} {
		screen := w.atTerminal("\n", "approve", planValid(c, ops...)).wants(1).stdout
		if !strings.Contains(screen, payload) {
			t.Errorf("text written %s is not shown:\n%s", name, screen)
		}
	}
}

func TestUntrustedTextIsShownByAnUndoAndARedo(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a": "the old text\n"})
	id := planApply(c, planValid(c, planOverwrite("a", "the new text\x00\n")))
	undo := planReverse(c, id).ID
	w.run("show", undo).wants(0, "+the old text")
	redo := planReverse(c, planApply(c, undo)).ID
	w.run("show", redo).wants(0, `+the new text\x00`)
}

func TestReviewAndTerminalFoldNothingThatMatters(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	tree := files{"src/auth.py": "real", "other/auth.py": "fake", "inbox/x.txt": "x"}
	tree["long"] = strings.Repeat("old\n", 500)
	var ops []args
	for i := range 206 {
		name := fmt.Sprintf("inbox/%d.txt", i)
		tree[name] = "plain"
		ops = append(ops, move(name, []string{"src/", "attic/"}[i%2]))
	}
	w, c := planWorld(t, "review", tree)
	b := newBrowser(t)
	id := planValid(c, append(ops,
		move("src/auth.py", "attic/"),
		planCopy("other/auth.py", "src/"),
		move("inbox/x.txt", "src/y.txt"),
		planOverwrite("long", strings.Repeat("new\n", 500)+"the last line\n"))...)

	b.open(b.review(w) + "/plans/" + id)
	// This is the text that can be read without opening anything.
	page := b.eval(`[...document.querySelectorAll(".steps .name, .diff ins")]
		.filter(part => !part.closest("details")).map(part => part.textContent)`)
	for _, shown := range []string{page, w.atTerminal("\n", "approve", id).wants(1).stdout} {
		contains(t, shown, "src/auth.py → attic/auth.py", "other/auth.py → src/auth.py", "src/y.txt", "the last line")
		lacks(t, shown, "inbox/200.txt")
	}
	contains(t, b.text("summary"), "488 more removed lines")

	w.write(files{"inbox/200.txt": "edited since"})
	b.reload()
	b.shows("#stale", "Files have changed")
	equal(t, b.text("#held .name"), "inbox/200.txt → src/200.txt")
	equal(t, b.eval("document.querySelector('.steps > li').closest('section').id"), "held")
	lacks(t, b.reason(202), "Propose again")
}

func TestReviewShowsARoutinesRulesAndADocumentsCells(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := twoWorkspaces(t, "writes: review", "writes: review", files{"in/a.pdf": "A"})
	b := newBrowser(t)
	page := b.review(w) + "/plans/"

	inbox := markupName("<b>Inbox")
	b.open(page + result[proposal](proposeRoutine(c, "7d", toOut(planGlob("*.pdf", inbox)))).ID)
	contains(t, b.text("#routine"), "every 7 days", `matching "*.pdf"`, inbox, "in the workspace out")
	contains(t, b.text("#steps"), "in: a.pdf → out: "+inbox+"/a.pdf")
	b.checkLayout("routine")

	b.open(page + planValid(c, args{"op": "write", "path": "a.xlsx", "values": raw(`[["Rent", 900]]`)},
		planCells("a.xlsx", "B1", `[[950]]`)))
	equal(t, b.eval(`[...document.querySelectorAll(".grid")].at(-1).querySelector("tbody td").textContent`), "900950")
	b.checkLayout("cells")

	// A routine can be approved while there is nothing for it to do.
	b.open(page + result[proposal](proposeRoutine(c, "7d", planGlob("*.dmg", "Installers"))).ID)
	b.press("approveAndApply")
	b.shows("h1", "applied")
	w.run("routine", "list").wants(0, "*.dmg")
}
