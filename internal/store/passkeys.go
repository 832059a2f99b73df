package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"time"
)

// A Site is the review page of one home. The zero Site is one that has never run.
type Site struct {
	Port   int
	Handle []byte
}

// Site returns the home's.
func (r Reader) Site() (site Site, err error) {
	if err = r.row("SELECT port, handle FROM site").Scan(&site.Port, &site.Handle); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return site, err
}

// PlaceSite sets the page's port. Its handle is made once, and never changes.
func (tx Tx) PlaceSite(port int) error {
	_, err := tx.exec("INSERT INTO site VALUES (1, ?1, ?2) ON CONFLICT DO UPDATE SET port = ?1", port, []byte(rand.Text()))
	return err
}

// A Passkey is an enrolled credential.
type Passkey struct {
	Name, Credential string
	AddedAt, UsedAt  time.Time
}

// Passkeys returns them all, oldest first.
func (r Reader) Passkeys() ([]Passkey, error) {
	return all(r, func(row scanner) (p Passkey, err error) {
		var added, used int64
		err = row.Scan(&p.Name, &p.Credential, &added, &used)
		p.AddedAt, p.UsedAt = time.UnixMilli(added).UTC(), time.UnixMilli(used).UTC()
		return p, err
	}, "SELECT name, credential, added_at, used_at FROM passkeys ORDER BY rowid")
}

// InsertPasskey enrols a key. Only package approve may call it.
func (tx Tx) InsertPasskey(p Passkey) error {
	_, err := tx.exec("INSERT INTO passkeys VALUES (?1, ?2, ?3, ?3)", p.Name, p.Credential, p.AddedAt.UnixMilli())
	return err
}

// UsePasskey stores a key's counter and time of use.
func (tx Tx) UsePasskey(p Passkey) error {
	_, err := tx.exec("UPDATE passkeys SET credential = ?, used_at = ? WHERE name = ?", p.Credential, p.UsedAt.UnixMilli(), p.Name)
	return err
}

// DeletePasskey removes the key called name.
func (tx Tx) DeletePasskey(name string) error {
	_, err := tx.exec("DELETE FROM passkeys WHERE name = ?", name)
	return err
}
