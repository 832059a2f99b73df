package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/proposalview"
)

func listCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]proposalview.Summary]
	var status store.Status
	command := asJSON.addTo(&cobra.Command{
		Use:     "list",
		Short:   "List plans, newest last",
		Example: "  remit list --status pending",
		Args:    cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
			return listProposals(command.Context(), term, home, asJSON, status)
		}),
	})
	command.Flags().StringVar((*string)(&status), "status", "", "only those with this status")
	return command
}

func statusNames() []string {
	return tools.Map(store.Statuses, func(status store.Status) string { return string(status) })
}

func listProposals(
	ctx context.Context, term *terminal, home *app.App, asJSON jsonOutput[[]proposalview.Summary], status store.Status,
) error {
	if status != "" && !slices.Contains(store.Statuses, status) {
		return fault.New(fault.InvalidArgument, "There is no status %q. Use one of: %s.", status,
			strings.Join(statusNames(), ", "))
	}
	proposals, err := home.RecordsSession(&audit.Entry{}).List(ctx, status)
	switch {
	case err != nil:
		return err
	case asJSON.wanted():
		summaries := make([]proposalview.Summary, len(proposals))
		for i, p := range proposals {
			summaries[i] = proposalview.Summarise(p)
		}
		return asJSON.print(term, summaries)
	case len(proposals) == 0 && status != "":
		term.printf("No plan has the status %s.\n", status)
		return nil
	case len(proposals) == 0:
		term.printf("There are no plans yet.\n")
		return nil
	}

	table := term.newTable("ID\tCREATED\tWORKSPACE\tSTATUS\tSTEPS")
	for _, p := range proposals {
		steps := plan.Totals(p.Totals).String()
		if p.Undoes != "" {
			steps = "undo of " + p.Undoes + ": " + steps
		}
		if p.RejectedCount > 0 {
			steps = strings.TrimSpace(fmt.Sprintf("%s (%d rejected)", steps, p.RejectedCount))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.ID, localTime(p.CreatedAt),
			text.Escape(strings.Join(p.WorkspaceIDs(), ", ")), p.Status, steps)
	}
	return table.Flush()
}

func showCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[shownProposal]
	return asJSON.addTo(&cobra.Command{
		Use:     "show ID",
		Short:   "Show a plan in full, with diffs",
		Example: "  remit show prop_3fa1c09b77de",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			return showProposal(command.Context(), term, home, asJSON, args[0])
		}),
	})
}

func showProposal(
	ctx context.Context, term *terminal, home *app.App, asJSON jsonOutput[shownProposal], id string,
) error {
	session := home.RecordsSession(&audit.Entry{})
	p, err := session.Get(ctx, id)
	if err != nil {
		return err
	}
	loaded, err := session.Load(p)
	if err != nil {
		return err
	}

	if !asJSON.wanted() {
		return printPlan(term, home, loaded, loaded.Steps, false)
	}
	rejected, err := session.RejectionsOf(id, 0, store.NoLimit)
	if err != nil {
		return err
	}

	approval, err := session.Approval(id)
	if err != nil {
		return err
	}
	names, err := approve.NamesOn(session, p)
	if err != nil {
		return err
	}
	return asJSON.print(term, shownProposal{
		WithApproval: proposalview.WithApproval{
			Proposal: proposalview.Describe(p, loaded.Steps, rejected),
			Approval: proposalview.DescribeApproval(approval),
		},
		Names: names,
	})
}

// A shownProposal is what `remit show --json` prints.
type shownProposal struct {
	proposalview.WithApproval
	approve.Names
}

// printNames says who proposed a team's plan, and who approved it.
func printNames(term *terminal, home *app.App, p store.Proposal) error {
	names, err := approve.NamesOn(home.RecordsSession(&audit.Entry{}), p)
	if names.Author != "" {
		term.printf("Proposed by %s\n", text.Escape(names.Author))
	}
	if names.Approver != "" {
		term.printf("Approved by %s\n", text.Escape(names.Approver))
	}
	return err
}

// printPlan shows some of a plan's steps, under a heading that says what the plan is.
func printPlan(term *terminal, home *app.App, p engine.Plan, steps []plan.Step, brief bool) error {
	rejected, err := home.Engine.RejectionsOf(p.ID, 0, store.NoLimit)
	if err != nil {
		return err
	}
	term.printf("Plan %s (%s), made %s\n", p.ID, p.Status, localTime(p.CreatedAt))
	routine, err := p.Saves()
	if err != nil {
		return err
	}
	for _, place := range p.Places() {
		term.printf("Workspace %s: %s\n", text.Escape(place.Workspace), text.Escape(place.Where))
	}
	term.printf("Plan hash %s\n", p.PlanHash)
	if err := printNames(term, home, p.Proposal); err != nil {
		return err
	}
	if p.Undoes != "" {
		term.printf("It reverses %s.\n", p.Undoes)
	}

	if p.Status == store.Interrupted || p.Status == store.PartlyUndone {
		term.printf("%d of its %s are in effect.\n", p.CountInEffect(), text.Count(p.StepCount, "step"))
	}
	for _, note := range append(slices.Clone(p.Notes), p.Failure) {
		if note != "" {
			term.printf("%s\n", text.Escape(note))
		}
	}

	if p.Note != "" {
		term.printf("The assistant's own words, unchecked: “%s”\n", text.Escape(p.Note))
	}
	term.printf("\n")
	// What remains of an interrupted plan may be half of a swap, so none of it is folded away.
	brief = brief && p.Status != store.Interrupted
	planPrinter{out: term.stdout, colour: term.hasColour(), brief: brief, pruned: p.Pruned()}.print(steps, rejected)
	if routine != nil { // last, so that no list of steps scrolls it out of sight
		term.printf("\n%s\n", routine.Heading())
		printRules(term, *routine)
	}
	return nil
}
