package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/fault"
	"remit/internal/tools/proposalview"
)

// A script is a list of steps that each check what they show, so the demo is also a test.
type script struct {
	steps    []step
	lastLine string
}

type step struct {
	title string
	run   func() error
}

func (d *demo) run(s script) error {
	auditStep := step{
		title: "All of it is on record, and `remit audit verify` checks the chain",
		run:   d.person.ShowAudit,
	}
	for i, next := range append(s.steps, auditStep) {
		d.printf("\n%s\n", d.Bold(fmt.Sprintf("%d. %s", i+1, next.title)))
		if err := next.run(); err != nil {
			return err
		}
	}
	d.printf("\n%s\n", s.lastLine)
	return nil
}

// changeSteps returns the steps that propose a plan, apply it and undo it. restored is the title of the
// last. contents describes the folder, with a line for each item: its path, a tab and its state.
func (d *demo) changeSteps(ctx context.Context, ops, restored string, contents func() ([]string, error)) []step {
	var p proposalview.Proposal
	var before []string
	run := func(dry bool) string { return fmt.Sprintf(`{"proposal_id": %q, "dry_run": %t}`, p.ID, dry) }
	return []step{
		{
			title: "To change anything it proposes a plan",
			run: func() (err error) {
				before, err = contents()
				if err != nil {
					return err
				}
				return d.propose(ctx, "propose_operations", ops, &p)
			},
		},
		{
			title: "A dry run checks the plan and changes nothing",
			run: func() error {
				return d.expectReply(ctx, "apply_proposal", run(true), `"applied":false`)
			},
		},
		{
			title: "A real run is refused: the assistant cannot approve",
			run: func() error {
				return d.expectRefusal(ctx, "apply_proposal", run(false), fault.ApprovalRequired)
			},
		},
		{
			title: "You review it with `remit approve` (here the demo says yes for you)",
			run:   func() error { return d.person.Approve(ctx, p.ID) },
		},
		{
			title: "Now the plan runs",
			run: func() error {
				return d.expectReply(ctx, "apply_proposal", run(false), `"applied":true`)
			},
		},
		{title: "Everything is in its place", run: func() error { return d.showFolder(contents, before, false) }},
		{
			title: "An approval is spent once, so a replay is refused",
			run: func() error {
				return d.expectRefusal(ctx, "apply_proposal", run(false), fault.ProposalNotPending)
			},
		},
		{
			title: "You change your mind, with `remit undo`",
			run:   func() error { return d.person.Undo(ctx, p.ID) },
		},
		{title: restored, run: func() error { return d.showFolder(contents, before, true) }},
	}
}

// call makes a tool call over the MCP session, and returns the reply's text.
func (d *demo) call(ctx context.Context, tool, arguments string) (string, error) {
	d.printf("   → %s %s\n", tool, strings.ReplaceAll(arguments, "\n", "\n     "))
	result, err := d.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "", err
	}
	var reply string
	for _, block := range result.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			reply += block.Text
		}
	}
	return reply, nil
}

// expectReply makes and prints a call, and fails unless the reply contains all that is wanted.
func (d *demo) expectReply(ctx context.Context, tool, arguments string, wanted ...string) error {
	const shown = 170
	reply, err := d.call(ctx, tool, arguments)
	if err != nil {
		return err
	}
	if runes := []rune(reply); len(runes) > shown {
		d.printf("   ← %s…\n", string(runes[:shown]))
	} else {
		d.printf("   ← %s\n", reply)
	}
	for _, want := range wanted {
		if !strings.Contains(reply, want) {
			return fmt.Errorf("the demo expected %s in that reply", want)
		}
	}
	return nil
}

// expectRefusal makes and prints a call, and fails unless it is refused with code.
func (d *demo) expectRefusal(ctx context.Context, tool, arguments string, code fault.Code) error {
	return d.expectReply(ctx, tool, arguments, "["+string(code)+"]")
}

func (d *demo) propose(ctx context.Context, tool, arguments string, p *proposalview.Proposal) error {
	reply, err := d.call(ctx, tool, arguments)
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(reply), p) != nil {
		return fmt.Errorf("the demo expected a plan, not %s", reply)
	}
	d.printf("   ← %s: %d steps, %d rejected\n", p.ID, p.StepCount, p.Validation.RejectedCount)
	return nil
}

// showFolder lists the folder's files, and checks whether they are the same as before.
func (d *demo) showFolder(contents func() ([]string, error), before []string, wantSame bool) error {
	now, err := contents()
	if err != nil {
		return err
	}
	for _, line := range now {
		if path, state, _ := strings.Cut(line, "\t"); state != "" {
			d.printf("   %s\n", path)
		}
	}
	if slices.Equal(now, before) != wantSame {
		return fmt.Errorf("the demo did not expect the folder to be so: %q", now)
	}
	return nil
}
