package policy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"remit/internal/durable"
	"remit/internal/fault"
)

// The files that this package keeps in the home.
const (
	configName = "config.yaml"
	pinName    = "pin.json"
	bundleName = "bundle.json"
	lockName   = "config.lock"
)

// DefaultHome returns the absolute path of Remit's private folder: REMIT_HOME,
// or else "remit" in the user's configuration folder, or on Windows ".remit" in their profile.
func DefaultHome() (string, error) {
	if home := os.Getenv("REMIT_HOME"); home != "" {
		return ExpandPath(home)
	}
	home, err := usualHome()
	if err != nil {
		return "", fault.New(fault.ConfigurationError,
			"Remit has nowhere to keep its files: %v. Set REMIT_HOME to a private folder.", err)
	}
	return filepath.Abs(home)
}

// ExpandPath returns path clean and absolute, with a leading "~" replaced by the
// user's home folder. It resolves no links.
func ExpandPath(path string) (string, error) {
	if !startsAtHome(path) {
		return filepath.Abs(path)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.InvalidArgument,
			"There is no home folder for ~ to stand for: %v. Write the full path.", err)
	}
	return filepath.Abs(filepath.Join(home, path[1:]))
}

func startsAtHome(path string) bool {
	rest, ok := strings.CutPrefix(path, "~")
	return ok && (rest == "" || os.IsPathSeparator(rest[0]))
}

// withLock runs update while no other goroutine or process changes the files.
func (f *File) withLock(update func() error) error {
	if err := os.MkdirAll(f.home, 0o700); err != nil {
		return fileError("create", "its home", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(f.home, lockName), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fileError("lock", lockName, err)
	}
	return errors.Join(update(), lock.Unlock())
}

// write replaces one of the home's files, atomically and durably.
func (f *File) write(name string, data []byte) error {
	if err := durable.Replace(filepath.Join(f.home, name), data, 0o600); err != nil {
		return fileError("write", name, err)
	}
	return nil
}

// fileError describes a failure to use one of the home's files. It leaves the host path out,
// since the message may reach the model.
func fileError(verb, name string, err error) error {
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	return fault.New(fault.ConfigurationError,
		"Remit cannot %s %s: %v. Run `remit doctor` to check its home.", verb, name, fault.Cause(err))
}
