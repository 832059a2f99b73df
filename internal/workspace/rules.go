package workspace

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/text/glob"
	"remit/internal/tree"
)

// Rules is the policy as it applies to one tree, for one tool. Rules compare
// folded paths, so no letter case or Unicode form gets round one.
type Rules struct {
	tool       policy.Tool
	features   tree.Features
	ids        IDBackend // nil unless items have ids
	root       string    // on the host, resolved; or a remote folder's id
	declared   string    // on the host, as the operator wrote it
	outermost  string    // the widest root that holds this one
	hostPrefix string    // root, folded, ready to have a folded path appended

	regions   []region          // innermost first
	roots     map[string]string // of the workspaces that lie in the tree, by id, by way of no link
	homePaths []string          // Remit's home, folded
	immovable []string          // what must not be moved, folded
	// deniedMailboxes says, by folded path, why each mailbox is denied that no rule names by that path.
	deniedMailboxes map[string]string

	top       tree.Dir // the open root, for the few rules that look at what is there
	ambiguous ambiguousNames
}

// replaysPlans reports whether the paths that these rules are given come from stored
// steps, and not from an assistant. They were judged when their plan was proposed.
func (r *Rules) replaysPlans() bool {
	return r.tool.Name == "" || r.tool.OnStoredPlans
}

// A region is the part of the tree under one workspace's root.
type region struct {
	*policy.Workspace
	own          bool        // this is the workspace that was opened
	path, folded string      // of the region's root, from the tree's root
	depth        int         // how many elements path has
	deny         policy.Deny // the workspace's, which also knows where the region really lies
}

func (r *Rules) addRegion(governor *policy.Workspace, own bool, path string) {
	deny := governor.Deny
	if !r.features.Remote {
		deny = deny.At(filepath.Join(r.root, filepath.FromSlash(path)))
	}
	r.regions = append(r.regions, region{
		Workspace: governor,
		own:       own,
		path:      path,
		folded:    r.fold(path),
		depth:     len(tree.Elements(path)),
		deny:      deny,
	})
	r.immovable = append(r.immovable, r.fold(path))
	if r.roots == nil {
		r.roots = map[string]string{}
	}
	r.roots[governor.ID] = path // the last spelling of a root is the one that leads through no link
}

func (r *Rules) sortRegions() {
	slices.SortStableFunc(r.regions, func(a, b region) int { return b.depth - a.depth })
}

// fold returns a path as rules compare it.
func (r *Rules) fold(path string) string {
	if r.ids != nil {
		path = tree.Unlabel(path)
	}
	return glob.Fold(path)
}

// governingRegions yields the workspaces that govern an item, each with the item's
// folded path from its root. That is the innermost one, with any that share its
// root. A root that matches only in another letter case may or may not be the
// same folder, so the next one out governs as well.
func (r *Rules) governingRegions(path, folded string) iter.Seq2[*region, string] {
	return func(yield func(*region, string) bool) {
		innermost := -1 // the depth of the innermost region that certainly holds the item
		for i := range r.regions {
			region := &r.regions[i]
			relative, inside := tree.Within(region.folded, folded)
			if region.depth < innermost {
				return
			}
			if inside && !yield(region, relative) {
				return
			}
			if _, exactly := tree.Within(region.path, path); exactly {
				innermost = region.depth
			}
		}
	}
}

// appliesOwnSettings reports whether the region's tools, ops and writes apply. Of two
// workspaces on one root each keeps its own, while both deny lists hold.
func (g *region) appliesOwnSettings() bool { return g.own || g.depth > 0 }

// A denial is why an item is out of reach. The zero value denies nothing.
type denial struct {
	code   fault.Code
	reason string
	unless policy.Exemption // the harmless thing of the same name that is admitted, if any
}

// refusal returns the error for a caller who asked for path, or nil if it is not denied.
func (d denial) refusal(path string) error {
	if d.code == "" {
		return nil
	}
	return fault.New(d.code, "%q is off limits: %s. Go on without it; only the operator can change that.",
		path, d.reason)
}

// judge says why the item that is now at path is denied, if it is. It examines the item only if its
// name is one that secrets share with harmless things.
func (r *Rules) judge(ctx context.Context, path, folded string, folder bool) denial {
	denied := r.judgeByName(path, folded, folder)
	if denied.unless != policy.NoExemption && r.isExempt(ctx, path, denied.unless) {
		return denial{}
	}
	return denied
}

// judgeByName judges a path without looking at what is there.
func (r *Rules) judgeByName(path, folded string, folder bool) (denied denial) {
	if slices.Contains(r.homePaths, folded) {
		return denial{code: fault.AccessDenied, reason: "it is Remit's own home"}
	}
	if reason := r.deniedMailboxes[folded]; reason != "" {
		return denial{code: fault.AccessDenied, reason: reason}
	}
	for region, relative := range r.governingRegions(path, folded) {
		if region.depth > 0 && r.tool.Name != "" && !region.AllowsTool(r.tool) {
			reason := fmt.Sprintf("workspace %q does not allow %s", region.ID, r.tool.Name)
			return denial{code: fault.ToolNotAllowed, reason: reason}
		}
		if relative == tree.Root {
			continue
		}
		judged := region.deny.Judge(relative, folder)
		if judged.Rule == "" {
			continue
		}
		denied = denial{code: fault.AccessDenied, reason: "it matches the deny rule " + judged.Rule}
		if judged.Copy {
			denied.reason += ", as a copy or backup"
		}
		if judged.Unless == policy.NoExemption {
			return denied
		}
		denied.unless = judged.Unless // and another workspace may still deny it outright
	}
	return denied
}

// DenyPatterns returns a text that changes when the deny rules for any part of the tree do.
func (r *Rules) DenyPatterns() string {
	var all strings.Builder
	for _, region := range r.regions {
		fmt.Fprintln(&all, region.path, region.deny.Patterns())
	}
	return all.String()
}

// Admit implements tree.Boundary.
func (r *Rules) Admit(ctx context.Context, path string, folder bool) error {
	return r.judge(ctx, path, r.fold(path), folder).refusal(path)
}

// Excluded reports whether walks pass over path.
func (r *Rules) Excluded(path string, folder bool) bool {
	return r.excluded(path, r.fold(path), folder)
}

func (r *Rules) excluded(path, folded string, folder bool) bool {
	for region, relative := range r.governingRegions(path, folded) {
		if r.features.TrashFolder != "" && folder && relative == glob.Fold(r.features.TrashFolder) {
			return true
		}
		if relative != tree.Root && region.appliesOwnSettings() && region.Exclude.Match(relative, folder) {
			return true
		}
	}
	return false
}

// AdmitByName judges a path and each folder above it by their names alone. It is for
// content that is not the file now at that path, such as a version in Git's history.
func (w *Workspace) AdmitByName(path string, folder bool) error {
	return w.rules.admitByName(path, folder)
}

func (r *Rules) admitByName(path string, folder bool) error {
	if path == tree.Root {
		return nil
	}
	if err := r.admitByName(tree.Parent(path), true); err != nil {
		return err
	}
	return r.judgeByName(path, r.fold(path), folder).refusal(path)
}
