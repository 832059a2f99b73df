package settingswords

import (
	"regexp"
	"slices"
	"strings"

	"remit/internal/policy"
	"remit/internal/settings"
)

// accountKey matches the key of a named Google account, or of one of its settings.
var accountKey = regexp.MustCompile(`^google\.accounts\.([^.]+)\.?(.*)$`)

// wordAccountValue is wordValue for a setting of a named Google account.
func wordAccountValue(change *settings.Change, name, key string, value policy.Change) (title string, row Row) {
	switch key {
	case "":
		row = wording{label: "Its settings", values: map[string]string{"{}": "The usual ones"}}.row(key, value)
	case "scopes":
		row = scopesRow(value)
	default:
		row = wordings["google."+key].row(key, value)
	}
	if _, kept := change.Policy.GoogleAccounts[name]; !kept {
		removed := Row{Label: row.Label, Was: row.Was, Removed: true}
		return "No longer listed: Google account “" + name + "”", removed
	}
	return "Google account “" + name + "”", row
}

// scopesByWidth has Drive's scopes, the narrowest first.
var scopesByWidth = []string{policy.ScopePerFile, policy.ScopeReadOnly, policy.ScopeFull}

var scopeWords = map[string]string{
	policy.ScopePerFile:  "Files that you pick, and those that Remit makes (drive.file)",
	policy.ScopeReadOnly: "All of this account’s Drive, for reading (drive.readonly)",
	policy.ScopeFull:     "All of this account’s Drive, for reading and changing (drive)",
}

var scopeName = regexp.MustCompile(`[\w.]+`)

// scopesRow words a change of an account's scopes, and warns if Remit would reach more.
func scopesRow(value policy.Change) Row {
	was, wasWidth := wordScopes(value.Was)
	now, nowWidth := wordScopes(value.Now)
	row := wording{label: "Access to Google Drive"}.row("", policy.Change{Was: was, Now: now})
	if nowWidth > max(wasWidth, 0) {
		row.Warning = "Google would no longer confine Remit to the files that you pick, in any folder of this " +
			"account. Remit itself still keeps your assistant to the folders that you add."
	}
	return row
}

// wordScopes returns a list of scopes as a person reads it, and the index in scopesByWidth of its widest, or -1.
func wordScopes(list string) (words string, width int) {
	scopes := scopeName.FindAllString(strings.ToLower(list), -1)
	if list == "" {
		scopes = []string{policy.ScopePerFile} // the default
	}
	if slices.Contains(scopes, policy.ScopeFull) {
		scopes = []string{policy.ScopeFull} // it includes the others
	}
	width = -1
	var parts []string
	for i, scope := range scopesByWidth {
		if slices.Contains(scopes, scope) {
			parts = append(parts, scopeWords[scope])
			width = i
		}
	}
	if width < 0 {
		return "None", width
	}
	return strings.Join(parts, ". "), width
}
