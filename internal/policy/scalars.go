package policy

import (
	"math"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"

	"remit/internal/fault"
	"remit/internal/text/glob"
)

// scalar returns a reader of a single value, which reports "expected ..." if parse refuses it. It
// parses the value's text, whatever type YAML would give it, so that quoting changes nothing and
// `off` is a word.
func scalar[T any](expected string, parse func(string) (T, bool)) func(setting) T {
	return func(s setting) (value T) {
		if !s.expect(yaml.ScalarNode, expected) {
			return value
		}
		value, ok := parse(s.node.Value)
		if !ok {
			s.fail("expected %s, found %.60q", expected, hideCredentials(s.node.Value))
		}
		return value
	}
}

// These read single values of one type each.
var (
	text    = scalar("text", func(v string) (string, bool) { return v, true })
	boolean = scalar("true or false", func(v string) (bool, bool) {
		return strings.EqualFold(v, "true"), strings.EqualFold(v, "true") || strings.EqualFold(v, "false")
	})
	driveID = scalar("a Drive folder's id or URL", GoogleID)
	sheetID = scalar("a spreadsheet's id or URL, or all", func(v string) (string, bool) {
		if strings.EqualFold(v, AllSheets) {
			return AllSheets, true
		}
		return GoogleID(v)
	})
	webURL   = scalar("an http or https URL", func(v string) (string, bool) { return v, webHost(v) != "" })
	loopback = scalar("a loopback URL, such as http://127.0.0.1:8080", func(v string) (string, bool) {
		return v, isLoopback(webHost(v))
	})
)

// oneOf returns a reader of one of some lower-case words, which may be written in any case.
func oneOf(choices ...string) func(setting) string {
	return scalar("one of "+strings.Join(choices, ", "), func(v string) (string, bool) {
		v = strings.ToLower(v)
		return v, slices.Contains(choices, v)
	})
}

const unbounded = math.MaxInt

// number returns a reader of a whole number in a range. Its digits may be grouped with underscores.
func number[T int | int64](least, most T) func(setting) T {
	expected := "a whole number, " + strconv.Itoa(int(least)) + " or more"
	if most != unbounded {
		expected = "a whole number from " + strconv.Itoa(int(least)) + " to " + strconv.Itoa(int(most))
	}
	return scalar(expected, func(v string) (T, bool) {
		n, err := strconv.ParseInt(strings.ReplaceAll(v, "_", ""), 10, 64)
		return T(n), err == nil && int64(least) <= n && n <= int64(most)
	})
}

var duration = scalar("a length of time above zero, such as 30s or 15m", func(v string) (time.Duration, bool) {
	d, err := time.ParseDuration(v)
	return d, err == nil && d > 0
})

var hostPath = scalar("an absolute path, or one that starts with ~/", func(v string) (string, bool) {
	path, err := ExpandPath(v)
	return path, err == nil && (filepath.IsAbs(v) || startsAtHome(v)) && !strings.ContainsRune(v, 0)
})

// lazyPattern returns a regular expression that is compiled on first use, for a setting that most
// configurations lack.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// ocrLanguagePattern matches the names of tesseract's languages, such as eng and chi_sim, and of its scripts,
// which some systems keep in a folder.
var ocrLanguagePattern = lazyPattern(`^([a-z]{3}(_\w+)?|(script/)?[A-Z][a-z]\w+|script/[A-Z]\w+)$`)

var ocrLanguage = scalar("tesseract's name for a language, such as eng, deu or chi_sim", func(v string) (string, bool) {
	return v, ocrLanguagePattern().MatchString(v) && v != "osd" // which tells only how a page is turned
})

// patterns reads a list of glob patterns, and compiles it.
func patterns(s setting) glob.Set {
	before := len(*s.problems)
	set, err := glob.Compile(optional(listOf(pattern))(s)...)
	if err != nil && len(*s.problems) == before {
		s.fail("%s", fault.From(err).Message)
	}
	return set
}

// pattern reads one item of a list of patterns. It compiles the item alone, so that a problem
// names that item's line.
func pattern(s setting) string {
	if s.expect(yaml.ScalarNode, "a pattern") {
		if _, err := glob.Compile(s.node.Value); err != nil {
			s.fail("%s", fault.From(err).Message)
		}
	}
	return s.node.Value
}

// webHost returns the host of an http or https URL, or "".
func webHost(v string) string {
	u, err := url.Parse(v)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.Hostname()
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}
