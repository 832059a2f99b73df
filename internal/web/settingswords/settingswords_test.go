package settingswords

import (
	"fmt"
	"slices"
	"testing"

	"remit/internal/policy"
	"remit/internal/settings"
)

func TestEveryChangedSettingIsPutIntoWords(t *testing.T) {
	change := &settings.Change{
		Policy: &policy.Policy{
			Workspaces: []policy.Workspace{{ID: "a.b"}, {ID: "new"}},
			Tasks:      map[string]policy.Task{"t": {}},
		},
		Values: []policy.Change{
			{Key: "approval.in_client", Now: "false"},
			{Key: "approval.require_passkey", Was: "True"},
			{Key: "limits.max_steps", Was: "3"},
			{Key: "tasks.t.command", Now: "[go, test]"},
			{Key: `workspaces."a.b".deny`, Was: "[x]", Now: "[]"},
			{Key: `workspaces."a.b".writes`, Now: "AUTO"},
			{Key: "workspaces.gone.writes", Was: "auto"},
			{Key: "workspaces.new.bundle", Now: "true"},
			{Key: "workspaces.new.path", Now: "/new"},
		},
		Roots: []settings.RootChange{{Workspace: "a.b", Disk: true, Was: "one", Now: "two"}},
	}
	var got []string
	for _, group := range Groups(change) {
		for _, row := range group.Rows {
			warns := row.Warning != ""
			got = append(got, fmt.Sprintf("%s|%s|%s|%s|%t", group.Title, row.Label, row.Was, row.Now, warns))
		}
	}
	want := []string{
		"Approving|Approve in the chat||Off (as before)|false",
		"Approving|Require a passkey|On|Off|true",
		"Limits|max steps|3||false",
		"Program “t”|Runs||go, test|true",
		"Folder “a.b”|Hidden from your assistant|x|None|true",
		"Folder “a.b”|Your assistant may|Read only|Read, and make most changes without asking|true",
		"Folder “a.b”|Its disk|one|two|true",
		"No longer listed: folder “gone”|Your assistant may|Read, and make most changes without asking||false",
		"New folder “new”|Place||/new|false",
		"New folder “new”|In Claude Desktop||Always available|false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMailIsNotCalledAFolder(t *testing.T) {
	group := Groups(&settings.Change{
		Policy: &policy.Policy{Workspaces: []policy.Workspace{{ID: "mail", Kind: policy.Mail}}},
		Values: []policy.Change{{Key: "workspaces.mail.imap", Now: "imaps://sam@imap.example.org"}},
	})[0]
	if want := "New mail account “mail”"; group.Title != want {
		t.Errorf("got %q, want %q", group.Title, want)
	}
}
