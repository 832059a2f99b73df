package imapconn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"remit/internal/fault"
	"remit/internal/text"
)

// The kinds of failure that callers tell apart.
var (
	// ErrRefused is the server's NO or BAD to a command.
	ErrRefused = errors.New("the server refused")
	// ErrNoMailbox is an ErrRefused for a mailbox that the server does not have.
	ErrNoMailbox = errors.New("there is no such mailbox")
	// ErrNoAnswer is a connection that was lost. Its last command may have taken effect. It is a fault.ErrLater.
	ErrNoAnswer = errors.New("the server did not answer")
	// ErrNotSent is a failure to connect or log in, before any command of the caller's. It is a fault.ErrLater.
	ErrNotSent = errors.New("nothing was sent")
)

var (
	errLost   = io.ErrUnexpectedEOF
	errSilent = fault.New(fault.MailError,
		"The mail server stopped answering, so Remit gave up. Check the network, and try again later.")
)

func notSent(err error) error { return fault.Mark(fault.Mark(err, ErrNotSent), fault.ErrLater) }

// IsRefusal reports whether an error of go-imap's is the server's NO or BAD, after which the connection is still good.
func IsRefusal(err error) bool {
	refusal, ok := errors.AsType[*imap.Error](err)
	return ok && refusal.Type != imap.StatusResponseTypeBye
}

// explain turns an error of go-imap's or of the network into one for a person. It leaves Remit's own as they are.
func (c *Conn) explain(ctx context.Context, err error) error {
	if _, own := errors.AsType[*fault.Error](err); own || err == nil {
		return err
	}
	if refusal, _ := errors.AsType[*imap.Error](err); IsRefusal(err) {
		return fault.Mark(fault.Mark(explainRefusal(refusal), refusal), ErrRefused)
	}
	_, ofNetwork := errors.AsType[net.Error](err)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case c.socket.wentSilent(), errors.Is(err, os.ErrDeadlineExceeded):
		err = errSilent
	case ofNetwork, errors.Is(err, io.EOF), errors.Is(err, errLost):
		err = fault.New(fault.MailError,
			"The connection to the mail server was lost, or the server ended it. Check the network, and try again.")
	default: // the cause is left out, since it may quote a message
		err = fault.New(fault.MailError, "The mail server's answer was cut short, or could not be understood. "+
			"Try again. If it goes on, the mailbox may hold a name or a message that the server garbles.")
	}
	return fault.Mark(fault.Mark(err, ErrNoAnswer), fault.ErrLater)
}

func explainRefusal(refusal *imap.Error) error {
	said := serverSaid(refusal)
	switch code := refusal.Code; {
	case code == imap.ResponseCodeOverQuota, code == "" && mentions(refusal, "over quota", "quota exceeded"):
		return fault.New(fault.MailError, "The mailbox is full: the account is over its quota.%s "+
			"Make room in your mail program, as by emptying its trash, and try again.", said)
	case code == imap.ResponseCodeNonExistent, code == imap.ResponseCodeTryCreate,
		code == "" && mentions(refusal, "mailbox doesn't exist", "mailbox does not exist", "no such mailbox"):
		return fault.Mark(fault.New(fault.MailError, "The mail server has no such mailbox.%s "+
			"It may have been renamed or deleted, so list the mailboxes again.", said), ErrNoMailbox)
	case code == imap.ResponseCodeNoPerm:
		return fault.New(fault.MailError, "The mail server does not let this account do that.%s "+
			"Choose another mailbox, or ask its owner for the right.", said)
	case code == imap.ResponseCodeUnavailable, code == imap.ResponseCodeInUse, code == "THROTTLED":
		return fault.New(fault.MailError, "The mail server is busy.%s Try again later.", said)
	}
	return fault.New(fault.MailError, "The mail server refused.%s Check the account in your mail program.", said)
}

// serverSaid returns a sentence that quotes a refusal, with a space before it.
func serverSaid(refusal *imap.Error) string {
	if refusal.Text == "" {
		return ""
	}
	return fmt.Sprintf(` It said: "%.200s".`, strings.TrimSuffix(text.Escape(refusal.Text), "."))
}

// mentions reports whether a refusal's text has one of some phrases, in any letter case.
func mentions(refusal *imap.Error, phrases ...string) bool {
	said := strings.ToLower(refusal.Text)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(said, strings.ToLower(p)) })
}
