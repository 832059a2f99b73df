package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/feature/scaffold"
	"remit/internal/server"
	"remit/internal/text"
	"remit/internal/tools/projecttools"
)

// scaffoldOptions are the flags of `remit scaffold`. The exported fields are the scaffold tool's
// arguments.
type scaffoldOptions struct {
	Workspace  string            `json:"workspace"`
	TargetRel  string            `json:"target_rel"`
	TemplateID string            `json:"template_id"`
	InlineSpec json.RawMessage   `json:"inline_spec"`
	Vars       map[string]string `json:"vars"`
	Select     []string          `json:"select"`
	Overwrite  bool              `json:"overwrite"`
	DryRun     bool              `json:"dry_run"`

	specFile string
	vars     []string
	write    bool
	list     bool
}

func scaffoldCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[projecttools.ScaffoldResult]
	var listAsJSON jsonOutput[[]scaffold.Template]
	var s scaffoldOptions
	command := asJSON.addTo(&cobra.Command{
		Use:   "scaffold",
		Short: "Plan a project's first files from a template",
		Example: "  remit scaffold --list\n  remit scaffold --target-rel tool --template-id go_cli --var " +
			"module=example.com/tool --no-dry-run",
		Args: cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home *app.App, _ []string) error {
			user := newPerson(term, home, command)
			if s.list {
				return listTemplates(term, home, listAsJSON)
			}
			if err := s.parseFlags(); err != nil {
				return err
			}
			return runScaffold(command.Context(), user, asJSON, logLevelOf(command), s)
		}),
	})

	flags := listAsJSON.addTo(command).Flags()
	flags.StringVarP(&s.Workspace, "workspace", "w", "", "the workspace, if several are writable")
	flags.StringVar(&s.TargetRel, "target-rel", "", "the folder to fill, relative to the workspace")
	flags.StringVar(&s.TemplateID, "template-id", "", "the template")
	flags.StringVar(&s.specFile, "inline-spec", "", "a JSON `file` to use in place of a template")
	flags.StringArrayVar(&s.vars, "var", nil, "a variable, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&s.Select, "select", nil, "only the files with this path or `glob` (repeatable)")
	flags.BoolVar(&s.Overwrite, "overwrite", false, "replace files that exist, rather than skip them")
	flags.BoolVar(&s.write, "no-dry-run", false, "apply the plan too")
	flags.BoolVar(&s.list, "list", false, "list the templates and their variables")
	return command
}

// parseFlags fills in the tool's arguments that do not come straight from a flag.
func (s *scaffoldOptions) parseFlags() error {
	if s.TargetRel == "" {
		return fault.New(fault.InvalidArgument,
			"--target-rel is missing. Name the folder to fill, or . for the workspace's root.")
	}
	s.Vars = map[string]string{}
	for _, pair := range s.vars {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return fault.New(fault.InvalidArgument, "--var %.100q is not a pair. Write it as NAME=VALUE.", pair)
		}
		s.Vars[name] = value
	}

	if s.specFile == "" {
		return nil
	}
	spec, err := os.ReadFile(s.specFile)
	if err == nil {
		spec, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), spec)
	}

	if err = cmp.Or(err, json.Unmarshal(spec, &s.InlineSpec)); err != nil {
		return fault.New(fault.InvalidArgument,
			`--inline-spec cannot be read: %v. Name a JSON file such as `+
				`{"files": [{"path": "a.txt", "content": "…"}]}.`, err)
	}
	return nil
}

func runScaffold(
	ctx context.Context, user *person, asJSON jsonOutput[projecttools.ScaffoldResult], logLevel string,
	s scaffoldOptions,
) error {
	term, home := user.term, user.home
	// A person who is here can approve at once, so the plan is applied apart from the call.
	interactive := s.write && !asJSON.wanted() && term.isInteractive()
	s.DryRun = !s.write || interactive
	arguments, err := json.Marshal(s)
	if err != nil {
		return err
	}

	output, err := callTool(ctx, term, home, logLevel, server.Request{Tool: "scaffold", Arguments: arguments})
	if err != nil {
		return err
	}
	var result projecttools.ScaffoldResult
	if err := json.Unmarshal(output.JSON, &result); err != nil {
		return err
	}

	if asJSON.wanted() {
		return asJSON.print(term, result)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(term.stderr, text.Escape(warning))
	}
	for _, file := range result.Planned {
		term.printf("%-9s  %s\n", file.Op, text.Escape(file.Path))
	}

	if result.Truncated {
		term.printf("and %d more\n", result.Stats.FilesPlanned-len(result.Planned))
	}
	id := result.ProposalID
	switch {
	case id == "":
		term.printf("Every file exists already. Use --overwrite to replace them.\n")
	case interactive:
		return user.record("scaffold", func(entry *audit.Entry) error {
			return applyOrAsk(ctx, term, home, user, entry, id)
		})
	case s.write:
		term.printf("Wrote %s. To reverse: remit undo %s\n", text.Count(result.Stats.FilesWritten, "file"), id)
	default:
		term.printf("Nothing has changed yet. To review and write it: remit approve %s --apply\n", id)
	}
	return nil
}

// applyOrAsk runs a plan, asking first unless the workspace's policy lets it run.
func applyOrAsk(ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, id string) error {
	if err := applyPlan(ctx, term, home, entry, id); !fault.Is(err, fault.ApprovalRequired) {
		return err
	}
	if err := user.require("scaffold"); err != nil {
		return err
	}
	session, err := home.TrustedSession(entry)
	if err != nil {
		return err
	}
	p, err := session.Get(ctx, id)
	if err != nil {
		return err
	}
	return askAndApply(ctx, user, session, offer{plan: p, question: "Write it?"})
}

func listTemplates(term *terminal, home *app.App, asJSON jsonOutput[[]scaffold.Template]) error {
	templates, err := home.Templates.List()
	if err != nil {
		return err
	}
	if asJSON.wanted() {
		return asJSON.print(term, templates)
	}

	for _, t := range templates {
		term.printf("%s  %s\n", term.bold(text.Escape(t.ID)), text.Escape(cmp.Or(t.Problem, t.Description, t.Name)))
		for _, name := range slices.Sorted(maps.Keys(t.Vars)) {
			v := t.Vars[name]
			if v.Default != "" {
				name += "=" + v.Default
			} else if v.Required {
				name += " (required)"
			}
			term.printf("    %-30s  %s\n", text.Escape(name), text.Escape(v.Description))
		}
	}
	return nil
}
