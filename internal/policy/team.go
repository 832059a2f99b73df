package policy

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// HTTP says where a team reaches Remit, and who signs its people in. It is zero for one person's Remit.
type HTTP struct {
	URL    string // the public origin, with no final slash
	Issuer string // the OpenID provider, exactly as its tokens name it
	// ClientID is the review page's client at the provider. If it is empty, the page registers itself.
	ClientID string
}

// ServesTeam reports whether people sign in through a provider.
func (h HTTP) ServesTeam() bool { return h.Issuer != "" }

// ServesTeam is HTTP.ServesTeam for a policy that may be nil.
func (p *Policy) ServesTeam() bool { return p != nil && p.HTTP.ServesTeam() }

// Resource returns the address of the MCP endpoint, which is the audience of every access token.
func (h HTTP) Resource() string { return h.URL + "/mcp" }

// A Person is someone, or some agent, whom the provider knows by a subject.
type Person struct {
	Subject    string
	Name       string
	Workspaces []string // the ids of all that they reach
	Approves   bool     // they may approve the plans of those workspaces
}

// subjectPrefix sets a person's principal apart from the name of a token or a passkey.
const subjectPrefix = "sub:"

// Principal returns what plans, approvals and the audit log call the person.
func (p Person) Principal() string { return subjectPrefix + p.Subject }

// Label returns what other people call the person.
func (p Person) Label() string { return cmp.Or(p.Name, p.Subject) }

// Reaches reports whether all of some workspaces are the person's.
func (p Person) Reaches(ids ...string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(p.Workspaces, id) })
}

// PersonOf returns the person whom a principal names, if the policy lists them.
func (p *Policy) PersonOf(principal string) (Person, bool) {
	subject, isPerson := SubjectOf(principal)
	person, listed := p.People[subject]
	return person, isPerson && listed
}

// secureURL reads an https URL, or an http one on loopback, with no user, query or fragment.
var secureURL = scalar("an https URL, or an http one on loopback", func(v string) (string, bool) {
	u, err := url.Parse(v)
	if err != nil || webHost(v) == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return v, false
	}
	return v, IsSecure(u)
})

// IsSecure reports whether what is sent to an address is safe from the network.
func IsSecure(u *url.URL) bool { return u.Scheme == "https" || isLoopback(u.Hostname()) }

func (h *HTTP) read(s setting) {
	s.decode(fields{
		"url":       into(&h.URL, secureURL),
		"issuer":    into(&h.Issuer, secureURL),
		"client_id": into(&h.ClientID, text),
	})
	h.URL = strings.TrimSuffix(h.URL, "/")
	if u, err := url.Parse(h.URL); err == nil && u.Path != "" {
		s.fail("expected url to have no path, as in https://remit.example.org")
	}
	if *h != (HTTP{}) && (h.URL == "" || h.Issuer == "") {
		s.fail("expected both url and issuer")
	}
}

func (p *Policy) readPeople(people setting) {
	declared := scalar("the id of a declared workspace", func(v string) (string, bool) {
		_, err := p.Workspace(v)
		return v, err == nil
	})
	p.People = map[string]Person{}
	for subject, s := range people.entries() {
		person := Person{Subject: subject}
		s.decode(fields{
			"name":       into(&person.Name, optional(text)),
			"workspaces": into(&person.Workspaces, optional(listOf(declared))),
			"approves":   into(&person.Approves, boolean),
		})
		p.People[subject] = person
	}
	if len(p.People) > 0 && !p.HTTP.ServesTeam() {
		people.fail("people sign in through a provider; expected http.url and http.issuer too")
	}
}
