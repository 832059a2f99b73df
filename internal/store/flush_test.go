package store_test

import (
	"path/filepath"
	"testing"

	"remit/internal/store"
)

func TestSQLiteIsToldToFlushInFull(t *testing.T) {
	for _, level := range []store.Durability{store.Quick, store.Durable} {
		db, err := store.OpenDatabase(filepath.Join(t.TempDir(), "state.db"), level)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
			var on bool
			if err := db.QueryRow("PRAGMA " + pragma).Scan(&on); err != nil || !on {
				t.Errorf("%s: %s is %v (%v)", level, pragma, on, err)
			}
		}
	}
}
