package e2e

import (
	"maps"
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
)

// hides checks that a call's reply, which may be a refusal, holds no canary.
func (c *client) hides(tool string, arguments args) {
	c.t.Helper()
	if answer := c.call(tool, arguments); strings.Contains(answer.text, canary) || answer.code() == "internal_error" {
		c.t.Errorf("%s %v: %s", tool, arguments, clip(answer.text))
	}
}

func TestDeniedStaysDeniedInGitHistory(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, r := repoWorld(t)
	// The shared lines make git pair files up. The canary is only ever under a denied name.
	shared := numberedText(1, 30) + "\n"
	secret := canary + "\n" + shared
	for key, value := range map[string]string{
		"diff.renames": "copies", "diff.noprefix": "true", "color.ui": "always", "log.diffMerges": "separate",
	} {
		r.git("config", key, value)
	}
	empty := r.commit("Empty", nil)
	commits := []string{
		r.commit("Add: all", files{
			".env": secret, ".ssh/config": canary + "1", "deep/A.PEM": canary + "2", "a.txt": "open\n",
		}),
	}
	r.git("tag", "blob", "HEAD:.env")
	r.git("tag", "--message=Note", "noted", "HEAD:.env")
	r.git("tag", "tree", "HEAD:.ssh")
	blob, tree := r.git("rev-parse", "blob"), r.git("rev-parse", "tree")
	commits = append(commits, r.commit("Copy", files{".env": secret + "more\n", "copy.txt": shared}))
	r.git("mv", ".env", "notes.txt")
	commits = append(commits, r.commit("Rename away", files{"notes.txt": shared}))
	r.git("mv", "notes.txt", ".env")
	commits = append(commits, r.commit("Rename back", files{".env": secret}))
	r.git("rm", "deep/A.PEM")
	commits = append(commits, r.commit("Delete", nil))
	r.conflict(".env", canary+" base\n", canary+" ours\n", canary+" theirs\n")
	commits = append(commits, r.commit("Merge", files{".env": canary + " both\n"}))
	r.conflict(".env", canary+" base\n", canary+" ours\n", canary+" theirs\n")
	w.write(files{".ssh/config": canary + "3"})
	r.git("add", ".ssh")
	w.write(files{".ssh/config": canary + "4", "a.txt": "edited\n"})

	c := w.serve("--toolsets", "all")
	for _, answer := range c.everyGitTool("") {
		lacks(t, answer.text, canary)
	}
	contains(t, c.gitText("git_diff", args{}), "[denied-content: .env]", "[denied-content: .ssh/config]", "+edited")
	contains(t, c.gitText("git_show", args{"spec": commits[0]}), "[denied-content: deep/A.PEM]", "+open")
	diffs := []args{
		{},
		{"staged": true},
		{"base": empty},
		{"base": empty, "staged": true},
		{"base": empty + "..HEAD"},
		{"base": "HEAD...theirs"},
	}
	for _, commit := range commits {
		text := c.gitText("git_show", args{"spec": commit})
		contains(t, text, "[denied-content: ")
		lacks(t, text, canary)
		diffs = append(diffs, args{"base": commit + "~", "head": commit}, args{"base": commit, "head": commit + "~"})
	}
	for _, ask := range diffs {
		for _, more := range []args{
			{}, {"stat": true}, {"paths": []string{".env", ".ssh", "deep"}}, {"paths": []string{"."}},
		} {
			maps.Copy(more, ask)
			c.hides("git_diff", more)
		}
	}
	for _, spec := range []string{"HEAD:.env", "HEAD:.ssh/config", commits[0] + ":deep/A.PEM"} {
		c.call("git_show", args{"spec": spec}).fails("access_denied")
	}
	for _, spec := range []string{
		blob, blob[:8], blob + "^{blob}", "blob", "noted", "noted^{}", tree, "tree", tree + ":config", "tree:config",
		"tree^{tree}:config",
		"HEAD:.env", "HEAD:./.env", "HEAD:deep/../.env", "HEAD:.env/", "HEAD:/.env", "HEAD:.ssh", "HEAD:.ssh//config",
		"HEAD^{tree}:.env",
		":.env", ":0:.ssh/config", ":2:.env", ":3:.env", ":/Add", "HEAD^{/Add: all}:.env", "HEAD@{0}:.env",
		"HEAD\nHEAD:.env", "HEAD..HEAD:.env",
	} {
		c.hides("git_show", args{"spec": spec})
		c.hides("git_log", args{"ref": spec})
		for _, ask := range []args{
			{"base": spec},
			{"base": spec, "staged": true},
			{"base": empty, "head": spec},
			{"base": spec, "head": "HEAD:a.txt"},
			{"base": empty + ".." + spec},
		} {
			c.hides("git_diff", ask)
		}
	}
	equal(t, c.call("git_show", args{"spec": r.git("rev-parse", "HEAD:a.txt")}).failed, true)
}

