package e2e

import (
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
)

// noGitConfig keeps this machine's settings away from git. Git for Windows knows /dev/null, and may refuse NUL.
var noGitConfig = []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}

// A testRepo is a real repository at dir, which is relative to the world's root.
type testRepo struct {
	w   *world
	dir string
}

// repoWorld returns a world whose root is an empty repository.
func repoWorld(t *testing.T) (*world, testRepo) {
	t.Helper()
	w := newWorld(t, "off")
	return w, w.initRepo(".")
}

func (w *world) initRepo(dir string) testRepo {
	w.t.Helper()
	needProgram(w.t, "git")
	w.env = append(w.env, noGitConfig...)
	w.write(files{dir + "/": ""})
	r := testRepo{w, dir}
	r.git("init", "--initial-branch=main")
	return r
}

// try runs plain git, which may fail.
func (r testRepo) try(arguments ...string) (string, error) {
	cmd := exec.CommandContext(r.w.t.Context(), "git",
		append([]string{"-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}, arguments...)...)
	cmd.Dir = r.w.path(r.dir)
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.w.base,
		"GIT_AUTHOR_NAME=Ada", "GIT_AUTHOR_EMAIL=ada@example.com", "GIT_AUTHOR_DATE=2024-01-02T03:04:05Z",
		"GIT_COMMITTER_NAME=Ada", "GIT_COMMITTER_EMAIL=ada@example.com", "GIT_COMMITTER_DATE=2024-01-02T03:04:05Z",
	}, noGitConfig...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (r testRepo) git(arguments ...string) string {
	r.w.t.Helper()
	out, err := r.try(arguments...)
	if err != nil {
		r.w.t.Fatalf("git %q: %v\n%s", arguments, err, out)
	}
	return out
}

// commit writes tree, commits every change, and returns the commit's id.
func (r testRepo) commit(subject string, tree files, flags ...string) string {
	r.w.t.Helper()
	for name, content := range tree {
		r.w.write(files{path.Join(r.dir, name): content})
	}
	r.git("add", "--all")
	r.git(append([]string{"commit", "--allow-empty", "--message", subject}, flags...)...)
	return r.git("rev-parse", "HEAD")
}

// conflict leaves a merge stopped at a file that two branches changed.
func (r testRepo) conflict(name, base, ours, theirs string) {
	r.w.t.Helper()
	r.commit("Base", files{name: base})
	r.git("checkout", "-B", "theirs")
	r.commit("Theirs", files{name: theirs})
	r.git("checkout", "main")
	r.commit("Ours", files{name: ours})
	out, _ := r.try("merge", "theirs")
	contains(r.w.t, out, "CONFLICT")
}

type repoStatus struct {
	Repo, Detached, Clean, Truncated                 bool
	Branch, Head, Note                               string
	Ahead, Behind                                    int
	Staged, Modified, Deleted, Untracked, Conflicted []string
	Renamed                                          []struct{ From, To string }
	Counts                                           map[string]int
}

type repoLog struct {
	Commits   []struct{ SHA, Short, Author, Email, Date, Subject string }
	Shown     int
	Truncated bool
}

func (c *client) repoStatus(dir string) repoStatus {
	c.t.Helper()
	return result[repoStatus](c.call("git_status", args{"path": dir}))
}

// subjects joins the subjects that git_log gives.
func (c *client) subjects(arguments args) string {
	c.t.Helper()
	var subjects []string
	for _, commit := range result[repoLog](c.call("git_log", arguments)).Commits {
		subjects = append(subjects, commit.Subject)
	}
	return strings.Join(subjects, " ")
}

// gitText joins every page of git_diff or git_show.
func (c *client) gitText(tool string, arguments args) string {
	c.t.Helper()
	defer delete(arguments, "offset")
	var text strings.Builder
	for offset := 0; ; {
		arguments["offset"] = offset
		answer := c.call(tool, arguments)
		answer.fitsIn(32 << 10)
		page := result[struct {
			Diff, Output string
			Truncated    bool
			NextOffset   int
		}](answer)
		text.WriteString(page.Diff + page.Output)
		if !page.Truncated {
			return text.String()
		}
		if page.NextOffset <= offset {
			c.t.Fatalf("%s %v: the next offset is %d", tool, arguments, page.NextOffset)
		}
		offset = page.NextOffset
	}
}

// everyGitTool asks each tool about dir, and gives the replies by question.
// The server needs every toolset.
func (c *client) everyGitTool(dir string) map[string]reply {
	c.t.Helper()
	return map[string]reply{
		"status":      c.call("git_status", args{"path": dir}),
		"diff":        c.call("git_diff", args{"path": dir}),
		"diff stat":   c.call("git_diff", args{"path": dir, "stat": true}),
		"diff staged": c.call("git_diff", args{"path": dir, "staged": true}),
		"diff base":   c.call("git_diff", args{"path": dir, "base": "HEAD~"}),
		"diff range":  c.call("git_diff", args{"path": dir, "base": "HEAD~", "head": "HEAD"}),
		"log":         c.call("git_log", args{"path": dir}),
		"log paths":   c.call("git_log", args{"path": dir, "paths": []string{"a.txt"}}),
		"show":        c.call("git_show", args{"path": dir, "spec": "HEAD"}),
		"show file":   c.call("git_show", args{"path": dir, "spec": "HEAD:a.txt"}),
		"branches":    c.call("git_branches", args{"path": dir}),
		"graph":       c.call("git_graph", args{"rel_path": dir, "with_files": true}),
	}
}

// answersEveryGitTool checks that each tool works in dir, naming no host path.
func (c *client) answersEveryGitTool(w *world, dir string) {
	c.t.Helper()
	for question, answer := range c.everyGitTool(dir) {
		if answer.failed || strings.Contains(answer.text, `"repo":false`) {
			c.t.Errorf("%s in %s: %s", question, dir, answer.text)
		}
		lacks(c.t, answer.text, w.base)
	}
}
