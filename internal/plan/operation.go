package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tree"
)

// An Operation is what a caller asks for. Its tags make its schema.
type Operation struct {
	Op             Op      `json:"op" required:"true" enum:"create_folder,move,rename,move_matching,copy,write,edit,trash"`
	Path           string  `json:"path"`
	To             string  `json:"to"`
	NewName        *string `json:"new_name"`
	Glob           string  `json:"glob"`
	Recursive      bool    `json:"recursive"`
	IncludeIgnored bool    `json:"include_ignored"`
	Content        *string `json:"content"`
	Overwrite      bool    `json:"overwrite"`
	Executable     bool    `json:"executable"`
	OldText        string  `json:"old_text"`
	NewText        *string `json:"new_text"`
	All            bool    `json:"all"`
	Encoding       string  `json:"encoding"`
	ByID

	// Malformed is why the operation could not be decoded. It is rejected like
	// any other, so that one bad operation does not cost the rest.
	Malformed string `json:"-"`
}

// SetMalformed records why the operation could not be decoded.
func (o *Operation) SetMalformed(why string) { o.Malformed = why }

// A shape is the fields that an operation needs, and those that it may have.
type shape struct{ needed, optional []string }

var fields = map[Op]shape{
	CreateFolder: {[]string{"path"}, nil},
	Move:         {[]string{"path", "to"}, nil},
	Rename:       {[]string{"path", "new_name"}, nil},
	MoveMatching: {[]string{"glob", "to"}, []string{"path", "recursive", "include_ignored"}},
	Copy:         {[]string{"path", "to"}, nil},
	Write:        {[]string{"path", "content"}, []string{"overwrite", "executable"}},
	Edit:         {[]string{"path", "old_text", "new_text"}, []string{"all", "encoding"}},
	Trash:        {[]string{"path"}, nil},
}

// fieldsByID is the same for an operation that names its item by id.
var fieldsByID = map[Op]shape{
	CreateFolder: {[]string{"name"}, []string{"ref", "parent_id"}},
	Move:         {[]string{"file_id", "new_parent_id"}, []string{"expected_old_parent_id"}},
	Rename:       {[]string{"file_id", "new_name"}, nil},
	Trash:        {[]string{"file_id"}, nil},
}

// given lists the fields that say something. A blank path names the root.
func (o Operation) given() []string {
	var names []string
	note := func(name string, given bool) {
		if given {
			names = append(names, name)
		}
	}
	note("path", o.Path != "" || o.ByID == ByID{})
	note("to", o.To != "")
	note("new_name", o.NewName != nil && (*o.NewName != "" || o.Op == Rename))
	note("glob", o.Glob != "")
	note("recursive", o.Recursive)
	note("include_ignored", o.IncludeIgnored)
	note("content", o.Content != nil && (*o.Content != "" || o.Op == Write))
	note("overwrite", o.Overwrite)
	note("executable", o.Executable)
	note("old_text", o.OldText != "")
	note("new_text", o.NewText != nil && (*o.NewText != "" || o.Op == Edit))
	note("all", o.All)
	note("encoding", o.Encoding != "")
	note("file_id", o.FileID != "")
	note("new_parent_id", o.NewParentID != "")
	note("expected_old_parent_id", o.ExpectedOldParentID != "")
	note("ref", o.Ref != "")
	note("name", o.Name != nil)
	note("parent_id", o.ParentID != "")
	return names
}

func (o Operation) wellFormed() error {
	shape, known := fields[o.Op]
	if byID, ok := fieldsByID[o.Op]; ok && o.ByID != (ByID{}) && o.Path == "" {
		shape = byID
	}
	if o.Malformed != "" {
		return refuse(InvalidOperation, "%s", o.Malformed)
	}
	if !known {
		return refuse(InvalidOperation, "There is no operation %q. Use one that the schema lists.", o.Op)
	}
	given := o.given()
	for _, name := range shape.needed {
		if !slices.Contains(given, name) {
			return refuse(InvalidOperation, "%s needs %s, and %s is missing or empty.", o.Op, strings.Join(shape.needed, ", "), name)
		}
	}
	for _, name := range given {
		if valid := slices.Concat(shape.needed, shape.optional); !slices.Contains(valid, name) {
			return refuse(InvalidOperation, "%s takes %s, but not %s. Leave it out.", o.Op, strings.Join(valid, ", "), name)
		}
	}
	return nil
}

func (o Operation) summary() string {
	line := strings.Join(slices.DeleteFunc([]string{string(o.Op), o.Path, o.Glob, o.FileID, o.Ref}, func(s string) bool { return s == "" }), " ")
	if to := cmp.Or(o.To, o.NewParentID, *cmp.Or(o.NewName, o.Name, new(""))); to != "" {
		line += " → " + to
	}
	return text.Escape(fmt.Sprintf("%.*s", maxSummary, line))
}

// Build expands ops into steps, in order. An operation that cannot be done is
// rejected, never repaired. The plan's slots are named slots and a number.
func Build(ctx context.Context, rules Tree, limits Limits, slots string, ops []Operation) (Draft, error) {
	d := newDrafter(ctx, rules, limits, slots)
	d.foresee(pathsOf(ops))
	for index, op := range ops {
		if err := d.report(index, op.summary, d.expand(index, op)); err != nil {
			return Draft{}, err
		}
	}
	return d.Draft, nil
}

