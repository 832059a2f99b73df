// Package scaffold finds templates, renders them to files in memory, and
// proposes those as an ordinary plan. It writes nothing itself.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
)

//go:embed builtin
var builtin embed.FS

// A Library is the built-in templates and the operator's own, which are the
// folders in Dir. One of the operator's replaces a built-in with the same id.
type Library struct{ Dir string }

// A Template is a set of files with placeholders.
type Template struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Builtin     bool           `json:"builtin"`
	Vars        map[string]Var `json:"vars"`
	Problem     string         `json:"problem,omitempty"` // why List could not load it

	sources []source
	derive  func(values map[string]string) error // may be nil
}

// A Var is a variable that a template declares.
type Var struct {
	Required    bool   `json:"required" yaml:"required"`
	Default     string `json:"default,omitempty" yaml:"default"`
	Description string `json:"description,omitempty" yaml:"description"`
}

// A source is one file of a template. src is its path in the template's folder, and dst the path to
// write, which may hold placeholders.
type source struct {
	src, dst, content string
	executable        bool
}

// List returns every template in order of id, a broken one with its Problem.
func (l Library) List() ([]Template, error) {
	ids, own, err := l.ids()
	templates := make([]Template, len(ids))
	for i, id := range ids {
		t, err := l.load(id, own[id])
		if err != nil {
			t = Template{ID: id, Vars: map[string]Var{}, Problem: fault.From(err).Message}
		}
		templates[i] = t
	}
	return templates, err
}

// Find returns the template called id.
func (l Library) Find(id string) (Template, error) {
	ids, own, err := l.ids()
	if err != nil {
		return Template{}, err
	}
	if id == "" {
		return Template{}, fault.New(fault.InvalidArgument,
			"No template was named. Give inline_spec, or one of these as template_id: %.2000s.",
			strings.Join(ids, ", "))
	}
	if !slices.Contains(ids, id) {
		return Template{}, fault.New(fault.InvalidArgument,
			"There is no template %.100q. Use one of: %.2000s.", id, strings.Join(ids, ", "))
	}
	return l.load(id, own[id])
}

// ids returns all the ids, and which are the operator's.
func (l Library) ids() (ids []string, own map[string]bool, err error) {
	entries, err := os.ReadDir(l.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fault.New(fault.ConfigurationError,
			"templates in Remit's home cannot be listed: %v. Make it a folder that Remit can read.", fault.Cause(err))
	}
	own = map[string]bool{}
	for _, entry := range entries {
		_, err := os.Lstat(filepath.Join(l.Dir, entry.Name(), manifestName))
		if err == nil || errors.Is(err, fs.ErrPermission) {
			ids = append(ids, entry.Name())
			own[entry.Name()] = true
		}
	}
	entries, err = builtin.ReadDir("builtin")
	for _, entry := range entries {
		ids = append(ids, entry.Name())
	}
	slices.Sort(ids)
	return slices.Compact(ids), own, err
}

func (l Library) load(id string, own bool) (Template, error) {
	if own {
		return l.loadOwn(id)
	}
	folder, err := fs.Sub(builtin, "builtin/"+id)
	if err != nil {
		return Template{}, err
	}
	t, err := readTemplate(id, folder)
	t.Builtin, t.derive = true, derivations[id]
	return t, err
}

// loadOwn reads through an os.Root at each level, so that no link leads out of it.
func (l Library) loadOwn(id string) (Template, error) {
	root, err := os.OpenRoot(l.Dir)
	if err == nil {
		defer root.Close()
		root, err = root.OpenRoot(id)
	}
	if err != nil {
		return Template{}, fault.New(fault.ConfigurationError,
			"templates/%s cannot be opened: %v. Make it a real folder that Remit can read.", id, fault.Cause(err))
	}
	defer root.Close()
	return readTemplate(id, root.FS())
}

// Adopt copies the templates in another folder, and returns their ids. One whose
// id is taken is left, and named in the error.
func (l Library) Adopt(folder string) (copied []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		from := filepath.Join(folder, entry.Name())
		to := filepath.Join(l.Dir, entry.Name())
		if _, statErr := os.Stat(filepath.Join(from, manifestName)); statErr != nil {
			continue
		}
		if _, statErr := os.Lstat(to); statErr == nil {
			err = errors.Join(err, &fs.PathError{Op: "copy", Path: entry.Name(), Err: fs.ErrExist})
		} else if copyErr := os.CopyFS(to, os.DirFS(from)); copyErr != nil {
			err = errors.Join(err, copyErr, os.RemoveAll(to)) // half a template would take its id
		} else {
			copied = append(copied, entry.Name())
		}
	}
	return copied, err
}
