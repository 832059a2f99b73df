package files

import (
	"bytes"
	"context"
	"errors"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

func (d *drafter) expandWrite(ctx context.Context, op resolvedOperation) error {
	step := op.step
	isDocument := len(op.Values) > 0 || extensionOf(step.Path) == ".docx"
	if isDocument && d.documents != nil {
		return d.writeDocument(ctx, op)
	}
	if op.Content == nil || op.Sheet != "" || op.Range != "" || op.Formulas {
		return reject(plan.InvalidOperation,
			"write needs path, and content or for an .xlsx values. Only values take sheet, range and formulas.")
	}
	step.Content = []byte(*op.Content)
	step.Executable = op.Executable
	if int64(len(step.Content)) > d.maxWriteBytes {
		return d.tooLarge(step.Path)
	}
	step.Hash = hashOf(step.Content)
	if op.place.Info.Kind != tree.File || !op.Overwrite {
		return d.add(ctx, step) // a new file, or a destination that add will find taken
	}

	before, err := d.readCurrent(ctx, &step)
	if err != nil {
		return err
	}
	if !text.IsText(before) {
		return reject(plan.InvalidOperation,
			"%q is a binary file, so text will not be put over it. Trash it first if that is meant.", step.Path)
	}
	step.Diff = text.DiffProposed(before, step.Content, "")
	return d.add(ctx, step)
}

var errNoChange = reject(plan.InvalidOperation, "The edit changes nothing. Check new_text.")

func (d *drafter) expandEdit(ctx context.Context, op resolvedOperation) error {
	edit := text.Edit{Old: op.OldText, New: *op.NewText, All: op.All, Encoding: op.Encoding, Regex: op.Regex}
	if err := edit.Check(); err != nil {
		return rejectEdit(err)
	}
	switch {
	case op.Glob != "":
		edit.NoHint = true
		return d.editMatches(ctx, op, edit)
	case op.place.Missing > 0 || op.place.Path == tree.Root:
		return d.add(ctx, op.step) // which rejects it, and says why
	case op.place.Info.Kind != tree.File:
		return reject(plan.InvalidOperation,
			"%q is not a regular file, so it cannot be edited. To edit the files in a folder, add glob.", op.step.Path)
	}
	return d.editFile(ctx, op.Operation, edit, op.step)
}

// editMatches adds one edit for each file that a glob matches, and that has the text.
func (d *drafter) editMatches(ctx context.Context, op resolvedOperation, edit text.Edit) error {
	var without int
	var unread, online []string
	before := len(d.Steps) + len(d.Rejected)
	err := d.eachMatch(ctx, op, func(step *Step) error {
		err := d.editFile(ctx, op.Operation, edit, *step)
		switch rejected := asRejection(err); {
		case errors.Is(err, tree.ErrOnlineOnly):
			online = append(online, step.Path)
		case errors.Is(err, text.ErrBinary), errors.Is(err, tree.ErrWrongKind), errors.Is(err, text.ErrTooLarge):
			unread = append(unread, step.Path)
		case errors.Is(err, errNoChange), rejected != nil && rejected.reason == plan.NoMatch:
			without++
		default:
			return err
		}
		return nil
	})
	d.noteOnline(op, "online-only file", online)
	if len(unread) > 0 {
		d.addNote("%s passed over %s, such as %s, for being too large or not text.",
			nameOperation(op.index), text.Count(len(unread), "file"), text.Escape(unread[0]))
	}
	switch {
	case err != nil || len(d.Steps)+len(d.Rejected) > before:
		return err
	case len(online) > 0:
		return reject(plan.OnlineOnly, "The text to replace is in no matching file on this computer, and Remit did "+
			"not download %s. Have the person choose %s.",
			text.Count(len(online), "online-only file"), tree.HowToDownload)
	}
	return reject(plan.NoMatch, "The text to replace is in none of the %s that match %q.",
		text.Count(without+len(unread), "file"), op.Glob)
}

// editFile adds the step that edits one file.
func (d *drafter) editFile(ctx context.Context, op Operation, edit text.Edit, step Step) error {
	switch {
	case isWordFile(step.Path):
		return d.editWords(ctx, op, step)
	case op.Tracked:
		return reject(plan.InvalidOperation, "Only a Word file has tracked changes. Leave out tracked.")
	}
	before, err := d.readCurrent(ctx, &step)
	if err != nil {
		return err
	}
	after, err := edit.Apply(before, d.maxWriteBytes)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		return d.tooLarge(step.Path)
	case errors.Is(err, text.ErrBinary) && formatOf(step.Path) != nil:
		return fault.Mark(reject(plan.InvalidOperation, "%q is not text. Of documents, edit changes a .docx, "+
			"and set_cells an .xlsx. A person can save it as one of those.", step.Path), err)
	case err != nil:
		return fault.Mark(rejectEdit(err), err)
	case bytes.Equal(before, after):
		return errNoChange
	}

	step.Splice = spliceBetween(before, after)
	step.Hash = hashOf(after)
	step.Diff = text.DiffProposed(before, after, op.Encoding)
	return d.add(ctx, step)
}

// rejectEdit turns an error of text.Edit into the rejection of its operation.
func rejectEdit(err error) error {
	reason := plan.InvalidOperation
	switch {
	case errors.Is(err, text.ErrNoMatch):
		reason = plan.NoMatch
	case errors.Is(err, text.ErrAmbiguous):
		reason = plan.AmbiguousMatch
	case errors.Is(err, text.ErrMasked):
		reason = plan.AccessDenied
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return reject(reason, "%s", coded.Message)
	}
	return reject(reason, "The edit cannot be made: %v.", err)
}

// readCurrent reads the file that a step will replace, and makes the step expect that content.
func (d *drafter) readCurrent(ctx context.Context, step *Step) ([]byte, error) {
	holder, path := d.innermost(step.Path)
	item, err := holder.sim.find(ctx, path)
	if err != nil {
		return nil, err
	}
	switch info, err := item.stat(ctx); {
	case err != nil:
		return nil, err
	case info.Kind != tree.File:
		return nil, tree.ErrWrongKind
	case info.Size > d.maxWriteBytes:
		return nil, fault.Mark(d.tooLarge(step.Path), text.ErrTooLarge)
	}
	content, err := holder.sim.content(ctx, item)
	step.Expect = Expect{Kind: tree.File, Hash: hashOf(content)}
	return content, err
}

func (d *drafter) tooLarge(path string) error {
	return fault.New(fault.LimitExceeded,
		"%q is or would be over %d bytes (limits.max_write_bytes). "+
			"Leave it out, or ask the operator to raise the limit.",
		path, d.maxWriteBytes)
}

func hashOf(content []byte) string {
	sum, _ := tree.Hash(bytes.NewReader(content)) // memory cannot fail to be read
	return sum
}
