package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"remit/internal/app"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/connect"
	"remit/internal/policy"
	"remit/internal/text"
)

// A DriveNeed is what a person must give before Remit can see a Drive folder as they mean it to.
type DriveNeed string

// The needs, in the order in which they are met.
const (
	NeedsNothing DriveNeed = ""
	NeedsClient  DriveNeed = "client"
	NeedsSignIn  DriveNeed = "sign-in"
	// NeedsAccess is for a folder that is hidden, or looks empty, under the scope drive.file. It is met by a
	// wider scope, or by picking.
	NeedsAccess DriveNeed = "access"
)

// A DriveLook is what came of trying to list a Drive workspace's folder.
type DriveLook struct {
	Needs DriveNeed
	Err   error // why it was not listed. If it needs nothing, no step of the set-up would help

	Address  string   // of the account, if Google gives it
	Name     string   // of the folder
	Items    []string // the sorted names in it, with a / after a folder's
	Warnings []string // what will not work in it
	// NeedsREST is set for a folder in which the account's route can move nothing.
	NeedsREST bool
	// NeedsFullScope is set for a folder that the account's scopes let Remit read, but change little or nothing of.
	NeedsFullScope bool
	// WideScopeWithheld is set if the policy declares a wider scope than drive.file, and the sign-in does not give it.
	WideScopeWithheld bool
}

// IsWrongFolder reports whether Google has shown that the address is not of a folder that the account can use.
func (look *DriveLook) IsWrongFolder() bool {
	return look.Needs == NeedsNothing && (fault.Is(look.Err, fault.NotFound) ||
		fault.Is(look.Err, fault.InvalidArgument) || fault.Is(look.Err, fault.AccessDenied))
}

// Summary says what was listed, and as whom.
func (look *DriveLook) Summary(account policy.Google) string {
	summary := fmt.Sprintf("Remit sees %s in \"%s\"", text.Count(len(look.Items), "item"), look.Name)
	if look.Address != "" {
		summary += ", as " + look.Address
	}
	if account.PerFile() || look.WideScopeWithheld {
		return summary + ". " + PerFileNote
	}
	return summary + "."
}

// LookAtDrive really lists the folder of a workspace, under a policy that need not be pinned yet. It applies no
// deny rule, so only a person may be shown the names.
func LookAtDrive(ctx context.Context, home *app.App, p *policy.Policy, w policy.Workspace) (look DriveLook) {
	ctx, cancel := withLookLimit(ctx)
	defer cancel()
	account := p.GoogleAccount(w.Account)
	connection := home.Google.For(account)
	status := connection.Account.Status(ctx, google.DriveService)
	look.Address = status.Address
	if status.Code == fault.AuthRequired || status.LacksScope {
		look.Needs = NeedsSignIn
		if connection.Account.CheckClient() != nil {
			look.Needs = NeedsClient
		}
	}
	if !status.OK {
		look.Err = fault.New(status.Code, "%s", status.Problem)
		return look
	}

	look.Err = look.list(ctx, connection.Drive, account, w)
	look.WideScopeWithheld = !account.PerFile() && connection.Account.GrantedPerFile()
	if errors.Is(look.Err, errHidden) {
		look.Err = fault.Mark(look.whyHidden(account, w), errHidden)
	}
	hidden := errors.Is(look.Err, errHidden) || look.Err == nil && len(look.Items) == 0
	if look.Needs == NeedsNothing && hidden && account.PerFile() {
		look.Needs = NeedsAccess
	}
	return look
}

var errHidden = errors.New("the folder cannot be seen")

// list fills in what the folder holds.
func (look *DriveLook) list(ctx context.Context, drive connect.Drive, account policy.Google, w policy.Workspace) error {
	drive.UseResourceKey(w.Drive, w.ResourceKey)
	folder, err := drive.Get(ctx, w.Drive)
	switch {
	case errors.Is(err, google.ErrNotFound) && !errors.Is(err, google.ErrIneligible):
		return errHidden
	case err != nil:
		return err
	case folder.Trashed:
		return fault.New(fault.NotFound, "That folder is in Drive's bin. Restore it first.")
	case folder.MimeType == google.Shortcut:
		return fault.New(fault.InvalidArgument, "That is a shortcut. Open it in Drive, and give the address that it "+
			"leads to.")
	case folder.MimeType != google.Folder:
		return fault.New(fault.InvalidArgument, "That is a file, not a folder. Give the address of the folder that "+
			"holds it.")
	case folder.Unlistable:
		return fault.New(fault.AccessDenied, "That folder has limited access, and this account may not open it. "+
			"Ask its owner.")
	}
	children, err := drive.Children(ctx, []google.File{folder})
	if err != nil {
		return err
	}
	look.Name = folder.Name
	for _, child := range children {
		if child.MimeType == google.Folder {
			child.Name += "/"
		}
		look.Items = append(look.Items, child.Name)
	}
	slices.Sort(look.Items)
	if w.Writes != policy.WritesOff {
		look.NeedsFullScope = !account.PerFile() && !account.Declares(policy.ScopeFull)
		look.Warnings = whatCannotChange(folder, children, account)
		look.NeedsREST = folder.SharedDrive != "" && !drive.Traits().MovesInSharedDrives
	}
	return nil
}

