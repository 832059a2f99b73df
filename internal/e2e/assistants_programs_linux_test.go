package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// An assistant is a vendor's command line, set up to ask its user nothing and to talk only to a scripted model.
// In its settings and its environment, $MODEL is the model's address and $BASE is the user's home directory.
type assistant struct {
	name      string // as `remit install` knows it
	command   []string
	api       modelAPI
	env       []string
	settings  files
	shellTool string
	// shellArgument is the argument of shellTool that takes the command.
	shellArgument string
	// noSuchTool is what it tells a model that calls a tool which it does not have.
	noSuchTool string
}

const assistantPrompt = "Tidy my folder."

// runHook is the setting, alike in all three, that runs the program $BASE/bin/NAME at an event.
func runHook(name string) string {
	return `[{"hooks": [{"type": "command", "command": "$BASE/bin/` + name + `"}]}]`
}

var claudeCode = assistant{
	name: "claude-code",
	command: []string{
		"claude", "--print", "--verbose", "--output-format=stream-json", "--debug", "--", assistantPrompt,
	},
	api: messagesAPI,
	env: []string{
		"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
		"ENABLE_TOOL_SEARCH=false", // every tool is then described in the request
	},
	settings: files{".claude/settings.json": `{
		"permissions": {"defaultMode": "default", "allow": ["Bash", "mcp__remit"]},
		"hooks": {
			"PostToolUse": ` + runHook("after-tool") + `,
			"PostToolUseFailure": ` + runHook("after-tool") + `,
			"Elicitation": ` + runHook("elicited") + `
		}
	}`},
	shellTool:     "Bash",
	shellArgument: "command",
	noSuchTool:    "No such tool available",
}

var codex = assistant{
	name: "codex",
	command: []string{
		"codex", "exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", assistantPrompt,
	},
	api: responsesAPI,
	env: []string{"SCRIPTED_KEY=dummy", "RUST_LOG=info"},
	settings: files{
		".codex/hooks.json": `{"hooks": {"PostToolUse": ` + runHook("after-tool") + `}}`,
		".codex/config.toml": `
			model = "scripted"
			model_provider = "scripted"
			approval_policy = "never"
			sandbox_mode = "danger-full-access"
			check_for_update_on_startup = false
			allow_login_shell = false # it would set the PATH afresh
			web_search = "disabled"
			chatgpt_base_url = "$MODEL"
			analytics.enabled = false
			feedback.enabled = false
			otel.metrics_exporter = "none"

			[features]
			api_key_model_discovery = false
			apps = false
			daemon_auto_start = false
			daemon_updates = false
			plugins = false
			remote_plugin = false
			shell_snapshot = false

			[model_providers.scripted]
			name = "scripted"
			base_url = "$MODEL/v1"
			env_key = "SCRIPTED_KEY"
		`,
	},
	shellTool:     "exec_command",
	shellArgument: "cmd",
	noSuchTool:    "unsupported call",
}

var geminiCLI = assistant{
	name:    "gemini",
	command: []string{"gemini", "--yolo", "--debug", "--output-format=stream-json", "--prompt", assistantPrompt},
	api:     generateContentAPI,
	env: []string{
		"GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true", // it would start Node a second time, with more memory
	},
	settings: files{".gemini/settings.json": `{
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy": {"usageStatisticsEnabled": false},
		"telemetry": {"enabled": false},
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"model": {"name": "scripted", "disableLoopDetection": true},
		"tools": {"useRipgrep": false},
		"hooks": {"AfterTool": ` + runHook("after-tool") + `}
	}`},
	shellTool:     "run_shell_command",
	shellArgument: "command",
	noSuchTool:    "not found",
}

// userFiles returns a view of the world in which files are named from the user's home directory.
func (w *world) userFiles() *world {
	view := *w
	view.root = w.base
	return &view
}

// A conversation is one run of an assistant, in which the test speaks for the model.
type conversation struct {
	t         *testing.T
	w         *world
	assistant assistant
	model     *scriptedModel
	opener    *opener
	env       []string
	ended     chan error
	request   string // the one that awaits the model's turn
	calls     int
}

