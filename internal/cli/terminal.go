package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mattn/go-isatty"
	xterm "golang.org/x/term"

	"remit/internal/fault"
	"remit/internal/text"
)

// A terminal is the streams of one run of remit, and the ways of printing to them. Despite the name,
// any of the streams may be a file or a pipe.
type terminal struct {
	stdin    *os.File
	answers  *bufio.Reader // reads lines from stdin
	nextLine chan string   // gets the line that is being read, if one is; closed at the end of input
	stdout   io.Writer
	stderr   io.Writer
	screen   io.Writer // standard output, without the copy that copyOutputTo makes
}

func newTerminal(stdin *os.File, stdout, stderr io.Writer) *terminal {
	return &terminal{
		stdin:   stdin,
		answers: bufio.NewReader(stdin),
		stdout:  stdout,
		stderr:  stderr,
		screen:  stdout,
	}
}

// copyOutputTo copies to w all that is printed from now on, except prompts. It also turns colour
// off, so the copy is plain text.
func (t *terminal) copyOutputTo(w io.Writer) { t.stdout = io.MultiWriter(t.stdout, w) }

// newTable returns a writer that aligns tab-separated columns, and has the given heading. The
// caller flushes it.
func (t *terminal) newTable(heading string) *tabwriter.Writer {
	table := tabwriter.NewWriter(t.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	return table
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

// hasColour reports whether standard output may be given escape sequences.
func (t *terminal) hasColour() bool {
	screen, ok := t.stdout.(*os.File)
	return ok && isTerminal(screen) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" &&
		enableEscapes(screen)
}

func (t *terminal) bold(s string) string {
	if !t.hasColour() {
		return s
	}
	return "\x1b[1m" + s + "\x1b[0m"
}

// printf prints to standard output. The caller escapes any text that is not Remit's own.
func (t *terminal) printf(format string, args ...any) { fmt.Fprintf(t.stdout, format, args...) }

// prompt prints a question or an instruction to standard output, and keeps it out of the passkey
// transcript.
func (t *terminal) prompt(format string, args ...any) {
	fmt.Fprintf(t.screen, format, args...)
}

// readLine returns the next line that the person enters, without the space around it. It fails at the end of
// input, and once ctx ends. A line that comes after that is the answer to the next call.
func (t *terminal) readLine(ctx context.Context) (string, error) {
	if t.nextLine == nil {
		next := make(chan string, 1)
		t.nextLine = next
		go func() {
			defer close(next)
			if line, err := t.answers.ReadString('\n'); err == nil || line != "" {
				next <- strings.TrimSpace(line)
			}
		}()
	}
	select {
	case line, read := <-t.nextLine:
		t.nextLine = nil
		if !read {
			return "", io.EOF
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// answer prints a question, and returns the line that the person enters. The end of input is an empty one.
func (t *terminal) answer(format string, args ...any) string {
	t.prompt(format, args...)
	line, _ := t.readLine(context.Background())
	return line
}

// warn prints warnings, escaped, to standard error.
func (t *terminal) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintf(t.stderr, "Warning: %s\n", text.Escape(warning))
	}
}

// report prints err, and returns the exit status that it means.
func (t *terminal) report(err error) int {
	if err == nil {
		return exitDone
	}
	if errors.Is(err, errReported) {
		return exitFailed
	}
	coded := fault.From(err)
	for line := range strings.Lines(coded.Error()) {
		fmt.Fprintln(t.stderr, text.EscapeLine(strings.TrimSuffix(line, "\n")))
	}
	if coded.Code.Refusal() {
		return exitRefused
	}
	return exitFailed
}

// declined says that the person declined, and returns errReported.
func (t *terminal) declined() error {
	t.prompt("Declined.\n")
	return errReported
}

// isInteractive reports whether standard input is a terminal.
func (t *terminal) isInteractive() bool { return xterm.IsTerminal(int(t.stdin.Fd())) }

// requireInteractive fails unless standard input is a terminal. The error names command.
func (t *terminal) requireInteractive(command string) error {
	if t.isInteractive() {
		return nil
	}
	// Git Bash's window, mintty, may give a program a named pipe in place of a console. Any program can make a
	// pipe of that name, so the name changes only the advice.
	if isatty.IsCygwinTerminal(t.stdin.Fd()) {
		return fault.New(fault.ApprovalNotInteractive,
			"`remit %s` is for a person, and Git Bash gave it a pipe in place of a console. "+
				"Put `winpty` before the command, or run it in PowerShell or Windows Terminal.", command)
	}
	return fault.New(fault.ApprovalNotInteractive,
		"`remit %s` is for a person, and standard input is not a terminal. Run it yourself in one.", command)
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }
