// Package settingswords puts a change to the configuration into plain words, which a person reads on the review page
// before they agree to it.
package settingswords

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"remit/internal/doctor"
	"remit/internal/policy"
	"remit/internal/settings"
)

// A Group is the changes to one workspace, task or section of the configuration, in plain words.
type Group struct {
	Title   string
	Warning string // that the workspace's new place is very wide
	Rows    []Row
}

// A Row is the change of one setting. Was or Now is "" where the setting is absent and has no default.
type Row struct {
	Label, Was, Now string
	Warning         string // why the new value deserves a second look
	NewPlace        string // the path of a local folder that the setting would put within reach
	Removed         bool   // its whole workspace or task is gone
}

// A wording says how to put one setting to a person.
type wording struct {
	label  string
	values map[string]string // by value in lower case; "" is the setting's absence
	// warning is shown if the setting becomes risky, or on any change if that is "".
	warning, risky string
}

var (
	onOrOff     = map[string]string{"": "Off", "false": "Off", "true": "On"}
	writesWords = map[string]string{
		"":       "Read only",
		"off":    "Read only",
		"review": "Read, and make changes that you approve",
		"auto":   "Read, and make most changes without asking",
	}
	denyWording = wording{
		label:   "Hidden from your assistant",
		warning: "Check that nothing private comes into view. A name that starts with ! is no longer hidden.",
	}
)

// Writes says what a write mode lets an assistant do.
func Writes(mode policy.Writes) string { return writesWords[string(mode)] }

// wordings has the settings by key, with the name of a workspace or task left out. Any other is shown by its key.
var wordings = map[string]wording{
	"workspaces.path":   {label: placeLabel},
	"workspaces.drive":  {label: "Folder in Google Drive"},
	"workspaces.sheets": {label: "Google spreadsheets"},
	"workspaces.imap": {
		label:   "Mail account",
		warning: "Mail can hold sign-in codes and links that reset passwords. A deny rule can hide their senders.",
	},
	"workspaces.account": {
		label:  "Google account",
		values: map[string]string{"": policy.AccountLabel(policy.DefaultAccount)},
	},
	"workspaces.resource_key": {label: "Resource key of its link"},
	"workspaces.writes": {
		label:   "Your assistant may",
		values:  writesWords,
		risky:   "auto",
		warning: "Your assistant could change files here without your approval.",
	},
	"workspaces.bundle": {
		label:  "In Claude Desktop",
		values: map[string]string{"": bundleOff, "false": bundleOff, "true": "Always available"},
	},
	"workspaces.description": {label: "Described to your assistant as"},
	"workspaces.deny":        denyWording,
	"workspaces.exclude":     {label: "Skipped by searches"},
	"workspaces.tools":       {label: "Tools allowed", values: map[string]string{"": "All"}},
	"workspaces.ops":         {label: "Kinds of change allowed", values: map[string]string{"": "The usual ones"}},
	"workspaces.tasks":       {label: "Programs that your assistant may run"},
	"tasks.command": {
		label:   "Runs",
		warning: "Where this is allowed, your assistant can run it on your computer without asking.",
	},
	"tasks.cwd":             {label: "Runs in"},
	"tasks.timeout":         {label: "Is stopped after"},
	"tasks.description":     {label: "Described to your assistant as"},
	"tasks.sandbox":         {label: "Confined to its folder", values: map[string]string{"{}": "Yes"}},
	"tasks.sandbox.read":    {label: "May also read"},
	"tasks.sandbox.write":   {label: "May also change"},
	"tasks.sandbox.network": {label: "Use of the network when confined", values: onOrOff},
	"approval.ttl":          {label: "An approval lasts for"},
	"approval.require_passkey": {
		label:   "Require a passkey",
		values:  onOrOff,
		risky:   "false",
		warning: "A program that can use a terminal on this computer could approve plans.",
	},
	"approval.open_browser": {
		label:   "Open my browser when a plan is waiting",
		values:  onOrOff,
		risky:   "false",
		warning: "Unless you have a passkey, you would need a terminal to sign in here again.",
	},
	"approval.in_client": {
		label:   "Approve in the chat",
		values:  onOrOff,
		risky:   "true",
		warning: "Remit would rely on the chat app to tell your click from your assistant’s.",
	},
	"organizer.engine": {
		label:   "Files are sorted by",
		values:  map[string]string{"": "Remit’s own rules", "rules": "Remit’s own rules", "claude": "Claude"},
		risky:   "claude",
		warning: "The names of files, and parts of their text, would be sent to Anthropic.",
	},
	"mlflow.uri": {label: "Snapshots are sent to", warning: "Check that you know this address."},
	"google.route": {
		label:   "Reached through",
		values:  map[string]string{"mcp": "Google’s MCP servers (mcp)", "rest": "Google’s REST APIs (rest)"},
		risky:   "rest",
		warning: doctor.RESTWarning,
	},
	"google.client_file": {label: "File of the OAuth client"},
	"google.endpoint": {
		label:   "Stand-in for Google",
		warning: "A program at this address on your computer would be given your sign-in to Google.",
	},
	"ocr.languages": {label: "Languages of scans"},
	"deny":          denyWording,
	"toolsets":      {label: "Groups of tools on offer"},
	"version":       {label: "Format of the settings file"},
	"pin.json": {
		label:   "Remit’s record of what you trusted",
		warning: "Remit cannot tell what has changed, so every setting is listed. Read them all.",
	},
}

