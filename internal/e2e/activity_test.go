package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// follow opens the first link that matches a selector and has exactly the text.
func (b *browser) follow(selector, text string) {
	b.t.Helper()
	const script = "[...document.querySelectorAll(%q)].find(a => a.textContent == %q).href"
	b.open(b.eval(fmt.Sprintf(script, selector, text)))
}

// clipsNoName checks that no name is cut off, or reaches past the window, at a desk or on a phone.
func (b *browser) clipsNoName() {
	b.t.Helper()
	for _, width := range []int64{360, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		equal(b.t, b.eval(`[...document.querySelectorAll(".name")].filter(name =>
			name.getBoundingClientRect().right >
			name.closest(".panel, main").getBoundingClientRect().right).length`), "0")
	}
}

// aroundNoon gives a world's commands a time zone in which no day ends during the test.
func (w *world) aroundNoon() {
	w.env = append(w.env, fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12))
}

func TestActivityTellsWhatWasReadAndChanged(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := newWorld(t, "review"), newBrowser(t)
	w.aroundNoon()
	menu := markupName("Cafe\u0301 <b>menu.txt")
	long := "Archive/" + strings.Repeat("a_very_long_name_", 9) + ".txt"
	w.write(files{
		"invoice.txt": "total 12", "draft.txt": "second", menu: "soup", long: "long", "found.txt": "needle",
		"only-listed.txt": "", ".env": "KEY=1",
	})
	c := w.serve()
	for _, path := range []string{"invoice.txt", "invoice.txt", menu, long, ".env", "missing.txt"} {
		c.call("fs_read", args{"path": path})
	}
	c.call("fs_list", args{})
	c.call("fs_search_content", args{"query": "needle"})
	origin := b.review(w)
	apply := func(id string) {
		t.Helper()
		w.atTerminal("y\n", "approve", id).wants(0)
		equal(t, c.apply(id).code(), "")
	}

	// Another file takes the invoice's first name, and then the invoice goes along with its folder.
	first := c.propose(move("invoice.txt", "Bills/march.txt"), move("draft.txt", "invoice.txt"), move(".env", "x"))
	apply(first.ID)
	c.call("fs_read", args{"path": "invoice.txt"})
	apply(c.propose(move("Bills", "Paid")).ID)
	trash := c.propose(args{"op": "trash", "path": "Paid/march.txt"})
	apply(trash.ID)
	undo := result[proposal](c.call("propose_undo", args{"proposal_id": trash.ID}))
	b.open(origin + "/plans/" + undo.ID)
	b.press("approveAndApply")
	b.until("document.querySelector('[data-do=undo]')")
	c.call("fs_read", args{"path": "Paid/march.txt"})

	b.open(origin + "/activity")
	b.shows("#chain", "no entry is damaged")
	contains(t, b.text(".day h2"), "Today")
	contains(t, b.text(".gist"), "The assistant read 5 files, searched once, proposed 4 plans and was refused twice.",
		"4 plans changed 3 files and 1 folder.")
	equal(t, b.text("[data-list=read] .name"), "Paid/march.txt|invoice.txt|found.txt|"+long+"|"+menu)
	contains(t, b.text("[data-list=read] li:nth-child(2)"), "3 times")
	contains(t, b.text("[data-list=read] li:nth-child(3)"), "Only what a search found")
	contains(t, b.text("[data-list=refused]"), ".env It is protected", "A change that it asked for")
	contains(t, b.text("[data-list=failed]"), "missing.txt It was not there")
	contains(t, b.text("[data-list=person]"), "Approved a plan")
	contains(t, b.text("[data-list="+first.ID+"]"), "at a terminal", "Moved invoice.txt to Bills/march.txt")
	contains(t, b.text("[data-list="+trash.ID+"]"), "undone later", "Trashed Paid/march.txt")
	contains(t, b.text("[data-list="+undo.ID+"]"), "an undo ", "on this page", "Restored Paid/march.txt")
	b.checkLayout("activity")
	b.clipsNoName()

	// The story is the same from its end as from its start, and has nothing of the other invoice.txt.
	for _, link := range []string{"Paid/march.txt", "Bills/march.txt"} {
		b.open(origin + "/activity")
		b.follow(".day a", link)
		equal(t, b.text(".story .pill"), "Read|Moved|Renamed|Trashed|Restored|Read")
		contains(t, b.text(".story li:first-child"), "twice, as invoice.txt")
		contains(t, b.text(".whereabouts"), "Last known at w: Paid/march.txt")
	}
	b.checkLayout("story")
	b.open(origin + "/activity/file?workspace=w&path=invoice.txt")
	equal(t, b.text(".story .pill"), "Renamed|Read")

	b.open(origin + "/activity")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=file]"), "CAF\u00c9"+kb.Enter))
	b.shows(".gist", "read 1 file.")
	equal(t, b.text(".day .name"), menu)
	b.open(origin + "/activity?file=bills/")
	equal(t, b.text(".day .name"), "invoice.txt|Bills/march.txt")
	for query, want := range map[string]string{
		"workspace=other": "Nothing matches", "to=2001-01-01": "Nothing matches",
		"from=yesterday": "is not a date", "from=2001-01-02&to=2001-01-01": "is after the last",
	} {
		b.open(origin + "/activity?" + query)
		contains(t, b.text("main"), want)
	}

	b.open(origin + "/audit")
	b.shows("#chain", "no entry is damaged")
	b.checkLayout("record")
	b.clipsNoName()
	b.open(origin + "/audit?outcome=started&plan=" + trash.ID)
	equal(t, b.text(".log a"), undo.ID+"|"+trash.ID)
	contains(t, b.text(".log tbody"), "(browser)", "(terminal)")
	b.open(origin + "/audit?file=" + url.QueryEscape("caf\u00e9"))
	equal(t, b.text(".log .given a"), menu)

	w.alterStore("UPDATE audit SET ts = strftime('%Y-%m-%dT%H:%M:%fZ', ts, '-1 day') WHERE id < 5;" +
		"UPDATE proposals SET status = 'expired' WHERE id = '" + first.ID + "';" +
		"DELETE FROM steps WHERE proposal_id = '" + first.ID + "'")
	b.open(origin + "/activity")
	b.shows("#chain-alarm", "has been altered or damaged")
	contains(t, b.text(".day h2"), "Today", "|Yesterday")
	contains(t, b.text(".gist"), "changed at least", "|The assistant read 2 files.")
	contains(t, b.text("[data-list="+first.ID+"]"), "Their names have been erased")
	b.checkLayout("activity-damaged")
}

func TestActivityPagesALongList(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, b := auditedWorld(t), newBrowser(t)
	w.aroundNoon()
	w.alterStore(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
		INSERT INTO audit (v, ts, correlation_id, actor, tool, workspace, outcome, files, duration_ms, hash)
		SELECT 1, strftime('%Y-%m-%dT%H:%M:%fZ'), i, 'mcp_client', 'fs_read', 'w', 'ok',
			json_array('scan-' || i), 0, 'unchained' FROM n`)
	b.open(b.review(w) + "/activity?file=scan")
	contains(t, b.text(".gist"), "read 600 files")
	b.follow(".paging a", "580 more. Show all 600")
	equal(t, b.eval("document.querySelectorAll('.day li').length"), "500")
	b.follow(".paging a", "Next page")
	contains(t, b.text(".day h3"), "501 to 600 of 600")
	equal(t, b.text(".day li:first-child a, .day li:last-child a, .paging a"), "scan-100|scan-1|Previous page")
	b.checkLayout("activity-list")
}
