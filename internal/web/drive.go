package web

import (
	"context"
	"net/http"
	"strings"

	"remit/internal/doctor"
	"remit/internal/fault"
	"remit/internal/google/auth"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/workspace"
)

func (s *Server) driveRoutes(mux *http.ServeMux) {
	mux.Handle("GET /folders/drive", signedInPage(s, "drive", s.drivePage))
	mux.Handle("POST /folders/check", signedInJSON(s, unaudited, onDriveFolder(s, s.checkDriveCard)))
	mux.Handle("POST /folders/drive/step", signedInJSON(s, unaudited, onDriveFolder(s, s.nextDriveStep)))

	s.settingsRoute(mux, "/folders/drive/add", "add", s.addDriveFolder, s.checkDriveAddress)
	s.settingsRoute(mux, "/folders/drive/widen", "trust", s.widenDriveScope)
	s.settingsRoute(mux, "/folders/drive/rest", "trust", s.useRESTRoute)

	// The command writes no row for storing a client either: it gives no access until someone signs in.
	mux.Handle("POST /google/client", confirmedJSON(s, unaudited, onDriveFolder(s, saveGoogleClient)))
	mux.Handle("POST /google/login", confirmedJSON(s, "auth login", onDriveFolder(s, s.signInToGoogle)))
	// Picking is a sign-in too.
	mux.Handle("POST /google/pick", confirmedJSON(s, "auth login", onDriveFolder(s, s.pickOnGoogle)))
	mux.Handle("POST /google/cancel", signedInJSON(s, unaudited, s.cancelGoogleVisit))
	mux.Handle("POST /google/logout", confirmedJSON(s, "auth logout", s.signOutOfGoogle))
}

// A driveFolder is a Drive workspace under the trusted policy.
type driveFolder struct {
	workspace policy.Workspace
	account   policy.Google
	signIn    *auth.Account
	set       workspace.Set
}

// driveFolder returns the Drive workspace with an id. It fails unless the policy is trusted.
func (s *Server) driveFolder(id string) (driveFolder, error) {
	set, err := s.home.Workspaces()
	if err != nil {
		return driveFolder{}, err
	}
	w, unknown := set.Policy.Workspace(id)
	if unknown != nil {
		return driveFolder{}, fault.New(fault.NotFound, "That folder is not in your list. Look under Folders.")
	}
	folder := driveFolder{workspace: w, account: set.Policy.GoogleAccount(w.Account), set: set}
	folder.signIn = s.home.Google.For(folder.account).Account
	return folder, settings.CheckOnDrive(w)
}

// A driveRequest is a request about one Drive workspace. Each route reads the fields that it needs.
type driveRequest struct {
	Workspace string `json:"workspace"`
	KeptScope bool   `json:"keptScope"` // the person has just chosen to stay with drive.file
	File      string `json:"file"`      // the content of an OAuth client's file
}

// onDriveFolder makes a handler that is given the Drive workspace which its request names.
func onDriveFolder[Out any](
	s *Server, handle func(*exchange, driveFolder, driveRequest) (Out, error),
) func(*exchange, driveRequest) (Out, error) {
	return func(ex *exchange, in driveRequest) (out Out, err error) {
		folder, err := s.driveFolder(in.Workspace)
		if err != nil {
			return out, err
		}
		return handle(ex, folder, in)
	}
}

// addDriveFolder prepares to declare a folder on Drive, which may be declared already.
func (s *Server) addDriveFolder(in settingsRequest) (*settings.Change, error) {
	address := strings.TrimSpace(in.Address)
	if _, isOnDrive := policy.GoogleID(address); !isOnDrive {
		return nil, fault.New(fault.InvalidArgument, "That is not the address of a folder in Google Drive. "+
			"Open the folder in Drive, and copy what is in your browser’s address bar.")
	}
	if err := checkOfferedWrites(in.Writes); err != nil {
		return nil, err
	}
	// The address is tried before the person agrees. An edit that they have not trusted must not decide where
	// their sign-in is sent for that.
	if s.home.Config.Exists() {
		if _, err := s.home.Workspaces(); fault.Is(err, fault.ConfigChanged) {
			return nil, fault.New(fault.ConfigChanged,
				"The settings have changes that you have not trusted. Reload the page, and deal with those first.")
		} else if err != nil {
			return nil, err
		}
	}
	return settings.Add(s.home, policy.Declaration{
		Drive:   address,
		Writes:  in.Writes,
		Account: strings.TrimSpace(in.Account),
		Revisit: true,
		Bundle:  true,
	})
}

// checkDriveAddress fails if what a change declares is seen to be no folder that the account has.
func (s *Server) checkDriveAddress(ctx context.Context, change *settings.Change) error {
	for _, w := range change.Added {
		if look := doctor.LookAtDrive(ctx, s.home, change.Policy, w); look.IsWrongFolder() {
			return fault.New(fault.From(look.Err).Code, "%s Nothing was added.", fault.From(look.Err).Message)
		}
	}
	return nil
}

func (s *Server) widenDriveScope(in settingsRequest) (*settings.Change, error) {
	folder, err := s.driveFolder(in.Workspace)
	if err != nil {
		return nil, err
	}
	return settings.WidenScope(s.home, folder.workspace, settings.WideScope(folder.workspace.Writes))
}

func (s *Server) useRESTRoute(in settingsRequest) (*settings.Change, error) {
	folder, err := s.driveFolder(in.Workspace)
	if err != nil {
		return nil, err
	}
	return settings.SetRoute(s.home, folder.workspace, policy.RouteREST)
}
