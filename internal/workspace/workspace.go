package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// A Workspace is an open tree under its rules. It serves one call or one run,
// and is not safe for concurrent use.
type Workspace struct {
	ID     string
	Limits policy.Limits

	declared policy.Workspace
	rules    *Rules
	backend  Backend
	cursor   *tree.Cursor
	touched  []string // see Touched
}

func newWorkspace(declared policy.Workspace, limits policy.Limits, rules *Rules, backend Backend) *Workspace {
	rules.top = backend.Root()
	rules.features = backend.Features()
	return &Workspace{
		ID:       declared.ID,
		Limits:   limits,
		declared: declared,
		rules:    rules,
		backend:  backend,
		cursor:   tree.NewCursor(rules.top),
	}
}

// Declared returns the workspace's entry in the policy.
func (w *Workspace) Declared() policy.Workspace { return w.declared }

// Features says what the workspace's file system can do.
func (w *Workspace) Features() tree.Features { return w.rules.features }

// Identity tells the workspace from any other that its id may come to name.
func (w *Workspace) Identity() string { return w.declared.Identity(w.rules.root) }

// LockName is shared by all workspaces that overlap this one. Which remote workspaces
// overlap can change from one moment to the next, so all of one kind share a name.
func (w *Workspace) LockName() string {
	if w.Features().Remote {
		return string(w.declared.Kind)
	}
	return string(w.declared.Kind) + ":" + tree.Spelling(w.rules.outermost)
}

// Rules returns the policy as it applies to this workspace.
func (w *Workspace) Rules() *Rules { return w.rules }

// Ungoverned returns the items as they are at this moment, with no rule applied. The linter
// lets only a target call it, and that judges each path itself.
func (w *Workspace) Ungoverned() tree.Source {
	w.cursor.Release()
	return w.cursor
}

// Backend returns what stores the items, which may be able to change them. The linter lets
// only a target call it.
func (w *Workspace) Backend() Backend { return w.backend }

// Close releases the workspace's folders.
func (w *Workspace) Close() {
	w.cursor.Release()
	_ = w.backend.Close() // what was written has been synced
}

// Stat finds the existing item that path leads to, through any links.
func (w *Workspace) Stat(ctx context.Context, path string) (tree.Place, error) {
	place, err := tree.Resolve(ctx, w.cursor, w.rules, path, tree.FollowLink)
	if err == nil && place.Missing > 0 {
		return place, cmp.Or(w.rules.CheckGiven(ctx, path, false), w.notFound(ctx, place))
	}
	if err == nil {
		if denied := w.rules.judgeSenders(place.Info); denied.code != "" {
			return tree.Place{}, denied.refusal(place.Asked)
		}
		w.noteTouched(place.Info)
	}
	if fault.Is(err, fault.AccessDenied) {
		return place, w.explainDenial(ctx, path, err)
	}
	return place, explainError(err, path)
}

// notFound returns the error for a place where nothing is. It suggests a name that differs only in
// letter case, if there is one, and tells of a stub that iCloud has left in the item's place.
func (w *Workspace) notFound(ctx context.Context, place tree.Place) error {
	first := place.Path
	for range place.Missing - 1 {
		first = tree.Parent(first)
	}
	entries, _ := w.cursor.List(ctx, tree.Parent(first)) // only for the hint
	for _, entry := range entries {
		if entry.Name == volume.ICloudStubName(tree.Name(first)) {
			return tree.OnlineOnlyError(tree.Join(tree.Parent(first), entry.Name), tree.File)
		}
		if strings.EqualFold(entry.Name, tree.Name(first)) {
			return fault.New(fault.NotFound,
				"Nothing is at %q. Letter case matters here: try %q for %q.", place.Asked, entry.Name, tree.Name(first))
		}
	}
	if outer, member, found := strings.Cut(place.Asked, "!/"); found && strings.HasSuffix(first, "!") {
		return fault.New(fault.NotFound, "Nothing is at %q. Only a tool that reads a file, such as fs_read, "+
			"looks inside one: give it %q as path and %q as member.", place.Asked, outer, member)
	}
	return explainError(fs.ErrNotExist, place.Asked)
}

