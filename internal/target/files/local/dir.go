package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"remit/internal/fault"
	"remit/internal/text/glob"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// List implements tree.Dir.
func (d *dir) List(_ context.Context, enough int) ([]tree.Entry, error) { return d.entries(enough) }

// Readlink implements tree.Dir.
func (d *dir) Readlink(_ context.Context, name string) (string, error) { return d.readlink(name) }

// Open implements tree.Dir.
func (d *dir) Open(_ context.Context, name string) (tree.Reader, error) {
	file, err := d.openFile(name)
	if err == nil && volume.ICloudStubFor(name) != "" && isICloudStub(name, file.Info()) {
		return nil, errors.Join(onlineOnlyError(name), file.Close())
	}
	return file, err
}

// Enter implements tree.Dir.
func (d *dir) Enter(_ context.Context, name string) (tree.Dir, error) {
	child, err := d.enter(name)
	if err != nil {
		return nil, err
	}
	return child, nil
}

// entriesOf lists an open folder. It stops after enough entries, unless that is tree.All.
func entriesOf(folder *os.File, enough int) ([]tree.Entry, error) {
	found, err := folder.ReadDir(enough)
	if errors.Is(err, io.EOF) { // an empty folder
		err = nil
	}
	entries := make([]tree.Entry, len(found))
	for i, entry := range found {
		entries[i] = tree.Entry{Name: entry.Name(), Kind: kindOf(entry.Type())}
	}
	return entries, err
}

func kindOf(mode fs.FileMode) tree.Kind {
	switch mode.Type() {
	case 0:
		return tree.File
	case fs.ModeDir:
		return tree.Folder
	case fs.ModeSymlink:
		return tree.Link
	}
	return tree.Other
}

// Stat implements tree.Dir. It refuses an alias, such as the short name ENV~1 for
// .env, which would find a file without passing the rules on its real name.
func (d *dir) Stat(_ context.Context, name string) (tree.Info, error) {
	info, err := d.lookUp(name)
	if err != nil || !mayBeAlias(name) || d.onNativeDisk() {
		return info, err
	}
	if listed, err := d.names.contains(d, name); err != nil || listed {
		return info, err
	}
	return tree.Info{}, fault.New(fault.AccessDenied,
		"%q is a short name or another alias, which the deny rules cannot judge. Use the name that fs_list shows.",
		name)
}

// mayBeAlias reports whether a file system made for Windows could take name for
// another: as a short name, as a stream, or by dropping its last dots and spaces.
func mayBeAlias(name string) bool {
	return name != "." && (strings.ContainsAny(name, "~:") || strings.TrimRight(name, ". ") != name)
}

// A nameCache remembers the names in a folder's listing, by glob.Fold, so that checking all of its
// entries for aliases lists the folder once.
type nameCache struct {
	mu     sync.Mutex
	folded map[string]bool
}

// contains reports whether d's listing has a name. For a name that it does not know, which may be
// new, it lists the folder again.
func (c *nameCache) contains(d *dir, name string) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.folded[glob.Fold(name)] {
		return true, nil
	}
	entries, err := listFolder(d.entry("."))
	c.folded = make(map[string]bool, len(entries))
	for _, entry := range entries {
		c.folded[glob.Fold(entry.Name)] = true
	}
	return c.folded[glob.Fold(name)], err
}

// listFolder lists a folder through a handle of its own.
func listFolder(at dirEntry) ([]tree.Entry, error) {
	folder, err := at.dir.enter(at.name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.entries(tree.All)
}
