package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  remit version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { a.printf("remit %s\n", version()) },
	}
}
