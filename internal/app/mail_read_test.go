package app_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	"remit/internal/target/mail"
	"remit/internal/target/mail/mailtest"
)

// put delivers a message, and returns its path.
func (h mailHome) put(mailbox string, message fmt.Stringer, flags ...imap.Flag) string {
	added := h.person.Deliver(mailbox, message.String(), march(20, 0), flags...)
	return strings.ReplaceAll(mailbox, ".", "/") + "/" + mail.Ref{UID: added.UID, Validity: added.UIDValidity}.FileName()
}

// source is a message as it is stored, written with line feeds.
type source string

func (s source) String() string { return strings.ReplaceAll(string(s), "\n", "\r\n") }

func TestMailIsRead(t *testing.T) {
	dovecot := mailtest.Start(t)
	for name, test := range map[string]func(*testing.T, *mailtest.Server){
		"as text, unseen and off the disk": testMailLeavesNoTrace,
		"in batches":                       testMailboxIsListedInBatches,
		"unless it is gone or too large":   testMailThatCannotBeRead,
		"unless it is denied":              testDeniedMail,
		"with attachments by their names":  testAttachmentsAreNamedAsMembers,
		"by no tool that walks":            testOtherToolsOnMail,
	} {
		t.Run(name, func(t *testing.T) { test(t, dovecot) })
	}
}

func testMailLeavesNoTrace(t *testing.T, dovecot *mailtest.Server) {
	h := newMailHome(t, dovecot, "reader", "mail: {imap: $MAIL}")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	must(t, h.person.Create("Quokka.Büro", nil).Wait())
	path := h.put("Quokka.Büro", mailtest.Message{
		From: "Wombat <wombat@example.com>", Subject: "Numbat für", Text: "The platypus is due.",
		Attachments: []mailtest.Attachment{
			{Name: "echidna.html", Content: "<html><p>A <b>dingo</b></p>"}, {Name: "p.png", Content: picture.String()},
			{Name: "t.csv", Content: "pet,age\ndingo,3\n"},
		},
	})
	at := "{'path':'" + path + "'"
	h.expect(t, "workspace_roots", "{}", "'kind':'mail'", "'available':true")
	h.expect(t, "fs_list", "{}", "'name':'INBOX'", "'name':'Quokka'", "!'id'")
	h.expect(t, "fs_list", "{'path':'/Quokka/Büro'}", path, "'size':", "2026-03-01T12:00:00Z", "mail_search")
	h.expect(t, "fs_stat", at+"}", "'type':'file'", "2026-03-01T12:00:00Z")
	h.expect(t, "fs_stat", "{'path':'INBOX'}", "'type':'directory'", "!modified")
	h.expect(t, "fs_read", at+"}", "Subject: Numbat für", "platypus", "echidna.html", "!Content-Type", "!'id'")
	h.expect(t, "fs_read", at+",'view':'source'}", "Content-Type")
	h.expect(t, "fs_read", at+",'member':'echidna.html'}", "dingo", "!<b>")
	h.expect(t, "fs_image", "{'path':'"+path+"!/p.png'}", "'width':8")
	h.expect(t, "fs_image", "{'path':'"+path+"!/absent.png'}", "not_found", "p.png")
	h.expect(t, "query_table", "{'path':'"+path+"!/t.csv','sql':'SELECT pet FROM t'}", "dingo")
	h.expect(t, "query_table", "{'path':'"+path+"','member':'t.csv','sql':'SELECT pet FROM t'}", "dingo")
	h.expect(t, "fs_read_many", "{'paths':['"+path+"','Quokka/x']}", "platypus", "not_found", "!Content-Type")
	h.expect(t, "fs_archive_entry", at+",'member':'p.png'}", "'width':8")
	h.expect(t, "mail_search", "{'query':'platypus','path':'Quokka'}", path, "'unread':true", "Wombat <wombat@")

	h.finds(t, "'unread':true,'path':'Quokka/Bu\u0308ro'", "Numbat für")
	if count := h.proxy.Count("SELECT", "STORE", "UID STORE"); count > 0 {
		t.Errorf("%d commands could have changed flags", count)
	}
	h.keepsNone(t, "Quokka", "wombat", "Numbat", "platypus", "echidna", "dingo")
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("temporary files: %v", left)
	}
}

