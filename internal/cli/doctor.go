package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/doctor"
	"remit/internal/text"
)

func doctorCommand(term *terminal) *cobra.Command {
	var proves bool
	command := withJSONFlag(&cobra.Command{
		Use: "doctor [--prove [WORKSPACE]]",
		Short: "Check the home, the configuration, each workspace, the server, its clients, " +
			"the log and the undo data",
		Example: "  remit doctor\n  remit doctor --prove downloads",
		Args: func(command *cobra.Command, args []string) error {
			if proves {
				return cobra.MaximumNArgs(1)(command, args)
			}
			return cobra.NoArgs(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			// A home that cannot be opened is a finding like any other.
			home, err := openHome()
			if err != nil {
				return printDiagnosis(term, wantsJSON(command), doctor.HomeFailed(err))
			}
			if proves {
				return cmp.Or(prove(command, term, home, cmp.Or(args...)), home.Close())
			}
			found := doctor.Diagnose(command.Context(), home)
			return cmp.Or(printDiagnosis(term, wantsJSON(command), found), home.Close())
		},
	})
	command.Flags().BoolVar(&proves, "prove", false,
		"instead, try every kind of change and its undo in a scratch folder of a local workspace")
	return command
}

// printDiagnosis prints what doctor found, and returns errReported if a check failed.
func printDiagnosis(term *terminal, asJSON bool, found doctor.Diagnosis) (err error) {
	if asJSON {
		err = printJSON(term, found)
	} else {
		printChecks(term, found)
	}
	if !found.OK {
		return errReported
	}
	return err
}

func printChecks(term *terminal, found doctor.Diagnosis) {
	for _, c := range found.Checks {
		mark := "ok  "
		if !c.OK {
			mark = "FAIL"
		} else if c.Warning {
			mark = "warn"
		}
		term.printf("%s  %s:", mark, text.Escape(c.Name))
		indent := ""
		for _, line := range strings.Split(c.Detail, "\n") {
			term.printf("%s %s\n", indent, text.Escape(strings.TrimPrefix(line, doctor.WarningPrefix)))
			indent = "      " // the first line follows the name
		}
	}
}
