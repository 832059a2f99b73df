package policy

import (
	"path/filepath"
	"testing"
)

func TestABundlesFoldersWaitUntilDeclaredOrDeclined(t *testing.T) {
	declared, fresh, missing := folder(t, "declared"), folder(t, "fresh"), filepath.Join(t.TempDir(), "missing")
	f := NewFile(t.TempDir(), someTools)
	workspaces, err := f.Init(Declaration{Dirs: []string{declared}})
	must(t, err)
	bundle := func() Bundle {
		b, err := f.Bundle()
		must(t, err)
		return b
	}
	waiting := func(named ...string) []string {
		must(t, f.NameBundleFolders(named))
		return bundle().Waiting(load(t, f).Policy)
	}
	const otherSpelling = string(filepath.Separator) + "."

	equal(t, bundle().Serves(workspaces[0]), true)
	equal(t, waiting(declared+otherSpelling, fresh, missing, fresh+otherSpelling, missing), []string{fresh, missing})
	equal(t, bundle().Serves(workspaces[0]), true)

	must(t, f.DeclineBundleFolder(fresh))
	equal(t, waiting(missing, fresh+otherSpelling), []string{missing})
	equal(t, bundle().Serves(workspaces[0]), false)
	workspaces[0].Bundle = true
	equal(t, bundle().Serves(workspaces[0]), true)

	// A folder that is picked anew is asked about anew.
	equal(t, waiting(declared), []string{})
	equal(t, waiting(fresh), []string{fresh})

	put(t, f, bundleName, "{")
	equal(t, bundle(), Bundle{})
	equal(t, waiting(fresh), []string{fresh})
	equal(t, load(t, f).Changes, nil)
}
