package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"remit/internal/fault"
)

func folder(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.Mkdir(path, 0o700))
	return path
}

func TestInitNamesWorkspacesAfterFolders(t *testing.T) {
	names := [][2]string{
		{"My Docs", "my-docs"}, {"my.docs", "my-docs-2"}, {"Re\u0301sume\u0301s", "résumés"}, {"書類", "書類"},
		{"null", "null"}, {"007", "007"}, {"a #b, {c}", "a-b-c"}, {"❤️", "folder"},
	}
	if runtime.GOOS != "windows" {
		names = append(names, [2]string{"x\nwrites: auto ", "x-writes-auto"})
	}
	var dirs []string
	var want []Workspace
	for _, name := range names {
		dirs = append(dirs, folder(t, name[0]))
		want = append(want, Workspace{ID: name[1], Kind: Local, Path: dirs[len(dirs)-1], Writes: WritesReview})
	}
	f := NewFile(filepath.Join(t.TempDir(), "home"), someTools)
	got, err := f.Init(Declaration{Dirs: append(dirs, dirs[0])})
	must(t, err)
	equal(t, got, want)
	equal(t, load(t, f).Changes, nil)
	equal(t, load(t, f).Policy.Google.Route, "")

	for name, mode := range map[string]fs.FileMode{".": 0o700, configName: 0o600, pinName: 0o600} {
		info, err := os.Stat(filepath.Join(f.home, name))
		must(t, err)
		if runtime.GOOS != "windows" {
			equal(t, info.Mode().Perm(), mode)
		}
	}
	_, err = f.Init(Declaration{})
	fails(t, err, fault.ConfigurationError, "remit add")
}

func TestInitReplacesAnOldPin(t *testing.T) {
	f := pinnedFile(t, sample)
	must(t, os.Remove(f.Path()))
	_, err := f.Init(Declaration{})
	must(t, err)
	equal(t, load(t, f).Changes, nil)
	equal(t, load(t, f).Policy.Workspaces, nil)
}

func TestInitChoosesARoute(t *testing.T) {
	t.Setenv("GOOGLE_WORKSPACE_CLI_CONFIG_DIR", t.TempDir())
	t.Setenv("GOOGLE_WORKSPACE_CLI_CREDENTIALS_FILE", "")
	for _, tc := range []struct{ token, asked, want string }{
		{want: "mcp"},
		{token: "x", want: "rest"},
		{token: "x", asked: "mcp", want: "mcp"},
	} {
		t.Setenv("GOOGLE_WORKSPACE_CLI_TOKEN", tc.token)
		f := NewFile(t.TempDir(), someTools)
		got, err := f.Init(Declaration{
			Drive:  "https://drive.google.com/open?id=D",
			Sheets: []string{"all"},
			Writes: WritesOff,
			Route:  tc.asked,
		})
		must(t, err)
		equal(t, got, []Workspace{
			{ID: "drive", Kind: Drive, Drive: "D", Writes: WritesOff},
			{ID: "sheets", Kind: Sheets, Sheets: []string{"all"}, Writes: WritesOff},
		})
		equal(t, load(t, f).Policy.Google.Route, tc.want)
	}
}

func TestBadDeclarationsWriteNothing(t *testing.T) {
	f := NewFile(t.TempDir(), someTools)
	put(t, f, "file", "")
	for _, d := range []Declaration{
		{Dirs: []string{filepath.Join(f.home, "missing")}},
		{Dirs: []string{filepath.Join(f.home, "file")}},
		{Dirs: []string{""}},
		{Writes: "yes"}, {Route: "grpc"}, {Drive: "a b"}, {Sheets: []string{""}},
	} {
		_, err := f.Init(d)
		fails(t, err, fault.InvalidArgument)
		equal(t, f.Exists(), false)
	}
}

func TestAddKeepsCommentsAndSettings(t *testing.T) {
	for _, text := range []string{
		"# top\n" + sample + "limits: {max_steps: 3} # beside\n",
		"# top\r\nversion: 1 # beside\r\nworkspaces:\r\n",
		"# top\nworkspaces: {} # beside\nversion: 1\n",
		"# top\nworkspaces: # beside\nversion: 1\n",
		"# top\nworkspaces: {w: {path: ~, deny: &d ['*.a'], exclude: *d}} # beside\n",
		"# top\nversion: 1 # beside\n",
	} {
		f := pinnedFile(t, text)
		dir := folder(t, "new")
		addition, err := f.Add(Declaration{Dirs: []string{dir}})
		must(t, err)
		equal(t, addition.Changes, []Change{
			{Key: "workspaces.new.path", Was: "", Now: dir},
			{"workspaces.new.writes", "", "review"},
		})
		equal(t, get(t, f, configName), text)

		must(t, addition.Commit())
		equal(t, load(t, f).Changes, nil)
		if now := get(t, f, configName); !strings.Contains(now, "# top") || !strings.Contains(now, "# beside") {
			t.Errorf("comments of %q were lost:\n%s", text, now)
		}
		_, err = f.Add(Declaration{Dirs: []string{dir + "/."}})
		fails(t, err, fault.InvalidArgument, `workspace "new"`)
	}
}

