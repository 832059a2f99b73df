package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/audit"
	"remit/internal/policy"
	"remit/internal/text"
	"remit/internal/workspace"
)

func (a *app) trustCommand() *cobra.Command {
	return a.yesFlag(&cobra.Command{
		Use: "trust", Short: "Review what changed in the configuration, and pin it", Example: "  remit trust", Args: cobra.NoArgs,
		RunE: a.inHome(func(*cobra.Command, []string) error { return a.record("trust", a.trust) }),
	})
}

func (a *app) trust(entry *audit.Entry) error {
	if err := a.needPerson("trust"); err != nil {
		return err
	}
	loaded, err := a.home.Config.Load()
	if err != nil {
		return err
	}
	roots, changes := workspace.ResolvedRoots(loaded.Policy.Workspaces), slices.Clone(loaded.Changes)
	for _, declared := range loaded.Policy.Workspaces {
		id := declared.ID
		was, now := loaded.Roots[id], roots[id]
		repointed := slices.ContainsFunc(changes, func(c policy.Change) bool { return c.Key == "workspaces."+id+".path" })
		switch {
		case now == "" && was != "" && !repointed:
			roots[id] = was // a folder that is away must come back to the same place
		case now != "" && was != "" && was != now:
			changes = append(changes, policy.Change{Key: "where " + id + " leads", Was: was, Now: now})
		}
	}
	if len(changes) == 0 {
		a.printf("Nothing has changed since the configuration was pinned.\n")
		return nil
	}
	keys := map[string]bool{}
	for _, change := range changes {
		keys[change.Key] = true
	}
	entry.Target = strings.Join(slices.Sorted(maps.Keys(keys)), ", ")
	a.printChanges(changes)
	if err := a.confirm("Trust these changes?"); err != nil {
		return err
	}
	if err := a.home.Config.Trust(loaded, roots); err != nil {
		return err
	}
	a.printf("Pinned. Running servers follow at once.\n")
	return nil
}

func (a *app) printChanges(changes []policy.Change) {
	for _, change := range changes {
		a.printf("%s\n", text.Escape(change.Key))
		if change.Was != "" {
			a.printf("  - %s\n", text.Escape(change.Was))
		}
		if change.Now != "" {
			a.printf("  + %s\n", text.Escape(change.Now))
		}
	}
}
