package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// A runningCommand is a program that is still running at a pseudo-terminal, such as one that waits for a browser.
type runningCommand struct {
	t        *testing.T
	screen   *bufio.Reader // ends when the program has
	keyboard io.Writer
	wait     func() int // waits for the program, and returns its exit status
	shown    strings.Builder
}

// startAtTerminal starts remit on a pseudo-terminal, and does not wait for it.
func (w *world) startAtTerminal(args ...string) *runningCommand {
	w.t.Helper()
	return startOnTerminal(w.t, w.command(args...))
}

// atTerminal runs remit on a pseudo-terminal at which a person types input.
func (w *world) atTerminal(input string, args ...string) exit {
	w.t.Helper()
	s := w.startAtTerminal(args...)
	// The input is ended, so that a question which the test did not expect does not wait for ever.
	s.types(input + strings.Repeat(endOfInputKeys, 3))
	return s.end()
}

// interruptKey is Ctrl-C.
const interruptKey = "\x03"

// types sends keys to the program. A line feed stands for the Enter key.
func (s *runningCommand) types(keys string) {
	// This fails if the program has ended, which its exit status will show.
	_, _ = io.WriteString(s.keyboard, strings.ReplaceAll(keys, "\n", "\r"))
}

// nextLine returns the next line that the program prints, or false once it has ended.
func (s *runningCommand) nextLine() (string, bool) {
	line, err := s.screen.ReadString('\n')
	s.shown.WriteString(line)
	return strings.TrimRight(line, "\r\n"), err == nil
}

var pageLink = regexp.MustCompile(`^http://localhost:\d+/\S*`)

// link returns the next address of the review page that the command prints.
func (s *runningCommand) link() string {
	s.t.Helper()
	for {
		line, ok := s.nextLine()
		if !ok {
			s.t.Fatalf("no link in:\n%s", &s.shown)
		}
		if link := pageLink.FindString(line); link != "" {
			return link
		}
	}
}

// awaitQuestion returns once the program has asked for a yes or a no.
func (s *runningCommand) awaitQuestion() {
	s.t.Helper()
	for asked := ""; !strings.HasSuffix(strings.ToLower(asked), "y/n"); {
		next, _, err := s.screen.ReadRune()
		if err != nil {
			s.t.Fatalf("no question in:\n%s", &s.shown)
		}
		s.shown.WriteRune(next)
		asked += string(next)
	}
}

// end waits for the command to finish.
func (s *runningCommand) end() exit {
	s.t.Helper()
	_, _ = io.Copy(&s.shown, s.screen) // Linux ends a terminal's output with an error
	return exit{t: s.t, status: s.wait(), stdout: strings.ReplaceAll(s.shown.String(), "\r\n", "\n")}
}

// planAsk starts cmd at a terminal and waits for its question. The function that it returns says yes and
// waits for the end.
func planAsk(t *testing.T, cmd *exec.Cmd) func() {
	t.Helper()
	s := startOnTerminal(t, cmd)
	s.awaitQuestion()
	return func() {
		s.types("y\n")
		s.end()
	}
}
