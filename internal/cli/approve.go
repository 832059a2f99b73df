package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/passkey"
	"remit/internal/store"
	"remit/internal/text"
)

// approveOptions say how a person wants a plan dealt with.
type approveOptions struct {
	skip       []int
	approver   string
	apply      bool
	rejectOnNo bool // typing no rejects the plan for good, so the person is told that first
}

func approveCommand(term *terminal) *cobra.Command {
	var options approveOptions
	command := withYesFlag(&cobra.Command{
		Use:     "approve [ID]",
		Short:   "Review a plan and approve it; with no id, each pending one",
		Example: "  remit approve\n  remit approve prop_3fa1c09b77de --skip 3,7 --apply",
		Args:    cobra.MaximumNArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			if len(args) == 1 {
				return approveOne(command.Context(), term, home, user, args[0], options)
			}
			return approveAll(command.Context(), term, home, user, options)
		}),
	})
	command.Flags().BoolVar(&options.apply, "apply", false, "apply the plan once it is approved")
	command.Flags().IntSliceVar(&options.skip, "skip", nil, "leave out these steps, and those that depend on them")
	command.Flags().StringVar(&options.approver, "approver", "", "the name to record (default your user name)")
	return command
}

// approveAll offers each pending plan in turn, and goes on after one that fails or is declined.
func approveAll(ctx context.Context, term *terminal, home *app.App, user *person, options approveOptions) error {
	if err := user.require("approve"); err != nil {
		return user.record("approve", func(*audit.Entry) error { return err })
	}
	if len(options.skip) > 0 {
		return fault.New(fault.InvalidArgument, "--skip is for one plan. Give its id.")
	}
	records := home.RecordsSession(&audit.Entry{})
	pending, err := records.List(ctx, store.Pending)
	if err != nil {
		return err
	}

	_, required, err := home.Passkeys()
	if err != nil {
		return err
	}
	var shown int
	var failure error
	for _, p := range pending {
		approval, err := passkey.LatestApproval(home.Log.Store.Reader, p.ID, home.Log.Now(), required)
		if err != nil {
			return err
		}
		approved := approval.State == store.ApprovalActive && records.Honours(p, approval)
		if !engine.Runnable(p) || approved && !options.apply {
			continue
		}
		shown++
		if term.report(approveOne(ctx, term, home, user, p.ID, options)) != exitDone {
			failure = errReported
		}
		term.printf("\n")
	}

	if shown == 0 {
		term.printf("No plan is waiting for approval.\n")
	}
	return failure
}

// approveOne shows one plan, and approves or rejects it as the person answers.
func approveOne(
	ctx context.Context, term *terminal, home *app.App, user *person, id string, options approveOptions,
) error {
	user.principal = "" // a passkey that confirmed the plan before says nothing of this one
	entry := home.Log.Begin(audit.CLI, "approve")
	entry.ProposalID = id
	err := user.require("approve")
	var approval store.Approval
	if err == nil {
		options.rejectOnNo = true
		approval, err = showAndApprove(ctx, user, &entry, id, options, "Approve this plan?")
	}
	if errors.Is(err, errSaidNo) {
		closed := user.closeEntry(&entry, err)
		return cmp.Or(rejectDeclined(ctx, term, home, user, id), closed)
	}
	if err != nil {
		return user.closeEntry(&entry, err) // on success, approve.Grant writes the audit row
	}

	if options.apply {
		return user.record("apply", func(entry *audit.Entry) error { return applyPlan(ctx, term, home, entry, id) })
	}
	term.printf("Approved until %s. The assistant can apply it now, or you can with `remit apply %s`.\n",
		localTime(approval.ExpiresAt), id)
	return nil
}

// rejectDeclined rejects a plan to which a person has said no. An interrupted plan cannot be rejected,
// since part of it has run.
func rejectDeclined(ctx context.Context, term *terminal, home *app.App, user *person, id string) error {
	p, err := home.RecordsSession(&audit.Entry{}).Get(ctx, id)
	if err != nil {
		return err
	}
	if p.Status == store.Interrupted {
		term.printf("%s stays interrupted. To reverse what has run: remit undo %[1]s\n", id)
		return nil
	}
	err = user.record("reject", func(entry *audit.Entry) error { return home.RecordsSession(entry).Reject(ctx, id) })
	if err == nil {
		term.printf("Rejected %s.\n", id)
	}
	return err
}

