package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/feature/routine"
	"remit/internal/plan"
	"remit/internal/policy"
	"remit/internal/text"
	"remit/internal/tools"
)

func routineCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]routineView]
	command := &cobra.Command{
		Use:     "routine",
		Short:   "List, run, renew or remove the routines that you have approved",
		Example: "  remit routine list\n  remit routine run tidy-downloads",
	}
	command.AddCommand(
		asJSON.addTo(&cobra.Command{
			Use:     "list",
			Short:   "List the routines, with their rules and their last runs",
			Example: "  remit routine list",
			Args:    cobra.NoArgs,
			RunE: withHome(func(_ *cobra.Command, home *app.App, _ []string) error {
				return listRoutines(term, home, asJSON)
			}),
		}),
		&cobra.Command{
			Use:     "run [NAME]",
			Short:   "Run a routine now; with no name, each that is due. It needs no terminal",
			Example: "  remit routine run tidy-downloads\n  remit routine run",
			Args:    cobra.MaximumNArgs(1),
			RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
				return runRoutines(command.Context(), term, home, args)
			}),
		},
		withYesFlag(&cobra.Command{
			Use:     "renew NAME",
			Short:   "Approve again a routine that has stopped, and run it",
			Example: "  remit routine renew tidy-downloads",
			Args:    cobra.ExactArgs(1),
			RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
				user := newPerson(term, home, command)
				return user.record("routine renew", func(entry *audit.Entry) error {
					return renewRoutine(command.Context(), user, entry, args[0])
				})
			}),
		}),
		&cobra.Command{
			Use:     "remove NAME",
			Short:   "End a routine. What its runs did stays, and can still be undone",
			Example: "  remit routine remove tidy-downloads",
			Args:    cobra.ExactArgs(1),
			RunE: withHome(func(_ *cobra.Command, home *app.App, args []string) error {
				return record(home, "routine remove", func(entry *audit.Entry) error {
					return removeRoutine(term, home, entry, args[0])
				})
			}),
		},
	)
	return command
}

// A routineView is a routine as scripts see it.
type routineView struct {
	Name       string   `json:"name"`
	Workspace  string   `json:"workspace"`
	Schedule   string   `json:"schedule"`
	Rules      []string `json:"rules"`
	ProposalID string   `json:"proposal_id"` // in which it was approved
	NextRun    string   `json:"next_run,omitempty"`
	LastRun    string   `json:"last_run"`
	LastResult string   `json:"last_result,omitempty"`
	Stopped    string   `json:"stopped,omitempty"`
}

func listRoutines(term *terminal, home *app.App, asJSON jsonOutput[[]routineView]) error {
	routines, err := home.RecordsSession(&audit.Entry{}).Routines()
	switch {
	case err != nil:
		return err
	case asJSON.wanted():
		return asJSON.print(term, tools.Map(routines, viewOfRoutine))
	case len(routines) == 0:
		term.printf("No routines. An assistant proposes one with save_as, and you approve it.\n")
	}
	for _, r := range routines {
		term.printf("%s: %s in %s, approved in %s\n",
			term.bold(text.Escape(r.Name)), r.Schedule(), text.Escape(r.Workspace), r.Record.ProposalID)
		printRules(term, r.Routine)
		term.printf("  Last run %s. %s\n", localTime(r.Record.LastRun), text.Escape(r.Record.LastResult))
		switch {
		case r.Stopped != "":
			term.printf("  It has stopped, since %s. To approve it again: remit routine renew %s\n",
				r.Stopped, text.Escape(r.Name))
		case r.Every > 0:
			term.printf("  Next run %s, or as soon after that as a server or `remit routine run` is running.\n",
				localTime(r.Record.NextRun))
		}
	}
	return nil
}

func viewOfRoutine(r engine.Routine) routineView {
	view := routineView{
		Name:       r.Name,
		Workspace:  r.Workspace,
		Schedule:   r.Schedule(),
		Rules:      r.Rules,
		ProposalID: r.Record.ProposalID,
		LastRun:    tools.Timestamp(r.Record.LastRun),
		LastResult: r.Record.LastResult,
		Stopped:    r.Stopped,
	}
	if r.Every > 0 && r.Stopped == "" {
		view.NextRun = tools.Timestamp(r.Record.NextRun)
	}
	return view
}

func printRules(term *terminal, routine plan.Routine) {
	for i, rule := range routine.Rules {
		term.printf("  %d. %s\n", i+1, text.Escape(rule))
	}
}

// runRoutines runs the routine that names holds, or with none each that is due. It prints nothing if none is, as
// suits cron.
func runRoutines(ctx context.Context, term *terminal, home *app.App, names []string) error {
	runner := home.Routines(audit.CLI, policy.Declaration{})
	if len(names) == 1 {
		result := runner.Run(ctx, names[0])
		if result.Err == nil {
			term.printf("%s\n", result.Summary)
		}
		return result.Err
	}

	results, failure := runner.RunDue(ctx, func(engine.Routine) bool { return true })
	for _, result := range results {
		if result.Err == nil {
			term.printf("%s: %s\n", text.Escape(result.Name), result.Summary)
			continue
		}
		fmt.Fprintf(term.stderr, "%s: ", text.Escape(result.Name))
		term.report(result.Err)
		failure = errReported
	}
	return failure
}

// renewRoutine proposes a routine again, unless a plan that does so is waiting already. It then asks the person.
func renewRoutine(ctx context.Context, user *person, entry *audit.Entry, name string) error {
	entry.Subject = name
	if err := user.require("routine renew"); err != nil {
		return err
	}
	session, err := user.home.TrustedSession(entry)
	if err != nil {
		return err
	}
	found, err := routine.Find(session, name)
	if err != nil {
		return err
	}
	waiting, err := routine.PendingRenewal(session, found)
	if err != nil {
		return err
	}
	renewal := offer{question: "Approve this routine again, and run it now?", wasWaiting: waiting != ""}
	if renewal.wasWaiting {
		renewal.plan, err = session.Get(ctx, waiting)
	} else {
		renewal.plan, err = user.home.Routines(audit.CLI, policy.Declaration{}).Renew(ctx, entry, name)
	}
	if err != nil {
		return err
	}
	return askAndApply(ctx, user, session, renewal)
}

func removeRoutine(term *terminal, home *app.App, entry *audit.Entry, name string) error {
	entry.Subject = name
	session := home.RecordsSession(entry)
	found, err := routine.Find(session, name)
	if err == nil {
		err = session.RemoveRoutine(found)
	}
	if err == nil {
		term.printf("Removed the routine %s.\n", text.Escape(name))
	}
	return err
}

// printStoppedRoutines names the routines that no longer run, after a change to the configuration.
func printStoppedRoutines(term *terminal, home *app.App) error {
	notes, err := routine.StoppedNotes(home.RecordsSession(&audit.Entry{}))
	for _, note := range notes {
		term.printf("%s\n", text.Escape(note))
	}
	return err
}
