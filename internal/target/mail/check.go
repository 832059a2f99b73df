package mail

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/emersion/go-imap/v2"

	"remit/internal/plan"
	"remit/internal/target/files"
	"remit/internal/target/mail/imapconn"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A checker judges steps in turn, by the rules and by a survey, as though those that it has accepted had run.
type checker struct {
	*survey
	workspace     *workspace.Workspace
	made, removed map[string]bool // mailboxes, by path
	gained        map[string]int  // how many more messages each mailbox has
}

func (t *target) newChecker(ctx context.Context, relist bool) (*checker, error) {
	s, err := t.survey(ctx, relist)
	return &checker{
		survey:    s,
		workspace: t.workspace,
		made:      map[string]bool{},
		removed:   map[string]bool{},
		gained:    map[string]int{},
	}, err
}

// Validate lists the mailboxes again before it calls a step stale, since the engine may have recovered another plan
// or waited for one after it opened the workspace.
func (t *target) Validate(ctx context.Context, steps []plan.Step, skip []int) (plan.Verdict, error) {
	verdict, err := t.validate(ctx, steps, skip, false)
	if len(verdict.Stale) > 0 || errors.Is(err, imapconn.ErrNoMailbox) {
		return t.validate(ctx, steps, skip, true)
	}
	return verdict, err
}

func (t *target) validate(
	ctx context.Context, envelopes []plan.Step, skip []int, relist bool,
) (verdict plan.Verdict, err error) {
	skipped := map[int]bool{}
	for _, number := range skip {
		skipped[number] = true
	}
	steps := stepsThat(stepsOf(envelopes), func(step *Step) bool { return !skipped[step.Number] })
	if len(steps) == 0 {
		return verdict, nil
	}
	c, err := t.newChecker(ctx, relist)
	if err != nil {
		return verdict, err
	}
	if err := c.locate(ctx, steps, (*Step).follows); err != nil {
		return verdict, err
	}
	if err := c.loadStates(ctx, steps); err != nil {
		return verdict, err
	}
	twins := map[string]map[Fingerprint][]*present{} // that have come to each destination
	for _, group := range groupBy(stepsThat(steps, (*Step).moves), byDestination) {
		if twins[group[0].To.Mailbox], err = c.twinsAt(ctx, group[0].To, group); err != nil {
			return verdict, err
		}
	}

	var runnable []*Step
	for _, step := range steps {
		missing, err := c.check(step)
		switch to := step.To; {
		case err != nil:
		case slices.ContainsFunc(step.Needs, func(number int) bool { return skipped[number] }):
			err = errNotSaved()
		case len(missing) > 0:
			err = files.Reject(plan.UnknownFile, "The mailbox %q would not be there. Propose again.", missing[0])
		case step.moves() && c.renumbered(to.Mailbox, to.Next): // a draft can be found again by its Message-ID
			err = files.Reject(plan.Changed, "The server has numbered the messages in %q anew, so Remit could not "+
				"tell afterwards which one it had moved there. Propose the same again.", to.Mailbox)
		case len(twins[to.Mailbox][step.Message.Fingerprint]) > step.Twins:
			err = files.Reject(plan.Changed, "An identical message has come to %q. Propose again.", to.Mailbox)
		}
		if err == nil {
			c.commit(step)
			runnable = append(runnable, step)
			continue
		}
		stale, err := files.Rejection(step.Number, step.Preview().Summary(), err)
		if err != nil {
			return plan.Verdict{}, err
		}
		verdict.Stale = append(verdict.Stale, stale)
	}
	var needed tree.PathSet // a mailbox that was to be made only for other steps goes with the last of them
	for _, step := range stepsThat(runnable, func(step *Step) bool { return !step.Implied }) {
		needed.Add(step.To.Mailbox)
	}
	for _, step := range runnable {
		if path := step.To.Mailbox; !step.Implied || needed.Has(path) || needed.Below(path) {
			verdict.Runnable = append(verdict.Runnable, step.envelope())
		}
	}
	return verdict, nil
}

func errNotSaved() error {
	return files.Reject(plan.Changed,
		"Not all of its attachments would be saved, so it stays where it is. To file it anyway, leave out the extract.")
}

// check rejects a step that may not or cannot run. It returns the mailboxes that must be made first, from the top.
func (c *checker) check(step *Step) (missing []string, err error) {
	if step.Undoes == 0 && !step.Implied {
		if err := c.checkAllowed(step.Op); err != nil {
			return nil, err
		}
	}
	if step.Op == files.RemoveFolder {
		return nil, cmp.Or(c.workspace.AdmitByName(step.From.Mailbox, true), c.checkRemovable(step.From.Mailbox))
	}
	if step.hasMessage() {
		if err := c.checkMessage(step); err != nil || step.Op == files.Mark {
			return nil, err
		}
	}

	to := step.To.Mailbox
	if err := c.workspace.AdmitByName(to, true); err != nil {
		return nil, err
	}
	if step.Op == files.CreateFolder {
		if c.exists(to) {
			return nil, files.Reject(plan.DestinationExists, "There is a mailbox %q already.", to)
		}
		_, err := c.boxes.New(to)
		missing, parentErr := c.missingMailboxes(tree.Parent(to))
		return missing, cmp.Or(err, parentErr)
	}
	if box, exists := c.boxes.At(to); exists && !box.HoldsMessages() {
		return nil, files.Reject(plan.NotAFolder, "%q holds only other mailboxes. Choose one inside it.", to)
	}
	// A rule such as Private/* denies all that is in a mailbox, and not the mailbox itself.
	inside := address{mailbox: to, ref: step.Message.Ref}.path()
	if err := cmp.Or(c.workspace.AdmitByName(inside, false), c.checkNotView(to)); err != nil {
		return nil, err
	}
	return c.missingMailboxes(to)
}

