package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxField bounds what a caller can put in one field of a row.
const maxField = 512

// A shape is a well-known form of credential, which a caller may put where a
// name belongs. Its pattern is tried only on text that holds one of its hints.
type shape struct {
	hints   []string // in lower case
	pattern func() *regexp.Regexp
}

func shaped(pattern string, hints ...string) shape {
	return shape{hints, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var tokenPrefixes = []string{"sk-", "k_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "npm_", "hf_",
	"remit_", "gocspx-", "aiza", "ya29.", "1//"}

var shapes = []shape{
	shaped(`(?s)(?:-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File).*`, "-----begin", "putty"),
	shaped(`\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|remit_|GOCSPX-|AIza|ya29\.|1//)[\w.-]{16,}`, tokenPrefixes...),
	shaped(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, "akia", "asia"),
	shaped(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "eyj"),
	shaped(`(?i)\bbearer\s+[\w.~+/=-]{8,}`, "bearer"),
	shaped(`(?i)(?:password|passwd|secret|token|api[_-]?key)=[^\s&]+`, "="),
	shaped(`//[^/\s:@]+:[^/\s@]+@`, "@"),
}

// Scrub returns s fit for a log: bounded, valid UTF-8, and with whatever looks
// like a credential removed.
func Scrub(s string) string {
	// Cutting well past the bound first keeps a credential that straddles it whole.
	s = s[:min(len(s), 4*maxField)]
	lower := strings.ToLower(s)
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			s = shape.pattern().ReplaceAllLiteralString(s, "[redacted]")
		}
	}
	if len(s) > maxField {
		s = s[:maxField] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\ufffd"), "\ufffd")
}
