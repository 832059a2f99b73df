package web

import (
	"cmp"
	"net/http"
	"os"
	"slices"
	"strings"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
	"remit/internal/web/chooser"
	"remit/internal/web/settingswords"
)

func (s *Server) folderRoutes(mux *http.ServeMux) {
	mux.Handle("GET /folders", signedInPage(s, "folders", s.foldersPage))
	mux.Handle("POST /folders/browse", signedInJSON(s, unaudited, s.browseFolders))
	mux.Handle("POST /folders/decline", signedInJSON(s, "add", s.declineFolder))

	s.settingsRoute(mux, "/folders/add", "add", s.addFolder)
	s.settingsRoute(mux, "/folders/accept", "add", s.acceptFolder)
	s.settingsRoute(mux, "/folders/remove", "remove", func(in settingsRequest) (*settings.Change, error) {
		return settings.Remove(s.home, in.Workspace)
	})

	// At a terminal these are an edit of the file and then `remit trust`, so they are recorded as that.
	s.settingsRoute(mux, "/folders/writes", "trust", s.setFolderWrites)
	s.settingsRoute(mux, "/folders/bundle", "trust", func(in settingsRequest) (*settings.Change, error) {
		return settings.ServeInBundle(s.home, in.Workspace)
	})
	s.settingsRoute(mux, "/folders/trust", "trust", func(settingsRequest) (*settings.Change, error) {
		return settings.Trust(s.home)
	})
}

// A foldersView is the data of the page of folders.
type foldersView struct {
	File      string              // the configuration's path
	Invalid   []string            // why it cannot be used, in lines
	Untrusted *settingsChangeView // how it, or a folder's root, differs from the pin
	Paused    bool                // the file itself differs, which stops every tool
	Offers    []folderOffer
	Folders   []folderCard
	Accounts  []accountCard
}

// A folderOffer is a folder that the bundle's settings name, and that waits for the person's answer.
type folderOffer struct {
	chooser.Folder
	Problem string // why it cannot be accepted
}

// A folderCard is one workspace.
type folderCard struct {
	policy.Workspace
	Where, May  string
	AccountName string // at Google, or "" for a local folder or mail
	Problem     string // why it cannot be reached now
	NotInBundle bool
}

func (s *Server) foldersPage(*exchange) (pageData[*foldersView], error) {
	view := &foldersView{File: s.home.Config.Path()}
	page := titled("Folders", view)
	if s.home.Config.Exists() {
		trust, err := settings.Trust(s.home)
		if err != nil {
			view.Invalid = strings.Split(fault.From(err).Message, "\n")
			return page, nil
		}
		if err := s.describeFolders(view, trust); err != nil {
			return page, err
		}
	}

	waiting, err := s.home.WaitingFolders()
	for _, path := range waiting {
		view.Offers = append(view.Offers, folderOffer{Folder: chooser.At(path), Problem: s.folderProblem(path)})
	}
	return page, err
}

// describeFolders puts the workspaces into view, and whatever of the configuration is not trusted.
func (s *Server) describeFolders(view *foldersView, trust *settings.Change) error {
	bundle, err := s.home.Config.Bundle()
	if err != nil {
		return err
	}
	for _, w := range trust.Policy.Workspaces {
		card := folderCard{Workspace: w, Where: placeWords(w), May: settingswords.Writes(w.Writes)}
		card.NotInBundle = !bundle.Serves(w)
		if w.Kind == policy.Local {
			card.Problem = s.localProblem(w, trust.Roots)
		} else if w.Kind != policy.Mail {
			card.AccountName = policy.AccountLabel(w.Account)
		}
		view.Folders = append(view.Folders, card)
	}
	view.Accounts = s.accountCards(trust.Policy)

	if len(trust.Differences()) == 0 {
		return nil
	}
	untrusted, err := s.viewOfChange(trust)
	view.Untrusted = &untrusted
	view.Paused = len(trust.Values) > 0
	return err
}

