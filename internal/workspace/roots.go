package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/hostpath"
	"remit/internal/policy"
	"remit/internal/text/glob"
	"remit/internal/tree"
)

// GovernOnHost puts the policy over a backend that is a folder on this machine. root is that
// folder's path, by way of no link.
func (s Set) GovernOnHost(declared policy.Workspace, root string, backend Backend) (*Workspace, error) {
	rules, err := s.rulesFor(declared, root)
	if err != nil {
		return nil, err
	}
	return newWorkspace(declared, s.Policy.Limits, rules, backend), nil
}

// resolvedRoots returns where each local workspace's path leads now, by id.
func resolvedRoots(workspaces []policy.Workspace) map[string]string {
	roots := map[string]string{}
	for _, declared := range workspaces {
		if declared.Kind != policy.Local {
			continue
		}
		if root, err := hostpath.Resolve(declared.Path); err == nil {
			roots[declared.ID] = root
		}
	}
	return roots
}

// linkSpellings returns the ways to write an absolute path, with ever more of its
// links resolved. The last leads through none, as far as the path exists.
func linkSpellings(path string) []string {
	resolved, err := hostpath.Resolve(path)
	if err == nil && resolved == path {
		return []string{path}
	}
	all := []string{path}
	if parent := filepath.Dir(path); parent != path {
		all = linkSpellings(parent)
		for i := range all {
			all[i] = filepath.Join(all[i], filepath.Base(path))
		}
	}
	if err == nil && !slices.Contains(all, resolved) {
		all = append(all, resolved)
	}
	return all
}

// relativeTo returns a host path relative to a host folder, if it lies there. Two names are the same
// if key gives the same for both.
func relativeTo(folder, path string, key func(string) string) (string, bool) {
	split := func(path string) []string {
		return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
	}
	above := split(folder)
	all := split(path)
	sameName := func(a, b string) bool { return key(a) == key(b) }
	if len(all) < len(above) || !slices.EqualFunc(above, all[:len(above)], sameName) {
		return "", false
	}
	if len(all) == len(above) {
		return tree.Root, true
	}
	return strings.Join(all[len(above):], "/"), true
}

// rulesFor works out what governs each part of the tree at root.
func (s Set) rulesFor(declared policy.Workspace, root string) (*Rules, error) {
	r := &Rules{tool: s.Tool, root: root, declared: declared.Path, outermost: root, hostPrefix: hostPrefixOf(root)}

	homes := linkSpellings(s.Home)
	if _, inside := relativeTo(homes[len(homes)-1], root, glob.Fold); inside {
		return nil, Unavailable(declared.ID, "lies in Remit's own home, which is never served. Declare another folder.")
	}
	for _, home := range homes {
		if path, inside := relativeTo(root, home, glob.Fold); inside && path != tree.Root {
			r.homePaths = append(r.homePaths, glob.Fold(path))
		}
	}
	r.immovable = slices.Clone(r.homePaths)

	for i := range s.Policy.Workspaces {
		if other := &s.Policy.Workspaces[i]; other.Kind == policy.Local {
			r.addOverlapping(other, other.ID == declared.ID)
		}
	}
	r.sortRegions()
	return r, nil
}

// hostPrefixOf returns a host folder's path, folded and without its leading "/", in a form to which a
// relative path can be appended.
func hostPrefixOf(root string) string {
	const child = "x" // joining a name adds a separator only where one is needed
	folded := glob.Fold(filepath.ToSlash(filepath.Join(root, child)))
	return strings.TrimSuffix(strings.TrimPrefix(folded, "/"), child)
}

// addOverlapping adds a region for a local workspace whose root lies in this tree, and notes one whose
// root holds this tree. own is set for the workspace that is being opened.
func (r *Rules) addOverlapping(other *policy.Workspace, own bool) {
	places := []string{r.root}
	if !own {
		places = linkSpellings(other.Path)
	}
	for _, place := range places {
		if path, inside := relativeTo(r.root, place, tree.Spelling); inside {
			r.addRegion(other, own, path)
		}
	}
	resolved := places[len(places)-1]
	if _, holdsThis := relativeTo(resolved, r.outermost, tree.Spelling); holdsThis {
		r.outermost = resolved
	}
}

// Innermost returns the served workspace that most closely holds a resolved
// host path, and the path from its root. Of two on one root it prefers one
// that is writable.
func (s Set) Innermost(host string) (id, path string, found bool) {
	roots := resolvedRoots(s.Served)
	for _, declared := range s.Served {
		root, resolved := roots[declared.ID]
		inside, holds := relativeTo(root, host, tree.Spelling)
		if !resolved || !holds {
			continue
		}
		isDeeper := len(root) > len(roots[id])
		isWritableTie := len(root) == len(roots[id]) && declared.Writes != policy.WritesOff
		if isDeeper || isWritableTie {
			id, path, found = declared.ID, inside, true
		}
	}
	return id, path, found
}