// File finds the regular file that path leads to.
func (w *Workspace) File(ctx context.Context, path string) (tree.Place, error) {
	place, err := w.Stat(ctx, path)
	switch {
	case err != nil:
	case place.Info.Kind == tree.Folder:
		err = fault.New(fault.InvalidArgument, "%q is a folder. List it with fs_list.", place.Asked)
	case place.Info.Kind != tree.File:
		err = fault.New(fault.UnsupportedFormat,
			"%q is a pipe, socket or device. Only regular files can be read.", place.Asked)
	}
	return place, err
}

// Open opens the regular file that path leads to. It refuses one that is online only: see Download.
func (w *Workspace) Open(ctx context.Context, path string) (tree.Reader, tree.Place, error) {
	return w.open(ctx, path, w.cursor.Open)
}

func (w *Workspace) open(
	ctx context.Context, path string, openResolved func(context.Context, string) (tree.Reader, error),
) (tree.Reader, tree.Place, error) {
	place, err := w.File(ctx, path)
	if err != nil {
		return nil, place, err
	}
	file, err := openResolved(ctx, place.Path)
	return file, place, explainError(err, path)
}

// A Listing is one page of a folder's entries, by name.
type Listing struct {
	Path    string
	Entries []Listed
	Total   int
}

// Listed is one entry. A denied one has its name, its kind and the reason only.
type Listed struct {
	Path   string
	Info   tree.Info
	Denied string
}

// List returns up to limit entries of the folder that path leads to.
func (w *Workspace) List(ctx context.Context, path string, offset, limit int) (Listing, error) {
	place, err := w.Stat(ctx, path)
	if err != nil {
		return Listing{}, err
	}
	if place.Info.Kind != tree.Folder {
		return Listing{}, fault.New(fault.InvalidArgument, "%q is not a folder. Use fs_read or fs_stat.", place.Asked)
	}
	dir, err := w.cursor.Folder(ctx, place.Path) // which downloads the names in an online-only folder
	var entries []tree.Entry
	if err == nil {
		entries, err = dir.List(ctx, tree.All)
	}
	if err != nil {
		return Listing{}, explainError(err, path)
	}

	slices.SortFunc(entries, tree.ByName)
	listing := Listing{Path: place.Asked, Total: len(entries)}
	entries = entries[min(offset, len(entries)):]
	entries = entries[:min(limit, len(entries))]
	if err := statAhead(ctx, dir, entries); err != nil {
		return Listing{}, explainError(err, path)
	}
	for _, entry := range entries {
		actual := tree.Join(place.Path, entry.Name)
		denied := w.rules.judge(ctx, actual, w.rules.fold(actual), entry.Kind.Enterable())
		listed := Listed{
			Path:   tree.Join(place.Asked, entry.Name),
			Info:   tree.Info{Kind: entry.Kind},
			Denied: denied.reason,
		}
		if isUndecided(ctx, denied, dir, entry.Name) {
			listed.Denied = undecidedReason
		}
		if listed.Denied == "" {
			// An entry that has just gone, or cannot be examined, still shows its name.
			info, err := w.cursor.Stat(ctx, actual)
			if listed.Denied = w.rules.judgeSenders(info).reason; err == nil && listed.Denied == "" {
				listed.Info = info
			}
		}
		listing.Entries = append(listing.Entries, listed)
	}
	return listing, nil
}

// statAhead has a folder that can do so describe some of its entries by one request.
func statAhead(ctx context.Context, dir tree.Dir, entries []tree.Entry) error {
	statter, ok := dir.(tree.BatchStatter)
	if !ok {
		return nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return statter.StatAhead(ctx, names)
}

// explainError turns a backend's failure into one for the caller who gave path.
func explainError(err error, path string) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, tree.ErrWrongKind):
		return fault.New(fault.NotFound, "Nothing is at %q. Look for it with fs_list or a search.", path)
	case errors.Is(err, tree.ErrInUse):
		return fault.New(fault.AccessDenied,
			"%q is open in another program, which lets no other read it. Ask the person to close it there.", path)
	case errors.Is(err, fs.ErrPermission):
		return fault.New(fault.AccessDenied, "The system does not let Remit read %q. %s",
			path, fault.PermissionAdvice(err, "Check its permissions."))
	}
	return err
}
