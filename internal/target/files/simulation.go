package files

import (
	"context"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"remit/internal/plan"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// A simulation is a tree as it would be after the steps so far. It reads the real tree only as far
// as it is asked to, and changes nothing but its own nodes. It implements tree.Source.
type simulation struct {
	root *node
	disk Disk // nil for a tree that is not on this machine
	// exactNames makes a name equivalent only to those that its disk takes for the same, and not
	// to all that look alike. An undo must be able to put two look-alikes side by side again.
	exactNames bool
	// byRealPath holds the listed nodes by their paths before any step. It is nil unless items have ids.
	byRealPath map[string]*node
	// lastRead is the one file whose content is remembered, so that a series of edits reads it once.
	lastRead    *node
	lastContent []byte
	syncRoots   map[string]volume.SyncRoot // by folder, for those that have been asked about
}

func newSimulation(current Tree) *simulation {
	s := &simulation{
		disk:      current.backend.Disk(),
		root:      &node{info: tree.Info{Kind: tree.Folder}, src: current.live, srcPath: tree.Root},
		syncRoots: map[string]volume.SyncRoot{},
	}
	if current.ItemIDs {
		s.byRealPath = map[string]*node{tree.Root: s.root}
		s.root.idSim = s
	}
	return s
}

// find returns the node at path. It follows no link.
func (s *simulation) find(ctx context.Context, path string) (*node, error) {
	n := s.root
	if path == tree.Root {
		return n, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		if err := n.listNamed(ctx); err != nil {
			return nil, err
		}
		child := n.children[name]
		if child == nil && n.idSim != nil {
			child = n.findUnlisted(ctx, name)
		}
		if child == nil {
			return nil, fs.ErrNotExist
		}
		n = child
	}
	return n, nil
}

// folder returns the node of the folder at path, with its children listed.
func (s *simulation) folder(ctx context.Context, path string) (*node, error) {
	n, err := s.find(ctx, path)
	if err != nil {
		return nil, err
	}
	return n, n.list(ctx)
}

// put places n at path, in place of whatever is there. A nil n only removes.
func (s *simulation) put(ctx context.Context, path string, n *node) error {
	folder, name := tree.Split(path)
	parent, err := s.folder(ctx, folder)
	if err != nil {
		return err
	}
	parent.detach(name)
	if n != nil {
		parent.attach(name, n)
	}
	return nil
}

// device is the device number of the nearest real folder above path.
func (s *simulation) device(ctx context.Context, path string) uint64 {
	// A folder that cannot be examined fails its step in another check.
	info, _ := s.nearestFolder(ctx, path).nearestReal().stat(ctx)
	return info.Volume
}

func (s *simulation) Stat(ctx context.Context, path string) (tree.Info, error) {
	n, err := s.find(ctx, path)
	if err != nil {
		return tree.Info{}, err
	}
	return n.stat(ctx)
}

// List returns entries by name, so that planning is deterministic.
func (s *simulation) List(ctx context.Context, path string) ([]tree.Entry, error) {
	n, err := s.folder(ctx, path)
	if err != nil {
		return nil, err
	}
	entries := make([]tree.Entry, 0, len(n.children))
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, tree.Entry{Name: name, Kind: n.children[name].info.Kind})
	}
	return entries, nil
}

// Equivalents returns the names in a folder that could be taken for name.
func (s *simulation) Equivalents(ctx context.Context, folder, name string) ([]string, error) {
	n, err := s.folder(ctx, folder)
	if err != nil {
		return nil, err
	}
	mount, err := s.mount(n)
	if err != nil {
		return nil, err
	}
	if n.namesByKey == nil {
		n.namesByKey = make(map[string][]string, len(n.children))
		n.foldsCase = mount.FoldsCase
		for name, child := range n.children {
			n.attach(name, child)
		}
	}
	return slices.DeleteFunc(slices.Clone(n.namesByKey[n.lookAlikeKey(name)]), func(other string) bool {
		return s.exactNames && !mount.SameName(name, other)
	}), nil
}

func (s *simulation) Readlink(ctx context.Context, path string) (string, error) {
	n, err := s.find(ctx, path)
	if err != nil {
		return "", err
	}
	return n.src.Readlink(ctx, n.srcPath)
}

func (s *simulation) Open(ctx context.Context, path string) (tree.Reader, error) {
	n, err := s.find(ctx, path)
	if err != nil {
		return nil, err
	}
	if n.info.Kind != tree.File {
		return nil, tree.ErrWrongKind
	}
	if len(n.splices) == 0 && s.lastRead != n {
		return n.open(ctx)
	}
	content, err := s.content(ctx, n)
	return tree.InMemory(content, n.info), err
}

// content returns a file's bytes after the steps so far. The caller has checked its size.
func (s *simulation) content(ctx context.Context, n *node) ([]byte, error) {
	if s.lastRead == n {
		return s.lastContent, nil
	}

	file, err := n.open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := tree.ReadFile(file, math.MaxInt32)
	if err != nil {
		return nil, err
	}

	for _, splice := range n.splices {
		if splice.At+splice.Cut > len(content) {
			return nil, reject(plan.Changed, "The file changed while it was being read. Propose again.")
		}
		content = splice.Apply(content)
	}
	s.lastRead = n
	s.lastContent = content
	return content, nil
}
