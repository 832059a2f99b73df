package mail

import (
	"context"
	"crypto/rand"
	"fmt"
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"remit/internal/plan"
	"remit/internal/target/files"
	"remit/internal/target/mail/imapconn"
	"remit/internal/text"
)

// These limit a draft, all of which every preview shows.
const (
	maxDraftBytes   = 64 << 10
	maxSubjectBytes = 2000
	maxRecipients   = 100
	maxNameBytes    = 150
	maxAddressBytes = 254
	maxReferences   = 20
)

// messageIDs matches the ids that a header can safely repeat.
var messageIDs = sync.OnceValue(func() *regexp.Regexp {
	const part = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~.\\[\\]:-]{1,250}"
	return regexp.MustCompile("<(" + part + "(?:@" + part + ")?)>")
})

// wantDraft adds the step that a draft operation asks for.
func (p *proposer) wantDraft(ctx context.Context, index int, op files.Operation) error {
	drafts, exists := p.boxes.For(imap.MailboxAttrDrafts)
	if !exists {
		return files.Reject(plan.UnknownFile, "The account has no Drafts mailbox. Make one in a mail program.")
	}
	step := p.newStep(index, files.WriteDraft)
	step.To.Mailbox = drafts.Path
	if trash, exists := p.boxes.For(imap.MailboxAttrTrash); exists && p.workspace.AdmitByName(trash.Path, true) == nil {
		step.From.Mailbox = trash.Path
	}
	draft, err := p.newDraft(op)
	if err != nil {
		return err
	}
	step.Draft = draft
	if op.Path != "" {
		if err := p.answer(ctx, step, op.Path); err != nil {
			return err
		}
	}
	if len(draft.To) == 0 || op.Path == "" && draft.Subject == "" {
		return files.Reject(plan.InvalidOperation,
			"draft needs to and subject, unless it answers a message that has them.")
	}
	step.Message = Message{
		Fingerprint: Fingerprint{Arrived: draft.Date.Unix()},
		Heading:     Heading{From: draft.From, Subject: draft.Subject, Date: draft.Date}.forStep(),
	}
	p.others = append(p.others, step)
	return nil
}

func (p *proposer) newDraft(op files.Operation) (*Draft, error) {
	content := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*op.Content)
	limit := min(maxDraftBytes, p.workspace.Limits.MaxWriteBytes)
	switch {
	case int64(len(content)) > limit:
		return nil, files.Reject(plan.InvalidOperation, "A draft holds at most %s. Shorten it.", text.Size(limit))
	case strings.ContainsFunc(content, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }):
		return nil, files.Reject(plan.InvalidOperation, "content has a control character. Give plain text.")
	case strings.ContainsFunc(op.To+op.Subject, breaksLine), len(op.Subject) > maxSubjectBytes:
		return nil, files.Reject(plan.InvalidOperation,
			"to and subject must each be one line of plain text, and subject at most %d bytes.", maxSubjectBytes)
	}

	// IMAP does not say what a person's address is. It is most often the name that they log in with.
	server := p.workspace.Declared().IMAP
	from := "unknown@remit.invalid"
	for _, guess := range []string{server.User + "@" + strings.TrimPrefix(server.Host, "imap."), server.User} {
		if isPlainAddress(guess) {
			from = guess
		}
	}
	if from != server.User {
		p.note("The account's user name is no mail address, so a draft is from %s. Check that before sending it.", from)
	}
	draft := &Draft{
		From:      from,
		Subject:   strings.TrimSpace(op.Subject),
		Text:      content,
		Date:      p.now.Truncate(time.Second),
		MessageID: rand.Text() + from[strings.LastIndexByte(from, '@'):],
	}
	if strings.TrimSpace(op.To) == "" {
		return draft, nil
	}
	parsed, err := netmail.ParseAddressList(op.To)
	if err != nil { // Outlook puts semicolons between addresses
		parsed, err = netmail.ParseAddressList(strings.ReplaceAll(op.To, ";", ","))
	}
	if err != nil {
		return nil, errRecipients()
	}
	for _, one := range parsed {
		if err := draft.addRecipient(one.Name, one.Address); err != nil {
			return nil, err
		}
	}
	return draft, nil
}

func errRecipients() error {
	return files.Reject(plan.InvalidOperation, "A draft needs up to %d plain ASCII addresses. "+
		"Give them in to, as in: Ann Lee <ann@example.org>, bo@example.org.", maxRecipients)
}

