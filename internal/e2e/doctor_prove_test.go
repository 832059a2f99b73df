package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// leaveScratch makes what a proof leaves when it is killed.
func (w *world) leaveScratch() {
	w.t.Helper()
	record, err := json.Marshal(map[string]string{"workspace": "w", "root": w.root})
	must(w.t, err)
	must(w.t, os.MkdirAll(filepath.Join(w.home, "proofs", "0123"), 0o700))
	must(w.t, os.WriteFile(filepath.Join(w.home, "proofs", "0123", "scratch.json"), record, 0o600))
	must(w.t, os.MkdirAll(w.path(".remit-proof-0123.tmp/first"), 0o700))
}

func TestDoctorProvesAWorkspaceAndOnlyAPersonClearsALeftover(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := newWorld(t, "review")
	w.leaveScratch()
	w.run("doctor", "w").wants(2)

	found := w.run("doctor", "--prove", "--json").wants(0, "trial coverage", ".remit-proof-0123.tmp")
	equal(t, decode[struct{ OK bool }](t, found.stdout).OK, true)
	equal(t, len(planTree(w)), 1)
	equal(t, len(planStatuses(w)), 0)
	var outcomes []string
	for _, row := range w.audit() {
		if row.Tool == "prove" && row.Workspace == "w" {
			outcomes = append(outcomes, row.Outcome)
		}
	}
	equal(t, outcomes, []string{"started", "ok"})

	w.atTerminal("n\n", "doctor", "--prove", "w").wants(0, "offers to clear it")
	equal(t, len(planTree(w)), 1)
	lacks(t, w.atTerminal("y\n", "doctor", "--prove").wants(0, "Destroy it").stdout, "offers to clear it")
	equal(t, len(planTree(w)), 0)
}

func TestHealthProvesAFolderAndClearsALeftover(t *testing.T) {
	onBothVisits(t, func(t *testing.T, begin func(*world) visit) {
		w := newWorld(t, "review")
		w.leaveScratch()
		v := begin(w)
		v.page("/health")
		v.shows("#remarks", "left its scratch folder")
		v.refusesUnconfirmed("/health/prove", `{"workspace": "w"}`)
		v.refusesUnconfirmed("/health/clear", `{"leftover": "0123"}`)

		v.press("prove")
		v.agree()
		v.shows("#proof-verdict", "Every kind of change worked")
		contains(t, v.text("#proof"), "Passed: trash", "This disk: free space")
		v.look("health-proof")
		equal(t, v.rows(w, "prove"), []string{"started", "ok"})

		v.press("clearLeftover")
		v.agree()
		v.shows("#done", "is removed")
		equal(t, len(planTree(w)), 0)
	})
}
