package policy

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"remit/internal/fault"
	"remit/internal/tree/volume"
)

// File is the configuration of one home, and its pin: the record of the settings that a person
// last trusted. Any number of goroutines and processes may use them at once.
type File struct {
	// OnFirstPin, if set before the first Load, is called when a Load in this
	// process pins a configuration that had no pin.
	OnFirstPin func()

	home  string
	tools Catalog
	last  atomic.Pointer[Loaded]
}

// Loaded is the configuration at one moment, compared with its pin. It is shared
// between calls and must not be modified.
type Loaded struct {
	Policy  *Policy
	Changes []Change             // empty when the configuration is trusted
	Roots   map[string]string    // the pinned, resolved root of each workspace, by id
	Disks   map[string]volume.ID // the pinned disk of each root, by resolved path

	values    values
	rawConfig []byte
	rawPin    []byte
}

// NewFile returns the File in home, which need not exist yet. The configuration may name the given tools.
func NewFile(home string, tools Catalog) *File { return &File{home: home, tools: tools} }

// Path returns the host path of config.yaml.
func (f *File) Path() string { return filepath.Join(f.home, configName) }

// Exists reports whether there is a configuration, be it valid or not.
func (f *File) Exists() bool {
	_, err := os.Lstat(f.Path())
	return !errors.Is(err, fs.ErrNotExist)
}

// Load reads the configuration and its pin, and pins it if it has none. While
// both files keep their bytes it returns the same *Loaded; it trusts no
// modification time. Every failure is a [fault.ConfigurationError].
func (f *File) Load() (*Loaded, error) {
	rawConfig, err := f.readConfig()
	if err != nil {
		return nil, err
	}
	rawPin, err := f.readPinBytes()
	if err != nil {
		return nil, err
	}
	last := f.last.Load()
	if last != nil && rawPin != nil && bytes.Equal(rawConfig, last.rawConfig) && bytes.Equal(rawPin, last.rawPin) {
		return last, nil
	}

	cfg, err := parseConfig(rawConfig, f.home, f.tools)
	if err != nil {
		return nil, err
	}
	if rawPin == nil {
		if rawPin, err = f.pinFirst(cfg.values); err != nil {
			return nil, err
		}
	}
	pinned, err := parsePin(rawPin)
	if err != nil {
		return nil, err
	}

	loaded := &Loaded{
		Policy:    cfg.policy,
		Changes:   pinned.changes(cfg.values),
		Roots:     pinned.Roots,
		Disks:     pinned.Disks,
		values:    cfg.values,
		rawConfig: rawConfig,
		rawPin:    rawPin,
	}
	f.last.Store(loaded)
	return loaded, nil
}

// readConfig returns the bytes of config.yaml. It refuses a file that other users can write to.
func (f *File) readConfig() ([]byte, error) {
	data, info, err := readFile(f.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.ConfigurationError,
			"There is no %s yet. Run `remit init FOLDER` to declare a folder.", configName)
	case err != nil:
		return nil, fileError("read", configName, err)
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.ConfigurationError,
			"%s is not a regular file. Remove it and run `remit init FOLDER`.", configName)
	case othersCanWrite(info.Mode()):
		return nil, fault.New(fault.ConfigurationError,
			"Other users can write to %s. Run `chmod 600` on it.", configName)
	}
	return data, nil
}

// readFile returns a regular file's bytes along with the description of that
// same file. O_NONBLOCK keeps a pipe from hanging it, and spares every tool call
// the system calls with which package os would set that flag and clear it again.
func readFile(path string) ([]byte, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, info, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, info, err
}

// pinFirst pins the values of a configuration that had no pin, unless another process has pinned
// it meanwhile. It returns the bytes of the pin in either case.
func (f *File) pinFirst(v values) (rawPin []byte, err error) {
	first := false
	err = f.withLock(func() error {
		rawPin, err = f.readPinBytes()
		if err != nil || rawPin != nil {
			return err
		}
		if err := f.writePin(pin{Values: v}); err != nil {
			return err
		}
		first = true
		rawPin, err = f.readPinBytes()
		return err
	})
	if first && f.OnFirstPin != nil {
		f.OnFirstPin()
	}
	return rawPin, err
}

// A Root is where a workspace's path leads, and the disk that is there.
type Root struct {
	Path string
	Disk volume.ID
}

// Root returns a workspace's pinned root. What has not been pinned yet is zero.
func (l *Loaded) Root(id string) Root { return Root{Path: l.Roots[id], Disk: l.Disks[l.Roots[id]]} }

// PinRoot records where a workspace's path was found to lead, unless a root is pinned for it
// already. It returns the pinned root, which the caller compares with the one that it found.
func (f *File) PinRoot(id string, found Root) (pinned Root, err error) {
	// Every tool call starts with a Load, and the pin that it read nearly always has the root.
	if last := f.last.Load(); last != nil && last.Root(id).Disk != (volume.ID{}) {
		return last.Root(id), nil
	}
	err = f.withLock(func() error {
		p, err := f.readPin()
		if err != nil {
			return err
		}
		if p.Values == nil {
			return fault.New(fault.ConfigChanged, "%s is missing or damaged. Run `remit trust` in a terminal.", pinName)
		}

		pinned = Root{Path: cmp.Or(p.Roots[id], found.Path)}
		if pinned.Path != found.Path {
			return nil
		}
		pinned.Disk = cmp.Or(p.Disks[found.Path], found.Disk)
		if p.Roots[id] == pinned.Path && p.Disks[pinned.Path] == pinned.Disk {
			return nil
		}
		p.setRoot(id, pinned)
		return f.writePin(p)
	})
	return pinned, err
}

// setRoot pins a workspace's root, and its disk if that is known.
func (p *pin) setRoot(id string, root Root) {
	if p.Roots == nil {
		p.Roots = map[string]string{}
	}
	if p.Disks == nil {
		p.Disks = map[string]volume.ID{}
	}
	p.Roots[id] = root.Path
	if root.Disk != (volume.ID{}) {
		p.Disks[root.Path] = root.Disk
	}
}

// Trust pins the values that a person was shown, so an edit made since then
// still counts as a change. It replaces the pinned roots with roots.
func (f *File) Trust(shown *Loaded, roots map[string]Root) error {
	p := pin{Values: shown.values}
	for id, root := range roots {
		p.setRoot(id, root)
	}
	return f.withLock(func() error { return f.writePin(p) })
}

// RequiresPasskey reports what the pin says of approval.require_passkey, whatever the file says
// now. known is false if the pin is damaged.
func (f *File) RequiresPasskey() (required, known bool, err error) {
	return f.pinnedBool("approval.require_passkey")
}

// OpensBrowser reports what the pin says of approval.open_browser, whatever the file says now. A pin that
// is damaged or cannot be read says no.
func (f *File) OpensBrowser() bool {
	on, _, _ := f.pinnedBool("approval.open_browser")
	return on
}

// ApprovesInClient is OpensBrowser for approval.in_client.
func (f *File) ApprovesInClient() bool {
	on, _, _ := f.pinnedBool("approval.in_client")
	return on
}

// pinnedBool reports whether the pin has a key as true. known is false if the pin is damaged.
func (f *File) pinnedBool(key string) (on, known bool, err error) {
	_, _ = f.Load() // it pins a configuration that has no pin; an invalid one leaves the pin as it is
	p, err := f.readPin()
	return strings.EqualFold(p.Values[key].Text, "true"), !p.damaged, err
}
