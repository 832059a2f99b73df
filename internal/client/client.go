// Package client knows where MCP clients keep their lists of servers, and adds
// Remit to one or takes it out. It changes no other setting.
package client

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"remit/internal/fault"
)

// serverName is the name of Remit's entry in a client's list of servers.
const serverName = "remit"

// An Entry says how a client starts Remit.
type Entry struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty,inline"`
}

// EntryFor returns how a client starts this binary on the home at homeDir. Clients pass on
// little of their environment, so a home that a variable chose is spelled out.
func EntryFor(homeDir string) (Entry, error) {
	program, err := os.Executable()
	entry := Entry{Command: program, Args: []string{"serve"}}
	if os.Getenv("REMIT_HOME") != "" || os.Getenv("XDG_CONFIG_HOME") != "" {
		entry.Env = map[string]string{"REMIT_HOME": homeDir}
	}
	return entry, err
}

// A Client is one program that can run Remit.
type Client struct {
	ID, Title  string
	Path       string // its settings file, or "" if that has no known place on this system
	Note       string // what else a person must know or do once Remit is registered, if anything
	serversKey string // the key in that file under which servers are listed
	entryType  string // the Entry.Type that it requires, if any
	program    string // its own command, if it has one that can both add and remove a server
	// addArgs returns that command's arguments for adding an entry, given the entry's --env flags.
	addArgs    func(e Entry, env []string) []string
	removeArgs []string
}

// All returns the clients as they would be installed for this user.
func All() []Client {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	under := func(base string, names ...string) string {
		if base == "" {
			return ""
		}
		return filepath.Join(append([]string{base}, names...)...)
	}
	return []Client{
		claudeDesktop(runtime.GOOS, config, os.Getenv("LOCALAPPDATA")),
		{
			ID:         "claude-code",
			Title:      "Claude Code",
			serversKey: "mcpServers",
			Path:       under(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
			Note:       "Claude Code needs you to trust the folder that you start it in. Accept when it asks.",
			program:    "claude",
			removeArgs: []string{"mcp", "remove", serverName, "--scope", "user"},
			addArgs: func(e Entry, env []string) []string {
				add := []string{"mcp", "add", serverName, "--scope", "user"}
				return slices.Concat(add, env, []string{"--", e.Command}, e.Args)
			},
		},
		{ID: "cursor", Title: "Cursor", serversKey: "mcpServers", Path: under(home, ".cursor", "mcp.json")},
		{
			ID:         "vscode",
			Title:      "VS Code",
			serversKey: "servers",
			entryType:  "stdio",
			Path:       under(config, "Code", "User", "mcp.json"),
		},
		{
			ID:         "codex",
			Title:      "Codex",
			serversKey: "mcp_servers",
			Path:       under(cmp.Or(os.Getenv("CODEX_HOME"), under(home, ".codex")), "config.toml"),
			program:    "codex",
			removeArgs: []string{"mcp", "remove", serverName},
			addArgs: func(e Entry, env []string) []string {
				return slices.Concat([]string{"mcp", "add", serverName}, env, []string{"--", e.Command}, e.Args)
			},
		},
		{
			ID:         "gemini",
			Title:      "Gemini CLI",
			serversKey: "mcpServers",
			Path:       under(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"),
			Note:       "Gemini CLI starts Remit only in a folder that you trust. Trust the folder when it asks.",
			program:    "gemini",
			removeArgs: []string{"mcp", "remove", "--scope", "user", serverName},
			addArgs: func(e Entry, env []string) []string {
				add := []string{"mcp", "add", "--scope", "user"}
				return slices.Concat(add, env, []string{serverName, e.Command}, e.Args)
			},
		},
	}
}

// IDs returns the names that Find knows.
func IDs() (ids []string) {
	for _, c := range All() {
		ids = append(ids, c.ID)
	}
	return ids
}

// Find returns the client called id.
func Find(id string) (Client, error) {
	for _, c := range All() {
		if strings.EqualFold(c.ID, id) {
			return c, nil
		}
	}
	return Client{}, fault.New(fault.InvalidArgument,
		"There is no client %.60q. Use one of: %s.", id, strings.Join(IDs(), ", "))
}
