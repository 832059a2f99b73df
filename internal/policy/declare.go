package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"remit/internal/fault"
)

// Declaration is what a person asks `init` or `add` to serve.
type Declaration struct {
	Dirs   []string
	Drive  string   // an id or URL
	Sheets []string // ids or URLs, or "all"
	Writes Writes   // WritesReview if empty
	Route  string   // if empty, the configured route or else DefaultRoute

	// OpenBrowser is set for a server that a bundle started. A first configuration then has approval.open_browser.
	OpenBrowser bool
	// Bundle gives the new workspaces `bundle: true`.
	Bundle bool
}

// workspaces checks the declaration, and returns its workspaces with ids that no existing one has.
func (d Declaration) workspaces(existing []Workspace) ([]Workspace, error) {
	writes := cmp.Or(d.Writes, WritesReview)
	if !slices.Contains(writeModes, string(writes)) {
		return nil, fault.New(fault.InvalidArgument, "There is no write mode %q. Choose off, review or auto.", writes)
	}
	if d.Route != "" && !slices.Contains(routes, d.Route) {
		return nil, fault.New(fault.InvalidArgument, "There is no route %q. Choose mcp or rest.", d.Route)
	}

	wanted, err := d.sources()
	if err != nil {
		return nil, err
	}
	var added []Workspace
	for _, w := range wanted {
		if i := slices.IndexFunc(existing, w.sameSource); i >= 0 {
			return nil, fault.New(fault.InvalidArgument,
				"%q is already declared, in the workspace %q. Edit %s to change its rules.",
				cmp.Or(w.Path, w.Drive, strings.Join(w.Sheets, ",")), existing[i].ID, configName)
		}
		if !slices.ContainsFunc(added, w.sameSource) {
			w.ID = unusedID(w.ID, slices.Concat(existing, added))
			w.Writes = writes
			added = append(added, w)
		}
	}
	return added, nil
}

// sources returns a workspace for each folder that is declared, and one for all the spreadsheets.
// Their ids are only suggestions, and may clash.
func (d Declaration) sources() ([]Workspace, error) {
	var sources []Workspace
	for _, dir := range d.Dirs {
		path, err := existingFolder(dir)
		if err != nil {
			return nil, err
		}
		sources = append(sources, Workspace{ID: folderID(filepath.Base(path)), Kind: Local, Path: path})
	}

	if d.Drive != "" {
		id, ok := GoogleID(d.Drive)
		if !ok {
			return nil, fault.New(fault.InvalidArgument, "%q is not a Drive folder. Give its id or URL.", d.Drive)
		}
		sources = append(sources, Workspace{ID: "drive", Kind: Drive, Drive: id})
	}

	var sheets []string
	for _, sheet := range d.Sheets {
		id, ok := GoogleID(sheet)
		if !ok {
			return nil, fault.New(fault.InvalidArgument, "%q is not a spreadsheet. Give its id or URL, or all.", sheet)
		}
		sheets = append(sheets, id)
	}
	if sheets != nil {
		sources = append(sources, Workspace{ID: "sheets", Kind: Sheets, Sheets: sheets})
	}
	return sources, nil
}

// existingFolder returns the absolute path of dir, which must be a folder that YAML can name.
func existingFolder(dir string) (string, error) {
	path, err := ExpandPath(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); dir == "" || err != nil || !info.IsDir() {
		return "", fault.New(fault.InvalidArgument,
			"%q is not a folder that Remit can reach. Check the path, or create the folder first.", dir)
	}
	if !utf8.ValidString(path) {
		return "", fault.New(fault.InvalidArgument,
			"The path %q is not UTF-8, so %s cannot hold it. Rename the folder.", path, configName)
	}
	return path, nil
}

// sameSource reports whether two workspaces serve the same folder, under any
// spelling, or share a spreadsheet.
func (w Workspace) sameSource(other Workspace) bool {
	switch {
	case w.Kind != other.Kind:
		return false
	case w.Kind == Drive:
		return w.Drive == other.Drive
	case w.Kind == Sheets:
		return slices.ContainsFunc(w.Sheets, func(id string) bool { return slices.Contains(other.Sheets, id) })
	}
	return w.IsFolder(other.Path)
}

// IsFolder reports whether w is the local folder at path, under any spelling.
func (w Workspace) IsFolder(path string) bool { return w.Kind == Local && sameFolder(w.Path, path) }

// sameFolder reports whether two paths are equal, or lead to one folder.
func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// folderID makes a workspace id from a folder's name: its words, in lower case, joined by hyphens.
func folderID(name string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(name)), func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
	// Combining marks were kept above as parts of letters. Those of a removed emoji form words of
	// their own, which are dropped here.
	words = slices.DeleteFunc(words, func(word string) bool { return !idPattern.MatchString(word) })
	return cmp.Or(strings.Join(words, "-"), "folder")
}

// unusedID returns base, with a number added if a workspace has that id in any letter case.
func unusedID(base string, taken []Workspace) string {
	for n := 1; ; n++ {
		id := numbered(base, n)
		if !slices.ContainsFunc(taken, func(w Workspace) bool { return strings.EqualFold(w.ID, id) }) {
			return id
		}
	}
}

// numbered returns the nth choice of a name: base, base-2, base-3 and so on.
func numbered(base string, n int) string {
	if n == 1 {
		return base
	}
	return base + "-" + strconv.Itoa(n)
}

// GWSDir returns the folder in which gws keeps its credentials.
func GWSDir() (string, error) {
	return ExpandPath(cmp.Or(os.Getenv("GOOGLE_WORKSPACE_CLI_CONFIG_DIR"), "~/.config/gws"))
}

// DefaultRoute returns the route to Google for a declaration that names none,
// and the reason as a clause to show the person.
func DefaultRoute() (route, reason string) {
	found := os.Getenv("GOOGLE_WORKSPACE_CLI_TOKEN") != "" ||
		os.Getenv("GOOGLE_WORKSPACE_CLI_CREDENTIALS_FILE") != ""
	if dir, err := GWSDir(); !found && err == nil {
		_, err := os.Stat(filepath.Join(dir, "credentials.json"))
		found = err == nil
	}
	if found {
		return "rest", "gws credentials were found, and only the REST APIs accept them"
	}
	return "mcp", "no gws credentials were found"
}

// Empty reports whether d names no workspace.
func (d Declaration) Empty() bool { return len(d.Dirs) == 0 && d.Drive == "" && len(d.Sheets) == 0 }