// whyHidden gives the likely causes of Google's not showing a workspace's folder.
func (look *DriveLook) whyHidden(account policy.Google, w policy.Workspace) error {
	switch {
	case account.PerFile():
		return fault.New(fault.NotFound,
			"Remit cannot see that folder. "+
				"Under the scope drive.file, that is so until you pick it or widen the scope.")
	case look.WideScopeWithheld:
		return fault.New(fault.AuthRequired, "Remit cannot see that folder. %s", WithheldNote)
	}
	who := "this account"
	if look.Address != "" {
		who = look.Address
	}
	why := fmt.Sprintf("Google shows no such folder to %s. Check its address, and that it is shared with them. "+
		"If it is another Google account's, add it under an account of its own.", who)
	if w.ResourceKey != "" && account.Route == policy.RouteMCP {
		why += " Its link has a resource key, which only the route rest can send. Opening it once in a browser may do."
	}
	return fault.New(fault.NotFound, "%s", why)
}

// whatCannotChange says in sentences why plans in a folder will be refused.
func whatCannotChange(folder google.File, children []google.File, account policy.Google) (warnings []string) {
	isMovable := func(child google.File) bool { return !child.Lacks.Has(google.MoveWithinDrive) }
	switch {
	case !account.Declares(policy.ScopeFull) && !account.Declares(policy.ScopePerFile):
		warnings = append(warnings, "The account's scopes let Remit read it, but change nothing.")
	case !account.PerFile() && !account.Declares(policy.ScopeFull):
		warnings = append(warnings, "The account's scopes let Remit read it, but change only what it made and what "+
			"you picked.")
	case folder.Lacks.Has(google.AddChildren):
		warnings = append(warnings, "This account may not change it, so plans will be refused. "+
			"Its owner can allow that.")
	case len(children) > 0 && !slices.ContainsFunc(children, isMovable):
		warnings = append(warnings, "This account may not move what is in it, so plans that do will be refused. "+
			"In a shared drive, that takes a content manager.")
	}
	return warnings
}

// WarningsAtTerminal returns the warnings about a workspace's folder, with the commands that help.
func (look *DriveLook) WarningsAtTerminal(w policy.Workspace) []string {
	warnings := slices.Clone(look.Warnings)
	if look.NeedsFullScope { // whatCannotChange has then warned of the scopes, and of nothing else
		warnings[0] += " To widen them, run `remit add --drive " + w.Drive + " --scope drive`."
	}
	if !look.NeedsREST {
		return warnings
	}
	return append(warnings, "It is in a shared drive, where Google's MCP server refuses moves, so "+
		"plans that move anything will be refused. The route rest makes them: `remit add --drive "+w.Drive+
		" --route rest`. "+RESTWarning)
}

// RESTWarning is what to know before choosing the route rest.
const RESTWarning = "From 2027-02-01 Google's terms require an AI tool to use its MCP servers, not the REST APIs, " +
	"and no exception for an organisation's internal use is established."

// PerFileNote says what a listing lacks under the scope drive.file.
const PerFileNote = "Under the scope drive.file, that is only what Remit made and what you picked."

// WithheldNote explains DriveLook.WideScopeWithheld.
const WithheldNote = "The sign-in in use gives only drive.file, and not the wider scope that is declared, so " +
	"your own files stay invisible. Sign in again, and tick each box that Google shows."

// checkDrive lists a Drive workspace that has opened, and says how much Remit can see in it.
func checkDrive(ctx context.Context, home *app.App, found *Diagnosis, p *policy.Policy, w policy.Workspace) {
	check := Workspace.of(w.ID)
	look := LookAtDrive(ctx, home, p, w)
	detail := fmt.Sprintf("%s (writes: %s) lists %s.", w.Place(), w.Writes, text.Count(len(look.Items), "item"))
	if p.GoogleAccount(w.Account).PerFile() {
		detail += " " + PerFileNote
	}
	warnings := look.WarningsAtTerminal(w)
	switch {
	case look.Err != nil:
		found.add(check, "", fault.New(fault.From(look.Err).Code, "%s: %s", w.Place(), fault.From(look.Err).Message))
	case look.WideScopeWithheld:
		found.warn(check, detail+" "+WithheldNote)
	case look.Needs == NeedsAccess:
		found.warn(check, detail+" To let it see your own files, run `remit add --drive "+w.Drive+"`.")
	case len(warnings) == 0:
		found.add(check, detail, nil)
	}
	for _, warning := range warnings {
		found.warn(check, detail+" "+warning)
	}
}