// askAbout puts a question about a plan, after saying what a no would do to it.
func askAbout(term *terminal, user *person, p store.Proposal, options approveOptions, question string) error {
	if options.rejectOnNo && p.Status == store.Pending && !user.assumeYes {
		term.prompt("Type n to reject the plan, or just press Enter to decide later.\n")
	}
	return user.ask(question)
}

// showAndApprove shows a plan as it would run now, asks, and records the approval.
func showAndApprove(
	ctx context.Context, user *person, entry *audit.Entry, id string, options approveOptions, question string,
) (store.Approval, error) {
	term, home := user.term, user.home
	user.transcript.reset()
	session, err := home.TrustedSession(entry)
	if err != nil {
		return store.Approval{}, err
	}
	rules := session.Workspaces.Policy
	consent := approve.Consent{Approver: options.approver, TTL: rules.Approval.TTL, Policy: rules}
	p, err := session.Get(ctx, id)
	if err != nil {
		return store.Approval{}, err
	}
	if err := approve.CheckApprover(home.Log.Store.Reader, *entry, p, consent); err != nil {
		return store.Approval{}, err
	}
	review, err := reviewPlan(ctx, term, user, session, id, options)
	if err != nil {
		return store.Approval{}, err
	}

	if err := printPlan(term, home, review.Plan, review.Remaining(), true); err != nil {
		return store.Approval{}, err
	}
	if err := askAbout(term, user, review.Proposal, options, question); err != nil {
		return store.Approval{}, err
	}
	consent.Proof, err = user.sign(ctx, question, passkey.Approval(review.ID, review.PlanHash))
	if err != nil {
		return store.Approval{}, err
	}

	approveEntry := *entry
	approveEntry.Tool = "approve"
	approveEntry.Principal = user.principal
	return approve.Grant(home.Log, approveEntry, review.Plan, consent)
}

// reviewPlan validates a plan. It removes the steps that options skip or, if there are none, offers to
// remove the steps that are stale.
func reviewPlan(
	ctx context.Context, term *terminal, user *person, session engine.Session, id string, options approveOptions,
) (engine.Review, error) {
	review, err := session.Review(ctx, id, true)
	if err != nil {
		return review, err
	}
	if len(options.skip) == 0 {
		if len(review.Stale) == 0 {
			return review, nil
		}
		if err := offerToSkip(term, user, review, options); err != nil {
			return review, err
		}
	}

	// Skipping steps is permanent, and voids an approval that a passkey may have signed.
	if err := user.confirmWithPasskey(ctx, "Skip steps of "+id+", and review the rest?"); err != nil {
		return review, err
	}
	skipped, err := session.Skip(ctx, id, options.skip)
	if err != nil {
		return review, err
	}

	term.printf("Skipped %s: %s\n\n", text.Count(len(skipped), "step"), abridge(skipped))
	review, err = session.Review(ctx, id, true)
	if err != nil {
		return review, err
	}
	return review, review.Err()
}

// maxListed is how many items of a long list are printed.
const maxListed = 20

// offerToSkip asks whether to skip a plan's stale steps. --yes does not answer this: it consents to a
// plan, not to whatever is left of one.
func offerToSkip(term *terminal, user *person, review engine.Review, options approveOptions) error {
	if user.assumeYes {
		return review.Err()
	}
	term.printf("Things have changed, and %s can no longer run:\n", text.Count(len(review.Stale), "step"))
	for _, stale := range review.Stale[:min(len(review.Stale), maxListed)] {
		term.printf("  %d  %s\n      %s\n", stale.Index, stale.Summary, text.Escape(stale.Detail))
	}
	if len(review.Stale) > maxListed {
		term.printf("  …\n")
	}
	return askAbout(term, user, review.Proposal, options, "Skip what is stale, and review the rest?")
}

// abridge lists the first few of some numbers.
func abridge(numbers []int) string {
	var shown []string
	for _, number := range numbers[:min(len(numbers), maxListed)] {
		shown = append(shown, strconv.Itoa(number))
	}
	if len(numbers) > maxListed {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}
