package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"remit/internal/target/mail/mailtest"
)

func TestMailIsSearched(t *testing.T) {
	for name, setting := range map[string]string{"with SORT": "", "without": "imap_capability = IMAP4rev1 UIDPLUS"} {
		t.Run(name, func(t *testing.T) {
			dovecot := mailtest.Start(t, setting)
			testMailConditions(t, newMailHome(t, dovecot, "conditions", "mail: {imap: $MAIL}"))
			h := newMailHome(t, dovecot, "pages", "mail: {imap: $MAIL, deny: ['from:denied@example.com']}")
			testMailPages(t, h)
			if sorted := h.proxy.Count("UID SORT") > 0; sorted != (setting == "") {
				t.Errorf("whether it asked for SORT is %t", sorted)
			}
		})
	}
}

func testMailConditions(t *testing.T, h mailHome) {
	east := time.FixedZone("", 13*60*60)
	h.put("INBOX", mailtest.Message{Subject: "late", Date: march(9, 23).In(east), Text: "Größe 請求書 red fox"})
	h.put("Trash", mailtest.Message{Subject: "März", Date: march(5, 0), Text: "fox, red"}, imap.FlagSeen)
	h.put("INBOX", mailtest.Message{Subject: "early", Date: march(1, 0), From: "Lee <lee@example.net>"})
	h.put("INBOX", source("Subject: undated\n\ntext\n"))
	h.put("INBOX", source("Subject: named\nDate: Mon, 9 Mar 2026 20:00:00 EST\n\ntext\n"))
	h.put("INBOX", mailtest.Message{Subject: "deleted"}, imap.FlagDeleted)
	for arguments, subjects := range map[string]string{
		"":                                "undated named late März early",
		"'path':'Trash'":                  "März",
		"'path':'inbox','query':'fox'":    "late",
		"'query':'red FOX'":               "late März",
		`'query':'\'red fox\''`:           "late",
		"'query':'größe 請求書'":             "late",
		`'query':'a\r\nb LOGOUT {3} \\'`:  "",
		"'subject':'märz'":                "März",
		"'from':'lee@'":                   "early",
		"'unread':false":                  "März",
		"'unread':true,'query':'fox'":     "late",
		"'since':'2026-03-10T00:00:00Z'":  "undated named",
		"'before':'2026-03-10T00:00:00Z'": "late März early",
		"'since':'0001-01-02','limit':1":  "undated",
		"'before':'9999-12-31','limit':1": "undated",
		"'since':'2026-03-05T00:00:00Z','before':'2026-03-09T23:00:00Z'": "März",
	} {
		h.finds(t, arguments, subjects)
	}

	h.expect(t, "mail_search", "{'query':'fox OR dog'}", "no operators")

	const key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	h.put("Drafts", mailtest.Message{Subject: "-----BEGIN PRIVATE KEY----- " + key + " -----END PRIVATE KEY-----"})
	h.expect(t, "mail_search", "{'path':'Drafts'}", "'shown':1", "!"+key)
	h.proxy.Answer(mailtest.Named("EXAMINE"), "NO Not now")
	h.expect(t, "mail_search", "{}", "would not search", "'shown':5")
	h.proxy.CutAfter(mailtest.Named("UID FETCH"))
	h.finds(t, "'path':'Trash'", "März")
}

// testMailPages pages through messages that arrived in another order than that of their dates.
func testMailPages(t *testing.T, h mailHome) {
	const count = 41
	var want []string
	for i := range count {
		day := i * 17 % count
		message := mailtest.Message{Subject: fmt.Sprintf("%02d", day), Date: march(1, 0).AddDate(0, 0, 3*day)}
		if i%5 == 0 {
			message.From = "denied@example.com"
		} else {
			want = append(want, message.Subject)
		}
		h.put([]string{"INBOX", "INBOX", "Trash"}[i%3], message)
	}
	slices.Sort(want)
	slices.Reverse(want)
	var got []string
	for page := (mailPage{Truncated: true}); page.Truncated; {
		page = h.search(t, fmt.Sprintf("'limit':4,'offset':%d", page.NextOffset))
		got = append(got, page.subjects())
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("the pages are %q, want %q", got, want)
	}
}

