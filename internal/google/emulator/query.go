package emulator

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

type test func(*Item) bool

// A query is a parsed q, and what it mentions.
type query struct {
	test            test
	parents         int
	names, fullText bool
}

// A dialect maps the terms that a service takes to those of the REST API.
type dialect map[string]string

var restTerms = dialect{"name": "name", "mimeType": "mimeType", "fullText": "fullText", "trashed": "trashed",
	"modifiedTime": "modifiedTime", "parents": "parents"}

var queryToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)'(?:[^'\\]|\\['\\])*'|[!<>]?=|[\w.]+|\S`) })

type queryParser struct {
	query
	*drive
	terms  dialect
	tokens []string
	err    error
}

func (d *drive) parseQuery(text string, terms dialect) (query, error) {
	p := &queryParser{drive: d, terms: terms, tokens: queryToken().FindAllString(text, -1)}
	if len(p.tokens) == 0 {
		return query{test: func(*Item) bool { return true }}, nil
	}
	if p.test = p.anyOf(); len(p.tokens) > 0 {
		p.fail(p.tokens[0])
	}
	return p.query, p.err
}

func (p *queryParser) fail(at string) {
	p.err, p.tokens = errors.Join(p.err, fmt.Errorf("unexpected %q", at)), nil
}

func (p *queryParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	defer func() { p.tokens = p.tokens[1:] }()
	return p.tokens[0]
}

func (p *queryParser) accept(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *queryParser) joined(by string, part func() test) []test {
	tests := []test{part()}
	for p.accept(by) {
		tests = append(tests, part())
	}
	return tests
}

func (p *queryParser) anyOf() test {
	tests := p.joined("or", p.allOf)
	return func(item *Item) bool { return slices.ContainsFunc(tests, func(t test) bool { return t(item) }) }
}

func (p *queryParser) allOf() test {
	tests := p.joined("and", p.one)
	return func(item *Item) bool { return !slices.ContainsFunc(tests, func(t test) bool { return !t(item) }) }
}

func (p *queryParser) one() test {
	switch {
	case p.accept("not"):
		return negated(p.one())
	case p.accept("("):
		inner := p.anyOf()
		if !p.accept(")") {
			p.fail(p.next())
		}
		return inner
	}
	term, operator, value := p.next(), p.next(), p.next()
	if operator == "in" {
		term, value = value, term
	}
	clause := p.clause(p.terms[term], strings.TrimPrefix(operator, "!"), value)
	if clause == nil {
		p.fail(term + " " + operator + " " + value)
	}
	if operator == "!=" {
		return negated(clause)
	}
	return clause
}

func negated(t test) test { return func(item *Item) bool { return !t(item) } }

// clause returns nil for one that Google would refuse.
func (p *queryParser) clause(term, operator, value string) test {
	if term == "trashed" && operator == "=" && (value == "true" || value == "false") {
		return func(item *Item) bool { return p.trashed(item) == (value == "true") }
	}
	if len(value) < 2 || value[0] != '\'' {
		return nil
	}
	value = strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(value[1 : len(value)-1])
	switch term + " " + operator {
	case "parents in", "parentId =":
		p.parents++
		return func(item *Item) bool { return item.Parent == value || value == "root" && item.Parent == MyDrive }
	case "name =":
		p.names = true
		return func(item *Item) bool { return strings.EqualFold(item.Name, value) }
	case "name contains":
		return func(item *Item) bool { return hasWords(item.Name, value, strings.HasPrefix) }
	case "fullText contains":
		p.fullText = true
		return func(item *Item) bool {
			return hasWords(fmt.Sprintf("%s %s %s", item.Name, item.Content, item.Exports["text/markdown"]), value, strings.EqualFold)
		}
	case "mimeType =":
		return func(item *Item) bool { return item.MimeType == value }
	case "mimeType contains":
		return func(item *Item) bool { return strings.Contains(item.MimeType, value) }
	}
	at, err := time.Parse(time.RFC3339, strings.TrimSuffix(value, "Z")+"Z")
	if term != "modifiedTime" || err != nil || strings.Trim(operator, "<=>") != "" {
		return nil
	}
	return func(item *Item) bool { return strings.IndexByte(operator, "<=>"[item.Modified.Compare(at)+1]) >= 0 }
}

// hasWords reports whether each word of wanted matches a word of text. Google
// does not look inside words.
func hasWords(text, wanted string, matches func(word, wanted string) bool) bool {
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	}
	words := split(text)
	return !slices.ContainsFunc(split(wanted), func(one string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return matches(word, one) })
	})
}