func TestAddShowsEarlierEditsAndKeepsUnmovedRoots(t *testing.T) {
	f := pinnedFile(t, "workspaces: {a: {path: ~/a}, b: {path: ~/b}}")
	must(t, f.Trust(load(t, f), map[string]Root{"a": {Path: "/a"}, "b": {Path: "/b"}}))
	put(t, f, configName, "workspaces: {a: {path: ~/a}, b: {path: ~/c}}")
	addition, err := f.Add(Declaration{Dirs: []string{folder(t, "new")}})
	must(t, err)
	equal(t, addition.Changes[0], Change{Key: "workspaces.b.path", Was: "~/b", Now: "~/c"})
	must(t, addition.Commit())
	equal(t, load(t, f).Roots, map[string]string{"a": "/a"})
}

func TestCommitRefusesAFileThatChangedMeanwhile(t *testing.T) {
	for code, f := range map[fault.Code]*File{
		fault.ConfigChanged:      pinnedFile(t, sample),
		fault.ConfigurationError: NewFile(t.TempDir(), someTools),
	} {
		addition, err := f.Add(Declaration{Dirs: []string{folder(t, "new")}})
		must(t, err)
		put(t, f, configName, "deny: [mine]")
		fails(t, addition.Commit(), code)
		equal(t, get(t, f, configName), "deny: [mine]")
	}
}

func TestOnlyAFirstConfigurationGetsOpenBrowser(t *testing.T) {
	d := Declaration{Dirs: []string{folder(t, "new")}, OpenBrowser: true}
	first := NewFile(t.TempDir(), someTools)
	equal(t, first.OpensBrowser(), false)
	_, err := first.Init(d)
	must(t, err)
	equal(t, load(t, first).Policy.Approval.OpenBrowser, true)
	equal(t, first.OpensBrowser(), true)

	existing := pinnedFile(t, sample)
	addition, err := existing.Add(d)
	must(t, err)
	must(t, addition.Commit())
	equal(t, load(t, existing).Policy.Approval.OpenBrowser, false)
}

func TestOpensBrowserFollowsThePin(t *testing.T) {
	const on, off = "approval: {open_browser: True}", "approval: {open_browser: false}"
	f := pinnedFile(t, off)
	put(t, f, configName, on)
	equal(t, f.OpensBrowser(), false)
	must(t, f.Trust(load(t, f), nil))
	for _, text := range []string{on, off, "not valid"} {
		put(t, f, configName, text)
		equal(t, f.OpensBrowser(), true)
	}
	put(t, f, pinName, "{")
	equal(t, f.OpensBrowser(), false)
}

func TestRemoveKeepsCommentsAndOtherSettings(t *testing.T) {
	for _, text := range []string{
		"# one\nworkspaces: # two\n  w: # three\n    path: ~/w # four\nlimits: {max_steps: 3}\n",
		"# one\nworkspaces:\n  # two\n  w:\n    path: ~/w\n    # three\n  v: {path: ~/v}\n# four\n",
		"# one\nworkspaces:\n  v: {path: ~/v} # two\n  w: {path: ~/w} # three\n  # four\n\nversion: 1\n",
		"# one\r\n# two\r\nworkspaces: {w: {path: ~/w}} # three\r\n# four\r\n",
		"# one\n# two\nworkspaces:\n  w: {path: ~/w, deny: &d [a]} # three\n  v:\n    path: ~\n    deny: *d # four\n",
		"# one\n# two\nworkspaces:\n  &k w: &w {path: ~/w}\n  v: *w # three\ndeny: [*k ] # four\n",
	} {
		f := pinnedFile(t, text)
		must(t, f.Trust(load(t, f), map[string]Root{"w": {Path: "/w"}}))
		edit, err := f.Remove("w")
		must(t, err)
		for _, change := range edit.Changes {
			if !strings.HasPrefix(change.Key, "workspaces.w.") || change.Now != "" {
				t.Errorf("removing w from %q makes the change %v", text, change)
			}
		}
		must(t, edit.Commit())
		equal(t, load(t, f).Changes, nil)
		equal(t, len(load(t, f).Roots), 0)
		for _, comment := range []string{"# one", "# two", "# three", "# four"} {
			if now := get(t, f, configName); strings.Count(now, comment) != 1 {
				t.Errorf("%q of %q is not there once:\n%s", comment, text, now)
			}
		}
		_, err = f.Remove("w")
		fails(t, err, fault.UnknownWorkspace)

		edit, err = f.Add(Declaration{Dirs: []string{folder(t, "w")}, Bundle: true})
		must(t, err)
		equal(t, edit.Workspaces[0].Bundle, true)
	}
}

func TestASwitchChangesOnlyItsOwnKey(t *testing.T) {
	f := pinnedFile(t, "workspaces:\n  a: &a {path: ~, writes: &m off, bundle: &b false}\n  b: *a\n"+
		"  c: {path: ~, writes: *m}\napproval: {in_client: *b}\n")
	changes := func(edit *Edit, err error) []Change {
		must(t, err)
		return edit.Changes
	}
	for _, id := range []string{"a", "b", "c"} {
		equal(t, changes(f.SetWrites(id, WritesReview)),
			[]Change{{Key: "workspaces." + id + ".writes", Was: "off", Now: "review"}})
	}
	equal(t, changes(f.SetBundle("a", true)), []Change{{Key: "workspaces.a.bundle", Was: "false", Now: "true"}})
	equal(t, changes(f.SetApproval("in_client", true)),
		[]Change{{Key: "approval.in_client", Was: "false", Now: "true"}})
	equal(t, changes(pinnedFile(t, sample).SetApproval("open_browser", true)),
		[]Change{{Key: "approval.open_browser", Now: "true"}})
}
