package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tools"
	"remit/internal/workspace"
)

// workspaces returns what this gate serves. Like home.Workspaces, it returns a
// set along with fault.ConfigChanged.
func (g *Gate) workspaces() (workspace.Set, error) {
	set, err := g.home.Workspaces()
	asked := g.Narrow
	if g.token.ReadOnly {
		asked.Writes = policy.WritesOff
	}
	set = set.Narrow(asked, g.home.Command)
	if allowed, limited := g.allowedWorkspaces(set.Policy); limited {
		set.Served = slices.DeleteFunc(set.Served, func(w policy.Workspace) bool {
			return !slices.Contains(allowed, w.ID)
		})
		set.Undeclared = nil
	}
	return set, err
}

// allowedWorkspaces returns the ids to which the caller is limited, if it is. A person always is. p may be nil.
func (c caller) allowedWorkspaces(p *policy.Policy) (ids []string, limited bool) {
	switch {
	case c.person == "":
		return c.token.Workspaces, c.token.Workspaces != nil
	case p == nil:
		return nil, true
	}
	person, _ := p.PersonOf(c.person)
	return person.Workspaces, true
}

// offers reports whether a client is offered tool. With no usable policy only the
// tools that read files are, so that the assistant can call one and pass on what is wrong.
func (g *Gate) offers(set workspace.Set, tool tools.Tool) bool {
	switch {
	case tool.Effect == tools.OpensBrowser:
		return g.canOpenBrowser()
	case set.Policy == nil:
		return tool.Toolset.ListedWithoutPolicy
	case g.tokenForbids(tool), tool.Effect == tools.Decides && !set.Policy.AllowsInClient():
		return false
	}
	return tool.IsListed(set, g.toolsets(set))
}

// listedNames returns the names in a client's list of tools.
func (g *Gate) listedNames(ctx context.Context, set workspace.Set) []string {
	gitWork := g.wantsGitTools(ctx, set)
	var names []string
	for _, tool := range g.Tools {
		if g.offers(set, tool) && (gitWork || !tool.Toolset.NeedsRepository) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// unknownToolError says that no tool has a name, and which ones the caller has.
func (g *Gate) unknownToolError(ctx context.Context, name string) error {
	set, _ := g.workspaces() // tools are listed even without a usable policy
	names := slices.DeleteFunc(g.listedNames(ctx, set), func(name string) bool { return name == approveInClient })
	err := fault.New(fault.InvalidArgument,
		"There is no tool %.100q. Use one of: %s.", name, strings.Join(names, ", "))
	return errors.Join(err, ErrUnknownTool)
}

// wantsGitTools reports whether the tools that need a Git repository should be listed: they were
// asked for by name, or a workspace may hold one. They can be called either way, since a
// repository may appear at any time.
func (g *Gate) wantsGitTools(ctx context.Context, set workspace.Set) bool {
	isAskedFor := func(tool tools.Tool) bool {
		return tool.Toolset.NeedsRepository && slices.Contains(g.toolsets(set), tool.Toolset.Name)
	}
	if slices.ContainsFunc(g.Tools, isAskedFor) {
		return true
	}
	return slices.ContainsFunc(set.Served, func(declared policy.Workspace) bool {
		if declared.Kind != policy.Local {
			return false
		}
		w, err := set.Open(ctx, declared.ID, false)
		if err != nil {
			return false
		}
		defer w.Close()
		return w.MayHoldRepository(ctx)
	})
}

// toolsets returns the names of the toolsets that were asked for.
func (g *Gate) toolsets(set workspace.Set) []string {
	if g.Toolsets != nil || set.Policy == nil {
		return g.Toolsets
	}
	return set.Policy.Toolsets
}

// tokenForbids reports whether the gate's token is read-only, and the tool does more than read.
func (g *Gate) tokenForbids(tool tools.Tool) bool {
	return g.token.ReadOnly && tool.Effect != tools.Reads
}

// notOfferedError says why a tool that exists is not offered, and what would change that.
func (g *Gate) notOfferedError(set workspace.Set, tool tools.Tool) error {
	if g.tokenForbids(tool) {
		return fault.New(fault.MutationsDisabled,
			"This token can only read, and %s does more. The operator can make another with `remit token create NAME`.",
			tool.Name)
	}
	switch tool.Effect {
	case tools.OpensBrowser:
		return fault.New(fault.ToolNotAllowed, "This server does not open the browser. That takes "+
			"`approval.open_browser`, and a client that runs Remit on the person's machine. They can run `remit review`.")
	case tools.Decides:
		return fault.New(fault.ToolNotAllowed, "Plans cannot be approved in this client. Use the review page.")
	}
	_, err := set.Find("", tool.NeedsWrites || tool.Effect == tools.Applies)
	if fault.Is(err, fault.MutationsDisabled) || fault.Is(err, fault.UnknownWorkspace) {
		return err
	}
	hasTasks := func(w policy.Workspace) bool { return len(w.Tasks) > 0 }
	if tool.Effect == tools.Executes && !slices.ContainsFunc(set.Served, hasTasks) {
		return fault.New(fault.TaskDenied,
			"No task is enabled. The operator can declare one under `tasks`, and list it in a workspace.")
	}
	wantsTool := func(w policy.Workspace) bool { return tool.Toolset.Wanted == nil || tool.Toolset.Wanted(set, w) }
	if g.person != "" && !slices.ContainsFunc(set.Served, wantsTool) {
		return fault.New(fault.ToolNotAllowed,
			"None of your workspaces is one that %s works on. The operator can list more for you in `people`.",
			tool.Name)
	}
	return fault.New(fault.ToolNotAllowed,
		"%s is not offered here. The operator can add %q to `toolsets`.", tool.Name, tool.Toolset.Name)
}
