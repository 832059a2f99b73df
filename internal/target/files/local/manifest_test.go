package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAManifestIsReadPastLongAndTornLines(t *testing.T) {
	const items = 10_000
	large := `{"slot":"1","items":[` + strings.Repeat(`{"kind":"file"},`, items-1) + `{"kind":"file"}]}`
	path := filepath.Join(t.TempDir(), manifestName)
	if err := os.WriteFile(path, []byte(large+"\n"+`{"slot":"2","it`+"\n"+`{"slot":"3"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	slots, err := readManifest(path)
	if _, hasLast := slots["3"]; err != nil || len(slots) != 2 || len(slots["1"].items) != items || !hasLast {
		t.Errorf("got %d slots, the first with %d items, and the error %v", len(slots), len(slots["1"].items), err)
	}
}
