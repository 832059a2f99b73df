package e2e

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

func TestAPlanIsApprovedAndUndoneAtAConsoleWithColour(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"café.txt": "one\n"})
	restored := planBaseline(w)
	w.env = append(w.env, "NO_COLOR=", "TERM=")
	p := c.propose(planEdit("café.txt", "one", "two"))
	contains(t, p.Next, "# in PowerShell`")
	approving := w.startAtTerminal("approve", p.ID, "--apply")
	approving.awaitQuestion()
	approving.types("y\n")
	approving.end().wants(0, "café.txt", "two")
	equal(t, w.read("café.txt"), "two\n")
	w.atTerminal("y\n", "undo", p.ID).wants(0)
	restored()
}

func TestModelCannotApproveThroughAPipeNamedLikeGitBashs(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "review", files{"a": "1"})
	id := planValid(c, planTrash("a"))
	name := fmt.Sprintf(`\\.\pipe\msys-%016x-pty0-from-master`, os.Getpid())
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(name), windows.PIPE_ACCESS_OUTBOUND,
		windows.PIPE_TYPE_BYTE, 1, 512, 512, 0, nil)
	must(t, err)
	keyboard := os.NewFile(uintptr(handle), name)
	defer keyboard.Close()
	input, err := os.Open(name)
	must(t, err)
	defer input.Close()
	_, err = keyboard.WriteString("y\n")
	must(t, err)

	approve := w.command("approve", id, "--yes")
	approve.Stdin = input
	output, err := approve.CombinedOutput()
	equal(t, exitStatus(t, err), 2)
	contains(t, string(output), "approval_not_interactive", "Git Bash", "winpty", "PowerShell")
	lacks(t, w.run("approve", id).wants(2, "approval_not_interactive").stderr, "Git Bash")
	equal(t, planGet(c, id).Approval.Approved, false)
}

func TestReviewPageOutlivesAClientsJobWhereThatIsAllowed(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]uint32{"allowed": windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK, "forbidden": 0} {
		t.Run(name, func(t *testing.T) {
			w := emptyWorld(t)
			w.configure("approval: {open_browser: true}\nworkspaces:\n  w: {path: '$ROOT', writes: review}\n")
			c := w.serve()
			job, err := newJob(limits)
			must(t, err)
			defer func() { must(t, windows.CloseHandle(job)) }()
			must(t, addToJob(job, c.server.Process))

			address, _, _ := strings.Cut(strings.TrimPrefix(c.propose(planFolder("d")).ReviewURL, "http://"), "/")
			listens := func() bool {
				connection, err := net.Dial("tcp", address)
				return err == nil && connection.Close() == nil
			}
			equal(t, listens(), true)

			endOthersIn(job)
			equal(t, listens(), name == "allowed")
		})
	}
}
