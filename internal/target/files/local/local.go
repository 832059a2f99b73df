// Package local is the backend for a folder on this machine. It reaches every
// item through its parent's open handle and follows no link. It applies no
// policy: that is package workspace's job.
package local

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"remit/internal/durable"
	"remit/internal/fault"
	"remit/internal/hostpath"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// A backend is the files.Backend of one open root. It also opens the folder in Remit's home that
// keeps undo data, in which each kept item has a named place called a slot.
type backend struct {
	rootPath    string
	keepPath    string
	source      trackedCursor // where a step's item is
	destination trackedCursor // where it goes, so that a move can hold both folders open
	query       trackedCursor // for questions about the disks, which change nothing
	keep        trackedCursor // over the undo data; opened on first use

	manifests manifests
	mounts    mountCache
	hardLinks hardLinks // among the files that are copied to another disk, and then removed
	// stagedAhead has the paths of the staged files that StageAhead has made, and no step has used yet.
	stagedAhead map[string]bool
}

// OpenBackend opens a root whose undo data goes to k. The root's path leads through no link.
func (k Keep) OpenBackend(path string) (files.Backend, error) {
	root, err := openRoot(path)
	if err != nil {
		return nil, err
	}
	return &backend{
		rootPath:    path,
		keepPath:    string(k),
		source:      newTrackedCursor(root),
		destination: newTrackedCursor(root),
		query:       newTrackedCursor(root),
		manifests:   manifests{keepPath: string(k)},
		hardLinks:   hardLinks{},
		stagedAhead: map[string]bool{},
	}, nil
}

func (b *backend) Features() tree.Features  { return tree.Features{} }
func (b *backend) Cost([]files.Step) string { return "" }

func (b *backend) Root() tree.Dir { return b.source.root }

func (b *backend) Close() error {
	b.release()
	b.closeKeep()
	return b.source.root.Close()
}

// closeKeep closes the folder of undo data. It reports no error, since what was written there has
// been synced.
func (b *backend) closeKeep() {
	b.manifests.close()
	if b.keep.root != nil {
		b.keep.Release()
		_ = b.keep.root.Close()
	}
}

// release closes the folders that the cursors hold open, since their paths may no longer lead to
// them.
func (b *backend) release() {
	b.source.Release()
	b.destination.Release()
	b.query.Release()
}

// openKeep opens the folder of undo data, unless it is open. It makes the folder if there is none.
func (b *backend) openKeep() error {
	if b.keep.root != nil {
		return nil
	}
	if err := os.Mkdir(b.keepPath, 0o700); err == nil {
		if err := durable.SyncFolder(filepath.Dir(b.keepPath)); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	path, err := hostpath.Resolve(b.keepPath)
	if err != nil {
		return err
	}
	root, err := openRoot(path)
	if err == nil {
		b.keep = newTrackedCursor(root)
	}
	return err
}

func (b *backend) Kept() tree.Source { return b.slots().tree }

// slots returns the folder of undo data, or one that fails every call if that does not open.
func (b *backend) slots() cursor {
	if err := b.openKeep(); err != nil {
		return newCursor(brokenDir{err: err})
	}
	return b.keep.cursor
}

// brokenDir answers every call with the reason why a folder did not open.
type brokenDir struct{ err error }

func (d brokenDir) List(context.Context, int) ([]tree.Entry, error)   { return nil, d.err }
func (d brokenDir) Stat(context.Context, string) (tree.Info, error)   { return tree.Info{}, d.err }
func (d brokenDir) Readlink(context.Context, string) (string, error)  { return "", d.err }
func (d brokenDir) Enter(context.Context, string) (tree.Dir, error)   { return nil, d.err }
func (d brokenDir) Open(context.Context, string) (tree.Reader, error) { return nil, d.err }
func (d brokenDir) Close() error                                      { return nil }

// Room implements files.Backend. There is no limit on the home's own disk, where an item is kept by
// a rename. If the free space cannot be read there is none either, and a step that does not fit
// fails when it runs.
func (b *backend) Room() int64 {
	if !b.KeepsByCopy(tree.Root) || b.openKeep() != nil {
		return math.MaxInt64
	}
	free, err := b.keep.root.free()
	if err != nil {
		return math.MaxInt64
	}
	return free
}

// CheckName implements files.Backend. It rejects only what no local name may hold. Each disk's own
// limits are checked from its volume.Traits.
func (b *backend) CheckName(name string) error {
	if tree.HasEscapes(name) && tree.UnescapeBytes(name) == name {
		return fault.New(fault.InvalidArgument,
			"%q could be taken for a name with stray bytes. Choose another name.", name)
	}
	return nil
}

// slot returns the entry of a slot that is about to be changed. It makes the slot's folder if there
// is none.
func (b *backend) slot(name string) (dirEntry, error) {
	if err := b.openKeep(); err != nil {
		return dirEntry{}, err
	}
	at, err := b.keep.entryToChange(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return at, err
	}
	if err := b.keep.root.mkdir(tree.Parent(name), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return dirEntry{}, err
	}
	if err := b.keep.root.sync(); err != nil {
		return dirEntry{}, err
	}
	return b.keep.entry(name)
}

// Sync implements files.Backend. It flushes the manifests, and then each folder that has changed.
func (b *backend) Sync() error {
	b.release()
	b.removeStagedAhead()
	if err := b.manifests.sync(); err != nil {
		return err
	}
	return b.flushFolders()
}

// flushFolders makes durable the entries of each folder that has changed since it was last flushed.
func (b *backend) flushFolders() error {
	// If there are many, one flush of the root's disk serves for all that are on it.
	flushedMount, flushedDisk := uint64(0), false
	if len(b.source.dirty)+len(b.destination.dirty) >= minForDiskFlush && b.source.root.canSyncDisk() {
		var err error
		if flushedMount, err = b.source.root.mountNumber(); err == nil {
			err = b.source.root.syncDisk()
		}
		if err != nil {
			return err
		}
		flushedDisk = true
	}
	isFlushed := func(folder *dir) bool {
		number, err := folder.mountNumber()
		return err == nil && number == flushedMount
	}

	for _, s := range []trackedCursor{b.keep, b.source, b.destination} {
		for folder := range s.dirty {
			at, err := s.entry(tree.Join(folder, "."))
			if err == nil && (!flushedDisk || !isFlushed(at.dir)) {
				err = at.dir.sync()
			}
			if err != nil && !isAbsent(err) {
				return err
			}
			delete(s.dirty, folder)
		}
	}
	return nil
}
