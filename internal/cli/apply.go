package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/store"
	"remit/internal/text"
)

func applyCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "apply ID",
		Short:   "Apply an approved plan, or finish an interrupted one",
		Example: "  remit apply prop_3fa1c09b77de",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			return record(home, "apply", func(entry *audit.Entry) error {
				return applyPlan(command.Context(), term, home, entry, args[0])
			})
		}),
	}
}

// applyPlan runs a plan that is approved, or that the policy lets run, and says how to reverse it.
func applyPlan(ctx context.Context, term *terminal, home *app.App, entry *audit.Entry, id string) error {
	entry.ProposalID = id
	session, err := home.TrustedSession(entry)
	if err != nil {
		return err
	}
	report, finish := term.progress("Applying")
	outcome, err := session.Apply(ctx, id, report)
	finish()
	if err != nil {
		return err
	}

	if outcome.Status != store.Applied {
		fmt.Fprintln(term.stderr, cmp.Or(outcome.Err(), fmt.Errorf("%s is %s", id, outcome.Status)))
		return errReported
	}
	if outcome.Undoes == "" {
		if outcome.StepCount > 0 {
			term.printf("Applied %s. To reverse: remit undo %s\n", text.Count(outcome.StepCount, "step"), id)
		}
		routine, err := outcome.Saves()
		if err == nil && routine != nil {
			term.printf("The routine %s now stands, and runs %s.\n", text.Escape(routine.Name), routine.Schedule())
		}
		return err
	}

	original, err := session.Store.Proposal(outcome.Undoes)
	if err == nil {
		term.printf("Applied %s: %s is %s. To redo: remit undo %s\n", text.Count(outcome.StepCount, "step"),
			original.ID, original.Status, id)
	}
	return err
}

func undoCommand(term *terminal) *cobra.Command {
	return withYesFlag(&cobra.Command{
		Use:     "undo ID",
		Short:   "Reverse an applied or interrupted plan",
		Example: "  remit undo prop_3fa1c09b77de",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			return user.record("undo", func(entry *audit.Entry) error {
				entry.ProposalID = args[0]
				if err := user.require("undo"); err != nil {
					return err
				}
				return undo(command.Context(), user, entry, args[0])
			})
		}),
	})
}

// undo plans the reversal of a plan, unless that is waiting already. It then asks the person, and applies it.
func undo(ctx context.Context, user *person, entry *audit.Entry, id string) error {
	session, err := user.home.TrustedSession(entry)
	if err != nil {
		return err
	}
	pending, err := session.Store.Proposals(store.Pending)
	if err != nil {
		return err
	}
	reverse, err := session.ProposeUndoOnce(ctx, id)
	if err != nil {
		return err
	}
	wasWaiting := slices.ContainsFunc(pending, func(p store.Proposal) bool { return p.ID == reverse.ID })
	return askAndApply(ctx, user, session, offer{plan: reverse, question: "Undo it?", wasWaiting: wasWaiting})
}

// An offer is a plan that a command puts to the person, to be applied at once.
type offer struct {
	plan       store.Proposal
	question   string
	wasWaiting bool // the command found the plan, and did not make it
}

// askAndApply asks the person to approve a plan, and applies it. If it is not approved, a plan that the command made
// is rejected, and one that was waiting goes on waiting.
func askAndApply(ctx context.Context, user *person, session engine.Session, offered offer) error {
	term, home, p := user.term, user.home, offered.plan
	if !engine.Runnable(p) {
		if err := printPlan(term, home, engine.Plan{Proposal: p}, nil, true); err != nil {
			return err
		}
	}
	_, err := showAndApprove(ctx, user, session.Entry, p.ID, approveOptions{}, offered.question)
	switch {
	case err == nil:
		return applyPlan(ctx, term, home, session.Entry, p.ID)
	case offered.wasWaiting:
		term.printf("%s was waiting already, and still is. To turn it down: remit reject %[1]s\n", p.ID)
	default:
		_ = session.Reject(ctx, p.ID) // this fails only for an interrupted plan, which must stay
	}
	return err
}
