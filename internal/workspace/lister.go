package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/tree"
)

// A batch is neighbouring items, and the folders that no later batch needs.
type batch struct {
	items    []Item
	finished []tree.Dir
	leftOut  []leftOut
}

// A leftOut is a file or folder that a walk passes over.
type leftOut struct {
	path string
	why  Omission
}

func (b batch) close() {
	for _, dir := range b.finished {
		_ = dir.Close() // only read
	}
}

// A lister reads folders depth first, each through its parent's handle, and
// emits batches in the order of their paths.
type lister struct {
	rules     *Rules
	scope     Scope
	start     string // folded
	batchSize int
	emit      func(batch)
	batch
}

// run opens the folders from the root down to start, gathering their ignore rules, and then walks start.
func (l *lister) run(ctx context.Context, root tree.Dir, start tree.Place) error {
	var above []tree.Dir
	defer func() {
		l.finished = append(l.finished, above...)
		l.flush()
	}()
	folder := start.Path
	if start.Info.Kind != tree.Folder {
		folder = tree.Parent(folder)
	}
	dir := root
	path := tree.Root
	ignores := tree.Ignores{}
	for _, name := range tree.Elements(folder) {
		_, below, err := l.list(ctx, dir, path, ignores)
		if err == nil {
			dir, err = tree.EnterNamed(ctx, dir, tree.Join(path, name))
		}
		if err != nil {
			return err
		}
		path = tree.Join(path, name)
		above = append(above, dir)
		ignores = below.Toward(path)
	}
	if folder != start.Path {
		l.add(Item{Path: start.Path, Folded: l.start, Kind: start.Info.Kind, dir: dir})
		return nil
	}
	return l.walk(ctx, dir, path, ignores)
}

// list returns a folder's entries, and the ignore rules that hold inside it.
func (l *lister) list(
	ctx context.Context, dir tree.Dir, path string, ignores tree.Ignores,
) ([]tree.Entry, tree.Ignores, error) {
	entries, err := dir.List(ctx, tree.All)
	if err == nil && !l.scope.IncludeIgnored {
		ignores = ignores.Below(path, entries, func(name string) (tree.Reader, error) {
			file, err := dir.Open(ctx, name)
			if errors.Is(err, tree.ErrOnlineOnly) {
				l.leftOut = append(l.leftOut, leftOut{path: tree.Join(path, name), why: OnlineOnlyIgnoreFile})
			}
			return file, err
		})
	}
	return entries, ignores, err
}

// walk adds all that is admitted in and beneath one open folder, and emits each batch that fills.
func (l *lister) walk(ctx context.Context, dir tree.Dir, folder string, ignores tree.Ignores) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, ignores, err := l.list(ctx, dir, folder, ignores)
	if err != nil {
		return err
	}
	slices.SortFunc(entries, byPath)
	for _, entry := range entries {
		path := tree.Join(folder, entry.Name)
		isFolder := entry.Kind == tree.Folder
		folded := l.rules.fold(path)
		if !isFolder && !l.scope.Select.Takes(l.start, folded) || l.outOfScope(folded, isFolder) {
			if entry.Kind == tree.File && l.selectsStubbedFile(path) {
				l.leftOut = append(l.leftOut, leftOut{path: path, why: OnlineOnly})
			}
			continue
		}
		switch denied := l.rules.judge(ctx, path, folded, entry.Kind.Enterable()); {
		case isUndecided(ctx, denied, dir, entry.Name):
			l.leftOut = append(l.leftOut, leftOut{path: path, why: OnlineOnly})
		case denied.code != "":
			continue
		case l.rules.excluded(path, folded, isFolder):
			l.leftOut = append(l.leftOut, leftOut{path: path, why: Excluded})
		case ignores.Match(path, isFolder):
			l.leftOut = append(l.leftOut, leftOut{path: path, why: Ignored})
		case isFolder:
			if l.scope.Folders {
				l.add(Item{Path: path, Folded: folded, Kind: entry.Kind, dir: dir})
			}
			err = l.descend(ctx, dir, entry.Name, path, ignores)
		default:
			l.add(Item{Path: path, Folded: folded, Kind: entry.Kind, dir: dir})
		}
		if err == nil && (len(l.items) >= l.batchSize || len(l.leftOut) >= batchItems || len(l.finished) >= batchFolders) {
			l.flush()
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mayList reports whether the walk may come to list a folder.
func (l *lister) mayList(folder string) bool {
	folded := l.rules.fold(folder)
	_, inside := tree.Within(l.start, folded)
	return inside && !l.outOfScope(folded, true) && !l.rules.excluded(folder, folded, true)
}

// outOfScope reports whether the Scope's MaxDepth or Exclude leaves an item out.
func (l *lister) outOfScope(folded string, folder bool) bool {
	relative, _ := tree.Within(l.start, folded)
	if folder && l.scope.MaxDepth > 0 && strings.Count(relative, "/")+1 >= l.scope.MaxDepth {
		return true
	}
	return l.scope.Exclude.Match(folded, folder) || l.scope.Exclude.Match(relative, folder)
}

// descend walks a subfolder. One that cannot be read, or is online only, is counted and skipped.
func (l *lister) descend(ctx context.Context, parent tree.Dir, name, path string, ignores tree.Ignores) error {
	dir, err := parent.Enter(ctx, name)
	if err == nil {
		err = l.walk(ctx, dir, path, ignores)
		l.finished = append(l.finished, dir)
	}
	if err == nil || endsWalk(ctx, err) {
		return err
	}
	why := Unreadable
	if errors.Is(err, tree.ErrOnlineOnly) {
		why = OnlineOnlyFolder
	}
	l.leftOut = append(l.leftOut, leftOut{path: path, why: why})
	return nil
}

// endsWalk reports whether an error would meet every other folder too: time is up, or the service is
// unavailable.
func endsWalk(ctx context.Context, err error) bool {
	return errors.Is(err, ctx.Err()) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, fault.ErrLater)
}

// add puts an item in the current batch.
func (l *lister) add(item Item) {
	if l.items == nil {
		l.items = make([]Item, 0, l.batchSize)
	}
	l.items = append(l.items, item)
}

// flush emits the current batch, and starts another.
func (l *lister) flush() {
	l.emit(l.batch)
	l.batch = batch{}
}

// byPath orders entries as the paths in and beneath them sort: "a.txt" before "a/b".
func byPath(a, b tree.Entry) int {
	n := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:n], b.Name[:n]); order != 0 {
		return order
	}
	next := func(entry tree.Entry) int {
		switch {
		case len(entry.Name) > n:
			return int(entry.Name[n])
		case entry.Kind == tree.Folder:
			return '/'
		}
		return 0
	}
	return next(a) - next(b)
}
