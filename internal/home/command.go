package home

import (
	"os"
	"regexp"
	"runtime"
	"strings"
)

// Command returns a command line that runs this binary on this home when it is pasted into a shell,
// whether or not remit is on the PATH. On Windows the shell is PowerShell, and the line says so.
func (h *Home) Command(args ...string) string {
	program, err := os.Executable()
	if err != nil {
		program = "remit"
	}
	customHome := ""
	if os.Getenv("REMIT_HOME") != "" {
		customHome = h.Dir
	}
	words := append([]string{program}, args...)
	if runtime.GOOS == "windows" {
		return powerShellCommand(customHome, words)
	}
	return posixCommand(customHome, words)
}

// posixCommand writes a command for a POSIX shell. It sets REMIT_HOME unless customHome is empty.
func posixCommand(customHome string, words []string) string {
	line := joinQuoted(words, quotePOSIX)
	if customHome != "" {
		return "REMIT_HOME=" + joinQuoted([]string{customHome}, quotePOSIX) + " " + line
	}
	return line
}

// powerShellCommand is posixCommand for PowerShell. The line fails in the Command Prompt and in Git Bash, so
// it ends with a comment that names its shell.
func powerShellCommand(customHome string, words []string) string {
	line := "& " + joinQuoted(words, quotePowerShell) + " # in PowerShell"
	if customHome != "" {
		return "$env:REMIT_HOME=" + quotePowerShell(customHome) + "; " + line
	}
	return line
}

// plainWord matches a word that no shell needs quoted.
var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// joinQuoted joins words with spaces, and quotes those that need it.
func joinQuoted(words []string, quote func(string) string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func quotePOSIX(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// powerShellQuoteMark matches each character that PowerShell takes for a single quote.
var powerShellQuoteMark = regexp.MustCompile(`['‘’‚‛]`)

func quotePowerShell(s string) string {
	return "'" + powerShellQuoteMark.ReplaceAllString(s, "$0$0") + "'"
}
