package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An Import is settings that were read from another program's configuration, to be added to Remit's.
type Import struct {
	Workspaces     []ImportedWorkspace
	Tasks          map[string]ImportedTask
	Deny, Toolsets []string
	Settings       map[string]string // by section and key, as in limits.page_bytes
}

// An ImportedWorkspace is a workspace to add, in the form in which config.yaml holds it.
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

// An ImportedTask is a task to add, in the form in which config.yaml holds it.
type ImportedTask struct {
	Command     []string          `yaml:"command,flow"`
	Description string            `yaml:"description,omitempty"`
	Cwd         string            `yaml:"cwd,omitempty"`
	Timeout     string            `yaml:"timeout,omitempty"`
	Env         map[string]string `yaml:"env,omitempty"`
}

// Import prepares to add to the configuration, or to write a first one. What is
// there already stays, and the Edit's Notes say where that mattered.
func (f *File) Import(imports []Import) (*Edit, error) {
	m := &merger{}
	addition, err := f.amend(func(c *config) ([]Workspace, error) {
		m.top = c.doc.Content[0]
		m.known = slices.Clone(c.policy.Workspaces)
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

// A merger adds imports to a configuration's document.
type merger struct {
	top   *yaml.Node  // the document's top-level mapping
	known []Workspace // those that were there, followed by those that have been added
	notes []string    // for the person
}

func (m *merger) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *merger) merge(imported Import) error {
	hadWorkspaces := len(m.known) > 0
	tasks := map[string]string{} // each task's new name, by its old one
	for _, id := range slices.Sorted(maps.Keys(imported.Tasks)) {
		var err error
		if tasks[id], err = m.addTask(id, imported.Tasks[id]); err != nil {
			return err
		}
	}
	for _, w := range imported.Workspaces {
		for i, id := range w.Tasks {
			w.Tasks[i] = tasks[id]
		}
		if err := m.addWorkspace(w); err != nil {
			return err
		}
	}
	m.extendList("deny", nil, imported.Deny)
	m.extendList("toolsets", []string{"default"}, imported.Toolsets)
	for _, key := range slices.Sorted(maps.Keys(imported.Settings)) {
		m.addSetting(key, imported.Settings[key], hadWorkspaces)
	}
	return nil
}

// addSetting sets a key such as limits.page_bytes, unless the configuration has a value for it.
// hadWorkspaces says that there are workspaces from before this import, which it affects too.
func (m *merger) addSetting(key, value string, hadWorkspaces bool) {
	group, name, _ := strings.Cut(key, ".")
	node := member(section(m.top, group), name)
	if !isNew(node) {
		if node.Value != value {
			m.note("%s stays %s, where the old configuration had %s.", key, node.Value, value)
		}
		return
	}
	setText(node, value)
	node.Tag = "" // so that a number is written without quotes
	if hadWorkspaces && group != "google" {
		m.note("%s becomes %s for every workspace, not only the imported ones.", key, value)
	}
}

// isNew reports whether member has only just added a node, which has no value yet.
func isNew(node *yaml.Node) bool { return node.Kind == 0 }

// addTask adds a task, and returns its name, which is numbered if a different task has it. An
// equal task is not added twice.
func (m *merger) addTask(id string, task ImportedTask) (string, error) {
	var wanted yaml.Node
	if err := wanted.Encode(task); err != nil {
		return "", err
	}
	base := usableID(id)
	for n := 1; ; n++ {
		name := numbered(base, n)
		node := member(section(m.top, "tasks"), name)
		if isNew(node) {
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

// usableID returns id if it is a valid one, and otherwise a valid one made from its words.
func usableID(id string) string {
	if idPattern.MatchString(id) {
		return id
	}
	return folderID(id)
}

// addWorkspace adds a workspace under an unused id, unless its folder is declared already.
func (m *merger) addWorkspace(imported ImportedWorkspace) error {
	w := Workspace{
		ID:    unusedID(usableID(imported.ID), m.known),
		Kind:  Local,
		Path:  imported.Path,
		Drive: imported.Drive,
	}
	if w.Drive != "" {
		w.Kind = Drive
	}
	if i := slices.IndexFunc(m.known, w.sameSource); i >= 0 {
		m.note("The workspace %q was left out, with its tools, tasks and exclusions: "+
			"its folder is declared already, as %s.", imported.ID, m.known[i].ID)
		return nil
	}
	if w.ID != imported.ID {
		m.note("The workspace %q is called %s here.", imported.ID, w.ID)
	}
	m.known = append(m.known, w)
	return member(section(m.top, "workspaces"), w.ID).Encode(imported)
}

// extendList adds the items of more that a top-level list lacks. A list that is absent starts
// with defaults, since that is what its absence meant.
func (m *merger) extendList(key string, defaults, more []string) {
	if len(more) == 0 {
		return
	}
	list := member(m.top, key)
	if list.Kind == yaml.AliasNode {
		*list = yaml.Node{Kind: yaml.SequenceNode, Content: slices.Clone(list.Alias.Content)}
	} else if list.Kind != yaml.SequenceNode {
		*list = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		more = slices.Concat(defaults, more)
	}
	for _, item := range more {
		if !slices.ContainsFunc(list.Content, func(had *yaml.Node) bool { return had.Value == item }) {
			list.Content = append(list.Content, setText(&yaml.Node{}, item))
		}
	}
}
