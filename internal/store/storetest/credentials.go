//nolint:forbidigo // the suite calls the inserts that are otherwise kept for packages approve and web
package storetest

import (
	"errors"
	"time"

	"remit/internal/store"
)

func aTicketIsAnsweredOnce(f fixture) {
	const secret = "the ticket's secret"
	body := []byte("the ticket's body")
	expiry := epoch.Add(time.Minute)
	find := func(secret string, now time.Time) *store.Ticket {
		ticket, found, err := f.store.Ticket(secret, now)
		f.must(err)
		if !found {
			return nil
		}
		return &ticket
	}
	answer := func(answer string) bool {
		return result(f, func(tx store.Tx) (bool, error) { return tx.AnswerTicket(secret, answer) })
	}

	f.update(func(tx store.Tx) error { return tx.InsertTicket(secret, body, epoch, expiry) })
	equal(f, "the ticket", find(secret, epoch), &store.Ticket{Body: body})
	equal(f, "by another secret", find("other", epoch), nil)
	equal(f, "at its expiry", find(secret, expiry), nil)
	equal(f, "the files contain its secret", f.filesContain(secret), false)
	equal(f, "the files contain its body", f.filesContain(string(body)), false)

	equal(f, "the first answer is taken", answer("yes"), true)
	equal(f, "the second answer is taken", answer("no"), false)
	equal(f, "once answered", find(secret, epoch), &store.Ticket{Body: body, Answer: "yes"})

	remove := func(tx store.Tx) (bool, error) { return tx.DeleteTicket(secret) }
	equal(f, "it was there to delete", []bool{result(f, remove), result(f, remove)}, []bool{true, false})
	equal(f, "once deleted", find(secret, epoch), nil)
}

func aTokenIsFoundByItsSecret(f fixture) {
	wide := store.Token{Name: "wide", CreatedAt: epoch}
	narrow := store.Token{Name: "narrow", Workspaces: []string{"a", "b"}, ReadOnly: true, CreatedAt: epoch}
	insert := func(token store.Token, secret string) bool {
		return result(f, func(tx store.Tx) (bool, error) { return tx.InsertToken(token, secret) })
	}
	revoke := func(name string) bool {
		return result(f, func(tx store.Tx) (bool, error) { return tx.DeleteToken(name) })
	}
	find := func(secret string) *store.Token {
		token, found, err := f.store.TokenFor(secret)
		f.must(err)
		if !found {
			return nil
		}
		return &token
	}

	equal(f, "the first is inserted", insert(wide, "wide secret"), true)
	equal(f, "the second is inserted", insert(narrow, "narrow secret"), true)
	equal(f, "a taken name is inserted", insert(wide, "third secret"), false)
	tokens := must(f.store.Tokens())
	equal(f, "the tokens", tokens, []store.Token{wide, narrow})
	equal(f, "a token for all workspaces lists nil", tokens[0].Workspaces == nil, true)
	equal(f, "by its secret", find("narrow secret"), &narrow)
	equal(f, "by a refused secret", find("third secret"), nil)
	equal(f, "the files contain a secret", f.filesContain("narrow secret"), false)

	equal(f, "revoked", revoke("narrow"), true)
	equal(f, "revoked again", revoke("narrow"), false)
	equal(f, "once revoked", find("narrow secret"), nil)
	equal(f, "the other token", find("wide secret"), &wide)
}

func passkeysRoundTrip(f fixture) {
	phone := store.Passkey{Name: "phone", Credential: "first", AddedAt: epoch, UsedAt: epoch}
	laptop := store.Passkey{Name: "laptop", Credential: "second", AddedAt: epoch, UsedAt: epoch}
	f.update(func(tx store.Tx) error { return errors.Join(tx.InsertPasskey(phone), tx.InsertPasskey(laptop)) })
	if f.store.Update(store.Quick, func(tx store.Tx) error { return tx.InsertPasskey(phone) }) == nil {
		f.Error("a name was enrolled twice")
	}

	phone.Credential = "first, with a new counter"
	phone.UsedAt = epoch.Add(time.Hour)
	f.update(func(tx store.Tx) error { return tx.RecordPasskeyUse(phone) })
	equal(f, "after a use", must(f.store.Passkeys()), []store.Passkey{phone, laptop})

	f.update(func(tx store.Tx) error { return tx.DeletePasskey("phone") })
	equal(f, "after a deletion", must(f.store.Passkeys()), []store.Passkey{laptop})
}

func theSiteKeepsItsHandle(f fixture) {
	equal(f, "at first", must(f.store.Site()), store.Site{})

	f.update(func(tx store.Tx) error { return tx.SetSitePort(1) })
	handle := must(f.store.Site()).Handle
	equal(f, "it has a handle", len(handle) > 0, true)

	f.update(func(tx store.Tx) error { return tx.SetSitePort(2) })
	equal(f, "on another port", must(f.store.Site()), store.Site{Port: 2, Handle: handle})
}

func grantsAreKeptOnceAndRevoked(f fixture) {
	var grants []store.Grant
	for _, workspace := range []string{"a", "b"} {
		for _, item := range []string{"x", "y", "z"} {
			grant := store.Grant{Workspace: workspace, Root: "root", Item: item, GrantedAt: epoch}
			f.update(func(tx store.Tx) error { return errors.Join(tx.InsertGrant(grant), tx.InsertGrant(grant)) })
			grants = append(grants, grant)
		}
	}
	equal(f, "the grants", must(f.store.Grants()), grants)

	revoke := func(workspace, item string) int {
		return result(f, func(tx store.Tx) (int, error) { return tx.DeleteGrants(workspace, item) })
	}
	equal(f, "one item in one workspace", revoke("a", "x"), 1)
	equal(f, "one item everywhere", revoke("", "y"), 2)
	equal(f, "all of one workspace", revoke("a", ""), 1)
	equal(f, "all the rest", revoke("", ""), 2)
	equal(f, "what is left", must(f.store.Grants()), nil)
}
