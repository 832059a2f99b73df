package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/tools"
)

const demoPlan = `{"ops": [
  {"op": "move_matching", "glob": "invoice-*", "to": "Invoices/"},
  {"op": "move", "path": "beach.jpg", "to": "Photos/"},
  {"op": "trash", "path": "beach (1).jpg"},
  {"op": "edit", "path": "todo.md", "old_text": "[ ] tidy", "new_text": "[x] tidy"},
  {"op": "move", "path": ".env", "to": "Invoices/env.txt"}]}`

// play tells the story. Each scene checks what it shows, so the demo is a test.
func (s stage) play() error {
	before, err := s.contents()
	if err != nil {
		return err
	}
	var p tools.Proposal
	run := func(dry bool) string { return fmt.Sprintf(`{"proposal_id": %q, "dry_run": %t}`, p.ID, dry) }
	scenes := []struct {
		title string
		play  func() error
	}{
		{"The assistant reads freely inside the folder that you declared", func() error {
			return s.says("fs_search_content", `{"query": "Amount due"}`, "118.00")
		}},
		{"It cannot read a secret", func() error { return s.refused("fs_read", `{"path": ".env"}`, fault.AccessDenied) }},
		{"Nor leave the folder", func() error {
			return s.refused("fs_read", `{"path": "../home/config.yaml"}`, fault.OutsideWorkspace)
		}},
		{"It finds identical files in one call", func() error {
			return s.says("find_duplicates", `{}`, "beach.jpg", "beach (1).jpg")
		}},
		{"To change anything it proposes a plan", func() error { return s.propose("propose_operations", demoPlan, &p) }},
		{"A dry run checks the plan and changes nothing", func() error { return s.says("apply_proposal", run(true), `"applied":false`) }},
		{"A real run is refused: the assistant cannot approve", func() error {
			return s.refused("apply_proposal", run(false), fault.ApprovalRequired)
		}},
		{"You review it with `remit approve` (here the demo says yes for you)", func() error {
			entry := s.home.Log.Begin(audit.CLI, "approve")
			_, err := s.decide(s.ctx, &entry, p.ID, decision{approver: "demo"}, "")
			return err
		}},
		{"Now the plan runs", func() error { return s.says("apply_proposal", run(false), `"applied":true`) }},
		{"The folder is tidy", func() error { return s.showFolder(before, false) }},
		{"An approval is spent once, so a replay is refused", func() error {
			return s.refused("apply_proposal", run(false), fault.ProposalNotPending)
		}},
		{"You change your mind, with `remit undo`", func() error {
			return s.record("undo", func(entry *audit.Entry) error { return s.reverse(s.ctx, entry, p.ID) })
		}},
		{"Every name, byte, mode and file time is back", func() error { return s.showFolder(before, true) }},
		{"Or one call plans the tidying of the whole folder, for you to approve in the same way", s.organise},
		{"All of it is on record, and `remit audit verify` checks the chain", func() error {
			if err := s.showAudit(30); err != nil {
				return err
			}
			return s.verifyAudit("")
		}},
	}
	for i, scene := range scenes {
		s.printf("\n%s\n", s.bold(fmt.Sprintf("%d. %s", i+1, scene.title)))
		if err := scene.play(); err != nil {
			return err
		}
	}
	s.printf("\nThe demo's folder and home are now removed. To serve a folder of your own: remit init FOLDER\n")
	return nil
}

// call makes a tool call over the MCP session, and returns the reply's text.
func (s stage) call(tool, arguments string) (string, error) {
	s.printf("   → %s %s\n", tool, strings.ReplaceAll(arguments, "\n", "\n     "))
	result, err := s.session.CallTool(s.ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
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

// says shows a call whose reply must hold all that is wanted.
func (s stage) says(tool, arguments string, wanted ...string) error {
	const shown = 170
	reply, err := s.call(tool, arguments)
	if err != nil {
		return err
	}
	if runes := []rune(reply); len(runes) > shown {
		s.printf("   ← %s…\n", string(runes[:shown]))
	} else {
		s.printf("   ← %s\n", reply)
	}
	for _, want := range wanted {
		if !strings.Contains(reply, want) {
			return fmt.Errorf("the demo expected %s in that reply", want)
		}
	}
	return nil
}

func (s stage) refused(tool, arguments string, code fault.Code) error {
	return s.says(tool, arguments, "["+string(code)+"]")
}

func (s stage) propose(tool, arguments string, p *tools.Proposal) error {
	reply, err := s.call(tool, arguments)
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(reply), p) != nil {
		return fmt.Errorf("the demo expected a proposal, not %s", reply)
	}
	s.printf("   ← %s: %d steps, %d rejected\n", p.ID, p.StepCount, p.Validation.RejectedCount)
	return nil
}

// organise shows the organizer's plan, which must place every sample but the secret.
func (s stage) organise() error {
	var p tools.Proposal
	if err := s.propose("propose_organization", `{}`, &p); err != nil {
		return err
	}
	var placed []string
	for i, step := range p.Ops {
		s.printf("     %s\n", p.Preview[i])
		if step.Op == plan.Move {
			placed = append(placed, step.To)
		}
	}
	want := []string{"Documents/todo.md", "Images/beach (1).jpg", "Images/beach.jpg", "Invoices/invoice-april.txt", "Invoices/invoice-march.txt"}
	if !slices.Equal(placed, want) {
		return fmt.Errorf("the demo expected moves to %q", want)
	}
	return nil
}

// contents describes everything in the folder, a path and its state to a line.
func (s stage) contents() (lines []string, err error) {
	folder := os.DirFS(s.folder)
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			lines = append(lines, path+"/\t")
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		lines = append(lines, fmt.Sprintf("%s\t%v %v %q", path, info.Mode(), info.ModTime(), content))
		return err
	})
	return lines, err
}

func (s stage) showFolder(before []string, wantSame bool) error {
	now, err := s.contents()
	if err != nil {
		return err
	}
	for _, line := range now {
		if path, state, _ := strings.Cut(line, "\t"); state != "" {
			s.printf("   %s\n", path)
		}
	}
	if slices.Equal(now, before) != wantSame {
		return fmt.Errorf("the demo did not expect the folder to be so: %q", now)
	}
	return nil
}