func TestAVirtualMailboxRepeatsNothingAndGivesNothingAway(t *testing.T) {
	dovecot := mailtest.Start(t, "namespace inbox {\nmailbox All {\nauto = create\nspecial_use = \\All\n}\n}")
	open := newMailHome(t, dovecot, "sam", "mail: {imap: $MAIL}")
	both := mailtest.Message{Subject: "both", Date: march(2, 0)}
	inInbox, inAll := open.put("INBOX", both), open.put("All", both)
	open.put("All", mailtest.Message{Subject: "archived"})
	open.finds(t, "", "both archived")
	open.expect(t, "mail_search", "{}", inInbox)
	open.finds(t, "'offset':1,'limit':1", "archived")
	open.finds(t, "'path':'All'", "both archived")

	closed := newMailHome(t, dovecot, "sam", "mail: {imap: $MAIL, deny: [INBOX]}")
	closed.expect(t, "fs_read", "{'path':'"+inAll+"'}", "access_denied", "other mailboxes")
	closed.expect(t, "mail_search", "{}", "'messages':[]", "All", "INBOX")
	emptied := newMailHome(t, dovecot, "sam", "mail: {imap: $MAIL, deny: ['INBOX/*']}")
	emptied.expect(t, "fs_read", "{'path':'"+inAll+"'}", "access_denied", "other mailboxes")
}

func TestAMalformedSenderIsStillShownAndDenied(t *testing.T) {
	h := newMailHome(t, mailtest.Start(t), "sam", "mail: {imap: $MAIL, writes: auto, deny: ['from:bank.example']}")
	for _, from := range []string{
		"Bank [alerts] <a@bank.example>", `"Bank <a@bank.example>`, "Bank a@bank.example", "<a@bank.example",
		"Bank (alerts <a@bank.example>", "a@bank.example, Kim [x] <kim@example.com>",
	} {
		path := h.put("INBOX", mailtest.Message{From: from, Subject: "code"})
		h.expect(t, "fs_read", "{'path':'"+path+"'}", "access_denied")
		h.expect(t, "propose_operations", "{'ops':[{'op':'trash','path':'"+path+"'}]}", "access_denied")
	}
	path := h.put("INBOX", mailtest.Message{From: "helper[bot] <bot@example.com>"})
	if found := h.search(t, "").Messages; len(found) != 1 || found[0].From != "helper[bot] <bot@example.com>" {
		t.Errorf("the search finds %+v", found)
	}
	h.expect(t, "propose_operations", "{'ops':[{'op':'draft','content':'Hi','path':'"+path+"'}]}",
		"bot@example.com", "!MISSING", "!warning")
}

func TestARuleMayNameAMailboxAsTheServerDoes(t *testing.T) {
	h := newMailHome(t, mailtest.Start(t), "sam", "mail: {imap: $MAIL, deny: [Work.Pay/]}")
	for _, name := range []string{"Work.Pay", "Work.Pay.2026", "Work.Key"} {
		must(t, h.person.Create(name, nil).Wait())
		h.put(name, mailtest.Message{Subject: name})
	}
	h.finds(t, "", "Work.Key")
	h.expect(t, "fs_list", "{'path':'Work/Pay/2026'}", "access_denied")

	prefixed := mailtest.Start(t, "namespace inbox {\nprefix = INBOX.\n}")
	for rules, subjects := range map[string]string{"INBOX.Pay, INBOX/Bank/": "Work", "'INBOX/*'": "Bank Pay Work"} {
		h := newMailHome(t, prefixed, fmt.Sprint("sam", len(rules)), "mail: {imap: $MAIL, deny: ["+rules+"]}")
		for _, name := range []string{"Bank", "Pay", "Work"} {
			must(t, h.person.Create("INBOX."+name, nil).Wait())
			h.put("INBOX."+name, mailtest.Message{Subject: name})
		}
		h.finds(t, "", subjects)
	}
}

func TestAServerThatAlsoOffersIMAP4rev2GetsNamesThatItCanRead(t *testing.T) {
	dovecot := mailtest.Start(t, "imap_capability = +IMAP4rev2")
	h := newMailHome(t, dovecot, "sam", "mail: {imap: $MAIL}")
	h.put("INBOX", mailtest.Message{Subject: "Größe"})
	dovecot.Doveadm(t, "mailbox", "create", "-u", "sam", "Büro & Co")
	dovecot.Doveadm(t, "move", "-u", "sam", "Büro & Co", "mailbox", "INBOX", "all")
	h.finds(t, "'subject':'größe'", "Größe")
}

func TestFindingDocumentsSaysThatMailWasNotSearched(t *testing.T) {
	dovecot := mailtest.Start(t)
	t.Setenv("PATH", "") // so that no OCR runs, which needs the built binary
	for _, tools := range []string{"", ", tools: [mail_search]"} {
		h := newMailHome(t, dovecot, "finder", "mail: {imap: $MAIL"+tools+"}\n  w: {path: $ROOT}")
		h.expect(t, "find_documents", "{'query':'walrus'}", "mail was not searched", "mail_search")
		h.expect(t, "find_documents", "{'query':'walrus','workspace':'w'}", "'total':0", "!mail_search")
	}
}
