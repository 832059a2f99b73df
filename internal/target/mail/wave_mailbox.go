package mail

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"

	"remit/internal/fault"
	"remit/internal/target/mail/imapconn"
	"remit/internal/tree"
)

func (w *wave) createMailbox(conn *imapconn.Conn, step *Step) error {
	box, err := w.now.boxes.New(step.To.Mailbox)
	if err != nil {
		return err
	}
	w.listed = nil
	w.sent = append(w.sent, step)
	err = conn.Create(box.Name, nil).Wait()
	if err == nil || imapconn.IsRefusal(err) { // a mailbox that is there after a refusal is someone else's
		w.outcomes[step.action()] = &outcome{ran: err == nil}
	}
	if err != nil {
		return err
	}
	return unlessRefused(conn.Subscribe(box.Name).Wait()) // some mail programs show no other mailboxes
}

func unlessRefused(err error) error {
	if imapconn.IsRefusal(err) {
		return nil
	}
	return err
}

// asidePath is where a mailbox is for the moment before it is removed.
func (s *Step) asidePath() string {
	return fmt.Sprintf("%s-remit-%.4x", s.From.Mailbox, sha256.Sum256(fmt.Append(nil, s.From, s.Number)))
}

// removeMailbox deletes a mailbox if it is empty. DELETE destroys whatever is in one, and takes no condition. So the
// mailbox is first renamed, after which nothing that is sent to its name can land in it, and is then looked into.
// Only a delivery that the server had begun before the renaming, or one to the new name, could still be lost.
func (w *wave) removeMailbox(conn *imapconn.Conn, step *Step) error {
	box, err := w.now.mailboxAt(step.From.Mailbox)
	if err != nil {
		return err
	}
	aside, err := w.now.boxes.New(step.asidePath())
	if err != nil {
		return err
	}
	// A server may drop a connection whose selected mailbox goes away.
	if _, err := conn.Examine(imapconn.Mailbox{Name: "INBOX"}); err != nil {
		return err
	}
	if err := checkEmpty(conn, box); err != nil {
		return err
	}
	w.listed = nil
	w.sent = append(w.sent, step)
	if err := conn.Rename(box.Name, aside.Name, nil).Wait(); err != nil {
		return err
	}
	boxes, err := conn.Mailboxes()
	if err != nil {
		return err
	}
	isInside := func(other imapconn.Mailbox) bool { return tree.Parent(other.Path) == aside.Path }
	if slices.ContainsFunc(boxes.All, isInside) {
		return errNotEmpty()
	}
	if err := checkEmpty(conn, aside); err != nil {
		return err
	}
	if err := conn.Delete(aside.Name).Wait(); err != nil {
		return err
	}
	w.outcomes[step.action()] = &outcome{ran: true}
	return unlessRefused(conn.Unsubscribe(box.Name).Wait())
}

func checkEmpty(conn *imapconn.Conn, box imapconn.Mailbox) error {
	status, err := conn.Status(box.Name, &imap.StatusOptions{NumMessages: true}).Wait()
	if err == nil && (status.NumMessages == nil || *status.NumMessages > 0) {
		return errNotEmpty()
	}
	return err
}

func errNotEmpty() error {
	return fault.New(fault.PlanStale, "Something has just come to the mailbox, so it stays. Ask for the undo again.")
}

// putMailboxBack gives its name back to a mailbox that removeMailbox has left aside.
func (t *target) putMailboxBack(ctx context.Context, step *Step) error {
	s, err := t.survey(ctx, true)
	if err != nil {
		return err
	}
	aside, isAside := s.boxes.At(step.asidePath())
	if !isAside {
		return nil
	}
	box, err := s.boxes.New(step.From.Mailbox)
	if err != nil {
		return err
	}
	t.listed = nil
	return t.account.Write(ctx, func(conn *imapconn.Conn) error {
		return conn.Rename(aside.Name, box.Name, nil).Wait()
	})
}
