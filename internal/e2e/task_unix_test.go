//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// taskWorld enables the task "t", which runs script and has the given further keys.
func taskWorld(t *testing.T, script, keys string) *world {
	t.Helper()
	w := emptyWorld(t)
	w.write(files{"t.sh": script})
	w.configure("workspaces: {w: {path: '$ROOT', tasks: [t]}}\ntasks: {t: {command: [sh, '$ROOT/t.sh'], " + keys +
		"}}\n")
	return w
}

func TestTaskRunsAsDeclaredAndOnRecord(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write(files{"sub/": "", "../other/": ""})
	w.configure(`
workspaces: {w: {path: '$ROOT', tasks: [t]}, other: {path: '$BASE/other'}}
tasks:
  t: {command: [sh, -c, 'cat; pwd -P; echo "$0"; echo oops >&2; exit 3', '$(id); *'],
      cwd: sub, description: Fails, timeout: 2m}
  spare: {command: [touch, ran]}
`)
	c := w.serve()
	equal(t, c.call("task_list", nil).text,
		`{"tasks":[{"taskId":"t","description":"Fails","timeoutMs":120000,"sandboxed":false}]}`)
	equal(t, c.runTask(), taskResult{ExitCode: new(3), Stdout: w.path("sub") + "\n$(id); *\n", Stderr: "oops\n"})
	c.call("task_run", args{"taskId": "spare"}).fails("task_denied")
	c.call("task_run", args{"taskId": "sh"}).fails("task_denied")
	c.call("task_run", args{"taskId": "t", "workspace": "other"}).fails("task_denied")
	c.call("task_run", args{"taskId": "t", "args": []string{"x"}}).fails("invalid_argument")

	var runs []string
	rows := w.audit()
	for _, row := range rows {
		if row.Tool == "task_run" {
			runs = append(runs, row.Target+" "+row.Outcome)
		}
	}
	equal(t, runs, []string{"t started", "t ok", "spare refused", "sh refused", "t refused", " refused"})
	must(t, c.session.Close())
	lacks(t, fmt.Sprint(rows)+c.stderr.String(), "oops")
	newWorld(t, "off").serve().call("task_run", args{"taskId": "t"}).fails("task_denied")
}

func TestTaskIsOnRecordBeforeItRuns(t *testing.T) {
	t.Parallel()
	w := taskWorld(t, binary+" audit --export rows && cat rows", "env: {REMIT_HOME: '$BASE/home'}")
	contains(t, w.serve().runTask().Stdout, `"outcome":"started"`)
}

func TestTaskInheritsNoCredential(t *testing.T) {
	t.Parallel()
	w := taskWorld(t, "env", "env: {OWN: mine, TZ: Asia/Tokyo}")
	w.env = []string{"ANTHROPIC_API_KEY=hunter2", "LC_TOKEN=hunter2", "SSH_AUTH_SOCK=hunter2", "LC_TIME=C", "TZ=UTC"}
	env := w.serve().runTask().Stdout
	contains(t, env, "OWN=mine", "TZ=Asia/Tokyo", "LC_TIME=C", "HOME="+w.base, "PATH=")
	lacks(t, env, "hunter2", "REMIT_HOME", "TZ=UTC")
}

func TestTaskOutputFitsTheReply(t *testing.T) {
	t.Parallel()
	w := taskWorld(t, `printf 'first\377'; head -c 20000000 /dev/zero; echo last; echo brief >&2`, "")
	reply := w.serve().call("task_run", args{"taskId": "t"})
	got := result[taskResult](reply)
	if len(reply.text) > 32<<10 || !got.Truncated || !strings.HasPrefix(got.Stdout, "first\uFFFD") ||
		!strings.HasSuffix(got.Stdout, "last\n") || got.Stderr != "brief\n" {
		t.Errorf("%d bytes: %s", len(reply.text), clip(reply.text))
	}
}

func TestTaskEndings(t *testing.T) {
	t.Parallel()
	equal(t, taskWorld(t, "kill 0", "").serve().runTask(), taskResult{Signal: "SIGTERM"})
	equal(t, taskWorld(t, "sleep 600 & echo done", "").serve().runTask(),
		taskResult{ExitCode: new(0), Stdout: "done\n"})
	for keys, asked := range map[string]int{"timeout: 50ms": 1 << 53, "timeout: 30m": 1} {
		got := result[taskResult](taskWorld(t, "sleep 600", keys).serve().call("task_run",
			args{"taskId": "t", "timeoutMs": asked}))
		if !got.TimedOut || got.ExitCode != nil {
			t.Errorf("%s, asking for %d ms: %+v", keys, asked, got)
		}
	}
}

func TestTaskThatCannotStart(t *testing.T) {
	t.Parallel()
	for keys, code := range map[string]string{
		"command: [no-such-program]":                 "not_found",
		"command: [planted], env: {PATH: '.:/none'}": "not_found",
		"command: [./planted]":                       "configuration_error",
		"command: [pwd], cwd: ..":                    "outside_workspace",
		"command: [pwd], cwd: out":                   "outside_workspace",
		"command: [pwd], cwd: planted":               "configuration_error",
	} {
		w := emptyWorld(t)
		w.write(files{"out": "-> .."})
		w.writeProgram("planted", "#!/no/such/shell\n")
		w.configure("workspaces: {w: {path: '$ROOT', tasks: [t]}}\ntasks: {t: {" + keys + "}}\n")
		reply := w.serve().call("task_run", args{"taskId": "t"})
		reply.fails(code, "operator")
		lacks(t, reply.text, w.base)
	}
}

func TestTaskWarningsOfDoctor(t *testing.T) {
	t.Parallel()
	for workspaces, warning := range map[string]string{
		"w: {path: '$ROOT', tasks: [t], writes: auto}":                          "`writes: auto`",
		"w: {path: '$ROOT', tasks: [t]}, in: {path: '$ROOT/sub', writes: auto}": `"in" has`,
		"w: {path: '$ROOT', tasks: [gone]}":                                     "no-such-program",
		"w: {path: '$ROOT', tasks: [t], writes: review}":                        "",
	} {
		w := emptyWorld(t)
		w.write(files{"sub/": ""})
		w.configure("workspaces: {" + workspaces +
			"}\ntasks: {t: {command: [pwd]}, gone: {command: [no-such-program]}}\n")
		equal(t, strings.Contains(w.run("doctor").wants(0, warning).stdout, "warn  task"), warning != "")
	}
}
