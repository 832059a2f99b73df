package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/text"
)

// MoveMatching is an operation but never a step: it expands to moves.
const MoveMatching Op = "move_matching"

// An Operation is a change that a caller asks for, which Propose expands into steps. The tool's
// schema is made from its tags.
type Operation struct {
	Op Op `json:"op" required:"true" enum:"create_folder,move,rename,move_matching,copy,write,edit,trash,set_cells,extract,archive,make_pdf,mark,draft"`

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

	ToWorkspace string     `json:"to_workspace" doc:"Where to, or a written path, lies"`
	OnConflict  OnConflict `json:"on_conflict" enum:"reject,number,skip"`
	OlderThan   string     `json:"older_than" doc:"Such as 30d"`
	Regex       bool       `json:"regex" doc:"RE2; new_text may hold ${1}"`
	Tracked     bool       `json:"tracked" doc:"As Word's tracked changes"`
	Sheet       string     `json:"sheet"`
	Range       string     `json:"range"`
	Values      [][]Value  `json:"values" doc:"Rows. Send numbers as JSON numbers; a string stays text"`
	Formulas    bool       `json:"formulas"`
	Member      string     `json:"member"`
	Paths       []string   `json:"paths"`
	Pages       []string   `json:"pages" doc:"For each path, such as 1-3,7"`
	Rotate      int        `json:"rotate"`
	Rotations   []int      `json:"rotations" doc:"A rotate for each path"`
	ByID

	// These are for mail. They are omitted when empty, so that the digest of any other request stays as it was.
	Seen    *bool  `json:"seen,omitempty"`
	Flagged *bool  `json:"flagged,omitempty"`
	Subject string `json:"subject,omitempty"`

	// Malformed is why the operation could not be decoded. It is rejected like
	// any other, so that one bad operation does not cost the rest.
	Malformed string `json:"-"`
}

// SetMalformed records why the operation could not be decoded.
func (o *Operation) SetMalformed(why string) { o.Malformed = why }

// An operationKind is all there is to know of one operation that a caller can ask for.
type operationKind struct {
	fields fieldSet
	// followsLink is set if the operation acts on content, and so goes through a link at its
	// path. One that acts on a name takes the link itself.
	followsLink   bool
	makesPath     bool // its path may name an item that it creates
	onlyReadsPath bool // it changes nothing at its path
	// pathIsDestination is set if the operation has no "to", and its path lies in to_workspace.
	pathIsDestination bool
	inRoutines        bool // a routine may have it
	takesLong         bool // see TakesLong
	// expand adds the operation's steps to the plan.
	expand func(d *drafter, ctx context.Context, op resolvedOperation) error

	// fieldsByID and expandByID are for the form of the operation that names items by id.
	// They are zero if it has no such form.
	fieldsByID fieldSet
	expandByID func(d *drafter, ctx context.Context, index int, op Operation) error
}

// operationKinds has one entry for each operation.
var operationKinds map[Op]operationKind

// The entries' functions consult the table, so Go cannot initialise it in its declaration.
func init() {
	placing := []string{"to_workspace", "on_conflict"}
	matching := []string{"recursive", "include_ignored"}
	cells := []string{"sheet", "range", "formulas"}
	operationKinds = map[Op]operationKind{
		CreateFolder: {
			fields:            fieldSet{needed: []string{"path"}, optional: []string{"to_workspace"}},
			makesPath:         true,
			pathIsDestination: true,
			expand:            (*drafter).expandAsIs,
			fieldsByID:        fieldSet{needed: []string{"name"}, optional: []string{"ref", "parent_id"}},
			expandByID:        (*drafter).createFolderByID,
		},
		Move: {
			fields:     fieldSet{needed: []string{"path", "to"}, optional: placing},
			inRoutines: true,
			expand:     (*drafter).expandMove,
			fieldsByID: fieldSet{
				needed:   []string{"file_id", "new_parent_id"},
				optional: []string{"expected_old_parent_id", "on_conflict"},
			},
			expandByID: (*drafter).moveByID,
		},
		Rename: {
			fields:     fieldSet{needed: []string{"path", "new_name"}},
			inRoutines: true,
			expand:     (*drafter).expandRename,
			fieldsByID: fieldSet{needed: []string{"file_id", "new_name"}},
			expandByID: (*drafter).expandAtFileID,
		},
		MoveMatching: {
			fields: fieldSet{
				needed:   []string{"glob", "to"},
				optional: slices.Concat([]string{"path", "older_than"}, matching, placing),
			},
			followsLink: true,
			inRoutines:  true,
			expand:      (*drafter).expandMoveMatching,
		},
		Copy: {
			fields:        fieldSet{needed: []string{"path", "to"}, optional: placing},
			followsLink:   true,
			onlyReadsPath: true,
			inRoutines:    true,
			expand:        (*drafter).expandCopy,
		},
		Write: {
			fields: fieldSet{
				needed:   []string{"path"},
				optional: slices.Concat([]string{"content", "overwrite", "executable", "to_workspace", "values"}, cells),
			},
			followsLink:       true,
			makesPath:         true,
			pathIsDestination: true,
			expand:            (*drafter).expandWrite,
		},
		Edit: {
			fields: fieldSet{
				needed:   []string{"path", "old_text", "new_text"},
				optional: slices.Concat([]string{"all", "encoding", "regex", "tracked", "glob"}, matching),
			},
			followsLink: true,
			expand:      (*drafter).expandEdit,
		},
		Trash: {
			fields: fieldSet{
				needed:   []string{"path"},
				optional: append([]string{"glob", "older_than"}, matching...),
			},
			inRoutines: true,
			expand:     (*drafter).expandTrash,
			fieldsByID: fieldSet{needed: []string{"file_id"}},
			expandByID: (*drafter).expandAtFileID,
		},
		SetCells: {
			fields: fieldSet{
				needed:   []string{"path", "values"},
				optional: append([]string{"to_workspace"}, cells...),
			},
			followsLink:       true,
			pathIsDestination: true,
			expand:            (*drafter).expandSetCells,
		},
		Extract: {
			fields: fieldSet{
				needed:   []string{"path", "to"},
				optional: append([]string{"member", "encoding"}, placing...),
			},
			followsLink:   true,
			onlyReadsPath: true,
			takesLong:     true,
			expand:        (*drafter).expandExtract,
		},
		Archive: {
			fields: fieldSet{
				needed:   []string{"paths", "to"},
				optional: append([]string{"overwrite"}, placing...),
			},
			takesLong: true,
			expand:    (*drafter).expandArchive,
		},
		MakePDF: {
			fields: fieldSet{
				needed:   []string{"paths", "to"},
				optional: append([]string{"pages", "rotate", "rotations", "overwrite"}, placing...),
			},
			takesLong: true,
			expand:    (*drafter).expandMakePDF,
		},
	}
}

// Summary describes the operation in one escaped line, for its rejection.
func (o Operation) Summary() string {
	words := []string{string(o.Op), o.Path, strings.Join(o.Paths, ", "), o.Glob, o.FileID, o.Ref}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	line := strings.Join(words, " ")
	name := cmp.Or(o.NewName, o.Name, new(""))
	if to := cmp.Or(o.To, o.NewParentID, *name); to != "" {
		line += " → " + strings.TrimPrefix(o.ToWorkspace+": ", ": ") + to
	}
	return text.Escape(fmt.Sprintf("%.*s", plan.MaxSummary, line))
}
