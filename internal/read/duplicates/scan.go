package duplicates

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"

	"remit/internal/read/lookalike"
	"remit/internal/read/search"
	"remit/internal/tree"
	"remit/internal/tree/volume"
	"remit/internal/workspace"
)

// A candidate is a file that may have a duplicate, with what has been learnt of its content. During a walk
// only the worker that meets it touches it, so it needs no lock.
type candidate struct {
	File
	progress
	looks   *lookalike.Fingerprint // for Similar, once it is decoded
	version tree.Version
	err     error // why it cannot be compared, if so
}

// An identity is the same for every name of one file, in any workspace.
type identity struct {
	volume uint64
	id     string
	name   string // of an empty local file, since on macOS all those on an exFAT disk have one id
}

func (c *candidate) identity() identity {
	same := identity{volume: c.version.Volume, id: c.version.ID}
	if c.Size == 0 && c.isLocal() {
		same.name = c.Name()
	}
	return same
}

func (c *candidate) isLocal() bool { return c.Remote == nil }

// A scan is one call of FindAcross.
type scan struct {
	*Finder
	Query
	workspaces []*workspace.Workspace
	files      []*candidate // by workspace and path
	report     Report
}

func (s *scan) scope() workspace.Scope {
	scope := workspace.Scope{Path: s.Path, IncludeIgnored: s.IncludeIgnored}
	if !s.Recursive {
		scope.MaxDepth = 1
	}
	return scope
}

// list notes the size and version of every regular file. One workspace of several may fail without ending it.
func (s *scan) list(ctx context.Context) error {
	firstSeenIn := map[identity]string{}
	var omitted search.NotSearched
	defer func() { s.report.Online = omitted.Online() }()
	scope := s.scope()
	scope.PassedOver = omitted.AddOmitted
	for _, w := range s.workspaces {
		statBatch := func(ctx context.Context, items []workspace.Item) []candidate { return s.statFiles(ctx, w, items) }
		skipped, err := workspace.Walk(ctx, w, scope, statBatch, func(batch []candidate) bool {
			for i := range batch {
				c := &batch[i]
				if s.isPartOfAnother(c.Path) {
					s.report.Parts++
					continue
				}
				if len(s.workspaces) > 1 && c.err == nil {
					if other, seen := firstSeenIn[c.identity()]; seen && other != w.ID {
						continue
					}
					firstSeenIn[c.identity()] = w.ID
				}
				s.add(c)
			}
			return true
		})
		s.report.Skipped += skipped
		switch {
		case err == nil:
		case len(s.workspaces) == 1:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		default:
			s.report.Unlisted = append(s.report.Unlisted, Unlisted{Workspace: w.ID, Err: err})
		}
	}
	return nil
}

// add counts a file, and keeps it unless it is empty. An empty picture is kept, to be reported as damaged.
func (s *scan) add(c *candidate) {
	s.report.Scanned++
	isNative := c.Remote != nil && c.Remote.Native
	if c.Size > 0 || c.err != nil || isNative || s.Strategy == Similar && c.claimsToBePicture() {
		s.files = append(s.files, c)
	}
}

func (s *scan) statFiles(ctx context.Context, w *workspace.Workspace, items []workspace.Item) []candidate {
	batch := make([]candidate, 0, len(items))
	for _, item := range items {
		if item.Kind != tree.File || ctx.Err() != nil {
			continue
		}
		info, err := item.Stat(ctx)
		if info.OnlineOnly && volume.ICloudStubFor(tree.Name(item.Path)) != "" {
			err = tree.ErrOnlineOnly // not even its size is the file's
		}
		version, _ := info.Version() // the cache holds no version that was too recent to trust
		batch = append(batch, candidate{
			File: File{
				Workspace: w.ID,
				Path:      item.Path,
				Size:      info.Size,
				Modified:  info.ModTime,
				ID:        info.RemoteID(),
				Remote:    info.Remote,
			},
			progress: s.hashes.get(version),
			version:  version,
			err:      err,
		})
	}
	return batch
}

// A visitor reads one file, and says why it cannot be compared.
type visitor func(context.Context, workspace.Item, *candidate) error

// revisit calls visit on some files in parallel. It walks each workspace again to reach them, and opens no
// others.
func (s *scan) revisit(ctx context.Context, scope workspace.Scope, files []*candidate, visit visitor) error {
	for _, w := range s.workspaces {
		pending := map[string]*candidate{}
		for _, c := range files {
			if c.Workspace == w.ID {
				pending[c.Path] = c
			}
		}
		if err := revisitIn(ctx, w, scope, pending, visit); err != nil {
			return err
		}
	}
	return nil
}

// revisitIn is revisit for the files of one workspace, by path.
func revisitIn(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, files map[string]*candidate, visit visitor,
) error {
	if len(files) == 0 {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	visitBatch := func(ctx context.Context, items []workspace.Item) (visited []string) {
		for _, item := range items {
			if c := files[item.Path]; c != nil && ctx.Err() == nil {
				c.err = visit(ctx, item, c)
				visited = append(visited, item.Path)
			}
		}
		return visited
	}
	unmet := maps.Clone(files)
	_, err := workspace.Walk(ctx, w, scope, visitBatch, func(visited []string) bool {
		for _, path := range visited {
			delete(unmet, path)
		}
		return len(unmet) > 0
	})
	if err != nil {
		return err
	}
	for _, c := range unmet {
		c.err = errChanged
	}
	return nil
}

var errChanged = errors.New("the file changed")

// open opens a file if it is still the version that was listed. What is read from it counts only if
// checkUnchanged passes afterwards, and may be cached only if cacheable is set.
func (c *candidate) open(ctx context.Context, item workspace.Item) (file tree.Reader, cacheable bool, err error) {
	if file, err = item.Open(ctx); err != nil {
		return nil, false, err
	}
	version, cacheable := file.Info().Version()
	if version != c.version {
		return nil, false, errors.Join(errChanged, file.Close())
	}
	return file, cacheable, nil
}

func (c *candidate) checkUnchanged(ctx context.Context, item workspace.Item) error {
	info, err := item.Stat(ctx)
	if version, _ := info.Version(); err != nil || version != c.version {
		return errChanged
	}
	return nil
}

// A reasonError is an error whose text is fit to show as the Reason of an Unscannable.
type reasonError string

func (e reasonError) Error() string { return string(e) }

// describeFailure words a candidate's error as the Reason of an Unscannable.
func describeFailure(err error) string {
	if why, ok := errors.AsType[reasonError](err); ok {
		return string(why)
	}
	switch {
	case errors.Is(err, tree.ErrOnlineOnly):
		return "it is online only, and was not downloaded"
	case errors.Is(err, fs.ErrPermission):
		return "the system does not let Remit read it"
	case errors.Is(err, errChanged), errors.Is(err, io.EOF), errors.Is(err, fs.ErrNotExist),
		errors.Is(err, tree.ErrWrongKind):
		return "it changed during the scan"
	}
	return "it could not be read"
}