func (d *drafter) expand(index int, op Operation) error {
	if err := op.wellFormed(); err != nil {
		return err
	}
	if op.ByID != (ByID{}) {
		return d.expandByID(index, op)
	}
	// What acts on content goes through a link; what acts on a name takes the link itself.
	follow := tree.Follow(op.Op == Copy || op.Op == Write || op.Op == Edit || op.Op == MoveMatching)
	place, err := d.resolve(op.Path, follow)
	if err != nil {
		return err
	}
	step := Step{Op: op.Op, Path: place.Path}
	if place.ViaLink && op.Op != Copy {
		step.hold(d.rules.Hold(place.Asked))
	}
	switch op.Op {
	case MoveMatching:
		return d.moveMatching(index, op, place)
	case Move, Copy:
		name := tree.Name(place.Path)
		if tree.Spelling(name) != tree.Spelling(tree.Name(place.Asked)) {
			name = tree.Name(place.Asked) // the copy of a link's target takes the link's name
		}
		if err = d.aim(&step, name, op.To); err == nil && op.Op == Copy && d.rules.OnDrive() && place.Info.Kind == tree.Folder {
			return d.copyFolder(step)
		}
	case Rename:
		step.To, err = tree.Join(tree.Parent(step.Path), *op.NewName), d.checkName(*op.NewName)
	case Write:
		err = d.write(&step, op, place)
	case Edit:
		err = d.edit(&step, op, place)
	default:
	}
	if err != nil {
		return err
	}
	return d.add(step)
}

// resolve follows a caller's path through the tree as it would be by now.
func (d *drafter) resolve(path string, follow tree.Follow) (tree.Place, error) {
	path, err := d.locate(path)
	if err != nil {
		return tree.Place{}, err
	}
	place, err := tree.Resolve(d.sim, d.rules, path, follow)
	if err == nil && place.Dangling {
		err = refuse(UnknownFile, "%q leads through a link whose target does not exist. Use a real path.", place.Asked)
	}
	return place, err
}

// aim sets where a step takes the item called name. A "to" that ends in "/" is
// a folder to put it in.
func (d *drafter) aim(step *Step, name, to string) error {
	asked, err := d.locate(to)
	if err != nil {
		return err
	}
	folder := asked
	if d.rules.OnDrive() {
		name = tree.Unlabel(name) // no step gives an item a namesake
	}
	if asked != tree.Root && !strings.HasSuffix(filepath.ToSlash(to), "/") && !d.isID(to) {
		folder, name = tree.Split(asked)
	}
	place, err := d.resolve(folder, tree.FollowLink)
	if err != nil {
		return err
	}
	if place.Missing == 0 && place.Info.Kind != tree.Folder {
		return refuse(NotAFolder, "%q is not a folder. Choose another destination.", folder)
	}
	step.To = tree.Join(place.Path, name)
	if place.ViaLink {
		step.hold(d.rules.Hold(tree.Join(folder, name)))
		return d.rules.Admit(tree.Join(folder, name), false)
	}
	return nil
}

func (d *drafter) write(step *Step, op Operation, place tree.Place) error {
	step.Content, step.Executable = []byte(*op.Content), op.Executable
	if int64(len(step.Content)) > d.limits.WriteBytes {
		return d.tooLarge(step.Path)
	}
	step.Hash = hash(step.Content)
	if place.Info.Kind != tree.File || !op.Overwrite {
		return nil // a new file, or a destination that check will find taken
	}
	before, err := d.current(step, place)
	if err != nil {
		return err
	}
	if text.IsBinary(before) {
		return refuse(InvalidOperation, "%q is a binary file, so text will not be put over it. Trash it first if that is meant.", step.Path)
	}
	step.Diff = text.DiffProposed(before, step.Content, "")
	return nil
}

func (d *drafter) edit(step *Step, op Operation, place tree.Place) error {
	switch {
	case place.Missing > 0 || place.Path == tree.Root:
		return nil // check says why not
	case place.Info.Kind != tree.File:
		return refuse(InvalidOperation, "%q is not a regular file, so it cannot be edited.", step.Path)
	}
	before, err := d.current(step, place)
	if err != nil {
		return err
	}
	after, err := text.Edit{Old: op.OldText, New: *op.NewText, All: op.All, Encoding: op.Encoding}.Apply(before, d.limits.WriteBytes)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		return d.tooLarge(step.Path)
	case err != nil:
		return editRefusal(err)
	case bytes.Equal(before, after):
		return refuse(InvalidOperation, "The edit changes nothing. Check new_text.")
	}
	step.Splice, step.Hash, step.Diff = spliceBetween(before, after), hash(after), text.DiffProposed(before, after, op.Encoding)
	return nil
}

func editRefusal(err error) error {
	reason := InvalidOperation
	switch {
	case errors.Is(err, text.ErrNoMatch):
		reason = NoMatch
	case errors.Is(err, text.ErrAmbiguous):
		reason = AmbiguousMatch
	case errors.Is(err, text.ErrMasked):
		reason = AccessDenied
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return refuse(reason, "%s", coded.Message)
	}
	return refuse(reason, "The edit cannot be made: %v.", err)
}

// current reads the file that a step will replace, and has the step assume it.
func (d *drafter) current(step *Step, place tree.Place) ([]byte, error) {
	if place.Info.Size > d.limits.WriteBytes {
		return nil, d.tooLarge(step.Path)
	}
	item, err := d.sim.find(step.Path)
	if err != nil {
		return nil, err
	}
	content, err := d.sim.content(item)
	step.Expect = Expect{Kind: tree.File, Hash: hash(content)}
	return content, err
}

func (d *drafter) tooLarge(path string) error {
	return fault.New(fault.LimitExceeded, "%q is or would be over %d bytes (limits.max_write_bytes). Leave it out, or ask the operator to raise the limit.",
		path, d.limits.WriteBytes)
}

func hash(content []byte) string {
	sum, _ := tree.Hash(bytes.NewReader(content)) // memory cannot fail to be read
	return sum
}