func TestDeniedStaysDeniedOnBothSidesOfAGitRename(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for from, to := range map[string]string{".env": "notes.txt", "notes.txt": ".env"} {
		w, r := repoWorld(t)
		r.git("config", "diff.renames", "false")
		r.commit("Add", files{from: canary + "\n" + numberedText(1, 30)})
		r.git("mv", from, to)
		w.write(files{to: canary + "!\n" + numberedText(1, 30)})
		r.git("add", to)
		c := w.serve()
		contains(t, c.gitText("git_diff", args{"staged": true}), "[denied-content: ")
		for _, paths := range [][]string{nil, {from}, {to}} {
			c.hides("git_diff", args{"staged": true, "paths": paths})
			c.hides("git_diff", args{"base": "HEAD", "paths": paths})
		}
		r.commit("Rename", nil)
		c.hides("git_show", args{"spec": "HEAD"})
		for _, paths := range [][]string{nil, {from}, {to}} {
			c.hides("git_diff", args{"base": "HEAD~", "head": "HEAD", "paths": paths})
		}
	}
}

func TestDeniedStaysDeniedForKeysInGitText(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const secret = "SECRET"
	body := strings.Join(numberedItems(secret+"b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAA%02d", 1, 40), "\n")
	key := "intro\n-----BEGIN RSA PRIVATE KEY-----\n" + body + "\n-----END RSA PRIVATE KEY-----\n"
	w, r := repoWorld(t)
	r.commit("Add\n\n"+key, files{"a.txt": key + "outro\n"})
	c := w.serve("--toolsets", "all")
	sweep := func() {
		t.Helper()
		for question, answer := range c.everyGitTool("") {
			if strings.Contains(answer.text, secret) {
				t.Errorf("%s: %s", question, clip(answer.text))
			}
		}
	}
	sweep()
	lacks(t, c.call("git_show", args{"spec": "HEAD:a.txt", "offset": 1000}).text, secret)
	r.commit("Change its middle", files{"a.txt": strings.Replace(key, "A20", "B20", 1) + "outro\n"})
	w.write(files{"a.txt": strings.Replace(key, "A20", "B20", 1) + "the end\n"})
	contains(t, c.gitText("git_diff", args{}), "+the end")
	sweep()
	r.conflict("a.txt", key, strings.Replace(key, "A20", "C20", 1), strings.Replace(key, "A20", "D20", 1))
	sweep()
	r.commit("Merge", files{"a.txt": key})
	w.write(files{"a.txt": "intro\n"})
	sweep()
}

func TestDeniedStaysDeniedInARepositoryBelowTheRoot(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := emptyWorld(t)
	w.configure(`workspaces:
  w: {path: $ROOT, deny: [/app/private/, /a.txt, /closed/]}
  inner: {path: $ROOT/app/inner, deny: [/list]}
  shut: {path: $ROOT/app/shut, tools: []}
`)
	w.initRepo("closed").commit(canary, nil)
	r := w.initRepo("app")
	r.commit("Empty", nil)
	r.commit("Add", files{
		"a.txt": "open\n", "private/list": canary + "1", "inner/list": canary + "2", "shut/list": canary + "3",
	})
	w.write(files{"app/private/list": canary + "4"})
	c := w.serve()
	contains(t, c.gitText("git_show", args{"workspace": "w", "path": "app", "spec": "HEAD"}), "+open", "private/list]")
	c.call("git_log", args{"workspace": "w", "path": "closed"}).fails("access_denied")
	for _, dir := range []string{"app", "app/private", "app/inner", "app/.git", "alias"} {
		if dir == "alias" && !disktest.TrySymlink("app", w.path(dir)) {
			continue // Windows lets few users make links
		}
		c.hides("git_diff", args{"workspace": "w", "path": dir, "base": "HEAD~"})
		for _, spec := range []string{"HEAD", "HEAD:private/list", "HEAD:inner/list", "HEAD:shut/list", "HEAD:./list"} {
			c.hides("git_show", args{"workspace": "w", "path": dir, "spec": spec})
		}
	}
}

func TestDeniedStaysDeniedWhenAGitMergeRenamesIt(t *testing.T) {
	t.Parallel()
	w, r := repoWorld(t)
	r.commit("Base", files{"a.txt": "1\n"})
	r.git("checkout", "-b", "side")
	r.commit("Add", files{".env": canary + "\n"})
	r.git("checkout", "main")
	r.git("merge", "--no-ff", "--no-commit", "side")
	r.git("mv", ".env", "notes.txt")
	r.commit("Merge", files{"a.txt": "2\n"})
	c := w.serve("--toolsets", "all")
	shown := c.gitText("git_show", args{"spec": "HEAD"})
	contains(t, shown, "[denied-content: notes.txt]", "+2")
	lacks(t, shown, canary)
	contains(t, c.call("git_graph", args{"with_files": true}).text,
		`{"path":".env","additions":0,"deletions":0,"denied":true}`)
}
