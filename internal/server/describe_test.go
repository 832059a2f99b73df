package server

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/policy"
)

// The list takes room in every conversation. A bundle's is the longest default, since it has open_review.
func TestABundlesToolListIsShortAndHasTitles(t *testing.T) {
	h, err := app.Open(t.TempDir(), time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	_, err = h.Config.Init(policy.Declaration{Dirs: []string{t.TempDir()}, OpenBrowser: true})
	must(t, err)
	gate := NewGate(h.Home, Options{
		Actor:       audit.Client,
		Tools:       h.Tools,
		Logger:      slog.New(slog.DiscardHandler),
		OpenBrowser: func(string) error { return nil },
	})

	replies := serveLines(t, gate, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	_, list, _ := strings.Cut(strings.TrimSpace(replies), "\n")
	if !strings.Contains(list, `"title":"Open review"`) || strings.Contains(list, "idempotentHint") {
		t.Errorf("the list lacks a title, or repeats a default: %s", list)
	}
	if len(list) >= 13_000 {
		t.Errorf("the list has %d bytes, and must stay under 13,000", len(list))
	}
}
