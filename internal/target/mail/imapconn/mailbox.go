package imapconn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"golang.org/x/text/unicode/norm"
)

const inbox = "INBOX"

// A Mailbox is a folder on the server.
type Mailbox struct {
	Path       string // from the workspace's root, with / between its elements
	Name       string // as commands give it
	Attributes []imap.MailboxAttr
}

// Has reports whether the mailbox has an attribute, such as a special use.
func (m Mailbox) Has(attribute imap.MailboxAttr) bool {
	return slices.ContainsFunc(m.Attributes, func(a imap.MailboxAttr) bool {
		return strings.EqualFold(string(a), string(attribute))
	})
}

// HoldsMessages reports whether the mailbox can be opened, and does not only hold others.
func (m Mailbox) HoldsMessages() bool {
	return !m.Has(imap.MailboxAttrNoSelect) && !m.Has(imap.MailboxAttrNonExistent)
}

// Mailboxes is all of an account's mailboxes, as they were at one moment.
type Mailboxes struct {
	All   []Mailbox // sorted by path, with every mailbox that lies above another
	Gmail bool      // as Conn.IsGmail says

	separator rune // of the person's own mailboxes, or 0 if the server has no hierarchy
	// prefix starts the name of each of the person's own mailboxes on some servers, as in "INBOX.". Paths leave it
	// out, as mail programs do, so that Work is one path on every server.
	prefix string
	// outside has the first element of each name that lacks the prefix, such as a shared mailbox's.
	outside map[string]bool
}

// Mailboxes lists the account's mailboxes.
func (c *Conn) Mailboxes() (Mailboxes, error) {
	if err := c.learnNamespace(); err != nil {
		return Mailboxes{}, err
	}
	// RFC 6154 lets a server leave out special uses unless they are asked for.
	asks := c.Caps().Has(imap.CapSpecialUse)
	listed, err := c.List("", "*", &imap.ListOptions{ReturnSpecialUse: asks}).Collect()
	if asks && IsRefusal(err) {
		listed, err = c.List("", "*", nil).Collect()
	}
	if err != nil {
		return Mailboxes{}, err
	}
	boxes := arrange(listed, *c.personal)
	boxes.Gmail = c.IsGmail()
	return boxes, nil
}

// learnNamespace asks, once for each connection, where the person's own mailboxes are.
func (c *Conn) learnNamespace() error {
	if c.personal != nil {
		return nil
	}
	var personal imap.NamespaceDescriptor
	if c.Caps().Has(imap.CapNamespace) {
		all, err := c.Namespace().Wait()
		if err != nil { // a guess would give the same mailbox another path on the next connection
			return err
		}
		hasNoPrefix := func(n imap.NamespaceDescriptor) bool { return n.Prefix == "" }
		if len(all.Personal) > 0 {
			personal = all.Personal[max(0, slices.IndexFunc(all.Personal, hasNoPrefix))]
		}
	}
	c.personal = &personal
	return nil
}

// arrange gives each listed mailbox a path of its own, and adds the parents that the server left out.
func arrange(listed []*imap.ListData, personal imap.NamespaceDescriptor) Mailboxes {
	m := Mailboxes{separator: personal.Delim, prefix: personal.Prefix, outside: map[string]bool{inbox: true}}
	for _, one := range listed {
		m.separator = cmp.Or(m.separator, one.Delim)
		if !strings.HasPrefix(one.Mailbox, m.prefix) {
			m.outside[splitName(one.Mailbox, one.Delim)[0]] = true
		}
	}

	// By name, so that INBOX/a comes before inbox/a, and a before a/.
	slices.SortFunc(listed, func(a, b *imap.ListData) int { return strings.Compare(a.Mailbox, b.Mailbox) })
	byPath := map[string]Mailbox{}
	for _, one := range listed {
		box := Mailbox{Path: m.pathOf(one.Mailbox, one.Delim), Name: one.Mailbox, Attributes: one.Attrs}
		other, taken := byPath[box.Path]
		if taken && other.HoldsMessages() && box.HoldsMessages() && other.Name != box.Name {
			box.Path = escapeElement(one.Mailbox) // such as inbox/a, where the server sets that apart from INBOX/a
		} else if taken && other.HoldsMessages() {
			continue
		}
		byPath[box.Path] = box
		m.addParents(byPath, one)
	}
	for _, box := range byPath {
		m.All = append(m.All, box)
	}
	slices.SortFunc(m.All, func(a, b Mailbox) int { return strings.Compare(a.Path, b.Path) })
	m.guessSpecialUses()
	return m
}

func (m Mailboxes) addParents(byPath map[string]Mailbox, child *imap.ListData) {
	elements := splitName(child.Mailbox, child.Delim)
	for depth := 1; depth < len(elements); depth++ {
		name := strings.Join(elements[:depth], string(child.Delim))
		path := m.pathOf(name+string(child.Delim), child.Delim) // with the separator, as its last level may be empty
		if _, listed := byPath[path]; !listed && !strings.HasPrefix(m.prefix, name+string(child.Delim)) {
			attributes := []imap.MailboxAttr{imap.MailboxAttrNonExistent, imap.MailboxAttrNoSelect}
			byPath[path] = Mailbox{Path: path, Name: name, Attributes: attributes}
		}
	}
}

// At returns the mailbox at a path. INBOX may be in any letter case, and an accent in either of Unicode's forms.
func (m Mailboxes) At(path string) (Mailbox, bool) {
	path = withInboxInCapitals(path)
	byPath := func(box Mailbox, path string) int { return strings.Compare(box.Path, path) }
	if i, found := slices.BinarySearchFunc(m.All, path, byPath); found {
		return m.All[i], true
	}
	path = norm.NFC.String(path)
	return m.find(func(box Mailbox) bool { return norm.NFC.String(box.Path) == path })
}

// For returns the mailbox that has a special use, such as imap.MailboxAttrTrash. Where the server names none, that
// is the one with a well-known name for it.
func (m Mailboxes) For(use imap.MailboxAttr) (Mailbox, bool) {
	return m.find(func(box Mailbox) bool { return box.Has(use) && box.HoldsMessages() })
}

func (m Mailboxes) find(matches func(Mailbox) bool) (Mailbox, bool) {
	if i := slices.IndexFunc(m.All, matches); i >= 0 {
		return m.All[i], true
	}
	return Mailbox{}, false
}
