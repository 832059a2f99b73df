package web

import (
	"testing"
	"time"

	"remit/internal/app"
	"remit/internal/policy"
)

func TestTheCardOfAMailWorkspaceNamesNoGoogleAccount(t *testing.T) {
	t.Setenv("REMIT_KEYRING", "off")
	home, err := app.Open(t.TempDir(), time.Now)
	noError(t, err)
	defer home.Close()
	_, err = home.Config.Init(policy.Declaration{IMAP: "imaps://sam@localhost"})
	noError(t, err)
	page, err := (&Server{home: home}).foldersPage(nil)
	noError(t, err)
	card := page.View.Folders[0]
	if card.Where != "The mail of sam on localhost. Remit never sends any" || card.AccountName != "" {
		t.Errorf("got %+v", card)
	}
}
