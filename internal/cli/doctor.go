package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/doctor"
	"remit/internal/text"
)

func doctorCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[doctor.Diagnosis]
	var proves, live bool
	var account string
	command := asJSON.addTo(&cobra.Command{
		Use: "doctor [--prove [WORKSPACE] | --google [--account NAME]]",
		Short: "Check the home, the configuration, each workspace, the server, its clients, " +
			"the log and the undo data",
		Example: "  remit doctor\n  remit doctor --prove downloads\n  remit doctor --google",
		Args: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("account") && !live {
				return errors.New("--account goes with --google. A workspace has its own account")
			}
			if proves && live {
				return errors.New("give --google for My Drive, or --prove for a workspace, but not both")
			}
			if proves {
				return cobra.MaximumNArgs(1)(command, args)
			}
			return cobra.NoArgs(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			// A home that cannot be opened is a finding like any other.
			home, err := openHome()
			if err != nil {
				return printDiagnosis(term, asJSON, doctor.HomeFailed(err))
			}
			if proves {
				run := proverOf(term, home, cmp.Or(args...))
				return cmp.Or(prove(command, term, home, asJSON, run), home.Close())
			}
			if live {
				return cmp.Or(prove(command, term, home, asJSON, liveProver(term, home, "", account)), home.Close())
			}
			found := doctor.Diagnose(command.Context(), home)
			return cmp.Or(printDiagnosis(term, asJSON, found), home.Close())
		},
	})
	command.Flags().BoolVar(&proves, "prove", false,
		"instead, try every kind of change and its undo in a scratch folder of a local or Drive workspace")
	command.Flags().BoolVar(&live, "google", false,
		"instead, try Drive and Sheets in a scratch folder of My Drive, and print a report that is safe to share")
	command.Flags().StringVar(&account, "account", "", "with --google, the `NAME` of the account to try")
	return command
}

// printDiagnosis prints what doctor found, and returns errReported if a check failed.
func printDiagnosis(term *terminal, asJSON jsonOutput[doctor.Diagnosis], found doctor.Diagnosis) (err error) {
	if asJSON.wanted() {
		err = asJSON.print(term, found)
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
