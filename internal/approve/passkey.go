package approve

import (
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/passkey"
	"remit/internal/store"
)

// Enrol records a new passkey. With onlyFirst it does so only if there is still
// no other. The key and entry's closing row are one transaction.
func Enrol(log audit.Log, entry audit.Entry, name, credential string, onlyFirst bool) error {
	return log.Store.Update(store.Durable, func(tx store.Tx) error {
		ring, err := passkey.Load(tx.Reader)
		if err != nil {
			return err
		}
		if _, taken := ring.Find(name); taken || onlyFirst && len(ring.Keys) > 0 {
			return fault.New(fault.ApprovalInvalid, "Another passkey was enrolled meanwhile. Check `remit passkey list`, and run `remit passkey add` again.")
		}
		if err := tx.InsertPasskey(store.Passkey{Name: name, Credential: credential, AddedAt: log.Now()}); err != nil {
			return err
		}
		return log.Append(tx, entry, audit.OK, "")
	})
}
