package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"

	"remit/internal/fault"
	"remit/internal/secret"
)

// KeyName is the secret under which Google's data is encrypted.
const KeyName = "data-key"

const keyBytes = 32 // AES-256

func holdsGoogleData(p Proposal) bool {
	return strings.HasPrefix(p.Identity, "drive:") || strings.HasPrefix(p.Identity, "sheets:")
}

// A key encrypts the parts of proposals. Each proposal names its key by id, so
// a process can tell when another has replaced the one that it remembers. The
// zero key, which is a local proposal's, leaves text as it is.
type key struct {
	id   string
	aead cipher.AEAD
}

func newKey(raw []byte) (key, error) {
	block, err := aes.NewCipher(raw)
	if err != nil || len(raw) != keyBytes {
		return key{}, fault.New(fault.ConfigurationError, "The key to stored Google data is damaged. Run `remit auth logout`, which erases both, and sign in again.")
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return key{digest(string(raw))[:16], aead}, err
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// A part is where a text belongs. Encrypted, it can be read nowhere else.
type part struct {
	proposal, name string
	number         int
}

func (p part) bytes() []byte { return fmt.Appendf(nil, "%s %s %d", p.proposal, p.name, p.number) }

func (k key) seal(at part, plain []byte) string {
	if k.aead == nil {
		return string(plain)
	}
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, plain, at.bytes()))
}

func (k key) open(at part, stored []byte) ([]byte, error) {
	if k.aead == nil {
		return stored, nil
	}
	sealed, err := base64.StdEncoding.AppendDecode(nil, stored)
	if err == nil {
		stored, err = k.aead.Open(nil, nil, sealed, at.bytes())
	}
	if err != nil {
		return nil, fault.New(fault.ApprovalInvalid, "What is stored of %s has been altered, so it will not run. Propose again.", at.proposal)
	}
	return stored, nil
}

// A keeper fetches the home's one key when it is needed.
type keeper struct {
	secrets secret.Store
	last    atomic.Pointer[key]
}

func (k *keeper) load() (key, error) {
	raw, err := k.secrets.Get(KeyName)
	if err != nil {
		return key{}, err
	}
	return k.remember(raw)
}

func (k *keeper) remember(raw []byte) (key, error) {
	loaded, err := newKey(raw)
	if err == nil {
		k.last.Store(&loaded)
	}
	return loaded, err
}

// find returns the key that a proposal names.
func (k *keeper) find(id string) (key, error) {
	if id == "" {
		return key{}, nil
	}
	if last := k.last.Load(); last != nil && last.id == id {
		return *last, nil
	}
	loaded, err := k.load()
	if errors.Is(err, fs.ErrNotExist) || err == nil && loaded.id != id {
		return key{}, fault.New(fault.ConfigurationError, "The key that encrypted this plan is gone, so it cannot be read, applied or undone. Propose again.")
	}
	return loaded, err
}

// keyOf returns the key of the proposal called id.
func (r Reader) keyOf(id string) (key, error) {
	keyID, err := scanOne[string](r.row("SELECT key_id FROM proposals WHERE id = ?", id))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return key{}, err
	}
	return r.keys.find(keyID)
}

// keyFor returns the key for a new proposal, making one if there is none. It is
// the transaction that keeps another process from making or destroying one meanwhile.
func (tx Tx) keyFor(p Proposal) (key, error) {
	if !holdsGoogleData(p) {
		return key{}, nil
	}
	if current, err := tx.keys.load(); !errors.Is(err, fs.ErrNotExist) {
		return current, err
	}
	raw := make([]byte, keyBytes)
	rand.Read(raw)
	if err := tx.keys.secrets.Set(KeyName, raw); err != nil {
		return key{}, err
	}
	return tx.keys.remember(raw)
}
