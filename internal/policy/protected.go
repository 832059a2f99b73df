package policy

import (
	"sync"

	"remit/internal/text/glob"
)

// Protected returns the rule by which a path, or a folder above it, waits for a
// person even under `writes: auto`, or "". Every rule holds at any depth. The
// path has been through [glob.Fold] and has no leading slash.
func Protected(folded string) string { return protected().Covering(folded, true) }

// protected is compiled on first use, since only a plan needs it.
var protected = sync.OnceValue(func() glob.Set { return mustCompile(protectedNames...) })

// protectedNames is the files that make programs run or instruct an assistant: those of shells,
// editors, CI and start-up.
var protectedNames = []string{
	".profile", ".bashrc", ".bash_{profile,login,logout,aliases}", ".bashrc.d",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout",
	".kshrc", ".cshrc", ".tcshrc", ".login", ".logout", "**/.config/fish", "{,*_}profile.ps1",
	".xprofile", ".xinitrc", ".xsession", ".xsessionrc", ".pam_environment",
	".vscode", ".idea", ".claude", ".cursor", ".codex", ".gemini",
	".mcp.json", ".claude.json", ".cursorrules", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md",
	"**/.github/workflows", ".gitlab-ci.yml", ".husky", ".gitattributes", ".gitmodules",
	"autostart", "LaunchAgents", "LaunchDaemons", "**/systemd/user", "**/Start Menu/Programs/Startup",
}
