package web

import (
	"context"
	"net/http"
	"slices"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/web/settingswords"
)

// A settingsRequest asks for one change to the configuration. Each route reads the fields that it needs.
type settingsRequest struct {
	Path      string        `json:"path"`
	Workspace string        `json:"workspace"`
	Writes    policy.Writes `json:"writes"`
	Address   string        `json:"address"` // of a folder on Drive
	Account   string        `json:"account"` // at Google, as the person calls it
	Setting   string        `json:"setting"` // a key under approval
	On        bool          `json:"on"`
	Shown     string        `json:"shown"` // the digest of the change that the person agreed to
}

// A settingsPreview is a change as the script puts it into its dialog.
type settingsPreview struct {
	HTML  string `json:"html"`
	Shown string `json:"shown"`
	Added string `json:"added"` // the id of the workspace that it declares, if any
}

// settingsRoute adds the two routes of a change to the configuration. path+"/preview" shows the change and writes
// nothing. path prepares it again and, if it is still what was shown, pins it under the audit name action.
// Both refuse a change that fails one of checks.
func (s *Server) settingsRoute(
	mux *http.ServeMux, path, action string, prepare func(settingsRequest) (*settings.Change, error),
	checks ...func(context.Context, *settings.Change) error,
) {
	check := func(ex *exchange, change *settings.Change) error {
		for _, check := range checks {
			if err := check(ex.Context(), change); err != nil {
				return err
			}
		}
		return s.checkNoLockOut(change)
	}
	preview := func(ex *exchange, in settingsRequest) (settingsPreview, error) {
		change, err := prepare(in)
		if err == nil {
			err = check(ex, change)
		}
		if err != nil {
			return settingsPreview{}, err
		}
		view, err := s.viewOfChange(change)
		if err != nil {
			return settingsPreview{}, err
		}
		html, err := fragment("settings-preview", view)
		return settingsPreview{HTML: html, Shown: view.Digest, Added: settings.IDs(change.Added)}, err
	}
	commit := func(ex *exchange, in settingsRequest) (empty, error) {
		change, err := prepare(in)
		if err != nil {
			return empty{}, err
		}
		ex.entry.Subject = change.Subject
		if change.Digest() != in.Shown {
			return empty{}, fault.New(fault.ConfigChanged,
				"The settings changed after this was shown, so nothing was done. Reload the page, and look again.")
		}
		if err := check(ex, change); err != nil {
			return empty{}, err
		}
		return empty{}, change.Commit()
	}
	mux.Handle("POST "+path+"/preview", signedInJSON(s, unaudited, preview))
	mux.Handle("POST "+path, confirmedJSON(s, action, commit))
}

// checkNoLockOut refuses a change after which nobody could sign in to the page.
func (s *Server) checkNoLockOut(change *settings.Change) error {
	ring, _, err := s.home.Passkeys()
	if err == nil && change.Policy.Approval.RequirePasskey && len(ring.Keys) == 0 {
		return fault.New(fault.ApprovalRequired,
			"These settings require a passkey, and you have none, so you could not sign in again. "+
				"Add one under Passkeys first.")
	}
	return err
}

// A settingsChangeView is all that a person is shown of a change before they agree to it.
type settingsChangeView struct {
	Digest       string
	Groups       []settingswords.Group
	Notes        []string
	EarlierEdits bool     // the file has edits that are not trusted yet, which are pinned too
	Stopped      []string // the routines that would not run afterwards
}

func (s *Server) viewOfChange(change *settings.Change) (settingsChangeView, error) {
	view := settingsChangeView{Digest: change.Digest(), Groups: settingswords.Groups(change)}
	view.Notes = slices.Clone(change.Notes)
	for _, added := range change.Added {
		if root := change.RootOf(added); root != "" && root != added.Path {
			view.Notes = append(view.Notes, "That place leads through a link. The folder itself is "+root+".")
		}
	}
	if loaded, err := s.home.Config.Load(); err == nil { // there may be no configuration yet
		view.EarlierEdits = len(loaded.Changes) > 0
	}
	if len(change.Values) == 0 {
		return view, nil // pinning a root anew stops no routine
	}
	var err error
	view.Stopped, err = change.StoppedRoutines()
	return view, err
}
