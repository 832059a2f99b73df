package proposalview

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
	"remit/internal/tools"
)

var bareCommand = regexp.MustCompile("`remit ([^`]+)`")

// ExpandCommands spells out each remit command that a message names, so that a person can paste it
// whether or not remit is on their PATH. A team's people are sent to the review page instead.
func ExpandCommands(call *tools.Call, message string) string {
	if call.Page.IsPublic() {
		return tools.ForTeam(message, call.Page)
	}
	return bareCommand.ReplaceAllStringFunc(message, func(bare string) string {
		return "`" + call.Command(strings.Fields(bareCommand.FindStringSubmatch(bare)[1])...) + "`"
	})
}

// ExplainError rewrites an error about a proposal so that the assistant can pass it on to a person:
// commands are spelled out, and the review page is offered where approval is needed.
func ExplainError(ctx context.Context, call *tools.Call, err error, id string) error {
	if err == nil {
		return nil
	}
	coded := fault.From(err)
	message := coded.Message
	if coded.Code == fault.ApprovalInvalid {
		if approval, err := call.Approval(id); err == nil && hasExpired(call, approval) {
			message = explainExpiry(id, approval) + " Ask a person to run `remit approve " + id + "`, then call " +
				"apply_proposal again."
		}
	}
	needsApproval := strings.Contains(message, "`remit approve")
	message = ExpandCommands(call, message)
	if needsApproval && !call.Page.IsPublic() {
		message += otherWayToApprove(ctx, call, id)
	}
	return fault.New(coded.Code, "%s", message)
}

// otherWayToApprove returns a sentence on where a plan can be approved with no terminal, or "".
func otherWayToApprove(ctx context.Context, call *tools.Call, id string) string {
	if p, err := call.Get(ctx, id); err == nil && call.Page.CanOpen() && call.Page.Present(p) != tools.Nowhere {
		return " They need no terminal: ask them to look at the plan, which " + tools.OpenReview +
			" opens in their browser if they cannot find it, and " + waitAdvice
	}
	if url := call.Page.URL(id); url != "" {
		return " They can instead review it at " + url
	}
	return ""
}

// hasExpired reports whether an approval's time is over. One that began an interrupted run can finish it until then.
func hasExpired(call *tools.Call, approval store.Approval) bool {
	return approval.State == store.ApprovalExpired ||
		approval.State == store.ApprovalConsumed && !call.Now().Before(approval.ExpiresAt)
}

// explainExpiry says that a plan's approval has expired, and how later ones can be made to last.
func explainExpiry(id string, approval store.Approval) string {
	return fmt.Sprintf("The approval of %s expired at %s, %s after it was given, so a person must approve it again. "+
		"There is no need to propose again. The operator can make approvals last longer with `approval.ttl`.",
		id, tools.Timestamp(approval.ExpiresAt), text.Age(approval.ExpiresAt.Sub(approval.ApprovedAt)))
}
