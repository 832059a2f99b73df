package e2e

import "testing"

func TestTaskRunsOnWindowsWithNoCredential(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write(files{"sub/": ""})
	w.configure("workspaces: {w: {path: '$ROOT', tasks: [t]}}\n" +
		"tasks: {t: {command: [cmd, /c, 'cd & set & exit 3'], cwd: sub, env: {OWN: mine}}}\n")
	w.env = []string{"ANTHROPIC_API_KEY=hunter2"}
	got := w.serve().runTask()
	equal(t, got.ExitCode, new(3))
	contains(t, got.Stdout, w.path("sub"), "OWN=mine")
	lacks(t, got.Stdout, "hunter2", "REMIT_HOME")
}

func TestTaskIsEndedOnWindowsAtItsTimeout(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write(files{"spin.bat": ":again\r\n@goto again\r\n"})
	w.configure("workspaces: {w: {path: '$ROOT', tasks: [t]}}\n" +
		"tasks: {t: {command: [cmd, /c, spin.bat], timeout: 2s}}\n")
	got := w.serve().runTask()
	equal(t, got.TimedOut, true)
	equal(t, got.ExitCode, nil)
}
