package app_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/document/worker/workertest"
	"remit/internal/server"
	"remit/internal/target/files/local/localtest"
)

func TestMain(m *testing.M) { workertest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A syncedHome serves one workspace through the real gate. Its folder OneDrive has online-only items.
type syncedHome struct {
	*app.App
	cloud *localtest.Cloud
	gate  *server.Gate
	root  string
}

func newSyncedHome(t *testing.T) syncedHome {
	t.Helper()
	h := syncedHome{cloud: &localtest.Cloud{}, root: t.TempDir()}
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	for path, content := range map[string]string{
		"Desktop/note.md":              "elsewhere",
		"OneDrive/here.txt":            "walrus one",
		"OneDrive/away.txt":            "walrus two",
		"OneDrive/Far/deep.txt":        "walrus three",
		"OneDrive/Mixed/gone.txt":      "a longer walrus",
		"OneDrive/Code/.gitignore":     "*.log",
		"OneDrive/Code/a.log":          "log",
		"OneDrive/Old/.tax.pdf.icloud": "bplist00",
		"OneDrive/Photos/near.png":     picture.String(),
		"OneDrive/Photos/photo.png":    picture.String(),
		"OneDrive/Talks/talk.key":      "PK\x03\x04",
	} {
		h.write(t, path, content)
	}
	h.cloud.Evict("away.txt", "Far", "gone.txt", ".gitignore", "photo.png", "talk.key")

	dir := t.TempDir()
	config := fmt.Sprintf("version: 1\ntoolsets: [all]\nworkspaces:\n  w: {path: %q, writes: auto}\n", h.root)
	must(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600))
	var err error
	h.App, err = app.Open(dir, time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	h.cloud.Serve(h.Folders)
	options := server.Options{Actor: audit.Client, Tools: h.Tools, Logger: slog.New(slog.DiscardHandler)}
	h.gate = server.NewGate(h.Home, options)
	return h
}

func (h syncedHome) write(t *testing.T, path, content string) {
	t.Helper()
	path = filepath.Join(h.root, path)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// call returns a tool's reply, or its error's text. Arguments are JSON with single quotes.
func (h syncedHome) call(ctx context.Context, tool, arguments string) string {
	request := server.Request{Tool: tool, Arguments: json.RawMessage(strings.ReplaceAll(arguments, "'", `"`))}
	output, err := h.gate.Call(ctx, request)
	if err != nil {
		return err.Error()
	}
	return string(output.JSON)
}

// expect calls a tool, and checks that its reply has each wanted text. One that starts with "!" must be absent.
func (h syncedHome) expect(t *testing.T, tool, arguments string, wanted ...string) string {
	t.Helper()
	reply := h.call(t.Context(), tool, arguments)
	for _, want := range wanted {
		text, absent := strings.CutPrefix(strings.ReplaceAll(want, "'", `"`), "!")
		if strings.Contains(reply, text) == absent {
			t.Errorf("%s %s: want %s in:\n%s", tool, arguments, want, reply)
		}
	}
	return reply
}

func (h syncedHome) expectDownloads(t *testing.T, names ...string) {
	t.Helper()
	if got := h.cloud.TakeDownloads(); !slices.Equal(got, names) {
		t.Errorf("downloaded %q, want %q", got, names)
	}
}

// propose proposes one operation, checks the reply, and returns the plan's id.
func (h syncedHome) propose(t *testing.T, operation string, wanted ...string) string {
	t.Helper()
	var proposal struct{ ID string }
	must(t, json.Unmarshal([]byte(h.expect(t, "propose_operations", "{'ops':["+operation+"]}", wanted...)), &proposal))
	return proposal.ID
}

func (h syncedHome) apply(t *testing.T, id string, wanted ...string) {
	t.Helper()
	h.expect(t, "apply_proposal", "{'dry_run':false,'proposal_id':'"+id+"'}", wanted...)
}
