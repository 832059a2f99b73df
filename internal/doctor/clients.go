package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/app"
	"remit/internal/client"
	"remit/internal/fault"
	"remit/internal/text"
)

// checkServer starts this binary as a client would, and asks for its tools.
func checkServer(ctx context.Context, home *app.App) (string, error) {
	entry, err := client.EntryFor(home.Dir)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	transport := &mcp.CommandTransport{Command: exec.CommandContext(ctx, entry.Command, entry.Args...)}
	mcpClient := mcp.NewClient(&mcp.Implementation{Name: "remit doctor", Version: "1"}, nil)
	session, err := mcpClient.Connect(ctx, transport, nil)
	var listed *mcp.ListToolsResult
	if err == nil {
		defer session.Close()
		listed, err = session.ListTools(ctx, nil)
	}
	if err != nil {
		return "", fault.New(fault.Internal,
			"It did not answer as an MCP server (%v). Run `remit serve` to see why.", err)
	}
	return fmt.Sprintf("starts, and lists %s", text.Count(len(listed.Tools), "tool")), nil
}

// checkClients reports the MCP clients that have Remit registered. It runs nothing that their settings
// name.
func checkClients(home *app.App, found *Diagnosis) {
	own, _ := client.EntryFor(home.Dir) // checkServer has reported a failure
	registered := false
	for _, c := range client.All() {
		entry, err := c.Registered()
		if err != nil {
			found.warn(Client.of(c.ID), c.Path+" cannot be read, so whether it has Remit is not known.")
		}
		if entry == nil || err != nil {
			continue
		}
		registered = true
		if _, lookErr := exec.LookPath(entry.Command); lookErr != nil && entry.Command != "" {
			err = fault.New(fault.ConfigurationError,
				"It starts %s, which is not there. Run `remit install %s`.", entry.Command, c.ID)
		}
		found.add(Client.of(c.ID), "has Remit, in "+c.Path, err)
		theirHome := entry.Env["REMIT_HOME"]
		sameProgram := entry.Command == own.Command && entry.Local()
		sameHome := theirHome == own.Env["REMIT_HOME"] || theirHome == home.Dir
		if err == nil && (!sameProgram || !sameHome) {
			found.warn(Client.of(c.ID), "It starts another program or home than the one that is checked here.")
		}
	}
	if !registered {
		found.add(NoClient.check(), "none has Remit; `remit install CLIENT` registers it", nil)
	}
}
