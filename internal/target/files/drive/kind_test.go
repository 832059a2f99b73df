package drive

import (
	"path/filepath"
	"testing"
	"time"

	"remit/internal/store"
	"remit/internal/store/secret"
)

func TestAnUploadCountsAsAChangeToDrive(t *testing.T) {
	dir := t.TempDir()
	state, err := store.Open(filepath.Join(dir, "state.db"), secret.Store{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	upload := store.Proposal{
		ID:        "upload",
		Identity:  "local:/papers",
		Others:    []store.RecordedWorkspace{{Workspace: "d", Identity: "drive:root"}},
		Local:     true, // so that no key is needed
		Status:    store.Applied,
		Runs:      1,
		UpdatedAt: time.Unix(1000, 0),
	}
	err = state.Update(store.Quick, func(tx store.Tx) error {
		if err := tx.InsertProposal(upload, nil, nil); err != nil {
			return err
		}
		return tx.UpdateProposal(upload)
	})
	if err != nil {
		t.Fatal(err)
	}
	if last, err := (&opener{state: state.Reader}).lastRun(); err != nil || !last.Equal(upload.UpdatedAt) {
		t.Errorf("Drive was last changed at %v (%v), want %v", last, err, upload.UpdatedAt)
	}
}
