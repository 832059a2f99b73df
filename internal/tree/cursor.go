package tree

import (
	"context"
	"errors"
	"strings"
)

// A Cursor is the Source of a real tree. It holds open the folders along the
// last path that it reached, so what was looked at through it is what is then
// opened, and neighbouring paths are cheap. It is not safe for concurrent use.
//
// A path that leads through an online-only folder names it, so the cursor downloads that
// folder's list of names. List and Open refuse an online-only item at a path's end, which
// keeps a walk from downloading anything.
type Cursor struct {
	root  Dir
	names []string // the elements of the last folder's path
	dirs  []Dir    // the open folder for each of names
	// downloaded has the paths of the online-only folders that have been named. Their service may
	// leave them marked.
	downloaded map[string]bool
}

// NewCursor returns a cursor over root, which stays the caller's to close.
func NewCursor(root Dir) *Cursor { return &Cursor{root: root} }

// Folder returns the open folder at path. It is valid until the next call.
func (c *Cursor) Folder(ctx context.Context, path string) (Dir, error) {
	return c.reach(ctx, path, true)
}

// reach is Folder. Unless named is set, it refuses a path that ends at an online-only folder.
func (c *Cursor) reach(ctx context.Context, path string, named bool) (Dir, error) {
	dir := c.root
	if path == Root {
		return dir, nil
	}
	depth, end := 0, -1
	for name := range strings.SplitSeq(path, "/") {
		end += 1 + len(name)
		if depth == len(c.names) || c.names[depth] != name {
			c.release(depth)
			next, err := dir.Enter(ctx, name)
			if errors.Is(err, ErrOnlineOnly) {
				next, err = c.enterOnline(ctx, dir, path[:end], named || end < len(path))
			}
			if err != nil {
				return nil, err
			}
			c.names = append(c.names, name)
			c.dirs = append(c.dirs, next)
		}
		dir = c.dirs[depth]
		depth++
	}
	return dir, nil
}

// enterOnline enters the online-only folder at path if it is named now, or has been before.
func (c *Cursor) enterOnline(ctx context.Context, parent Dir, path string, named bool) (Dir, error) {
	if !named && !c.downloaded[path] {
		return nil, OnlineOnlyError(path, Folder)
	}
	if c.downloaded == nil {
		c.downloaded = map[string]bool{}
	}
	folder, err := EnterNamed(ctx, parent, path)
	c.downloaded[path] = err == nil
	return folder, err
}

// Release closes the folders that the cursor holds. It stays usable.
func (c *Cursor) Release() { c.release(0) }

// release closes all but the first depth of the open folders.
func (c *Cursor) release(depth int) {
	for _, dir := range c.dirs[depth:] {
		_ = dir.Close() // nothing was written through it
	}
	c.names, c.dirs = c.names[:depth], c.dirs[:depth]
}

// Stat implements Source.
func (c *Cursor) Stat(ctx context.Context, path string) (Info, error) {
	return inParent(ctx, c, path, Dir.Stat)
}

// Readlink implements Source.
func (c *Cursor) Readlink(ctx context.Context, path string) (string, error) {
	return inParent(ctx, c, path, Dir.Readlink)
}

// Open implements Source.
func (c *Cursor) Open(ctx context.Context, path string) (Reader, error) {
	file, err := inParent(ctx, c, path, Dir.Open)
	if errors.Is(err, ErrOnlineOnly) {
		return nil, OnlineOnlyError(path, File)
	}
	return file, err
}

// Download is Open for a file that a caller has named. It downloads one that is online only, and waits for
// that no longer than ctx lasts.
func (c *Cursor) Download(ctx context.Context, path string) (Reader, error) {
	dir, err := c.Folder(ctx, Parent(path))
	if err != nil {
		return nil, err
	}
	return openNamed(ctx, dir, path)
}

// inParent opens the folder that holds path, and calls one of its methods on path's last element.
func inParent[T any](
	ctx context.Context, c *Cursor, path string, method func(Dir, context.Context, string) (T, error),
) (T, error) {
	folder, name := Split(path)
	dir, err := c.Folder(ctx, folder)
	if err != nil {
		var none T
		return none, err
	}
	return method(dir, ctx, name)
}

// List implements Source.
func (c *Cursor) List(ctx context.Context, path string) ([]Entry, error) {
	dir, err := c.reach(ctx, path, false)
	if err != nil {
		return nil, err
	}
	return dir.List(ctx, All)
}

// Equivalents implements Source.
func (c *Cursor) Equivalents(ctx context.Context, folder, name string) ([]string, error) {
	entries, err := c.List(ctx, folder)
	key := LookAlike(name)
	var names []string
	for _, entry := range entries {
		if LookAlike(entry.Name) == key {
			names = append(names, entry.Name)
		}
	}
	return names, err
}