func testMailboxIsListedInBatches(t *testing.T, dovecot *mailtest.Server) {
	dovecot.Fill(t, "many", "INBOX", 300, func(int) mailtest.Message { return mailtest.Message{} })
	h := newMailHome(t, dovecot, "many", "mail: {imap: $MAIL}")
	reply := h.expect(t, "fs_list", "{'path':'INBOX','limit':100}", "'totalEntries':300", "'nextOffset':100")
	if sizes, fetches := strings.Count(reply, `"size"`), h.proxy.Count("UID FETCH"); sizes != 100 || fetches != 1 {
		t.Errorf("%d sizes came by %d fetches", sizes, fetches)
	}
	if page := h.search(t, "'limit':300"); !page.Truncated || page.NextOffset != len(page.Messages) {
		t.Errorf("a page of %d goes on at %d", len(page.Messages), page.NextOffset)
	}
}

func testMailThatCannotBeRead(t *testing.T, dovecot *mailtest.Server) {
	h := newMailHome(t, dovecot, "gone", "mail: {imap: $MAIL}\nlimits: {max_document_bytes: 2000}")
	large := h.put("INBOX", mailtest.Message{Text: strings.Repeat("word\n", 500)})
	h.expect(t, "fs_read", "{'path':'"+large+"'}", "limit_exceeded", "max_document_bytes")
	if sent := fmt.Sprint(h.proxy.Commands()); strings.Contains(sent, "BODY.PEEK[]") {
		t.Errorf("it was downloaded: %s", sent)
	}
	for _, path := range []string{"INBOX/1-7.eml", strings.Replace(large, "/1-", "/2-", 1)} {
		h.expect(t, "fs_read", "{'path':'"+path+"'}", "not_found", "again with mail_search")
	}
	h.expect(t, "fs_read", "{'path':'../x'}", "outside_workspace")
	h.expect(t, "mail_search", "{'path':'Absent'}", "not_found")
	h.expect(t, "mail_search", "{'path':'"+large+"'}", "invalid_argument", "fs_read")
	h.expect(t, "mail_search", "{'since':'03/04/2026'}", "invalid_argument")
	h.expect(t, "mail_search", "{'since':'2026-03-04','before':'2026-03-04'}", "invalid_argument")
}

func testDeniedMail(t *testing.T, dovecot *mailtest.Server) {
	h := newMailHome(t, dovecot, "denied",
		"mail: {imap: $MAIL, deny: [Private]}\n  twin: {imap: $MAIL, deny: ['from:bank.example']}")
	must(t, h.person.Create("Private.Inner", nil).Wait())
	h.put("INBOX", mailtest.Message{Subject: "open", Text: "code 111111 222222", Date: march(2, 0)})
	bySender := h.put("INBOX", mailtest.Message{From: "codes@id.Bank.example", Text: "code 111111 777777"})
	byMailbox := h.put("Private.Inner", mailtest.Message{Text: "code 111111 777777"})
	carrier := h.put("Drafts", mailtest.Message{
		Subject:     "settings",
		Attachments: []mailtest.Attachment{{Name: ".env", Type: "text/plain", Content: "code 111111 777777"}},
	})

	for _, path := range []string{bySender, byMailbox, bySender + "!/a.txt", carrier + "!/.env"} {
		for _, tool := range []string{"fs_read", "fs_inspect"} {
			h.expect(t, tool, "{'workspace':'mail','path':'"+path+"'}", "access_denied", "!bank")
		}
	}
	h.expect(t, "fs_stat", "{'workspace':'mail','path':'"+bySender+"'}", "access_denied")
	h.expect(t, "fs_list", "{'workspace':'mail','path':'INBOX','offset':1}", "'denied'", "!size", "!mtime", "!bank")
	h.expect(t, "mail_search", "{'workspace':'mail','path':'Private/Inner'}", "access_denied")
	h.finds(t, "'workspace':'mail'", "open settings")
	for _, paging := range []string{"'limit':1", "'offset':1"} {
		ask := func(code string) string {
			return h.expect(t, "mail_search", "{'workspace':'mail','query':'"+code+"',"+paging+"}", "Private")
		}
		for right, wrong := range map[string]string{"777777": "888888", "111111": "222222"} {
			if ask(right) != ask(wrong) {
				t.Errorf("a right guess gives %s, and a wrong one %s", ask(right), ask(wrong))
			}
		}
	}
}

