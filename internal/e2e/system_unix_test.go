//go:build unix

package e2e

import (
	"bufio"
	"os/exec"
	"testing"

	"github.com/creack/pty"
)

// endOfInputKeys is Ctrl-D.
const endOfInputKeys = "\x04"

// killedStatus is what exitStatus returns for a process that a test has killed.
const killedStatus = -1

// startOnTerminal starts cmd on a pseudo-terminal. The end of the test ends both.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *runningCommand {
	t.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	must(t, err)
	t.Cleanup(func() {
		_ = terminal.Close() // first, since on macOS a process cannot end while its terminal holds unread output
		_ = cmd.Wait()
	})
	return &runningCommand{
		t:        t,
		screen:   bufio.NewReader(terminal),
		keyboard: terminal,
		wait:     func() int { return exitStatus(t, cmd.Wait()) },
	}
}

// pastedIntoShell returns a command that gives a line to the shell for which Remit prints its commands.
func (w *world) pastedIntoShell(line string) *exec.Cmd {
	shell := exec.CommandContext(w.t.Context(), "/bin/sh", "-c", line)
	shell.Dir = w.base
	shell.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + w.base}
	return shell
}

// tempDirForHome returns a temporary folder that may hold a home.
func tempDirForHome(t *testing.T) string { return t.TempDir() }

// superviseProcesses has nothing to do on Unix, where a review page ends by itself once its home is removed.
func superviseProcesses() (endAll func(), err error) { return func() {}, nil }
