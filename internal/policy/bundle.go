package policy

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
)

const bundleVersion = 1

// A Bundle records the folders that a bundle's settings named when its server last started. It grants nothing,
// and only tells the review page what to offer.
type Bundle struct {
	Version  int      `json:"version"`
	Named    []string `json:"named"`              // absolute paths
	Declined []string `json:"declined,omitempty"` // those of Named that the person does not want
}

// Serves reports whether the bundle's server serves a workspace. One that was given no folder serves all.
func (b Bundle) Serves(w Workspace) bool {
	return len(b.Named) == 0 || w.Bundle || slices.ContainsFunc(b.Named, w.IsFolder)
}

// Waiting returns the named folders that are neither declared in p nor declined.
func (b Bundle) Waiting(p *Policy) []string {
	return slices.DeleteFunc(slices.Clone(b.Named), func(dir string) bool {
		isDeclared := slices.ContainsFunc(p.Workspaces, func(w Workspace) bool { return w.IsFolder(dir) })
		return isDeclared || slices.Contains(b.Declined, dir)
	})
}

// Bundle returns the record of the bundle's folders. It is empty if no bundle has started, or if it is damaged:
// the bundle's next start writes it afresh.
func (f *File) Bundle() (Bundle, error) {
	data, _, err := readFile(filepath.Join(f.home, bundleName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Bundle{}, fileError("read", bundleName, err)
	}
	var b Bundle
	if usable := json.Unmarshal(data, &b) == nil && b.Version == bundleVersion; !usable {
		return Bundle{}, nil
	}
	return b, nil
}

// NameBundleFolders replaces the list of named folders, keeping one spelling of each. A folder stays declined only
// while it stays named, so that a person who picks it anew is asked anew.
func (f *File) NameBundleFolders(dirs []string) error {
	return f.updateBundle(func(was Bundle) (now Bundle) {
		for _, dir := range dirs {
			isSame := func(other string) bool { return sameFolder(dir, other) }
			if slices.ContainsFunc(now.Named, isSame) {
				continue
			}
			now.Named = append(now.Named, dir)
			if slices.ContainsFunc(was.Declined, isSame) {
				now.Declined = append(now.Declined, dir)
			}
		}
		return now
	})
}

// DeclineBundleFolder records that a person does not want a folder, if the bundle names it.
func (f *File) DeclineBundleFolder(dir string) error {
	return f.updateBundle(func(b Bundle) Bundle {
		for _, named := range b.Named {
			if sameFolder(dir, named) && !slices.Contains(b.Declined, named) {
				b.Declined = append(b.Declined, named)
			}
		}
		return b
	})
}

// updateBundle replaces the record with what change makes of it. It writes nothing if that is the same.
func (f *File) updateBundle(change func(Bundle) Bundle) error {
	return f.withLock(func() error {
		was, err := f.Bundle()
		if err != nil {
			return err
		}
		now := change(was)
		if slices.Equal(was.Named, now.Named) && slices.Equal(was.Declined, now.Declined) {
			return nil
		}
		now.Version = bundleVersion
		data, err := json.MarshalIndent(now, "", "  ")
		if err != nil {
			return err
		}
		return f.write(bundleName, append(data, '\n'))
	})
}
