package workspace

import (
	"fmt"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tree"
)

// This file holds what a plan asks of the rules, beyond whether a path is denied.

// Permit fails if nothing may be changed at path.
func (r *Rules) Permit(path string) error {
	folded := r.fold(path)
	if strings.Contains("/"+r.hostPrefix+folded+"/", "/.git/") {
		return fault.New(fault.AccessDenied, "%q is Git's own data, which no plan may change. Use Git for that.", path)
	}
	for region := range r.governingRegions(path, folded) {
		if region.depth > 0 && region.Writes == policy.WritesOff {
			return readOnly(region.ID)
		}
		// Who may approve a plan goes by the workspaces that it names, and this one would not be among them.
		if region.depth > 0 && region.SeparateApprover && !r.hasSeparateApprover() {
			return fault.New(fault.AccessDenied, "%q lies in workspace %q, whose plans need a second person's "+
				"approval. Propose the change in that workspace.", path, region.ID)
		}
	}
	return nil
}

// hasSeparateApprover reports whether the workspace that was opened forbids a plan's author to approve it.
func (r *Rules) hasSeparateApprover() bool {
	return slices.ContainsFunc(r.regions, func(one region) bool { return one.own && one.SeparateApprover })
}

// Allows reports whether the operator lets an operation be used at path.
func (r *Rules) Allows(op string, path string) bool {
	for region := range r.governingRegions(path, r.fold(path)) {
		if region.appliesOwnSettings() && !region.AllowsOp(op) {
			return false
		}
	}
	return true
}

// IsReadable reports whether the operator lets an assistant read a file at path that is not denied.
func (r *Rules) IsReadable(path string) bool {
	for region := range r.governingRegions(path, r.fold(path)) {
		if region.appliesOwnSettings() && !region.AllowsTool(policy.ReadTool) {
			return false
		}
	}
	return true
}

// ReviewReason says why a change at path must wait for a person, or returns "".
func (r *Rules) ReviewReason(path string) string {
	folded := r.fold(path)
	if rule := policy.Protected(r.hostPrefix + folded); rule != "" {
		return "other programs run or obey " + rule
	}
	for region := range r.governingRegions(path, folded) {
		if region.depth > 0 && region.Writes == policy.WritesReview {
			return fmt.Sprintf("changes in workspace %q are reviewed", region.ID)
		}
	}
	return ""
}

// RootOf returns where in the tree the root of the workspace called id lies, if it does.
func (r *Rules) RootOf(id string) (path string, found bool) {
	path, found = r.roots[id]
	return path, found
}

// Immovable reports whether path is, or holds, a workspace's root or Remit's home.
func (r *Rules) Immovable(path string) bool {
	folded := r.fold(path)
	return slices.ContainsFunc(r.immovable, func(anchor string) bool {
		_, inside := tree.Within(folded, anchor)
		return inside
	})
}
