package policy

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"remit/internal/fault"
)

// Google is one Google account, and how Drive and Sheets are reached through it.
type Google struct {
	Account    string
	Route      string // set whenever a workspace uses the account
	Scopes     []string
	ClientFile string
	Endpoint   string // a loopback stand-in for Google's hosts, or ""
}

// DefaultAccount is the account of a workspace that names none. A person calls it "default".
const DefaultAccount = ""

// The routes to Google.
const (
	RouteMCP  = "mcp"
	RouteREST = "rest"
)

// The scopes of Drive that a policy may declare.
const (
	ScopePerFile  = "drive.file"     // only what Remit made, and what a person picked
	ScopeReadOnly = "drive.readonly" // everything, for reading
	ScopeFull     = "drive"
)

var (
	routes      = []string{RouteMCP, RouteREST}
	driveScopes = []string{ScopePerFile, ScopeReadOnly, ScopeFull}
)

// newGoogleAccount returns an account for which nothing has been set.
func newGoogleAccount(home, name string) Google {
	clientFile := "client_secret.json"
	if name != DefaultAccount {
		clientFile = "client_secret." + name + ".json"
	}
	return Google{Account: name, Scopes: []string{ScopePerFile}, ClientFile: filepath.Join(home, clientFile)}
}

// PerFile reports whether Drive shows only the files that Remit made or was given.
func (g Google) PerFile() bool {
	return !slices.ContainsFunc(g.Scopes, func(scope string) bool { return scope != ScopePerFile })
}

// Declares reports whether a scope is one of the account's.
func (g Google) Declares(scope string) bool { return slices.Contains(g.Scopes, scope) }

// GoogleAccount returns the account with a name. One that is not declared has no scope and no client, so it
// reaches nothing.
func (p *Policy) GoogleAccount(name string) Google {
	if name == DefaultAccount {
		return p.Google
	}
	account := p.GoogleAccounts[name]
	account.Account = name
	return account
}

// accountPattern is narrow because an account's name is part of the names of its files.
var accountPattern = lazyPattern(`^[a-z0-9][a-z0-9_-]{0,39}$`)

const accountRule = "of up to 40 letters from a to z, digits, - and _"

// AccountName returns the account that a person means by what they typed.
func AccountName(typed string) (string, error) {
	switch name := strings.ToLower(strings.TrimSpace(typed)); {
	case name == "" || name == AccountLabel(DefaultAccount):
		return DefaultAccount, nil
	case accountPattern().MatchString(name):
		return name, nil
	}
	return "", fault.New(fault.InvalidArgument,
		"%.60q cannot name an account. Choose a short name of your own, such as work, %s.", typed, accountRule)
}

// AccountLabel returns what a person calls an account.
func AccountLabel(name string) string { return cmp.Or(name, "default") }

// readGoogle reads the section google, whose own keys are the default account's.
func (p *Policy) readGoogle(s setting, home string) {
	var accounts *setting // read last, since they take the default's route and endpoint
	keys := fields{
		"endpoint": into(&p.Google.Endpoint, loopback),
		"accounts": func(s setting) { accounts = &s },
	}
	maps.Copy(keys, p.Google.fields())
	s.decode(keys)
	if accounts == nil {
		return
	}
	p.GoogleAccounts = map[string]Google{}
	for name, s := range accounts.entries() {
		if !accountPattern().MatchString(name) || name == AccountLabel(DefaultAccount) {
			s.fail("expected a name other than default, in lower case, %s", accountRule)
			continue
		}
		account := newGoogleAccount(home, name)
		account.Route, account.Endpoint = p.Google.Route, p.Google.Endpoint
		s.decode(account.fields())
		p.GoogleAccounts[name] = account
	}
}

// fields returns the readers of the keys that every account has.
func (g *Google) fields() fields {
	return fields{
		"route":       into(&g.Route, oneOf(routes...)),
		"scopes":      into(&g.Scopes, listOf(oneOf(driveScopes...))),
		"client_file": into(&g.ClientFile, hostPath),
	}
}

// declaredAccount reads a workspace's account.
func (p *Policy) declaredAccount(s setting) string {
	return scalar("default, or a name under google.accounts", func(v string) (string, bool) {
		name, err := AccountName(v)
		_, declared := p.GoogleAccounts[name]
		return name, err == nil && (declared || name == DefaultAccount)
	})(s)
}

// readDrive reads a workspace's Drive folder, and the resource key that its URL may have.
func (w *Workspace) readDrive(s setting) {
	w.Drive = driveID(s)
	w.ResourceKey = cmp.Or(w.ResourceKey, ResourceKeyOf(s.node.Value))
}

var resourceKey = scalar("what follows resourcekey= in the folder's link", func(v string) (string, bool) {
	return v, ResourceKeyOf("?resourcekey="+v) == v && v != ""
})

