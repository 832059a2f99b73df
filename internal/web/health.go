package web

import (
	"cmp"
	"net/http"
	"strings"

	"remit/internal/doctor"
	"remit/internal/text"
)

func (s *Server) healthRoutes(mux *http.ServeMux) {
	mux.Handle("GET /health", signedInPage(s, "health", s.healthPage))
	mux.Handle("POST /health/checks", signedInJSON(s, unaudited, s.runChecks))
	mux.Handle("POST /health/settle/{id}", confirmedJSON(s, "settle", s.settle))
	mux.Handle("POST /health/prove", confirmedJSON(s, doctor.ProveAction, s.prove))
	mux.Handle("POST /health/clear", confirmedJSON(s, doctor.ClearAction, s.clearLeftover))
}

// healthPage draws a page with no findings. The checks are slow and start a program, so the script asks for them.
// Its view is the workspaces that it offers to prove.
func (s *Server) healthPage(*exchange) (pageData[[]string], error) {
	return titled("Health", s.provableWorkspaces()), nil
}

// A healthView is what the checks found.
type healthView struct {
	Doubts   []doubtView
	Problems []finding
	Warnings []finding
	Fine     []finding
}

// Troubles counts what a person must attend to.
func (view healthView) Troubles() int { return len(view.Doubts) + len(view.Problems) }

// add puts a check among the problems, the warnings or what is fine.
func (view *healthView) add(check doctor.Check) {
	switch {
	case !check.OK:
		view.Problems = append(view.Problems, findingOf(check))
	case check.Warning:
		view.Warnings = append(view.Warnings, findingOf(check))
	default:
		view.Fine = append(view.Fine, findingOf(check))
	}
}

// A finding is one of doctor's checks, in words for the page.
type finding struct {
	Title  string
	Advice string // if it has any, Details is folded away
	// Details are the lines that `remit doctor` prints.
	Details        []string
	Link, LinkText string // to the page that has the remedy, if one has
	Leftover       string // the id of what a killed proof left, which a button clears
}

// A topicWording is how the page speaks of one topic. In each field, %s stands for the check's subject.
type topicWording struct {
	fine, trouble  string // the titles
	advice         string // for trouble, where doctor's own is only a command
	link, linkText string // for trouble
}

var topicWordings = map[doctor.Topic]topicWording{
	doctor.Home:  {fine: "Remit’s own folder opens", trouble: "Remit’s own folder cannot be opened"},
	doctor.Store: {fine: "Remit’s records are sound", trouble: "Remit’s records are damaged"},
	doctor.Configuration: {
		fine: "The settings can be read", trouble: "The settings are missing, or cannot be read",
		link: "/folders", linkText: "Go to Folders",
	},
	doctor.Pin: {
		fine: "The settings are the ones you trusted", trouble: "The settings are not the ones you trusted",
		advice: "Your assistant can do nothing until you have looked at what changed.",
		link:   "/folders", linkText: "Review the changes",
	},
	doctor.Passkeys: {
		fine: "You have a passkey", trouble: "No passkey can be used",
		link: "/passkeys", linkText: "Go to Passkeys",
	},
	doctor.OCR: {
		fine: "Text in scans can be read", trouble: "Text in some scans cannot be read",
		advice: "That takes another program, Tesseract, with your languages. All else works without it.",
	},
	doctor.Pictures: {
		fine: "HEIC and AVIF photos can be opened", trouble: "HEIC and AVIF photos cannot be opened",
		advice: "That takes another program. Such photos can still be moved and renamed.",
	},
	doctor.GoogleErasure: {trouble: "Old plans for Google or mail could not be erased"},
	doctor.GoogleRoute:   {trouble: "Google’s terms for AI tools are changing"},
	doctor.Google: {
		fine: "Remit is signed in to Google (%s)", trouble: "The sign-in to Google (%s) needs a look",
	},
	doctor.Mail: {trouble: "The mail in “%s” needs a look"},
	doctor.Workspace: {
		fine: "“%s” can be reached", trouble: "“%s” cannot be reached",
		link: "/folders", linkText: "Go to Folders",
	},
	doctor.Task:     {fine: "The task %s can run", trouble: "The task %s cannot run"},
	doctor.TasksIn:  {trouble: "The assistant could run its own code in “%s” without asking you"},
	doctor.Server:   {fine: "Remit starts, and answers an assistant", trouble: "Remit does not answer an assistant"},
	doctor.Client:   {fine: "The app %s has Remit", trouble: "The app %s may not be using this Remit"},
	doctor.NoClient: {fine: "No app’s settings name Remit, which is normal if you installed it as an extension"},
	doctor.Routines: {
		trouble: "The routine “%s” has stopped", advice: "It will not run until you approve it again.",
		link: "/routines", linkText: "Go to Routines",
	},
	doctor.AuditLog: {fine: "The log of activity is intact", trouble: "The log of activity does not pass its check"},
	doctor.Plans: {
		fine: "No plan has stopped part-way", trouble: "A plan stopped part-way",
		advice: "Some of its changes may have been made. You can finish it, or undo them.",
		link:   "/plans/%s", linkText: "Open the plan",
	},
	doctor.UndoData: {fine: "All that is in the trash is intact", trouble: "What Remit keeps for undoing needs a look"},
	doctor.Leftover: {trouble: "A test of a folder was stopped, and left its scratch folder"},
	doctor.Privacy:  {fine: "macOS lets each app into your folders separately"},
	doctor.Disk:     {fine: "This disk: %s", trouble: "This disk: %s"},
	doctor.Trial:    {fine: "Passed: %s", trouble: "Not proved: %s"},
	doctor.Scratch:  {fine: "The scratch folder is removed", trouble: "The scratch folder could not be removed"},
}

// findingOf puts a check into words. One that has none keeps doctor's name, so no finding is ever left out.
func findingOf(check doctor.Check) finding {
	words := topicWordings[check.Topic]
	fill := strings.NewReplacer("%s", text.Escape(check.Subject)).Replace
	found := finding{Details: strings.Split(check.Message(), "\n")}
	switch {
	case check.OK && !check.Warning:
		found.Title = cmp.Or(fill(words.fine), check.Name)
	case check.Subject == "" && (check.Topic == doctor.Plans || check.Topic == doctor.Routines):
		found.Title = "The " + check.Name + " could not be checked"
	default:
		found.Title = cmp.Or(fill(words.trouble), check.Name)
		found.Advice = words.advice
		found.Link, found.LinkText = fill(words.link), words.linkText
	}
	if check.Topic == doctor.Leftover {
		found.Leftover = check.Subject
	}
	return found
}

// runChecks is `remit doctor`. It also lists the steps in doubt.
func (s *Server) runChecks(ex *exchange, _ empty) (htmlPart, error) {
	var view healthView
	checks := doctor.Diagnose(ex.Context(), s.home).Checks
	var err error
	if view.Doubts, err = s.doubts(ex); err != nil {
		view.Problems = append(view.Problems, doubtsUnknown(err)) // the other findings may say why
	}
	for _, check := range checks {
		view.add(check)
	}
	html, err := fragment("findings", view)
	return htmlPart{HTML: html}, err
}
