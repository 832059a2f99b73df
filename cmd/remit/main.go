// Remit gives an AI assistant governed access to a person's folders: an MCP
// server for the assistant, and a command line for the person.
package main

import (
	"os"

	"remit/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
