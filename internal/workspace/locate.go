package workspace

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"remit/internal/fault"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file turns a path as a caller wrote it into a clean one from the workspace's root.

// maxPath is the longest path taken from a caller, as on Linux.
const maxPath = 4096

// Locate implements tree.Boundary.
func (r *Rules) Locate(ctx context.Context, given string) (string, error) {
	if len(given) > maxPath || strings.ContainsRune(given, 0) {
		return "", fault.New(fault.InvalidArgument,
			"%.100q is too long or holds a NUL. Give a path as listings show it.", given)
	}
	if strings.TrimSpace(given) == "" {
		return tree.Root, nil
	}
	if r.ids != nil {
		return r.locateByID(ctx, given)
	}
	if r.features.Remote {
		return locateRemote(given)
	}
	clean := path.Clean(filepath.ToSlash(given))
	if clean == ".." || strings.HasPrefix(clean, "../") {
		clean = filepath.ToSlash(filepath.Join(r.root, clean))
	}
	if path.IsAbs(clean) || filepath.VolumeName(clean) != "" {
		inside, ok := relativeTo(r.root, clean, tree.Spelling)
		if !ok {
			inside, _ = relativeTo(r.declared, clean, tree.Spelling)
		}
		clean = inside
	}
	// On Windows this also refuses devices and alternate data streams.
	if !filepath.IsLocal(filepath.FromSlash(clean)) {
		return "", cmp.Or(reservedName(given), outside(given))
	}
	return clean, nil
}

// reservedName returns the error for a relative path that Windows takes for a device, a stream or a drive, or nil.
func reservedName(given string) error {
	clean := path.Clean(filepath.ToSlash(given))
	isForeign := alwaysForeign().MatchString(given) || likelyForeign().MatchString(given)
	if isForeign || filepath.IsAbs(given) || path.IsAbs(clean) || strings.HasPrefix(clean, "..") {
		return nil
	}
	for name := range strings.SplitSeq(clean, "/") {
		if problem := volume.TraitsOf("ntfs").NameProblem(name); problem != "" {
			return fault.New(fault.InvalidArgument, "%.80q %s. Choose another name.", name, problem)
		}
	}
	return nil
}

func outside(given string) error {
	return fault.New(fault.OutsideWorkspace,
		`%q is outside the workspace. Give a path from its root, which is ".".`, given)
}
