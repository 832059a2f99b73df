package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"remit/internal/fault"
)

// maxOutput bounds what is held in memory from one command.
const maxOutput = 64 << 20

// inheritedVariables are all that Git sees of the server's environment. They are enough to find the person's
// own settings, which say what is ignored and how lines end.
var inheritedVariables = []string{
	"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
	"SYSTEMROOT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH",
}

var fixedEnvironment = []string{
	"LC_ALL=C.UTF-8", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1",
	"GIT_OPTIONAL_LOCKS=0", "GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", // no writes
	"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", // no network
	"REMIT_NOTHING=", // the empty value that unset refers to
}

// fixedOptions are passed to every command, and override every configuration file. Git takes the file /dev/null
// for an empty one on Windows too. As a folder of hooks, it would be an ordinary path there.
var fixedOptions = []string{
	"--no-pager", unset("core.fsmonitor"), "-c", "core.hooksPath=" + os.DevNull,
	"-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "log.showRoot=true",
	"-c", "diff.orderFile=/dev/null", "-c", "diff.renameLimit=1000",
}

// shallowSubmodules keeps Git from running itself in a submodule, whose filters have not been disabled.
const shallowSubmodules = "--ignore-submodules=dirty"

// unset returns the option that sets a configuration key to the empty string. Unlike -c, it accepts a key
// that contains "=". A Git that is too old to know the option refuses to run.
func unset(key string) string { return "--config-env=" + key + "=REMIT_NOTHING" }

// disableFilters turns off the configured content filters, which are programs that Git would run. It must be
// called before any command that may look at a file in the work tree. Git has no switch for all filters, so
// each is turned off by name.
func (r *Repository) disableFilters(ctx context.Context) error {
	keys, err := r.output(ctx, "config", "--list", "--name-only", "-z")
	r.filterOverrides = nil
	for _, key := range records(keys) {
		if strings.HasPrefix(key, "filter.") {
			r.filterOverrides = append(r.filterOverrides, unset(key))
		}
	}
	return err
}

// stream runs git and gives its output to read, which must take all of it or
// return an error. Either that error or the end of ctx kills the process.
func (r *Repository) stream(ctx context.Context, input string, args []string, read func(*bufio.Reader) error) error {
	defer func(began time.Time) { r.Spent += time.Since(began) }(time.Now())
	running, kill := context.WithCancel(ctx)
	defer kill()
	cmd := exec.CommandContext(running, "git", slices.Concat(fixedOptions, r.filterOverrides, args)...)
	cmd.Dir = r.workTree
	cmd.Env = r.environment()
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}

	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// If git is a wrapper script, its child may outlive the kill and keep the pipe open.
	context.AfterFunc(running, func() { _ = out.Close() })
	if err := cmd.Start(); err != nil {
		return startError(ctx, err)
	}

	if err = read(bufio.NewReader(out)); err != nil {
		kill()
	}
	exit := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && exit != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		// What git says is left out, since it quotes host paths and lines of files.
		return errors.Join(exit, fault.New(fault.WorkspaceUnavailable,
			"`git %s` failed. The repository may be damaged or a partial clone that lacks this content, "+
				"or git may be older than 2.31. Ask the person to try the same with git.",
			args[0]))
	}
	return err
}

// startError returns the error to report when git could not be started.
func startError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, missing := errors.AsType[*exec.Error](err); missing {
		return fault.New(fault.ConfigurationError,
			"Git is not installed, or not on the server's PATH. Ask the operator to install git 2.31 or later.")
	}
	return fault.New(fault.WorkspaceUnavailable,
		"git could not be started: %v. Try again with fewer or shorter arguments.", errors.Unwrap(err))
}

func (r *Repository) environment() []string {
	env := append([]string{"GIT_DIR=" + r.gitDir, "GIT_WORK_TREE=" + r.workTree}, fixedEnvironment...)
	for _, name := range inheritedVariables {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// output runs git and returns all that it printed.
func (r *Repository) output(ctx context.Context, args ...string) (string, error) {
	var all strings.Builder
	err := r.stream(ctx, "", args, func(out *bufio.Reader) error {
		n, err := io.Copy(&all, io.LimitReader(out, maxOutput+1))
		if n > maxOutput {
			return fault.New(fault.LimitExceeded,
				"`git %s` printed more than %d MB. Ask for less at a time.", args[0], maxOutput>>20)
		}
		return err
	})
	return all.String(), err
}

// lookUp runs a command that prints one value, or exits with 1 if there is none.
func (r *Repository) lookUp(ctx context.Context, args ...string) (string, error) {
	value, err := r.output(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSuffix(value, "\n"), err
}

// records splits the output of a command that was given -z.
func records(output string) []string {
	all := strings.Split(output, "\x00")
	return all[:len(all)-1]
}

// shift removes and returns the first of some records, or "" if there is none.
func shift(records *[]string) (first string) {
	if len(*records) > 0 {
		first = (*records)[0]
		*records = (*records)[1:]
	}
	return first
}
