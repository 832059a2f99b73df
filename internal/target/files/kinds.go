package files

import (
	"context"
	"errors"
	"io/fs"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// Op names a kind of step, or an operation that a caller asks for.
type Op string

// The kinds of step. The last three appear only in an undo or a rollback.
const (
	CreateFolder Op = "create_folder"
	Move         Op = "move"
	Rename       Op = "rename"
	Copy         Op = "copy"
	Write        Op = "write"
	Edit         Op = "edit"
	SetCells     Op = "set_cells"
	Extract      Op = "extract" // writes one member of an archive
	Archive      Op = "archive"
	MakePDF      Op = "make_pdf"
	Trash        Op = "trash"
	RemoveFolder Op = "remove_folder" // trashes a folder that holds nothing but junk
	Restore      Op = "restore"       // brings back what was trashed
	Revert       Op = "revert"        // brings back a file's earlier content
)

// A stepKind describes one kind of step. Its checks, batching, preview, probing, cleanup and
// pruning all follow from these fields, through the methods in traits.go. Only a backend's Do
// asks for a step's Op.
type stepKind struct {
	verb   string
	effect plan.Effect
	source source // of what it adds, or puts in a file's place
	// alwaysBlob is set if what it writes is never text that the step holds.
	alwaysBlob bool
	// sameFolder is set for a move that changes only the item's name.
	sameFolder bool
	// onlyIfEmpty is set for a removal of a folder that must hold nothing but junk.
	onlyIfEmpty bool
	// fingerprinted is set if the step does not say what its result holds, or that may be too large to
	// read again. The result's fingerprint is then its receipt, by which an undo tells it from later work.
	fingerprinted bool
	// simulate returns what the step leaves at its destination, given what is at its path. Either may be nil.
	simulate func(ctx context.Context, c *checker, step Step, item *node) (*node, error)
	// reverse completes back, the step that takes done back.
	reverse func(done Done, back *Step)
}

// A source is where a step gets what it adds, or what it puts in a file's place.
type source int

const (
	// fromItem, the default, is the item at the step's Path, changed as the step says.
	fromItem    source = iota
	fromContent        // the step's Content or Blob, which is the whole file
	fromSlot           // the slot of undo data that the step's From names
	fromNothing        // it makes an empty folder
)

// stepKinds has one entry for each kind of step.
var stepKinds map[Op]stepKind

// The entries' functions consult the table, so Go cannot initialise it in its declaration.
func init() {
	stepKinds = map[Op]stepKind{
		CreateFolder: {
			verb: "create folder", effect: plan.Adds, source: fromNothing,
			simulate: newFolder, reverse: removeFolder,
		},
		Move: {
			verb: "move", effect: plan.Moves,
			simulate: movedItem, reverse: moveBack,
		},
		Rename: {
			verb: "rename", effect: plan.Moves, sameFolder: true,
			simulate: movedItem, reverse: moveBack,
		},
		Copy: {
			verb: "copy", effect: plan.Copies, fingerprinted: true,
			simulate: copiedItem, reverse: trashNew,
		},
		Write: {
			verb: "write", effect: plan.Adds, source: fromContent,
			simulate: writtenFile, reverse: unwrite,
		},
		Edit: {
			verb: "edit", effect: plan.Alters,
			simulate: editedFile, reverse: revert,
		},
		SetCells: {
			verb: "set cells in", effect: plan.Alters, alwaysBlob: true,
			simulate: editedFile, reverse: revert,
		},
		Extract: {
			verb: "extract", effect: plan.Adds, source: fromContent, alwaysBlob: true, fingerprinted: true,
			simulate: writtenFile, reverse: unwrite,
		},
		Archive: {
			verb: "make zip", effect: plan.Adds, source: fromContent, alwaysBlob: true, fingerprinted: true,
			simulate: writtenFile, reverse: unwrite,
		},
		MakePDF: {
			verb: "make PDF", effect: plan.Adds, source: fromContent, alwaysBlob: true,
			simulate: writtenFile, reverse: unwrite,
		},
		Trash: {
			verb: "trash", effect: plan.Removes,
			simulate: noItem, reverse: restore,
		},
		RemoveFolder: {
			verb: "remove empty folder", effect: plan.Removes, onlyIfEmpty: true,
			simulate: noItem, reverse: restore,
		},
		Restore: {
			verb: "restore", effect: plan.Adds, source: fromSlot, fingerprinted: true,
			simulate: keptItem, reverse: trashAgain,
		},
		Revert: {
			verb: "revert", effect: plan.Alters, source: fromSlot,
			simulate: keptItem, reverse: revert,
		},
	}
}

// commit makes a checked step in the simulated tree.
func (c *checker) commit(ctx context.Context, step Step) error {
	c = c.in(step.Workspace)
	item, _ := c.sim.find(ctx, step.Path) // nil where the step makes it
	result, err := stepKinds[step.Op].simulate(ctx, c, step, item)
	if err != nil {
		return err
	}
	c.room -= step.keptBytes()
	to := c.destinationOf(&step)
	if to != c {
		// The other workspace must not look the item up by its present path or id.
		result = result.clone()
		result.idSim = to.sim.root.idSim
	}
	return to.sim.put(ctx, step.Destination(), result)
}

func newFolder(_ context.Context, c *checker, _ Step, _ *node) (*node, error) {
	return &node{
		info:     tree.Info{Kind: tree.Folder},
		hasInfo:  true,
		planned:  true,
		idSim:    c.sim.root.idSim,
		children: map[string]*node{},
	}, nil
}

func movedItem(ctx context.Context, c *checker, step Step, item *node) (*node, error) {
	if item.info.Kind == tree.Folder && !step.crosses() {
		c.movedFolders[step.Path] = item
	}
	return item, c.sim.put(ctx, step.Path, nil)
}

func copiedItem(_ context.Context, c *checker, _ Step, item *node) (*node, error) {
	if c.copied > maxCopied {
		return nil, fault.New(fault.LimitExceeded, "The plan copies more than %d items. Split it.", maxCopied)
	}
	return item.clone(), nil
}

func writtenFile(_ context.Context, c *checker, step Step, old *node) (*node, error) {
	info := tree.Info{Kind: tree.File, Size: step.writtenBytes(), ModTime: step.Modified}
	if old != nil {
		info.Mode = old.info.Mode
		info.ModTime = old.info.ModTime
	}
	if step.Private && old == nil {
		info.Mode = 0o600
	}
	if step.Executable {
		info.Mode |= 0o100
	}
	file := &node{info: info, hasInfo: true, planned: true, content: step.Content}
	if ref, mark := step.Blob, step.Quarantine; !ref.IsZero() { // so that the node does not hold the whole step
		file.openBlob = func() (tree.Reader, error) { return openMarkedBlob(c.blobs, ref, mark) }
	}
	return file, nil
}

func editedFile(ctx context.Context, c *checker, step Step, file *node) (*node, error) {
	if !step.Blob.IsZero() {
		return writtenFile(ctx, c, step, file)
	}
	if c.sim.lastRead == file {
		c.sim.lastContent = step.Splice.Apply(c.sim.lastContent)
	}
	file.planned = true
	file.splices = append(file.splices, step.Splice)
	file.info.Size += int64(len(step.Splice.With) - step.Splice.Cut)
	return file, nil
}

func noItem(context.Context, *checker, Step, *node) (*node, error) { return nil, nil }

// keptItem returns what is in the slot that a step brings back.
func keptItem(ctx context.Context, c *checker, step Step, _ *node) (*node, error) {
	// Where items have ids, one that comes back has the id that it had. Elsewhere it may be a new copy.
	idSim := c.sim.root.idSim
	item := &node{planned: idSim == nil, idSim: idSim, src: c.tree.backend.Kept(), srcPath: step.From}
	_, err := item.stat(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		err = reject(plan.UnknownFile, "The kept copy is gone: it was pruned, or has been brought back already.")
	}
	return item, err
}

func removeFolder(_ Done, back *Step) {
	back.Op = RemoveFolder
	back.Expect = Expect{Kind: tree.Folder}
}

// moveBack assumes only the item's kind, since a moved item goes back even if it has been edited.
func moveBack(done Done, back *Step) {
	back.Op = done.Op
	back.To = done.Path
	back.ToWorkspace = done.Workspace
	back.ByCopy = done.ByCopy
	if done.crosses() {
		back.Disk = volume.ID{} // that was the destination's
	}
	back.Expect = Expect{Kind: done.Expect.Kind}
}

func trashNew(done Done, back *Step) {
	back.Op = Trash
	back.Expect = Expect{Hash: done.Hash}
	if stepKinds[done.Op].fingerprinted {
		back.Expect = Expect{Fingerprint: done.Receipt}
	}
	back.Remote = RemoteIDs{} // those were the original's
}

func unwrite(done Done, back *Step) {
	if done.Replaces() {
		revert(done, back)
		return
	}
	trashNew(done, back)
	back.Expect.Kind = tree.File
}

func revert(done Done, back *Step) {
	back.Op = Revert
	back.From = done.Keep
	back.Keep = done.From
	if done.From == "" {
		back.Keep = done.Keep + ".undone"
	}
	back.Expect = Expect{Kind: tree.File, Hash: done.Hash}
	back.Hash = done.Expect.Hash
	if back.Made = done.Made.reversed(); back.Made != nil && !back.Made.Whole {
		back.Diff = reversedDiff(done.Diff)
	}
}

func restore(done Done, back *Step) {
	back.Op = Restore
	back.From = done.Keep
	back.Keep = ""
	back.Contents = done.Contents
}

func trashAgain(done Done, back *Step) {
	back.Op = Trash
	back.Keep = done.From
	back.Expect = Expect{Fingerprint: done.Receipt}
}