// isPlainAddress reports whether an address can stand in a header just as it is.
func isPlainAddress(address string) bool {
	parsed, err := netmail.ParseAddress("<" + address + ">")
	return err == nil && parsed.Address == address && len(address) <= maxAddressBytes &&
		!strings.ContainsFunc(address, isNotASCII) && !strings.Contains(address, "=?")
}

// addRecipient leaves out a name that is very long, or that a mail program might decode into other text.
func (d *Draft) addRecipient(name, address string) error {
	if !isPlainAddress(address) || len(d.To) == maxRecipients {
		return errRecipients()
	}
	if name = oneLine(name); len(name) > maxNameBytes || strings.Contains(name, "=?") {
		name = ""
	}
	d.To = append(d.To, Recipient{Name: name, Address: address})
	return nil
}

// answer makes a step's draft a reply to the message at a path.
func (p *proposer) answer(ctx context.Context, step *Step, path string) error {
	at, original, err := p.messageAt(ctx, path)
	if err != nil {
		return err
	}
	draft, envelope := step.Draft, original.envelope
	draft.Answers = original.Heading.String()
	if draft.Subject == "" {
		draft.Subject = fmt.Sprintf("%.400s", oneLine(masked(envelope.Subject)))
		if !strings.HasPrefix(strings.ToLower(draft.Subject), "re:") {
			draft.Subject = strings.TrimSpace("Re: " + draft.Subject)
		}
	}
	if len(draft.To) == 0 {
		if err := replyTo(step, envelope); err != nil {
			return err
		}
	}

	earlier, err := p.referencesOf(ctx, at)
	if err != nil {
		return err
	}
	if len(earlier) == 0 && len(envelope.InReplyTo) == 1 {
		earlier = idsIn("<" + envelope.InReplyTo[0] + ">")
	}
	if len(earlier) >= maxReferences { // the first and the latest are what threads are made from
		earlier = slices.Delete(earlier, 1, len(earlier)-maxReferences+2)
	}
	draft.References = earlier
	if own := idsIn("<" + envelope.MessageID + ">"); len(own) == 1 {
		draft.InReplyTo = own[0]
		draft.References = append(draft.References, own[0])
	} else {
		p.note("%s has no usable Message-ID, so mail programs may not show the reply in its thread.", at.path())
	}
	return nil
}

// replyTo addresses a step's draft as a message asks, with a warning if that is not to its sender. A reply
// to the person's own message goes to that one's recipients, as in a mail program.
func replyTo(step *Step, envelope *imap.Envelope) error {
	addresses, warning := envelope.ReplyTo, "the message asks for replies to %s, which is not its sender"
	if len(addresses) == 0 {
		addresses = envelope.From
	}
	if len(addresses) == 1 && strings.EqualFold(addresses[0].Addr(), step.Draft.From) && len(envelope.To) > 0 {
		// Anyone can write the person's address in a message, so this has a warning too.
		addresses, warning = envelope.To, "the message gives your own address for replies, so this goes to %s, as it did"
	}
	for _, to := range addresses {
		if to.Addr() == "" { // the start or end of a group
			continue
		}
		if err := step.Draft.addRecipient(masked(to.Name), to.Addr()); err != nil {
			return err
		}
		isSender := func(from imap.Address) bool { return strings.EqualFold(from.Addr(), to.Addr()) }
		if !slices.ContainsFunc(envelope.From, isSender) {
			step.Warning = fmt.Sprintf(warning, to.Addr())
		}
	}
	return nil
}

func (p *proposer) referencesOf(ctx context.Context, at address) (ids []string, err error) {
	options := &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{{
		Specifier:    imap.PartSpecifierHeader,
		HeaderFields: []string{"References"},
		Partial:      &imap.SectionPartial{Size: 64 << 10},
		Peek:         true,
	}}}
	err = p.examine(ctx, at.mailbox, func(conn *imapconn.Conn, state mailboxState) error {
		if state.next.Validity != at.ref.Validity {
			return nil
		}
		command := conn.Fetch(imap.UIDSetNum(at.ref.UID), options)
		return streamFetch(command, func(fetched *imapclient.FetchMessageBuffer) {
			for _, section := range fetched.BodySection {
				ids = idsIn(string(section.Bytes))
			}
		})
	})
	return ids, err
}

// idsIn returns the message ids in a header, without any that a mail program might decode into other text.
func idsIn(header string) (ids []string) {
	for _, match := range messageIDs().FindAllStringSubmatch(header, -1) {
		if !strings.Contains(match[1], "=?") {
			ids = append(ids, match[1])
		}
	}
	return ids
}
