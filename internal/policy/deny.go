package policy

import (
	"strings"

	"remit/internal/glob"
)

// builtinDeny is ordered so that each exception touches only the rule before it.
// Folder names have no trailing slash: a worktree's .git is a file.
var builtinDeny = mustCompile(
	".env.*", "!*.{example,sample,template}",
	"credentials", "!credentials/",
	".env", "*.env", ".envrc",
	".git", ".git-credentials", ".gitconfig",
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".secrets", "secrets.d",
	"**/.config/gcloud", "**/.config/gws",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
	"*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.gpg", "*.pgp", "*.jks", "*.keystore",
	"*.kdbx", "*.ovpn", "*.keychain", "*.keychain-db", "*.tfvars", "*.tfstate",
	"*credentials*.json", "*service-account*.json", "serviceAccountKey*.json",
	"client_secret*.json", "*token.json", "secrets.{json,yaml,yml,toml}", "kubeconfig*", ".dockercfg",
	".netrc", ".pgpass", ".npmrc", ".pypirc", ".*_history",
)

var protected = mustCompile(
	".profile", ".bashrc", ".bash_{profile,login,logout,aliases}", ".bashrc.d",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout",
	".kshrc", ".cshrc", ".tcshrc", ".login", ".logout", "**/.config/fish", "{,*_}profile.ps1",
	".xprofile", ".xinitrc", ".xsession", ".xsessionrc", ".pam_environment",
	".vscode", ".idea", ".claude", ".cursor", ".codex", ".gemini",
	".mcp.json", ".claude.json", ".cursorrules", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md",
	"**/.github/workflows", ".gitlab-ci.yml", ".husky", ".gitattributes", ".gitmodules",
	"autostart", "LaunchAgents", "LaunchDaemons", "**/systemd/user", "**/Start Menu/Programs/Startup",
)

func mustCompile(patterns ...string) glob.Set {
	set, err := glob.Compile(patterns...)
	if err != nil {
		panic(err)
	}
	return set
}

// Deny decides which entries of a workspace are never readable. The zero value
// applies the built-in rules alone.
type Deny struct {
	global, own glob.Set
	root        string // the root's folded name, which completes rules of two segments
}

// Rule returns the text of the rule that denies an entry, or "". It does not
// judge the folders above the entry. The path is relative to the root and has
// been through [glob.Fold]; folder is true for folders and links.
func (d Deny) Rule(folded string, folder bool) string {
	name := folded[strings.LastIndexByte(folded, '/')+1:]
	if strings.HasPrefix(name, ".remit-") && strings.HasSuffix(name, ".tmp") {
		return ".remit-*.tmp"
	}
	global, denied := d.global.Decide(folded, folder)
	if denied {
		return global
	}
	own, denied := d.own.Decide(folded, folder)
	if denied {
		return own
	}
	if lifted := global != "" || own != ""; lifted {
		return ""
	}
	if d.root == ".config" && name == folded {
		folded = ".config/" + name
	}
	if rule, denied := builtinDeny.Decide(folded, folder); denied {
		return rule
	}
	return ""
}

// Protected returns the rule by which a path, or a folder above it, waits for a
// person even under `writes: auto`, or "". Every rule holds at any depth. The
// path has been through [glob.Fold] and has no leading slash.
func Protected(folded string) string { return protected.Covering(folded, true) }