const (
	placeLabel = "Place"
	bundleOff  = "Available if Remit’s extension settings name it"
)

// sectionTitles has the headings of the configuration's other sections.
var sectionTitles = map[string]string{
	"approval":  "Approving",
	"organizer": "Sorting files",
	"google":    "Google",
	"limits":    "Limits",
}

// namedKey matches the key of a setting of a workspace or a task, whose name is quoted if it has a dot.
var namedKey = regexp.MustCompile(`^(workspaces|tasks)\.("[^"]*"|[^."]*)\.(.*)$`)

// Groups puts every difference of a change into words.
func Groups(change *settings.Change) (groups []Group) {
	add := func(title string, row Row) {
		i := slices.IndexFunc(groups, func(group Group) bool { return group.Title == title })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Title: title})
		}
		group := &groups[i]
		group.Warning = cmp.Or(group.Warning, settings.WideWarning(row.NewPlace))
		if row.Label == placeLabel { // it comes first, since it says which workspace is meant
			group.Rows = slices.Insert(group.Rows, 0, row)
		} else {
			group.Rows = append(group.Rows, row)
		}
	}
	for _, value := range change.Values {
		add(wordValue(change, value))
	}
	for _, root := range change.Roots {
		row := Row{Label: "Its place leads to", Was: root.Was, Now: root.Now, NewPlace: root.Now}
		row.Warning = "This is not the folder that you chose. Trust it only if you moved the folder yourself."
		if root.Disk {
			row = Row{Label: "Its disk", Was: root.Was, Now: root.Now}
			row.Warning = "If its usual disk is only unplugged, do not trust this. Plug the disk in."
		}
		add("Folder “"+root.Workspace+"”", row)
	}
	return groups
}

// wordValue returns the row of one changed value, and the title of its group.
func wordValue(change *settings.Change, value policy.Change) (title string, row Row) {
	if account := accountKey.FindStringSubmatch(value.Key); account != nil {
		return wordAccountValue(change, account[1], account[2], value)
	}
	if value.Key == "google.scopes" {
		return sectionTitles["google"], scopesRow(value)
	}
	parts := namedKey.FindStringSubmatch(value.Key)
	if parts == nil {
		section, key, _ := strings.Cut(value.Key, ".")
		if title, known := sectionTitles[section]; known {
			return title, wordings[value.Key].row(key, value)
		}
		return "General", wordings[value.Key].row(value.Key, value)
	}

	section, name, key := parts[1], strings.Trim(parts[2], `"`), parts[3]
	row = wordings[section+"."+key].row(key, value)
	removed := Row{Label: row.Label, Was: row.Was, Removed: true}
	if section == "tasks" {
		if _, kept := change.Policy.Tasks[name]; !kept {
			return "No longer listed: program “" + name + "”", removed
		}
		return "Program “" + name + "”", row
	}

	declaresIt := func(other policy.Change) bool {
		source, isOwn := strings.CutPrefix(other.Key, section+"."+parts[2]+".")
		return isOwn && other.Was == "" && slices.Contains([]string{"path", "drive", "sheets", "imap"}, source)
	}
	declared, err := change.Policy.Workspace(name)
	if err != nil {
		return "No longer listed: folder “" + name + "”", removed
	}
	if key == "path" {
		row.NewPlace = declared.Path
	}
	added, kept := "New folder", "Folder"
	if declared.Kind == policy.Mail {
		added, kept = "New mail account", "Mail account"
	}
	if slices.ContainsFunc(change.Values, declaresIt) {
		if value.Was == "" {
			row.Was = "" // it had no default either
		}
		return added + " “" + name + "”", row
	}
	return kept + " “" + name + "”", row
}

// row words the change of a setting. key is its label if the wording has none.
func (w wording) row(key string, value policy.Change) Row {
	row := Row{
		Label: cmp.Or(w.label, strings.ReplaceAll(key, "_", " ")),
		Was:   w.word(value.Was),
		Now:   w.word(value.Now),
	}
	if w.risky == "" || w.word(w.risky) == row.Now {
		row.Warning = w.warning
	}
	if row.Was == row.Now { // only the way in which it is written has changed
		return Row{Label: row.Label, Now: row.Now + " (as before)"}
	}
	return row
}

// word returns a value as a person reads it.
func (w wording) word(value string) string {
	if known, found := w.values[strings.ToLower(value)]; found {
		return known
	}
	if items, isList := strings.CutPrefix(value, "["); isList && strings.HasSuffix(items, "]") {
		return cmp.Or(strings.TrimSuffix(items, "]"), "None")
	}
	return value
}
