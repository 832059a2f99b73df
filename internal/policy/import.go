package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An Import is settings from elsewhere, to join a configuration.
type Import struct {
	Workspaces     []ImportedWorkspace
	Tasks          map[string]ImportedTask
	Deny, Toolsets []string
	Settings       map[string]string // by section and key, as in limits.page_bytes
}

// An ImportedWorkspace has the keys of one in the file.
type ImportedWorkspace struct {
	ID          string   `yaml:"-"`
	Path        string   `yaml:"path,omitempty"`
	Drive       string   `yaml:"drive,omitempty"`
	Description string   `yaml:"description,omitempty"`
	Writes      Writes   `yaml:"writes"`
	Exclude     []string `yaml:"exclude,omitempty,flow"`
	Tools       []string `yaml:"tools,flow"` // none allows nothing
	Ops         []string `yaml:"ops,omitempty,flow"`
	Tasks       []string `yaml:"tasks,omitempty,flow"`
}

// An ImportedTask has the keys of one in the file.
type ImportedTask struct {
	Command     []string          `yaml:"command,flow"`
	Description string            `yaml:"description,omitempty"`
	Cwd         string            `yaml:"cwd,omitempty"`
	Timeout     string            `yaml:"timeout,omitempty"`
	Env         map[string]string `yaml:"env,omitempty"`
}

// Import prepares to add to the configuration, or to write a first one. What is
// there already stays, and the Addition's Notes say where that mattered.
func (f *File) Import(imports []Import) (*Addition, error) {
	m := &merger{}
	addition, err := f.amend(func(c *config) ([]Workspace, error) {
		m.top, m.known = c.doc.Content[0], slices.Clone(c.policy.Workspaces)
		for _, imported := range imports {
			if err := m.merge(imported); err != nil {
				return nil, err
			}
		}
		return m.known[len(c.policy.Workspaces):], nil
	})
	if err == nil {
		addition.Notes = m.notes
	}
	return addition, err
}

type merger struct {
	top   *yaml.Node
	known []Workspace
	notes []string
}

func (m *merger) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *merger) merge(imported Import) error {
	shared := len(m.known) > 0
	tasks := map[string]string{} // by the name that it had
	for _, id := range slices.Sorted(maps.Keys(imported.Tasks)) {
		var err error
		if tasks[id], err = m.task(id, imported.Tasks[id]); err != nil {
			return err
		}
	}
	for _, w := range imported.Workspaces {
		for i, id := range w.Tasks {
			w.Tasks[i] = tasks[id]
		}
		if err := m.workspace(w); err != nil {
			return err
		}
	}
	m.extend("deny", nil, imported.Deny)
	m.extend("toolsets", []string{"default"}, imported.Toolsets)
	for _, key := range slices.Sorted(maps.Keys(imported.Settings)) {
		group, name, _ := strings.Cut(key, ".")
		if node, value := member(section(m.top, group), name), imported.Settings[key]; node.Kind == 0 {
			if setText(node, value).Tag = ""; shared && group != "google" {
				m.note("%s becomes %s for every workspace, not only the imported ones.", key, value)
			}
		} else if node.Value != value {
			m.note("%s stays %s, where the old configuration had %s.", key, node.Value, value)
		}
	}
	return nil
}

// task returns the name that a task has in the end. An equal one is not added twice.
func (m *merger) task(id string, task ImportedTask) (string, error) {
	var wanted yaml.Node
	if err := wanted.Encode(task); err != nil {
		return "", err
	}
	base := usableID(id)
	for n := 1; ; n++ {
		name := numbered(base, n)
		if node := member(section(m.top, "tasks"), name); node.Kind == 0 {
			*node = wanted
		} else if !sameValue(node, &wanted) {
			continue
		}
		if name != id {
			m.note("The task %q is called %s here.", id, name)
		}
		return name, nil
	}
}

func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

func usableID(id string) string {
	if idPattern.MatchString(id) {
		return id
	}
	return folderID(id)
}

func (m *merger) workspace(imported ImportedWorkspace) error {
	w := Workspace{ID: unusedID(usableID(imported.ID), m.known), Kind: Local, Path: imported.Path, Drive: imported.Drive}
	if w.Drive != "" {
		w.Kind = Drive
	}
	if i := slices.IndexFunc(m.known, w.sameSource); i >= 0 {
		m.note("The workspace %q was left out, with its tools, tasks and exclusions: its folder is declared already, as %s.", imported.ID, m.known[i].ID)
		return nil
	}
	if w.ID != imported.ID {
		m.note("The workspace %q is called %s here.", imported.ID, w.ID)
	}
	m.known = append(m.known, w)
	return member(section(m.top, "workspaces"), w.ID).Encode(imported)
}

// extend adds to a top-level list, which if it is absent stands for usual.
func (m *merger) extend(key string, usual, more []string) {
	if len(more) == 0 {
		return
	}
	list := member(m.top, key)
	if list.Kind == yaml.AliasNode {
		*list = yaml.Node{Kind: yaml.SequenceNode, Content: slices.Clone(list.Alias.Content)}
	} else if list.Kind != yaml.SequenceNode {
		*list, more = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}, slices.Concat(usual, more)
	}
	for _, item := range more {
		if !slices.ContainsFunc(list.Content, func(had *yaml.Node) bool { return had.Value == item }) {
			list.Content = append(list.Content, setText(&yaml.Node{}, item))
		}
	}
}