func testAttachmentsAreNamedAsMembers(t *testing.T, dovecot *mailtest.Server) {
	h := newMailHome(t, dovecot, "names", "mail: {imap: $MAIL}")
	parts := []struct{ headers, name string }{
		{headers: "Content-Type: text/plain; name=a.txt", name: "a.txt"},
		{headers: "Content-Disposition: attachment; filename=\"dir/A.txt\"", name: "A (2).txt"},
		{headers: "Content-Disposition: attachment; filename*=utf-8''M%C3%A4rz%20.txt", name: "März .txt"},
		{headers: "Content-Disposition: attachment; filename*=iso-8859-1''%FCber.txt", name: "über.txt"},
		{headers: "Content-Disposition: inline; filename*0*=utf-8''%E8%AB%8B;\n filename*1=\" b.txt\"", name: "請 b.txt"},
		{headers: "Content-Type: text/csv; name=\"=?utf-8?B?w6kuY3N2?=\"", name: "é.csv"},
		{headers: "Content-Disposition: attachment; filename=\"Größe; 1.txt\"", name: "Größe; 1.txt"},
		{headers: "Content-Type: text/calendar", name: "invitation.ics"},
		{headers: "Content-Type: message/rfc822\n\nSubject: inner", name: "message.eml"},
	}
	message := "Subject: s\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nbody\n"
	var want []string
	for i, part := range parts {
		message += fmt.Sprintf("--b\n%s\n\ncontent%d\n", part.headers, i)
		want = append(want, part.name)
	}
	path := h.put("INBOX", source(message+"--b--\n"))
	if got := h.search(t, "").Messages[0].Attachments; fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("the attachments are %q, want %q", got, want)
	}
	for i, name := range want {
		h.expect(t, "fs_read", "{'path':'"+path+"','member':'"+name+"'}", fmt.Sprint("content", i))
	}
}

func testOtherToolsOnMail(t *testing.T, dovecot *mailtest.Server) {
	h := newMailHome(t, dovecot, "others", "mail: {imap: $MAIL, writes: review}\n  w: {path: $ROOT, writes: review}")
	t.Setenv("PATH", "") // so that no OCR runs, which needs the built binary
	h.write(t, "a.txt", "walrus")
	path := h.put("INBOX", mailtest.Message{Subject: "s", Text: "walrus"})
	for tool, arguments := range map[string]string{
		"fs_search_files": ",'pattern':'*'", "fs_search_content": ",'query':'walrus'", "search_text": ",'query':'a'",
		"find_documents": ",'query':'walrus'", "find_duplicates": "", "repo_map": "", "open_recent": "", "snapshot": "",
		"propose_organization": ",'path':'INBOX'", "fs_contact_sheet": ",'directory':'INBOX'",
	} {
		h.expect(t, tool, "{'workspace':'mail'"+arguments+"}", "invalid_argument", "mail_search")
	}
	h.expect(t, "propose_organization", "{'workspace':'w','to_workspace':'mail'}", "invalid_argument", "mail_search")
	h.expect(t, "find_documents", "{'query':'walrus'}", "a.txt", "Left out", "mail_search")
	h.expect(t, "find_duplicates", "{'workspace':'*'}", "Left out", "mail_search")
	h.expect(t, "fs_list", "{}", "Pass workspace as one of")
	h.expect(t, "git_status", "{'workspace':'mail'}", "does not work on")
	h.expect(t, "mail_search", "{'workspace':'w'}", "does not work on")
	h.finds(t, "", "s")
	if sent := fmt.Sprint(h.proxy.Commands()); strings.Contains(sent, "BODY.PEEK[]") {
		t.Errorf("a message was downloaded: %s", sent)
	}

	for _, tool := range h.Tools {
		for _, arguments := range []string{"", ",'path':'INBOX'", ",'path':'" + path + "'", ",'paths':['" + path + "']"} {
			h.expect(t, tool.Name, "{'workspace':'mail'"+arguments+"}", "!internal")
		}
	}
}
