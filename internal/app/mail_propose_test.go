package app_test

import (
	"testing"

	"remit/internal/target/mail/mailtest"
)

func TestMailOperationsAreTakenAsTheyAreMeant(t *testing.T) {
	h := newMailHome(t, mailtest.Start(t), "sam@example.org",
		"mail: {imap: $MAIL, writes: review}\n  w: {path: $ROOT, writes: review}")
	sent := "'path':'" + h.put("INBOX", mailtest.Message{From: "sam@example.org", To: "lee@example.net"}) + "'"
	const draft = "{'op':'draft','subject':'Hi','content':'Hi',"
	const filed = ",{'op':'move','to':'Paid',"
	const extract = "{'op':'extract','to_workspace':'w','to':'.',"
	for ops, want := range map[string]string{
		draft + "'to':['a@example.org','b@example.org']}": "To: a@example.org, b@example.org",
		draft + "'to':'a@example.org; b@example.org'}":    "To: a@example.org, b@example.org",
		draft + sent + "}":                                          "To: lee@example.net",
		"{'op':'move','to':['A','B']," + sent + "}":                 "to must be of type string",
		"{'op':'move','to':'trash'," + sent + "}":                   "beside Trash",
		extract + sent + "}" + filed + sent + "}":                   "'move':1", // it has no attachment to lose
		extract + "'member':'a'," + sent + "}" + filed + sent + "}": "stays where it is",
	} {
		h.expect(t, "propose_operations", "{'workspace':'mail','ops':["+ops+"]}", want)
	}
	for ops, want := range map[string]string{
		draft + "'paths':['a.pdf']}":               "cannot have attachments",
		extract + "'path':'INBOX/1-1.eml!/a.pdf'}": "its name as member",
		"{'op':'move','to':'{year}'," + sent + "}": "Only move_matching fills it in",
	} {
		h.expect(t, "propose_operations", "{'workspace':'mail','ops':["+ops+"]}", want)
	}
	h.expect(t, "mail_search", "{'query':'zanzibar'}", "inside attachments")
	h.expect(t, "mail_search", "{'query':'lee'}", "!inside attachments")
}

func TestAPlanIsNoWayToReadMail(t *testing.T) {
	dovecot := mailtest.Start(t)
	for tool, want := range map[string]string{"fs_list": "!Zanzibar", "mail_search": "Zanzibar"} {
		h := newMailHome(t, dovecot, tool, "mail: {imap: $MAIL, writes: review, tools: [propose_operations, "+tool+"]}")
		path := "'path':'" + h.put("INBOX", mailtest.Message{Subject: "Zanzibar"}) + "'"
		h.expect(t, "propose_operations", "{'ops':[{'op':'trash',"+path+"},{'op':'draft','content':'',"+path+"}]}",
			"'validation'", want)
	}
}

func TestAPlanDoesNotShowAKeyInASubject(t *testing.T) {
	h := newMailHome(t, mailtest.Start(t), "sam@example.org", "mail: {imap: $MAIL, writes: review}")
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	key := "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----"
	path := "'path':'" + h.put("INBOX", mailtest.Message{Subject: key}) + "'"
	h.expect(t, "propose_operations", "{'ops':[{'op':'trash',"+path+"},{'op':'draft','content':'',"+path+"}]}",
		"'accepted':2", "!"+body[:20])
}
