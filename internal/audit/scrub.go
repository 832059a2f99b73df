package audit

import (
	"regexp"
	"strings"
	"sync"
)

// maxField bounds what a caller can put in one field of a row.
const maxField = 512

// secrets matches credentials by their well-known shapes, in case a caller puts
// one where a name belongs.
var secrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?s:.*)`,
		`PuTTY-User-Key-File(?s:.*)`,
		`\b(?:sk-|sk_live_|rk_live_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|remit_|GOCSPX-|AIza|ya29\.|1//)[\w.-]{16,}`,
		`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
		`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
		`(?i:\bbearer\s+[\w.~+/=-]{8,})`,
		`(?i:(?:password|passwd|secret|token|api[_-]?key)=[^\s&]+)`,
		`//[^/\s:@]+:[^/\s@]+@`,
	}, "|"))
})

// Scrub returns s fit for a log: bounded, valid UTF-8, and with whatever looks
// like a credential removed.
func Scrub(s string) string {
	// Cutting well past the bound first keeps a credential that straddles it whole.
	s = s[:min(len(s), 4*maxField)]
	if len(s) >= len("token=x") {
		s = secrets().ReplaceAllLiteralString(s, "[redacted]")
	}
	if len(s) > maxField {
		s = s[:maxField] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\ufffd"), "\ufffd")
}