// placeWords says where a workspace is.
func placeWords(w policy.Workspace) string {
	switch {
	case w.Kind == policy.Local:
		return w.Path
	case w.Kind == policy.Drive:
		return "A folder in Google Drive"
	case w.Kind == policy.Mail:
		return "The mail of " + w.IMAP.User + " on " + w.IMAP.Host + ". Remit never sends any"
	case slices.Contains(w.Sheets, policy.AllSheets):
		return "All your spreadsheets in Google Sheets"
	}
	return text.Count(len(w.Sheets), "spreadsheet") + " in Google Sheets"
}

// folderProblem says why there is no folder to serve at a path, or returns "".
func (s *Server) folderProblem(path string) string {
	if err := settings.CheckFolder(s.home, path); err != nil {
		return fault.From(err).Message
	}
	return ""
}

// localProblem says why a local workspace cannot be reached now, or returns "". It does not open the workspace as a
// tool does, since that may pin its root.
func (s *Server) localProblem(w policy.Workspace, moved []settings.RootChange) string {
	if slices.ContainsFunc(moved, func(root settings.RootChange) bool { return root.Workspace == w.ID }) {
		return "This place now leads to another folder or disk than the one that you chose. See above."
	}
	if problem := s.folderProblem(w.Path); problem != "" {
		return problem
	}
	folder, err := os.Open(w.Path)
	if err != nil {
		return fault.From(errUnreadableFolder).Message
	}
	defer folder.Close()
	return ""
}

// addFolder prepares to declare a folder that was chosen on the page. The bundle's settings do not name it, so it
// gets the key by which the bundle serves it all the same.
func (s *Server) addFolder(in settingsRequest) (*settings.Change, error) {
	path, err := settings.TypedPath(in.Path)
	if err == nil {
		err = cmp.Or(checkOfferedWrites(in.Writes), settings.CheckFolder(s.home, path), s.checkUndeclared(path))
	}
	if err != nil {
		return nil, err
	}
	return settings.Add(s.home, policy.Declaration{Dirs: []string{path}, Writes: in.Writes, Bundle: true})
}

// checkUndeclared fails if a folder is a workspace already.
func (s *Server) checkUndeclared(path string) error {
	set, _ := s.home.Workspaces() // an untrusted file has workspaces too, and adding reports an invalid one
	if i := slices.IndexFunc(set.Served, func(w policy.Workspace) bool { return w.IsFolder(path) }); i >= 0 {
		return fault.New(fault.InvalidArgument, "That folder is in your list already, as “%s”.", set.Served[i].ID)
	}
	return nil
}

// checkOfferedWrites fails unless a write mode is one of the two that the page offers.
func checkOfferedWrites(writes policy.Writes) error {
	if writes != policy.WritesOff && writes != policy.WritesReview {
		return fault.New(fault.InvalidArgument, "Choose whether your assistant may only read, or also propose changes.")
	}
	return nil
}

func (s *Server) setFolderWrites(in settingsRequest) (*settings.Change, error) {
	if err := checkOfferedWrites(in.Writes); err != nil {
		return nil, err
	}
	return settings.SetWrites(s.home, in.Workspace, in.Writes)
}

// acceptFolder prepares to declare a folder that the bundle's settings name. It stays in the bundle only for as long
// as they name it.
func (s *Server) acceptFolder(in settingsRequest) (*settings.Change, error) {
	if err := cmp.Or(s.checkOffered(in.Path), settings.CheckFolder(s.home, in.Path)); err != nil {
		return nil, err
	}
	return settings.Add(s.home, policy.Declaration{Dirs: []string{in.Path}})
}

// declineFolder ends the offer of a folder. It is recorded as an `add` to which the person said no.
func (s *Server) declineFolder(ex *exchange, in settingsRequest) (empty, error) {
	if err := s.checkOffered(in.Path); err != nil {
		return empty{}, err
	}
	ex.entry.Subject = in.Path
	ex.entry.FailureReason = audit.Declined
	return empty{}, s.home.Config.DeclineBundleFolder(in.Path)
}

// checkOffered fails unless a folder waits for the person's answer.
func (s *Server) checkOffered(path string) error {
	waiting, err := s.home.WaitingFolders()
	if err == nil && !slices.Contains(waiting, path) {
		return fault.New(fault.ConfigChanged, "That folder is no longer waiting for an answer. Reload the page.")
	}
	return err
}
