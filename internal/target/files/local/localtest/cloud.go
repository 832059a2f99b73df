package localtest

import (
	"context"
	"io/fs"
	"sync"

	"remit/internal/target/files"
	"remit/internal/target/files/local"
	"remit/internal/tree"
)

// A Cloud stands in for a sync service. It makes chosen items of real folders online only, and records each
// download. It is safe for concurrent use, but its fields must be set before any call.
type Cloud struct {
	// Fetch, if set, is called for each download, which it may hold up or fail.
	Fetch func() error
	// KeepsMarks leaves an item online only after it has been downloaded, as some services do.
	KeepsMarks bool

	mu        sync.Mutex
	online    map[string]bool // by name, wherever the item is
	downloads []string
}

// Serve puts the cloud between folders and their backends.
func (c *Cloud) Serve(folders *local.Folders) {
	open := folders.OpenBackend
	folders.OpenBackend = func(root string) (files.Backend, error) {
		backend, err := open(root)
		if err != nil {
			return nil, err
		}
		return cloudBackend{Backend: backend, cloud: c}, nil
	}
}

// Evict makes every item with one of the names online only.
func (c *Cloud) Evict(names ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.online == nil {
		c.online = map[string]bool{}
	}
	for _, name := range names {
		c.online[name] = true
	}
}

// TakeDownloads returns the names of the items that were downloaded since it was last called.
func (c *Cloud) TakeDownloads() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	names := c.downloads
	c.downloads = nil
	return names
}

func (c *Cloud) isOnline(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.online[name]
}

func (c *Cloud) download(name string) error {
	if c.Fetch != nil {
		if err := c.Fetch(); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downloads = append(c.downloads, name)
	c.online[name] = c.KeepsMarks
	return nil
}

type cloudBackend struct {
	files.Backend
	cloud *Cloud
}

func (b cloudBackend) Root() tree.Dir { return cloudDir{Dir: b.Backend.Root(), cloud: b.cloud} }

// A cloudDir keeps the contracts of tree.Dir and tree.Downloader for the cloud's items.
type cloudDir struct {
	tree.Dir
	cloud *Cloud
}

func (d cloudDir) Stat(ctx context.Context, name string) (tree.Info, error) {
	info, err := d.Dir.Stat(ctx, name)
	info.OnlineOnly = info.OnlineOnly || err == nil && d.cloud.isOnline(name)
	return info, err
}

func (d cloudDir) Open(ctx context.Context, name string) (tree.Reader, error) {
	if d.cloud.isOnline(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: tree.ErrOnlineOnly}
	}
	return d.Dir.Open(ctx, name)
}

func (d cloudDir) Enter(ctx context.Context, name string) (tree.Dir, error) {
	if d.cloud.isOnline(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: tree.ErrOnlineOnly}
	}
	return d.enter(ctx, name)
}

func (d cloudDir) enter(ctx context.Context, name string) (tree.Dir, error) {
	child, err := d.Dir.Enter(ctx, name)
	if err != nil {
		return nil, err
	}
	return cloudDir{Dir: child, cloud: d.cloud}, nil
}

func (d cloudDir) OpenOnline(name string) (tree.Reader, error) {
	if err := d.cloud.download(name); err != nil {
		return nil, err
	}
	return d.Dir.Open(context.Background(), name)
}

func (d cloudDir) EnterOnline(name string) (tree.Dir, error) {
	if err := d.cloud.download(name); err != nil {
		return nil, err
	}
	return d.enter(context.Background(), name)
}
