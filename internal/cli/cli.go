// Package cli is the person's side: Remit's commands. An approval can begin only here, at a terminal,
// or in package web.
//
// A command's functions take what they depend on as parameters: a terminal to print to, the opened
// home (an app.App), and a person if they need consent.
//
// Most files are one command, and are named after it: rootCommand lists them all. What the commands share is in
// terminal*.go, person*.go, home.go, flags.go, json.go and preview.go, which prints a plan.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/fault"
	"remit/internal/google"
)

// Exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1 // or declined
	exitRefused = 2 // or wrong usage
)

// errReported ends a command that has already said why it did not succeed.
var errReported = errors.New("reported")

// Run runs the command that args name, and returns its exit status.
func Run(args []string, stdin *os.File, stdout, stderr io.Writer) int {
	term := newTerminal(stdin, stdout, stderr)
	root := rootCommand(term)
	root.SetArgs(args)

	// Whatever fails before a command is reached is wrong usage.
	reached := false
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		reached = true
		// A server's standard input belongs to its client, even if it is a terminal.
		if command.Name() != "serve" && term.isInteractive() {
			ask := func(prompt google.Prompt) (google.Answer, bool) { return askGooglePrompt(term, prompt) }
			conversation := &google.Conversation{Ask: ask}
			command.SetContext(conversation.With(command.Context()))
		}
	}

	command, err := root.ExecuteC()
	if err != nil && !reached {
		err = usageError(command, err)
	}
	return term.report(err)
}

// rootCommand returns the tree of commands, in the groups that the help shows.
func rootCommand(term *terminal) *cobra.Command {
	root := &cobra.Command{
		Use:   "remit",
		Short: "Governed access to your folders for an AI assistant",
		Long: "Remit lets an AI assistant read inside the folders that you declare, and change them\n" +
			"only through plans that you approve and can undo. Start with `remit demo`.",
		Version:       buildLine(),
		Example:       "  remit demo\n  remit init ~/Downloads\n  remit install claude-desktop",
		SilenceErrors: true,
		SilenceUsage:  true,
	}

	root.SetOut(term.stdout)
	root.SetErr(term.stderr)
	root.SetVersionTemplate("remit {{.Version}}\n")
	root.PersistentFlags().String(logLevelFlag, "", "debug, info, warn or error (default $REMIT_LOG, else info)")

	addGroup(root, "Set up:",
		demoCommand(term),
		initCommand(term),
		importCommand(term),
		addCommand(term),
		removeCommand(term),
		trustCommand(term),
		passkeyCommand(term),
		doctorCommand(term),
	)

	addGroup(root, "Serve an assistant:",
		installCommand(term),
		uninstallCommand(term),
		serveCommand(term),
		tokenCommand(term),
		callCommand(term),
		indexCommand(term),
	)

	addGroup(root, "Review and undo its plans:",
		reviewCommand(term),
		listCommand(term),
		showCommand(term),
		approveCommand(term),
		rejectCommand(term),
		applyCommand(term),
		undoCommand(term),
		settleCommand(term),
		tidyCommand(term),
		routineCommand(term),
	)

	addGroup(root, "Reach Google:",
		authCommand(term),
		workspaceCommand(term),
		grantCommand(term),
		grantsCommand(term),
	)
	addGroup(root, "Reach your mail:", mailCommand(term))
	addGroup(root, "Work on a project:",
		snapshotCommand(term),
		scaffoldCommand(term),
	)

	addGroup(root, "Keep the record:",
		auditCommand(term),
		pruneCommand(term),
		storeCommand(term),
	)
	root.AddCommand(versionCommand(term), workerCommand(term), taskCommand(term), reviewServerCommand())
	addCompletions(root)

	// Without this, a mistyped subcommand would print help and succeed.
	for _, command := range root.Commands() {
		if !command.Runnable() {
			command.Args = cobra.NoArgs
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
		}
	}
	return root
}

// usageError says what was wrong with a command line, and what the command takes.
func usageError(command *cobra.Command, err error) error {
	var form string
	if _, operands, takes := strings.Cut(command.Use, " "); takes {
		form = fmt.Sprintf(" The form is `%s %s`.", command.CommandPath(), operands)
	}
	return fault.New(fault.InvalidArgument,
		"%s.%s See `%s --help`.", strings.TrimSpace(err.Error()), form, command.CommandPath())
}

// addGroup adds commands to root, under one title in its help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