func (c *checker) checkAllowed(op files.Op) error {
	if c.workspace.Declared().AllowsOp(string(op)) {
		return nil
	}
	return files.Reject(plan.OpNotAllowed,
		"Workspace %q does not allow %s. The operator can add it to that workspace's `ops`.", c.workspace.ID, op)
}

// reach returns the message at an address, unless it is denied or not there. Its errors tell nothing of it.
func (c *checker) reach(at address) (*present, error) {
	if err := c.workspace.AdmitByName(at.path(), false); err != nil {
		return nil, err
	}
	message := c.messages[at]
	switch {
	case message == nil && c.renumbered(at.mailbox, at.ref):
		return nil, files.Reject(plan.Changed,
			"The server has numbered the messages in %q anew. Search again, and use the new paths.", at.mailbox)
	case message == nil:
		return nil, files.Reject(plan.UnknownFile,
			"No message is at %q. It may have been moved, edited or deleted. Look for it with mail_search.", at.path())
	case deniedSender(c.workspace.Rules(), message.envelope) != "":
		return nil, files.Reject(plan.AccessDenied,
			"%q is off limits: a deny rule names its sender. Only the operator can change that.", at.path())
	}
	return message, nil
}

func (c *checker) checkMessage(step *Step) error {
	message, err := c.reach(step.address())
	switch {
	case step.unstored && message == nil && c.renumbered(step.From.Mailbox, step.Message.Ref):
		return files.Reject(plan.Changed, "The server has numbered the messages in %q anew, and this one is gone or "+
			"cannot be told from an identical one. Put it back in a mail program.", step.From.Mailbox)
	case step.unstored && c.messageOf(step) == nil:
		return files.Reject(plan.Changed, "It has been moved, edited or deleted since, so it is left as it is.")
	case err != nil:
		return err
	case c.messageOf(step) == nil:
		return files.Reject(plan.Changed, "Another message is at that path now. Search again.")
	case step.countChanged(message) > 0:
		return files.Reject(plan.Changed, "It has been marked otherwise since, so it is left as it is.")
	case !step.moves():
		return nil
	case message.has(imap.FlagDeleted):
		return files.Reject(plan.Changed, "A mail program has marked it as deleted. Undelete it there first.")
	}
	return c.checkNotView(step.From.Mailbox)
}

// checkNotView rejects a mailbox that only shows messages which are kept in others. A move out of one may leave the
// message there or destroy it, and a move into one gives it no new UID, so neither could be confirmed or undone.
func (c *checker) checkNotView(path string) error {
	box, _ := c.boxes.At(path)
	if !showsOthers(box) {
		return nil
	}
	return files.Reject(plan.InvalidOperation, "%q only shows messages of other mailboxes, as Gmail's All Mail "+
		"and Starred do, so a move into or out of it could not be undone. Take the message from its own mailbox "+
		"or label. To archive it, move it to one such as Archived.", path)
}

func (c *checker) exists(path string) bool {
	_, listed := c.boxes.At(path)
	return path == tree.Root || c.made[path] || listed && !c.removed[path]
}

func (c *checker) missingMailboxes(path string) (missing []string, err error) {
	for ; !c.exists(path); path = tree.Parent(path) {
		if _, err := c.boxes.New(path); err != nil {
			return nil, err
		}
		missing = slices.Insert(missing, 0, path)
	}
	return missing, nil
}

func (c *checker) checkRemovable(path string) error {
	if !c.holdsMessages(path) {
		return files.Reject(plan.Changed, "The mailbox %q has been removed or renamed since.", path)
	}
	inUse := c.states[path].messages+c.gained[path] > 0
	for _, box := range c.boxes.All {
		inUse = inUse || tree.Parent(box.Path) == path && !c.removed[box.Path]
	}
	if inUse {
		return files.Reject(plan.Changed, "The mailbox %q would not be empty, so it stays.", path)
	}
	return nil
}

// commit notes what an accepted step does.
func (c *checker) commit(step *Step) {
	switch {
	case step.Op == files.CreateFolder:
		c.made[step.To.Mailbox] = true
	case step.Op == files.RemoveFolder:
		c.removed[step.From.Mailbox] = true
	case step.moves():
		c.gained[step.From.Mailbox]--
		c.gained[step.To.Mailbox]++
	}
}
