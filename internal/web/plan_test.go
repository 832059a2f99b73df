package web

import (
	"strings"
	"testing"

	"remit/internal/engine"
	"remit/internal/plan"
	"remit/internal/store"
	filestarget "remit/internal/target/files"
)

func TestAStaticPreviewHasThePlanAndNoControl(t *testing.T) {
	loaded := engine.Plan{Proposal: store.Proposal{
		Status:    store.Pending,
		StepCount: 3,
		Local:     true,
		Note:      "<a href=x>tidy</a>",
		Routine:   `{"name": "weekly", "rules": ["Move PDFs"]}`,
	}}
	for _, body := range []*filestarget.Step{
		{Number: 1, Op: filestarget.Edit, Path: "a.txt", Diff: "@@ -1 +1 @@\n-pay 900 now\n+pay 950 now\n"},
		{Number: 2, Op: filestarget.MakePDF, Path: "b.pdf", Made: &filestarget.Made{Lines: []string{"Page 1"}}},
		{Number: 3, Op: filestarget.Trash, Path: "c.jpg", Warning: "it is the last"},
	} {
		loaded.Steps = append(loaded.Steps, body.Envelope())
	}
	html, err := staticPreview(loaded, []plan.Rejection{{Summary: "create_folder x", Reason: plan.AccessDenied}})
	if err != nil {
		t.Fatal(err)
	}
	rest := html
	for _, want := range []string{
		"Makes 1 new file, edits 1 file, and puts 1 file in the trash.", "Move PDFs", "c.jpg", "it is the last",
		"&lt;a href=x&gt;tidy", "<del>900</del>", "<ins>950</ins>", "Page 1", "create folder x", "off limits",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, html)
		}
	}
	for _, unwanted := range []string{"<input", "<img", "<a ", "<button", "<script", "data-p"} {
		if strings.Contains(html, unwanted) {
			t.Errorf("found %q in:\n%s", unwanted, html)
		}
	}
}

func TestAdviceForOthersIsNotGivenToAPerson(t *testing.T) {
	const id = "prop_0123456789ab"
	for _, test := range []struct{ message, want string }{
		{`"a" has changed. Propose again.`, `"a" has changed.`},
		{"Step 2 failed: full. Then finish with `remit apply " + id + "`.", "Step 2 failed: full."},
		{id + " is being applied now. Follow it with get_proposal.", "The plan is being applied now."},
		{"1 step of " + id + " cannot run. Look with fs_list. It stays.", "1 step of the plan cannot run. It stays."},
		{"Signed out. Run `remit auth login`.", "Signed out. Run `remit auth login`."},
		{"No. You can answer Google with `remit apply`.", "No. You can answer Google with `remit apply`."},
		{`It stays. "Propose again.txt" is open.`, `It stays. "Propose again.txt" is open.`},
	} {
		if got := forPerson(test.message); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestAPlanTooLongForAListStillHasATallyInWords(t *testing.T) {
	got := tallyOf(store.Proposal{Totals: map[string]int{"create_folder": 14, "move": 3000, "set_cells": 1}})
	if want := "1 change, 3,000 moves, 14 new folders."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWorkspaceOnAServiceIsCalledByItsName(t *testing.T) {
	folder := t.TempDir()
	for place, want := range map[engine.Place]string{
		{Workspace: "budget", Where: "sheets"}: "budget (sheets)",
		{Workspace: "sheets", Where: "sheets"}: "sheets",
		{Workspace: "taxes", Where: folder}:    abbreviateHome(folder),
	} {
		if got := placeName(place); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
