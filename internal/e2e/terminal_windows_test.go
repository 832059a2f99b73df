package e2e

import (
	"bufio"
	"context"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"
)

// endOfInputKeys is Ctrl-Z and Enter.
const endOfInputKeys = "\x1a\n"

// consoleColumns is so many that no line which a test looks for is wrapped.
const consoleColumns = 1000

// startOnTerminal starts cmd on a pseudo-console (ConPTY). The end of the test ends both.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *runningCommand {
	t.Helper()
	must(t, cmd.Err)
	self, err := os.Executable()
	must(t, err)
	// The pipes are made here, because the library closes its own before the last of the output has been read.
	consoleIn, keyboard, err := os.Pipe()
	must(t, err)
	drawn, consoleOut, err := os.Pipe()
	must(t, err)
	console, err := conpty.NewWithPipes(consoleIn.Fd(), 0, 0, consoleOut.Fd(), consoleColumns, 100, 0)
	must(t, err)
	closeConsole := sync.OnceFunc(func() { windows.ClosePseudoConsole(windows.Handle(console.Fd())) })
	t.Cleanup(func() {
		_ = keyboard.Close()
		_ = drawn.Close() // first, since a console cannot close while it has unread output
		closeConsole()
	})
	pid, handle, err := console.Spawn(self, append([]string{self, shellArgument, cmd.Path}, cmd.Args[1:]...),
		&syscall.ProcAttr{Dir: cmd.Dir, Env: cmd.Environ()})
	must(t, consoleIn.Close())
	must(t, consoleOut.Close())
	must(t, err)
	process, err := os.FindProcess(pid)
	must(t, err)
	must(t, windows.CloseHandle(windows.Handle(handle)))

	context.AfterFunc(t.Context(), func() { _ = process.Kill() })
	wait := sync.OnceValue(func() int {
		state, _ := process.Wait() // if it fails, the status is -1
		return state.ExitCode()
	})
	t.Cleanup(func() { wait() })
	// A console outlives its program, and its output ends only when it is closed.
	go func() {
		wait()
		closeConsole()
	}()
	screen := bufio.NewReader(&consoleText{drawn: bufio.NewReader(drawn)})
	return &runningCommand{t: t, screen: screen, keyboard: keyboard, wait: wait}
}

// shellArgument, as the first argument of the tests' own binary, makes it call actAsShell with the rest.
const shellArgument = "-act-as-shell"

func init() {
	if len(os.Args) > 2 && os.Args[1] == shellArgument {
		status, err := actAsShell(os.Args[2], os.Args[3:])
		if err != nil {
			log.Fatal(err)
		}
		os.Exit(status)
	}
}

// actAsShell runs a program with this process's console as its standard streams, as a shell does, and returns
// its exit status. Wine gives the first process on a pseudo-console no such streams.
func actAsShell(name string, args []string) (int, error) {
	keyboard, err := os.OpenFile("CONIN$", os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	screen, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	// Ctrl-C is for the program, which would ignore it if whatever started the tests did.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler").Call(0, 0)

	// The job ends the program if this process is killed, but spares a review page that the program started.
	job, err := newJob(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)
	if err != nil {
		return 0, err
	}
	program := exec.Command(name, args...)
	program.Stdin, program.Stdout, program.Stderr = keyboard, screen, screen
	if err := program.Start(); err != nil {
		return 0, err
	}
	_ = addToJob(job, program.Process) // it fails if the program has ended already
	state, err := program.Process.Wait()
	return state.ExitCode(), err
}

// consoleText reads what a pseudo-console draws as plain text. A console does not pass on what a program
// prints. It describes its own screen, with escape sequences for the cursor, the colours and the title.
type consoleText struct {
	drawn *bufio.Reader
	row   int    // the cursor's, counted from 0
	text  []byte // decoded, and not yet read
}

func (c *consoleText) Read(p []byte) (int, error) {
	for len(c.text) == 0 {
		next, err := c.drawn.ReadByte()
		switch {
		case err != nil:
			return 0, io.EOF
		case next == '\x1b':
			c.text = []byte(c.escapeSequence())
		case next == '\n':
			c.row++
			c.text = []byte{next}
		case next != '\r':
			c.text = []byte{next}
		}
	}
	n := copy(p, c.text)
	c.text = c.text[n:]
	return n, nil
}

// escapeSequence reads the rest of one sequence, and returns the spaces or line feeds that it stands for.
func (c *consoleText) escapeSequence() string {
	switch kind, _ := c.drawn.ReadByte(); kind {
	case ']': // the title
		_, _ = c.drawn.ReadString('\a')
	case '[':
		parameters := ""
		final, err := c.drawn.ReadByte()
		for ; err == nil && final < '@'; final, err = c.drawn.ReadByte() {
			parameters += string(final)
		}
		first, _, _ := strings.Cut(parameters, ";")
		count, _ := strconv.Atoi(first)
		count = max(count, 1)
		switch final {
		case 'C': // the cursor moves right
			return strings.Repeat(" ", count)
		case 'H': // the cursor moves to a row, counted from 1
			down := max(count-1-c.row, 0)
			c.row += down
			return strings.Repeat("\n", down)
		}
	}
	return ""
}
