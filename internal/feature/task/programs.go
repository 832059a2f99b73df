package task

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"remit/internal/document/program"
	"remit/internal/hostpath"
)

// maxOutputBytes bounds what an outside program may print, and the files that it may leave.
const maxOutputBytes = 256 << 20

// Programs is the program.Runner that runs outside programs under the launcher, in a sandbox if this system
// can enforce one.
type Programs struct {
	// OffLimits returns the folders that a program may neither come from nor read: every local workspace,
	// and Remit's home.
	OffLimits func() ([]string, error)
}

// Find implements program.Runner.
func (p Programs) Find(names ...string) (program.Program, bool) {
	offLimits, err := p.OffLimits()
	if err != nil {
		return program.Program{}, false
	}
	for _, name := range names {
		for _, folder := range searchFolders() {
			path := findProgram(name, "", folder)
			if path == "" || comesFrom(offLimits, path) {
				continue
			}
			if info, err := os.Stat(path); err == nil {
				version := fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
				return program.Program{Name: name, Path: path, Version: version}, true
			}
		}
	}
	return program.Program{}, false
}

// searchFolders returns the folders of PATH, and then those where programs are usually installed. A desktop
// client on macOS or Windows starts its servers with a PATH that lacks those.
func searchFolders() []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	switch runtime.GOOS {
	case "darwin":
		folders = append(folders, "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin")
	case "windows":
		folders = append(folders,
			filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), `C:\Program Files`), "Tesseract-OCR"),
			filepath.Join(os.Getenv("LocalAppData"), "Programs", "Tesseract-OCR"),
			filepath.Join(os.Getenv("UserProfile"), "scoop", "shims"),
			`C:\msys64\ucrt64\bin`)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// comesFrom reports whether path, or what it is a link to, lies in one of folders.
func comesFrom(folders []string, path string) bool {
	target, err := hostpath.Resolve(path)
	parent, parentErr := hostpath.Resolve(filepath.Dir(path))
	return err != nil || parentErr != nil || slices.ContainsFunc(folders, func(folder string) bool {
		return isWithin(folder, path) || isWithin(folder, parent) || isWithin(folder, target)
	})
}

// Run implements program.Runner.
func (p Programs) Run(ctx context.Context, command program.Command) (program.Output, error) {
	spec, err := p.prepare(command)
	if err != nil {
		return program.Output{}, err
	}
	defer spec.removeScratch()

	stdout := cappedBuffer{limit: maxOutputBytes}
	stderr := newOutput(1 << 10)
	end, err := launch(ctx, spec, &stdout, stderr.in)
	stderr.finish()
	switch {
	case ctx.Err() != nil:
		return program.Output{}, ctx.Err()
	case stdout.overflowed: // which also breaks the program's pipe, and so kills it
		return program.Output{}, &program.Failure{Name: command.Program.Name, Reason: "its output was too large"}
	case end.Failure != nil:
		return program.Output{}, &program.Failure{Name: command.Program.Name, Reason: "it could not be started"}
	case err != nil:
		return program.Output{}, err
	case end.ExitCode == nil || *end.ExitCode != 0:
		return program.Output{}, &program.Failure{Name: command.Program.Name, Reason: failureReason(end, stderr)}
	case command.InputName == "":
		return program.Output{Stdout: stdout.data}, nil
	}
	var output program.Output
	err = gob.NewDecoder(bytes.NewReader(stdout.data)).Decode(&output.Files)
	return output, err
}

// prepare returns what the launcher needs to run a command, and makes the command's temporary folder.
func (p Programs) prepare(command program.Command) (launchSpec, error) {
	offLimits, err := p.OffLimits()
	if err != nil {
		return launchSpec{}, err
	}
	if comesFrom(offLimits, command.Program.Path) {
		return launchSpec{}, &program.Failure{Name: command.Program.Name, Reason: "it is gone, or lies in a workspace"}
	}

	spec := launchSpec{
		Program:   command.Program.Path,
		Args:      append([]string{command.Program.Path}, command.Args...),
		Env:       programEnvironment(offLimits),
		Input:     command.Input,
		InputName: command.InputName,
	}
	maps.Copy(spec.Env, command.Env)
	if checkSandboxSupport() == nil {
		spec.Sandbox = programSandbox(command, offLimits)
	}
	spec.Scratch, err = makeProgramScratch()
	spec.Dir = spec.Scratch
	return spec, err
}

// programEnvironment returns the few variables that an outside program gets. PATH is for a wrapper script.
func programEnvironment(offLimits []string) map[string]string {
	folders := slices.DeleteFunc(searchFolders(), func(folder string) bool { return comesFrom(offLimits, folder) })
	env := map[string]string{"PATH": strings.Join(folders, string(os.PathListSeparator))}
	if runtime.GOOS == "windows" {
		env["SYSTEMROOT"] = os.Getenv("SYSTEMROOT")
	}
	return env
}

// makeProgramScratch makes a private folder for one run. On Linux it is in memory, so that the bytes of a
// remote file never reach a disk.
func makeProgramScratch() (string, error) {
	const prefix = "remit-program-"
	if runtime.GOOS == "linux" {
		if folder, err := os.MkdirTemp("/dev/shm", prefix); err == nil {
			return folder, nil
		}
	}
	return os.MkdirTemp("", prefix)
}

// failureReason returns the last line that a failed program printed, or else how it ended.
func failureReason(end report, stderr *Output) string {
	if end.ExitCode == nil {
		return "it was killed by " + cmp.Or(end.Signal, "the system")
	}
	printed, _ := stderr.Text(stderr.keep)
	printed = strings.TrimSpace(printed)
	return cmp.Or(printed[strings.LastIndexByte(printed, '\n')+1:], fmt.Sprint("exit status ", *end.ExitCode))
}

// A cappedBuffer collects a stream, and fails once that passes a limit.
type cappedBuffer struct {
	data       []byte
	limit      int
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.limit {
		b.overflowed = true
		return 0, errors.New("the output is too large")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