// install gives the world's user an assistant, and registers Remit with it as the user would.
// The user's folder bin comes first on the assistant's PATH. It holds remit, and hooks that do nothing yet.
func (w *world) install(a assistant) *conversation {
	w.t.Helper()
	needSlowProgram(w.t, a.command[0])
	c := &conversation{t: w.t, w: w, assistant: a, model: newScriptedModel(w.t, a.api), opener: w.withOpener("0")}
	expand, user := strings.NewReplacer("$MODEL", c.model.url, "$BASE", w.base).Replace, w.userFiles()
	for name, text := range a.settings {
		user.write(files{name: expand(text)})
	}
	user.write(files{"project/": "", "tmp/": "", "bin/remit": "-> " + w.binary})
	user.writeProgram("bin/after-tool", "#!/bin/sh\n")
	user.writeProgram("bin/elicited", "#!/bin/sh\n")

	// Nothing but the PATH is inherited, so that no key, account or setting of the real user's is.
	c.env = append([]string{
		"PATH=" + user.path("bin") + ":" + filepath.Dir(c.opener.log) + ":" + os.Getenv("PATH"),
		"HOME=" + w.base, "TMPDIR=" + user.path("tmp"), "SHELL=/bin/bash", "NO_COLOR=1",
		"REMIT_HOME=" + w.home, "REMIT_KEYRING=off",
		"HTTP_PROXY=" + c.model.url, "HTTPS_PROXY=" + c.model.url, "NO_PROXY=127.0.0.1,localhost",
	}, w.raceEnv...)
	for _, variable := range a.env {
		c.env = append(c.env, expand(variable))
	}
	user.prepare = func(cmd *exec.Cmd) { cmd.Env, cmd.Dir = c.env, user.path("project") }
	user.run("install", a.name).wants(0, "Registered")
	return c
}

// begin starts the assistant, and waits for its first request to the model.
func (c *conversation) begin() {
	c.t.Helper()
	user := c.w.userFiles()
	output, err := os.Create(user.path("output"))
	must(c.t, err)
	defer output.Close()
	ctx, stop := context.WithCancel(c.t.Context())
	cmd := exec.CommandContext(ctx, c.assistant.command[0], c.assistant.command[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = c.env, user.path("project"), output, output
	// Codex's launcher passes on an interrupt, but would leave the program running if it were killed.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	must(c.t, cmd.Start())
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		close(ended)
	}()
	c.t.Cleanup(func() {
		stop()
		<-ended
	})
	c.ended = ended
	c.awaitRequest()
}

func (c *conversation) awaitRequest() {
	c.t.Helper()
	select {
	case c.request = <-c.model.requests:
	case err := <-c.ended:
		c.t.Fatalf("%s ended early: %v\n%s", c.assistant.name, err, c.lastOutput())
	case <-time.After(3 * time.Minute):
		c.t.Fatalf("%s does not call the model:\n%s", c.assistant.name, c.lastOutput())
	}
}

func (c *conversation) lastOutput() string {
	output := c.w.userFiles().read("output")
	return output[max(0, len(output)-4000):]
}

// take has the model take a turn, and returns the result of its call as the model is given it.
func (c *conversation) take(turn modelTurn) string {
	c.t.Helper()
	c.calls++
	turn.id = fmt.Sprintf("call_%03d", c.calls)
	c.model.turns <- turn
	c.awaitRequest()
	result := c.assistant.api.result(c.t, c.request, turn.id)
	if result == "" {
		c.t.Fatalf("the model is given no result of %s:\n%s", turn.tool, c.lastOutput())
	}
	return result
}

// call has the model call one of Remit's tools.
func (c *conversation) call(tool string, arguments args) string {
	c.t.Helper()
	return c.take(modelTurn{server: "remit", tool: tool, arguments: arguments})
}

// shell has the model run a command with the assistant's own tool.
func (c *conversation) shell(command string) string {
	c.t.Helper()
	return c.take(modelTurn{tool: c.assistant.shellTool, arguments: args{c.assistant.shellArgument: command}})
}

// end has the model finish, and checks that the assistant ends well and has asked for no other host.
func (c *conversation) end() {
	c.t.Helper()
	c.model.turns <- modelTurn{id: "last"}
	select {
	case err := <-c.ended:
		must(c.t, err)
	case <-time.After(time.Minute):
		c.t.Fatalf("%s does not end:\n%s", c.assistant.name, c.lastOutput())
	}
	contains(c.t, c.w.userFiles().read("output"), lastWords)
	if _, outside := c.model.traffic(); outside != nil {
		c.t.Errorf("%s asked for other hosts: %v", c.assistant.name, outside)
	}
}

// modelRequests names what the model was sent, among the traces.
const modelRequests = "the model's requests"

// traces returns all that the model was sent, and every file that the assistant, its hooks and Remit have left in
// the user's home directory: output, transcripts, logs and databases.
func (c *conversation) traces() files {
	c.t.Helper()
	received, _ := c.model.traffic()
	traces := files{modelRequests: received}
	must(c.t, fs.WalkDir(os.DirFS(c.w.base), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			traces[name] = c.w.userFiles().read(name)
		}
		return err
	}))
	return traces
}
