package web

import (
	"cmp"
	"context"
	"strings"

	"remit/internal/doctor"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/auth"
	"remit/internal/policy"
	"remit/internal/settings"
	"remit/internal/text"
)

// A driveView is the data of the page that sets up a Drive folder. Google may take seconds to answer, so the script
// asks for the step only once the page has been drawn.
type driveView struct{ Workspace, Account string }

func (s *Server) drivePage(ex *exchange) (pageData[driveView], error) {
	folder, err := s.driveFolder(ex.URL.Query().Get("workspace"))
	view := driveView{Workspace: folder.workspace.ID, Account: policy.AccountLabel(folder.workspace.Account)}
	return titled("Set up a Google Drive folder", view), err
}

// maxDriveNames is how many of a folder's names are shown.
const maxDriveNames = 10

// A driveFinding is what came of listing a Drive folder, in words for the page.
type driveFinding struct {
	Needs    doctor.DriveNeed
	Summary  string // "" unless the folder was listed
	Problem  string // why it was not, or why the listing cannot be relied on
	Names    []string
	More     int // how many names are left out
	Warnings []string

	NeedsREST bool // it is in a shared drive, in which the account's route moves nothing
}

const sharedDriveWarning = "It is in a shared drive, where Google’s MCP server refuses moves, so plans that move " +
	"anything will be refused. Google’s REST APIs can make them."

// findInDrive really lists a folder.
func (s *Server) findInDrive(ctx context.Context, folder driveFolder) driveFinding {
	look := doctor.LookAtDrive(ctx, s.home, folder.set.Policy, folder.workspace)
	if look.Err == nil {
		look.Err = folder.set.Check(ctx, folder.workspace.ID) // it must also open as it does for a tool
	}
	if look.Err != nil {
		look.Items = nil
	}
	found := driveFinding{Needs: look.Needs, Names: look.Items[:min(len(look.Items), maxDriveNames)]}
	found.More = len(look.Items) - len(found.Names)
	if look.Err == nil {
		found.Summary = look.Summary(folder.account)
	}
	needsSignIn := look.Needs == doctor.NeedsClient || look.Needs == doctor.NeedsSignIn
	switch {
	case look.WideScopeWithheld:
		found.Problem = doctor.WithheldNote
	case needsSignIn && look.Address != "":
		found.Problem = "The sign-in in use does not give all the access that you chose, so items may be missing."
	case needsSignIn:
		found.Problem = "Remit has no working sign-in to this Google account."
	case look.Err != nil:
		found.Problem = wordsForPage(look.Err, folder.workspace.Account)
	case look.Needs == doctor.NeedsAccess:
		found.Problem = "If the folder holds files of your own, your assistant cannot see them."
	}
	found.Warnings, found.NeedsREST = look.Warnings, look.NeedsREST
	if look.NeedsREST {
		found.Warnings = append(found.Warnings, sharedDriveWarning)
	}
	return found
}

// wordsForPage returns the message of an error about a Google account, with what the page offers in place of the
// commands that sign in and out.
func wordsForPage(err error, account string) string {
	login := google.AuthCommand("", account)
	return strings.NewReplacer(
		"Run the command again to retry.", "Try again.",
		"with `remit add --drive URL --account NAME`", "by adding the folder under another name for the account",
		"Run "+login+" to sign in", "Sign in",
		"Run "+login, "Sign in",
		"run "+login, "sign in",
		"run "+google.AuthCommand("logout", account), "sign out of it under Folders",
		", as in `remit add --drive URL --account work`", " when you add its folder",
	).Replace(fault.From(err).Message)
}

// A driveStep is one step of the set-up.
type driveStep struct {
	driveFinding
	Step         string // "scope", a doctor.DriveNeed, or "" at the end
	PerFile      bool
	WideScope    string // the wider scope on offer, or "" if the account has it
	HasClient    bool
	OnMCP        bool
	PersonalMode string
	RESTWarning  string
}

func (s *Server) nextDriveStep(ex *exchange, folder driveFolder, in driveRequest) (htmlPart, error) {
	step := driveStep{
		driveFinding: s.findInDrive(ex.Context(), folder),
		PerFile:      folder.account.PerFile(),
		HasClient:    folder.signIn.CheckClient() == nil,
		OnMCP:        folder.account.Route != policy.RouteREST,
		PersonalMode: auth.PersonalModeURL,
		RESTWarning:  doctor.RESTWarning,
	}
	wide := settings.WideScope(folder.workspace.Writes)
	if !folder.account.Declares(wide) && !folder.account.Declares(policy.ScopeFull) {
		step.WideScope = wide
	}
	switch {
	case step.PerFile && !in.KeptScope:
		step.Step = "scope"
	case step.Needs == doctor.NeedsAccess && !step.HasClient: // another program's credential cannot open the Picker
		step.Step = string(doctor.NeedsClient)
	default:
		step.Step = string(step.Needs)
	}
	html, err := fragment("drive-step", step)
	return htmlPart{HTML: html}, err
}

// A driveCheck is what a Drive folder's card says of it.
type driveCheck struct {
	State   string `json:"state"`
	Tone    string `json:"tone"` // the CSS class that colours State and Problem
	Found   string `json:"found"`
	Problem string `json:"problem"`
}

// checkDriveCard lists a Drive folder for its card, which the script fills in once the page has been drawn.
func (s *Server) checkDriveCard(ex *exchange, folder driveFolder, _ driveRequest) (driveCheck, error) {
	found := s.findInDrive(ex.Context(), folder)
	check := driveCheck{
		Tone:    "warn",
		Found:   text.Escape(found.Summary),
		Problem: text.Escape(cmp.Or(found.Problem, strings.Join(found.Warnings, " "))),
	}
	switch {
	case found.Needs == doctor.NeedsClient || found.Needs == doctor.NeedsSignIn:
		check.State = "Needs a sign-in"
	case found.Summary == "":
		check.State, check.Tone = "Cannot be reached", "bad"
	case found.Needs == doctor.NeedsAccess:
		check.State = "Looks empty"
	case len(found.Warnings) > 0:
		check.State = "Limited"
	default:
		check.State, check.Tone = "Available", "good"
	}
	return check, nil
}
