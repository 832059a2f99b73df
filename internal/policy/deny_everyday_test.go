package policy

import (
	"strings"
	"testing"

	"remit/internal/text/glob"
)

// denies judges a path and each folder above it. One that ends in "/" is a folder.
func denies(deny Deny, path string) bool {
	entry, folder := strings.CutSuffix(glob.Fold(path), "/")
	for ; entry != ""; folder = true {
		if deny.Judge(entry, folder).Rule != "" {
			return true
		}
		entry, _ = glob.SplitLast(entry)
	}
	return false
}

func separatesPaths(r rune) bool { return strings.ContainsRune("|\n\t", r) }

func TestEverydaySecrets(t *testing.T) {
	// Lists are separated by "|" and by line ends.
	for name, tc := range map[string]struct{ root, global, own, denied, allowed string }{
		"copies and backups": {
			denied: `terraform.tfstate.backup|terraform.tfstate.1700000000.backup|.env~|.env (1)
				.env(2)|.env copy|.env copy 2
				Copy of .env|Copy (2) of .netrc|Copy of Copy of secrets.json|.env - Copy
				.env - Copy (2)|.env2|.env_local|#.env#
				secrets (1).json|secrets copy.yaml|secrets - Kopie.yml|secrets 2.json|secrets-1.json
				secrets_old.toml|secrets.bak.json
				a.pem.bak|a.pem.old|a.pem.orig|a.pem.backup|a.pem.1|a.pem.~3~|a.pem-old|a.pem_bak2
				.secrets.json.swp|..netrc.swp|.netrc.swp
				a.p12.2026-01-31|.npmrc.20260131|.pgpass-2026-01-31T10:00:00Z
				secrets 2026-01-31 10.15.json|secrets_20260131101500.json
				secrets.json.bak.old~|secrets (1) copy.json.2026-01-31.bak.gz
				secrets (Ann's conflicted copy 2026-01-31).json
				secrets.sync-conflict-20260131-101500-ABCDEFG.json|credentials.bak|credentials (1)
				old-secrets.json|server.key.bak
				.ssh.bak/config|.ssh copy/config|.aws-old/config|.ssh.tar.gz|.git.orig/config
				.config.bak/gcloud/x|.config/gcloud.old/x`,
			allowed: `notes.txt.bak|Copy of report.docx|report (1).pdf|main.go~|.gitignore.bak
				.github/x|env.bak|credentials.old/x.go
				copy|~|#|.|(1)|backup|2026-01-31|IMG_20260131_101500.jpg|.env.example|.env-sample|.env.local.template`,
		},
		"exports": {
			denied: `Chrome Passwords.csv|Microsoft Edge Passwords (1).csv|Passwords.csv|logins.csv
				my passwords.txt|passwords.xlsx
				bitwarden_export_20260131.json|bitwarden_encrypted_export_1.json
				1PasswordExport-ABC.1pux|lastpass_export.csv
				dashlane-credentials-export.zip|Proton Pass_export_2026.zip
				1Password Emergency Kit A3-XYZ.pdf|vault.kdb
				ann_accessKeys.csv|ann_accessKeys (1).csv|new_user_credentials.csv|rootkey.csv|AuthKey_ABC.p8
				github-recovery-codes.txt|Backup-codes-ann.txt|discord_backup_codes.txt
				Recovery Codes.pdf|recovery-key.txt
				BitLocker Recovery Key 1234.TXT|cookies.txt|example.com_cookies.txt`,
			allowed: `passwords.go|password.py|passwords.php|PasswordReset.tsx|cookies.js|cookies.py
				cookies/jar.go|locales/cookies.json
				credentials.ts|credentials_test.go|recovery_codes.rb|recovery-codes.html
				docs/passwords.md|access_keys.go|logins.ts
				bitwarden_export.py|1Password invoice.pdf|bookkeeper export.csv
				disaster recovery plan.pdf|chocolate cookies.txt
				ansible/hosts.yml|.config/nvim/init.lua|src/library/accounts/x.go|shadow|keyring.go|secrets.go`,
		},
		"each system's places": {
			denied: `.config/gh/hosts.yml|.local/share/keyrings/login|.mozilla/firefox/p/prefs.js
				.config/google-chrome/Default/History
				.password-store/x|.cargo/credentials.toml|.m2/settings.xml|.cache/huggingface/token
				etc/shadow|etc/shadow-
				Library/Keychains/x|Library/Cookies/x|Library/Application Support/Google/Chrome/Default/History
				Library/Application Support/Firefox/Profiles/p/x|AppData/Roaming/Microsoft/Protect/x
				AppData/Local/Microsoft/Credentials/x|AppData/Roaming/gcloud/x|AppData/Roaming/GitHub CLI/hosts.yml
				p/Cookies|p/Network/Cookies-journal|p/Login Data|p/cookies.sqlite|p/logins.json|p/key4.db`,
		},
		"a root above a place": {
			root:    "~/Library",
			denied:  "Keychains/x|Cookies/x",
			allowed: "Fonts/x|a/Keychains/x",
		},
		"a root part-way in":     {root: "~/AppData/Local/Google", denied: "Chrome/x", allowed: "Earth/x"},
		"a root inside a place":  {root: "~/.config/gcloud/legacy", denied: "x|a/b"},
		"a root inside a copy":   {root: "~/.ssh.bak", denied: "config"},
		"a denied name above":    {root: "~/prod.env/src", allowed: "x"},
		"the place is lifted":    {root: "~/api/.docker", own: `"!.docker"`, denied: ".env", allowed: "Dockerfile"},
		"a name in it is lifted": {root: "~/.ssh", own: `"!config"`, denied: "known_hosts|id_rsa", allowed: "config"},
		"copies of the operator's names": {
			global: `"*.sqlite"`,
			own:    `customers/, /pay.xlsx, hr/staff.csv, "!*.bak"`,
			denied: "a.sqlite.bak|a.sqlite~|customers copy/x|pay (1).xlsx|Copy of pay.xlsx|" +
				"hr/staff.csv.old|hr.old/staff.csv",
			allowed: "a/pay (1).xlsx|pay 2025.xlsx|customers.md|payroll.xlsx|pay.xlsx.bak|a.pem.bak",
		},
		"a lifted rule lifts its copies": {
			own:     `"!*.key", "!.npmrc", "!Passwords.csv"`,
			denied:  "a.pem.bak|Chrome Passwords.csv",
			allowed: "talk.key|talk copy.key|talk.key.bak|.npmrc~|Passwords.csv",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.root == "" {
				tc.root = "~/w"
			}
			p := parse(t, "deny: ["+tc.global+"]\nworkspaces: {w: {path: "+tc.root+", deny: ["+tc.own+"]}}")
			for want, list := range map[bool]string{true: tc.denied, false: tc.allowed} {
				for path := range strings.FieldsFuncSeq(list, separatesPaths) {
					if denies(p.Workspaces[0].Deny, path) != want {
						t.Errorf("%q: want denied = %v", path, want)
					}
				}
			}
		})
	}
}
