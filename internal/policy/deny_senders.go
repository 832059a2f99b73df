package policy

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	"golang.org/x/net/idna"

	"remit/internal/fault"
	"remit/internal/text/glob"
)

// senderPrefix starts a deny rule that names the senders of mail, as in from:*@accounts.example.org.
const senderPrefix = "from:"

// A senderRule is a deny rule that names senders. It never matches a path.
type senderRule struct {
	written  string
	patterns []string // for path.Match, on an address that has been through foldAddress
}

// A denyList is one deny key's rules.
type denyList struct {
	paths   glob.Set
	senders []senderRule
}

func readDenyList(s setting) (list denyList) {
	before := len(*s.problems)
	var paths []string
	optional(listOf(func(item setting) string {
		if isSenderRule(item.node) {
			list.senders = append(list.senders, readSenderRule(item))
		} else {
			paths = append(paths, pattern(item))
		}
		return item.node.Value
	}))(s)
	var err error
	if list.paths, err = glob.Compile(paths...); err != nil && len(*s.problems) == before {
		s.fail("%s", fault.From(err).Message)
	}
	return list
}

// isSenderRule reports whether an item of a deny list is meant to name senders, however badly it is written.
func isSenderRule(item *yaml.Node) bool {
	if item.Kind == yaml.MappingNode { // as YAML reads from: with a space after it
		return len(item.Content) > 0 && strings.EqualFold(item.Content[0].Value+":", senderPrefix)
	}
	return strings.HasPrefix(strings.ToLower(strings.TrimLeft(item.Value, "! ")), senderPrefix)
}

// readSenderRule refuses a rule that could match no address, since a person would take it to protect them.
func readSenderRule(s setting) senderRule {
	const examples = `as in "from:kim@example.org", "from:no-reply@*" or "from:example.org"`
	before, named, _ := strings.Cut(s.node.Value, ":")
	named = strings.TrimSpace(named)
	local, domain, hasAt := strings.Cut(named, "@")
	if !hasAt {
		local, domain = "", named
	}
	patterns := []string{foldAddress(local + "@" + domain)}
	if local == "" {
		patterns[0] = "*" + patterns[0]
	}
	if !hasAt {
		patterns = append(patterns, foldAddress("*@*."+domain))
	}

	_, malformed := path.Match(patterns[0], "")
	switch {
	case s.node.Kind != yaml.ScalarNode:
		s.fail("expected no space after from:, %s", examples)
	case strings.Contains(before, "!"):
		s.fail("a rule for senders cannot be taken back; expected no ! before from:")
	case malformed != nil, slices.Contains(strings.Split(domain, "."), ""), strings.ContainsAny(domain, "@/"),
		strings.ContainsFunc(named, unicode.IsSpace), strings.ContainsAny(named, `<>(){},;:"`),
		!hasAt && !strings.ContainsAny(domain, ".*"):
		s.fail("expected one address, pattern or domain after from:, %s", examples)
	}
	return senderRule{written: s.node.Value, patterns: patterns}
}

// foldAddress returns one spelling for all those of an address.
func foldAddress(address string) string {
	address = strings.TrimSuffix(strings.ToLower(address), ".")
	at := strings.LastIndexByte(address, '@')
	if domain, err := idna.ToUnicode(address[at+1:]); err == nil {
		address = address[:at+1] + domain
	}
	return strings.ReplaceAll(glob.Fold(address), "/", "_") // a * does not match a /, which an address may have
}

// JudgeSender returns the deny rule that names a sender's address, or "". A rule with no @ names a domain and all
// beneath it.
func (d Deny) JudgeSender(address string) (rule string) {
	if len(d.senders) == 0 {
		return ""
	}
	address = foldAddress(address)
	for _, rule := range d.senders {
		for _, pattern := range rule.patterns {
			if matches, _ := path.Match(pattern, address); matches { // readSenderRule has checked the pattern
				return rule.written
			}
		}
	}
	return ""
}
