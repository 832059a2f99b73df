package cli

import (
	"github.com/spf13/cobra"

	"remit/internal/policy"
)

// The flags that many commands have. Each command holds its own value, and passes it on to the
// functions that need it.
const (
	jsonFlag     = "json"
	yesFlag      = "yes"
	logLevelFlag = "log-level"
	accountFlag  = "account"
)

// withYesFlag gives a command the flag that newPerson reads.
func withYesFlag(command *cobra.Command) *cobra.Command {
	command.Flags().BoolP(yesFlag, "y", false, "do not ask (a terminal, and any required passkey, is still needed)")
	return command
}

// boolFlag returns a flag's value, which is false for a command that has no such flag.
func boolFlag(command *cobra.Command, name string) bool {
	value, _ := command.Flags().GetBool(name)
	return value
}

// accountOf returns the account that --account names, which is the default one if it is not given.
func accountOf(command *cobra.Command) (string, error) {
	typed, _ := command.Flags().GetString(accountFlag)
	return policy.AccountName(typed)
}

// logLevelOf returns the value of --log-level, or "".
func logLevelOf(command *cobra.Command) string {
	level, _ := command.Flags().GetString(logLevelFlag) // every command inherits it from the root
	return level
}