var resourceKeyPattern = lazyPattern(`(?i)[?&]resourcekey=([\w-]+)`)

// ResourceKeyOf returns the resource key in a Drive URL, or "".
func ResourceKeyOf(url string) string {
	if m := resourceKeyPattern().FindStringSubmatch(unwrapURL(url)); m != nil {
		return m[1]
	}
	return ""
}

// googleIDPattern matches a bare id, or a URL with one. The id is the last group that matches, since Drive's page
// for phones puts a folder's whole path in the URL. What else may follow an id, such as /edit, is shorter than one.
var googleIDPattern = lazyPattern(`^([\w-]+)$|` +
	`^(?:https?://)?(?:drive|docs)\.google\.com/\S*?` +
	`(?:\bfolders/([\w-]+)(?:/([\w-]{15,}))*|(?:\bd/|[?&]id=)([\w-]+))(?:[/?#&]\S*)?$`)

// GoogleID returns the id in a Drive or Sheets URL, or the id itself.
func GoogleID(v string) (string, bool) {
	m := googleIDPattern().FindStringSubmatch(unwrapURL(v))
	if m == nil {
		return "", false
	}
	slices.Reverse(m)
	return cmp.Or(m...), true
}

// shellEscapes removes the backslashes that zsh puts in a pasted URL, and which stay if it is then quoted.
var shellEscapes = strings.NewReplacer(`\?`, "?", `\=`, "=", `\&`, "&", `\#`, "#")

// unwrapURL returns a pasted URL without what a shell or a mail program has added to it.
func unwrapURL(pasted string) string {
	pasted = strings.TrimSpace(pasted)
	if strings.HasPrefix(pasted, "<") && strings.HasSuffix(pasted, ">") {
		pasted = pasted[1 : len(pasted)-1]
	}
	return shellEscapes.Replace(pasted)
}

// checkGoogle checks what the declaration says of Google, and returns its account.
func (d Declaration) checkGoogle() (account string, err error) {
	switch {
	case d.Route != "" && !slices.Contains(routes, d.Route):
		return "", fault.New(fault.InvalidArgument, "There is no route %q. Choose mcp or rest.", d.Route)
	case d.Scope != "" && !slices.Contains(driveScopes, d.Scope):
		return "", fault.New(fault.InvalidArgument,
			"There is no scope %q. Choose one of %s.", d.Scope, strings.Join(driveScopes, ", "))
	case d.Account+d.Scope != "" && d.Drive == "" && len(d.Sheets) == 0:
		return "", fault.New(fault.InvalidArgument,
			"An account and a scope are for Google. Give --drive or --sheets too, or leave them out.")
	}
	return AccountName(d.Account)
}

// declareAccount writes what the declaration sets of an account, and adds the account if it is new.
func (d Declaration) declareAccount(c *config, name string) {
	entry := func() *yaml.Node {
		google := unshared(c.doc, section(c.doc.Content[0], "google"))
		if name == DefaultAccount {
			return google
		}
		return section(section(google, "accounts"), name)
	}
	was := c.policy.GoogleAccount(name)
	route := cmp.Or(d.Route, was.Route)
	if route == "" {
		route, _ = DefaultRoute(name)
	}
	if route != was.Route {
		setText(member(entry(), "route"), route)
	}
	if d.Scope == "" || was.Declares(d.Scope) && (d.Scope != ScopePerFile || was.PerFile()) {
		return
	}
	scopes := []string{d.Scope}
	if d.Scope != ScopePerFile {
		// The present sign-in must go on working until the next, and drive.readonly alone could write nothing.
		scopes = append(slices.Clone(was.Scopes), d.Scope)
	}
	setList(member(entry(), "scopes"), scopes)
}

// GWSDir returns the folder in which gws keeps its credentials.
func GWSDir() (string, error) {
	return ExpandPath(cmp.Or(os.Getenv("GOOGLE_WORKSPACE_CLI_CONFIG_DIR"), "~/.config/gws"))
}

// DefaultRoute returns the route to Google for an account that has none yet,
// and the reason as a clause to show the person.
func DefaultRoute(account string) (route, reason string) {
	if account != DefaultAccount {
		return RouteMCP, "that is the one that Google asks AI tools to use"
	}
	found := os.Getenv("GOOGLE_WORKSPACE_CLI_TOKEN") != "" ||
		os.Getenv("GOOGLE_WORKSPACE_CLI_CREDENTIALS_FILE") != ""
	if dir, err := GWSDir(); !found && err == nil {
		_, err := os.Stat(filepath.Join(dir, "credentials.json"))
		found = err == nil
	}
	if found {
		return RouteREST, "gws credentials were found, and only the REST APIs accept them"
	}
	return RouteMCP, "no gws credentials were found"
}
