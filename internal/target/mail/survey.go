package mail

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"remit/internal/target/mail/imapconn"
)

// A Fingerprint is what stays the same when a message is moved, or its mailbox is numbered anew. Two messages that
// have the same one are called twins.
type Fingerprint struct {
	Size     int64  `json:"size"`
	Arrived  int64  `json:"arrived"`  // its internal date, in Unix time
	Envelope string `json:"envelope"` // a hash of its Message-ID, addresses, subject and date
}

// A present is a message as it is now.
type present struct {
	Message
	flags    []imap.Flag
	envelope *imap.Envelope
}

func (p *present) has(flag imap.Flag) bool { return hasFlag(p.flags, flag) }

func hasFlag(flags []imap.Flag, flag imap.Flag) bool {
	return slices.ContainsFunc(flags, func(one imap.Flag) bool { return strings.EqualFold(string(one), string(flag)) })
}

// A mailboxState is what opening a mailbox tells of it.
type mailboxState struct {
	next     Ref
	messages int
}

// A survey asks the server about many messages at a time, changes nothing, and remembers the answers. It serves one
// decision.
type survey struct {
	account  imapconn.Account
	caps     imap.CapSet
	boxes    imapconn.Mailboxes
	states   map[string]mailboxState // by path
	messages map[address]*present    // by where they were looked for. One that was followed has another Ref
}

// newSurvey lists the mailboxes, unless it is given them.
func newSurvey(ctx context.Context, account imapconn.Account, boxes imapconn.Mailboxes) (*survey, error) {
	s := (&survey{account: account, boxes: boxes}).afresh()
	return s, account.Read(ctx, func(conn *imapconn.Conn) (err error) {
		s.caps = conn.Caps()
		if boxes.All == nil {
			s.boxes, err = conn.Mailboxes()
		}
		return err
	})
}

// afresh returns a survey that remembers only which mailboxes there are.
func (s *survey) afresh() *survey {
	fresh := *s
	fresh.states, fresh.messages = map[string]mailboxState{}, map[address]*present{}
	return &fresh
}

// holdsMessages reports whether a mailbox that can be opened is at a path.
func (s *survey) holdsMessages(path string) bool {
	box, exists := s.boxes.At(path)
	return exists && box.HoldsMessages()
}

// examine opens a mailbox, notes its state, and calls work, which may be nil. It does nothing if there is none.
func (s *survey) examine(ctx context.Context, path string, work func(*imapconn.Conn, mailboxState) error) error {
	if !s.holdsMessages(path) {
		return nil
	}
	box, _ := s.boxes.At(path)
	return s.account.Read(ctx, func(conn *imapconn.Conn) error {
		opened, err := conn.Examine(box)
		if err != nil {
			return err
		}
		next := Ref{UID: opened.UIDNext, Validity: opened.UIDValidity}
		s.states[path] = mailboxState{next: next, messages: int(opened.NumMessages)}
		if work == nil || opened.NumMessages == 0 {
			return nil
		}
		return work(conn, s.states[path])
	})
}

// loadStates learns the state of each mailbox that some steps name.
func (s *survey) loadStates(ctx context.Context, steps []*Step) error {
	var unknown []string
	for _, step := range steps {
		for _, path := range []string{step.From.Mailbox, step.To.Mailbox} {
			if _, known := s.states[path]; !known && !slices.Contains(unknown, path) && s.holdsMessages(path) {
				unknown = append(unknown, path)
			}
		}
	}
	if len(unknown) > 2 && s.caps.Has(imap.CapListStatus) {
		if err := s.listStates(ctx, unknown); err != nil {
			return err
		}
	}
	for _, path := range unknown {
		if _, known := s.states[path]; known {
			continue
		}
		if err := s.examine(ctx, path, nil); err != nil {
			return err
		}
	}
	return nil
}

