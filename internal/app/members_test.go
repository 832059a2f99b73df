package app_test

import (
	"archive/zip"
	"bytes"
	"testing"
)

func zipOf(t *testing.T, members map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range members {
		member, err := archive.Create(name)
		must(t, err)
		_, err = member.Write([]byte(content))
		must(t, err)
	}
	must(t, archive.Close())
	return packed.String()
}

func TestAMemberIsNamedInThePathOrByMember(t *testing.T) {
	t.Setenv("PATH", "") // so that no OCR runs, which needs the built binary
	h := newSyncedHome(t)
	inner := zipOf(t, map[string]string{"deep.txt": "narwhal"})
	h.write(t, "Wow!/a.zip", zipOf(t, map[string]string{"t.csv": "pet\ndingo\n", ".env": "KEY=hidden", "b.zip": inner}))
	h.write(t, "Wow", "not an archive")

	for _, form := range []string{"'path':'Wow!/a.zip!/t.csv'", "'path':'Wow!/a.zip','member':'t.csv'"} {
		h.expect(t, "fs_read", "{"+form+"}", "dingo")
		h.expect(t, "fs_inspect", "{"+form+"}", "'kind':'text'")
		h.expect(t, "query_table", "{"+form+",'join':[{'name':'u'}],'sql':'SELECT upper(pet) FROM u'}", "DINGO")
	}
	h.expect(t, "fs_read_many", "{'paths':['Wow!/a.zip!/b.zip!/deep.txt']}", "narwhal")
	h.expect(t, "fs_read", "{'path':'Wow!/a.zip!/b.zip','member':'deep.txt'}", "narwhal")
	for _, form := range []string{"'path':'Wow!/a.zip!/.env'", "'path':'Wow!/a.zip','member':'.env'"} {
		h.expect(t, "fs_read", "{"+form+"}", "access_denied", "!hidden")
		h.expect(t, "query_table", "{"+form+"}", "access_denied", "!hidden")
	}
	h.expect(t, "fs_read", "{'path':'Wow!/absent.zip!/t.csv'}", "not_found", "'Wow!/absent.zip'")
	h.expect(t, "fs_stat", "{'path':'Desktop/note.md!/a'}", "not_found", "as member")
}

func TestExtractSaysHowAMemberIsNamed(t *testing.T) {
	h := newSyncedHome(t)
	h.write(t, "a.zip", zipOf(t, map[string]string{"r.txt": "paid"}))
	const warning = "always unpacks into a folder"
	for fields, want := range map[string]string{
		"'path':'a.zip','member':'r.txt','to':'March.txt'":  warning,
		"'path':'a.zip','member':'r.txt','to':'March.txt/'": "!" + warning,
		"'path':'a.zip','member':'r.txt','to':'March'":      "!" + warning,
		"'path':'a.zip!/r.txt','to':'March'":                "as member",
	} {
		h.expect(t, "propose_operations", "{'ops':[{'op':'extract',"+fields+"}]}", want)
	}
	const thenMove = "{'op':'extract','path':'a.zip','to':'.'},{'op':'move','path':'r.txt','to':'March.txt'}"
	h.expect(t, "propose_operations", "{'ops':["+thenMove+"]}", "'rejected_count':0")
}

func TestARefusedMemberIsLoggedOnce(t *testing.T) {
	h := newSyncedHome(t)
	h.write(t, "a.zip", zipOf(t, map[string]string{".env": "KEY=hidden"}))
	h.expect(t, "fs_read_many", "{'paths':['a.zip!/.env']}", "access_denied")
	refusals := 0
	for row, err := range h.Log.Store.AuditFrom(0) {
		must(t, err)
		if row.ReasonCode == "access_denied" {
			refusals++
		}
	}
	if refusals != 1 {
		t.Errorf("the log has %d refusals, want 1", refusals)
	}
}
