package mail_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	"remit/internal/target/files"
	"remit/internal/target/mail/mailtest"
)

// A letter is a message as a random test follows it.
type letter struct {
	mailbox       string
	seen, flagged bool
}

// letterMessage returns the message of the letter with a number.
func letterMessage(number int) mailtest.Message {
	return mailtest.Message{Subject: fmt.Sprintf("Letter %d.", number)}
}

func (l letter) flags() (flags []imap.Flag) {
	if l.flagged {
		flags = append(flags, imap.FlagFlagged)
	}
	if l.seen {
		flags = append(flags, imap.FlagSeen)
	}
	return flags
}

// wantLetters fails unless the account has each letter once, in its mailbox and with its flags, and so many drafts.
func (b inbox) wantLetters(letters []letter, drafts int) {
	b.t.Helper()
	state := b.person.State()
	for number, l := range letters {
		flags := strings.Trim(fmt.Sprint(l.flags()), "[]")
		want := mailtest.Stored{Hash: mailtest.Hash(letterMessage(number).String()), Flags: flags, Arrived: arrival}
		found := 0
		for _, messages := range state {
			found += len(slices.DeleteFunc(slices.Clone(messages), func(m mailtest.Stored) bool {
				return m.Hash != want.Hash
			}))
		}
		if found != 1 || !slices.Contains(state[strings.ReplaceAll(l.mailbox, "/", ".")], want) {
			b.t.Fatalf("letter %d is there %d times, and should be %+v:\n%s", number, found, l, state)
		}
	}
	if len(state["Drafts"]) != drafts {
		b.t.Fatalf("want %d drafts:\n%s", drafts, state)
	}
}

// randomOperations returns some operations on the letters, with what they make of them and how many drafts they write.
func (b inbox) randomOperations(
	random *rand.Rand, letters []letter,
) (ops []files.Operation, after []letter, drafts int) {
	after = slices.Clone(letters)
	for _, number := range random.Perm(len(letters))[:1+random.IntN(4)] {
		l := &after[number]
		path := b.paths(l.mailbox, letterMessage(number).Subject)[0]
		if random.IntN(2) == 0 {
			l.seen, l.flagged = !l.seen, random.IntN(2) == 0
			ops = append(ops, files.Operation{Op: files.Mark, Path: path, Seen: &l.seen, Flagged: &l.flagged})
		}
		switch random.IntN(5) {
		case 0:
			l.mailbox = "Trash"
			ops = append(ops, files.Operation{Op: files.Trash, Path: path})
		case 1:
			drafts++
			ops = append(ops, files.Operation{Op: files.WriteDraft, Path: path, Content: new(fmt.Sprint(number))})
		default:
			others := slices.DeleteFunc([]string{"INBOX", "Kept", "New", "New/Deep"}, func(mailbox string) bool {
				return mailbox == l.mailbox
			})
			l.mailbox = others[random.IntN(len(others))]
			ops = append(ops, files.Operation{Op: files.Move, Path: path, To: l.mailbox})
		}
	}
	return ops, after, drafts
}

func TestRandomPlansDoWhatWasAskedAndAreUndoneExactly(t *testing.T) {
	plans := 4
	if os.Getenv("REMIT_LONG") != "" {
		plans = 200
	}
	onEachServer(t, bothAndNeither, func(t *testing.T, server *mailtest.Server) {
		random := rand.New(rand.NewPCG(1, 5))
		r := newPlanRig(t, server)
		r.create("Kept")
		letters := make([]letter, 8)
		for number := range letters {
			l := letter{mailbox: []string{"INBOX", "Kept"}[number%2], seen: number < 4, flagged: number%3 == 0}
			r.deliver(l.mailbox, letterMessage(number), l.flags()...)
			letters[number] = l
		}
		before, steps := r.state(), 0
		for round := range plans {
			ops, after, drafts := r.randomOperations(random, letters)
			p := r.apply(r.propose(ops...))
			r.wantLetters(after, drafts)
			r.apply(r.proposeUndo(p))
			r.wantState(fmt.Sprint("after undoing plan ", round), before)
			steps += p.StepCount
		}
		t.Logf("%d plans, of %d steps", plans, steps)
	})
}
