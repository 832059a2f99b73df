package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"remit/internal/durable"
)

// ErrManualEdit means that Remit cannot safely edit this client's settings file, and cannot use the
// client's own command instead.
var ErrManualEdit = errors.New("it must be done by hand")

// A Result says what was done. The zero Result means that no change was needed.
type Result struct {
	Changed bool
	Backup  string // the path of a copy of the file as it was, if there was a file
}

// Install makes the client start Remit as e says, and keeps any arguments of an earlier entry. After
// a failure the file is unchanged, unless the client's own command failed: then Result names the backup.
func (c Client) Install(ctx context.Context, e Entry) (Result, error) {
	e.Type = c.entryType
	return c.setEntry(ctx, &e)
}

// Uninstall takes Remit out of the client's settings.
func (c Client) Uninstall(ctx context.Context) (Result, error) { return c.setEntry(ctx, nil) }

// Local reports whether the entry runs a program directly, as `remit serve` is run.
func (e *Entry) Local() bool { return e.Command != "" && (len(e.Args) == 0 || e.Args[0] == "serve") }

// matches reports whether an entry has wanted's command, arguments and variables. A nil entry
// matches only nil.
func (e *Entry) matches(wanted *Entry) bool {
	if e == nil || wanted == nil {
		return e == wanted
	}
	for variable, value := range wanted.Env {
		if e.Env[variable] != value {
			return false
		}
	}
	return e.Command == wanted.Command && slices.Equal(e.Args, wanted.Args)
}

// setEntry makes Remit's entry match wanted, or removes it if wanted is nil. It uses the client's
// own command where it can, and otherwise edits the file.
func (c Client) setEntry(ctx context.Context, wanted *Entry) (result Result, err error) {
	s, err := c.read()
	if err != nil {
		return result, err
	}
	existing, err := c.entryIn(s.text)
	if err != nil {
		return result, fmt.Errorf("it cannot be parsed (%w)", err)
	}

	updating := existing != nil && wanted != nil
	if updating && !existing.Local() {
		return result, errors.New("its entry called remit does not start Remit on this machine, so it is left as it is")
	}
	if updating && len(existing.Args) > 0 {
		wanted.Args = existing.Args
	}
	if existing.matches(wanted) {
		return result, nil
	}

	// The client's command can only replace an entry whole, which would drop the entry's other keys.
	_, lookErr := exec.LookPath(c.program)
	byCommand := lookErr == nil && !updating
	var text []byte
	switch {
	case byCommand:
	case !c.editable(s):
		return result, ErrManualEdit
	default:
		if text, err = c.edited(s, wanted); err != nil {
			return result, err
		}
		if now, err := c.entryIn(text); err != nil || !now.matches(wanted) {
			return result, fmt.Errorf("its %q is repeated, or is not an object", c.serversKey)
		}
	}

	if result.Backup, err = c.backUp(s); err != nil {
		return result, err
	}
	if byCommand {
		err = c.runProgram(ctx, wanted)
	} else if err = os.MkdirAll(filepath.Dir(c.Path), 0o700); err == nil {
		err = durable.Replace(c.Path, text, s.mode)
	}
	result.Changed = err == nil
	return result, err
}

// backUp copies the settings file to a new name, and returns that. The copy is private, because
// settings hold tokens.
func (c Client) backUp(s settings) (string, error) {
	if s.raw == nil {
		return "", nil
	}
	backup := c.Path + ".remit-" + time.Now().Format("20060102-150405.000") + ".bak"
	return backup, durable.Replace(backup, s.raw, 0o600)
}

// runProgram has the client's own command add the entry, or remove it if wanted is nil.
func (c Client) runProgram(ctx context.Context, wanted *Entry) error {
	args := c.removeArgs
	if wanted != nil {
		var env []string
		for _, variable := range slices.Sorted(maps.Keys(wanted.Env)) {
			env = append(env, "--env", variable+"="+wanted.Env[variable])
		}
		args = c.addArgs(*wanted, env)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if output, err := exec.CommandContext(ctx, c.program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("`%s %s` failed (%w): %.500s",
			c.program, strings.Join(args[:2], " "), err, strings.TrimSpace(string(output)))
	}
	return nil
}
