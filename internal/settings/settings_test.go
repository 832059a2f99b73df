package settings_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"remit/internal/app"
	"remit/internal/e2e/disktest"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome opens a home, and returns it with a user's home folder in which the named folders exist.
func newHome(t *testing.T, folders ...string) (home *app.App, base string) {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", base)
	t.Setenv("USERPROFILE", base)
	t.Setenv("REMIT_KEYRING", "off")
	for _, name := range folders {
		must(t, os.MkdirAll(filepath.Join(base, name), 0o700))
	}
	home, err = app.Open(filepath.Join(base, "remit"), time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, home.Close()) })
	return home, base
}

func TestTypedPath(t *testing.T) {
	_, base := newHome(t, "My Docs #1")
	want := filepath.Join(base, "My Docs #1")
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(want), "/")
	for _, typed := range []string{
		want, want + "//", " " + want + "\n", `"` + want + `"`, "'" + want + "/' ", "“" + want + "”", "~/My Docs #1",
		(&url.URL{Scheme: "file", Path: slashed}).String(), "FILE://localhost" + slashed + "/",
	} {
		if got, err := settings.TypedPath(typed); got != want || err != nil {
			t.Errorf("%q gives %q, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", " ", `""`, ".", "Documents", "~other", "file:", "file://elsewhere.test/a"} {
		if got, err := settings.TypedPath(typed); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%q gives %q, %v", typed, got, err)
		}
	}
}

func TestWideWarning(t *testing.T) {
	_, base := newHome(t, "Documents")
	for root, want := range map[string]string{
		base:                             "whole home",
		filepath.Dir(base):               "whole home",
		filepath.Join(base, "Documents"): "",
		filepath.VolumeName(base) + string(filepath.Separator): "whole disk",
	} {
		if got := settings.WideWarning(root); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", root, got, want)
		}
	}
}

func TestABundlesFirstStartLeavesOutWhatCannotBeServed(t *testing.T) {
	home, base := newHome(t, "good")
	good, missing, file := filepath.Join(base, "good"), filepath.Join(base, "missing"), filepath.Join(base, "file")
	must(t, os.WriteFile(file, nil, 0o600))
	named := policy.Declaration{
		Dirs: settings.BundleFolders([]string{missing, "", good, "${user_config.folders}", file, good, home.Dir}),
	}
	if _, err := settings.Init(home, named); !fault.Is(err, fault.InvalidArgument) || home.Config.Exists() {
		t.Fatalf("without a bundle, a bad folder gives %v", err)
	}

	named.OpenBrowser = true
	declared, err := settings.Init(home, named)
	must(t, err)
	waiting, err := home.RequestFolders(named)
	must(t, err)
	if settings.IDs(declared) != "good" || !slices.Equal(waiting, []string{missing, file, home.Dir}) {
		t.Fatalf("declared %s, and %q wait", settings.IDs(declared), waiting)
	}
	for i, want := range []string{"no folder at that place", "a file, not a folder", "its own files"} {
		if err := settings.CheckFolder(home, waiting[i]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", waiting[i], err, want)
		}
	}
}

func TestABundleWithNoFolderStillGetsItsWayToThePage(t *testing.T) {
	home, _ := newHome(t)
	named := policy.Declaration{Dirs: settings.BundleFolders([]string{"${user_config.folders}"}), OpenBrowser: true}
	declared, err := settings.Init(home, named)
	must(t, err)
	if len(declared) > 0 || !home.Config.OpensBrowser() {
		t.Errorf("declared %v, and opening the browser is %t", declared, home.Config.OpensBrowser())
	}
}

func TestRemovingSaysWhatStaysWithinReach(t *testing.T) {
	home, base := newHome(t, "outer/inner", "outer-2")
	_, err := settings.Init(home, policy.Declaration{Dirs: []string{
		filepath.Join(base, "outer"), filepath.Join(base, "outer", "inner"), filepath.Join(base, "outer-2"),
	}})
	must(t, err)
	for id, want := range map[string]string{"inner": "inside “outer”", "outer": "reach “inner”", "outer-2": ""} {
		change, err := settings.Remove(home, id)
		must(t, err)
		if got := strings.Join(change.Notes[1:], " "); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestTheDigestCoversWhereANewFolderLeads(t *testing.T) {
	home, base := newHome(t, "a", "b")
	link := filepath.Join(base, "link")
	digest := func(target string) string {
		must(t, os.RemoveAll(link))
		disktest.Symlink(t, filepath.Join(base, target), link)
		change, err := settings.Add(home, policy.Declaration{Dirs: []string{link}})
		must(t, err)
		return change.Digest()
	}
	if first, same, other := digest("a"), digest("a"), digest("b"); first != same || first == other {
		t.Errorf("the digests are %s, %s and %s", first, same, other)
	}
}