// listStates learns the state of several mailboxes by one command.
func (s *survey) listStates(ctx context.Context, paths []string) error {
	pathOf := map[string]string{}
	for _, path := range paths {
		box, _ := s.boxes.At(path)
		pathOf[box.Name] = path
	}
	wanted := &imap.StatusOptions{NumMessages: true, UIDNext: true, UIDValidity: true}
	return s.account.Read(ctx, func(conn *imapconn.Conn) error {
		listed, err := conn.List("", "*", &imap.ListOptions{ReturnStatus: wanted}).Collect()
		for _, one := range listed {
			if path := pathOf[one.Mailbox]; path != "" && one.Status != nil && one.Status.NumMessages != nil {
				next := Ref{UID: one.Status.UIDNext, Validity: one.Status.UIDValidity}
				s.states[path] = mailboxState{next: next, messages: int(*one.Status.NumMessages)}
			}
		}
		return err
	})
}

// load fetches those of some messages that are in a mailbox.
func (s *survey) load(ctx context.Context, mailbox string, refs []Ref) error {
	return s.examine(ctx, mailbox, func(conn *imapconn.Conn, state mailboxState) error {
		var uids []imap.UID
		for _, ref := range refs {
			if ref.Validity == state.next.Validity {
				uids = append(uids, ref.UID)
			}
		}
		return fetchPresent(conn, state, uids, func(message *present) {
			s.messages[address{mailbox: mailbox, ref: message.Ref}] = message
		})
	})
}

func fetchPresent(conn *imapconn.Conn, state mailboxState, uids []imap.UID, found func(*present)) error {
	slices.Sort(uids)
	for some := range slices.Chunk(slices.Compact(uids), uidsPerFetch) {
		if err := fetchPresentSet(conn, state, imap.UIDSetNum(some...), found); err != nil {
			return err
		}
	}
	return nil
}

func fetchPresentSet(conn *imapconn.Conn, state mailboxState, uids imap.UIDSet, found func(*present)) error {
	options := &imap.FetchOptions{
		UID: true, Flags: true, Envelope: true, InternalDate: true, RFC822Size: true, BodySection: senderHeaders,
	}
	return streamFetch(conn.Fetch(uids, options), func(fetched *imapclient.FetchMessageBuffer) {
		if fetched.Envelope == nil || fetched.InternalDate.IsZero() {
			return // news of another program's change, or what is left of a message that has just gone
		}
		encoded, _ := json.Marshal(fetched.Envelope) // an absurd date leaves only the size and the time of arrival
		mendSenders(fetched)
		message := Message{
			Ref:     Ref{UID: fetched.UID, Validity: state.next.Validity},
			Heading: headingOf(fetched.Envelope, fetched.InternalDate).forStep(),
			Fingerprint: Fingerprint{
				Size:     fetched.RFC822Size,
				Arrived:  fetched.InternalDate.Unix(),
				Envelope: fmt.Sprintf("%.16x", sha256.Sum256(encoded)),
			},
		}
		found(&present{Message: message, flags: fetched.Flags, envelope: fetched.Envelope})
	})
}

// forStep returns the heading with no private key, no more text than a preview shows, and a date that JSON can hold.
func (h Heading) forStep() Heading {
	h.From, h.Subject = fmt.Sprintf("%.200s", masked(h.From)), fmt.Sprintf("%.200s", masked(h.Subject))
	if _, err := h.Date.MarshalJSON(); err != nil {
		h.Date = h.Date.UTC()
	}
	if _, err := h.Date.MarshalJSON(); err != nil {
		h.Date = time.Time{}
	}
	return h
}

func streamFetch(command *imapclient.FetchCommand, each func(*imapclient.FetchMessageBuffer)) error {
	for data := command.Next(); data != nil; data = command.Next() {
		fetched, err := data.Collect()
		if err != nil {
			_ = command.Close() // it has failed already
			return err
		}
		each(fetched)
	}
	return command.Close()
}
