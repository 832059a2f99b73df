package git

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/tree"
)

// A DiffQuery names two sides as git diff does. The zero value compares the index
// with the work tree.
type DiffQuery struct {
	Staged     bool   // the second side is the index
	Base, Head string // Base may be a range
	Paths      []string
	Stat       bool // counts of lines in place of the patch
}

// Diff writes a patch to out, and stops at out's first error.
func (r *Repository) Diff(ctx context.Context, out Output, query DiffQuery) error {
	paths, err := r.cleanAll(query.Paths)
	if err != nil {
		return err
	}
	comparison, err := r.comparison(ctx, query)
	if err != nil {
		return err
	}
	if err := r.checkWorkTreeIsHere(ctx); err != nil {
		return err
	}
	if err := r.disableFilters(ctx); err != nil {
		return err
	}
	// The paths are filtered here and not by Git, which would miss a rename whose other side is denied.
	changes, err := r.changes(ctx, comparison...)
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		changes = slices.DeleteFunc(changes, func(c change) bool { return !slices.ContainsFunc(paths, c.touches) })
	}
	changes = r.dropUnmodified(ctx, changes)
	if query.Stat {
		return r.writeStat(ctx, out, changes)
	}
	return r.writePatch(ctx, out, changes)
}

// comparison returns the plumbing command for a query. Plain git diff would
// rewrite the index, and obey settings that change its output.
func (r *Repository) comparison(ctx context.Context, query DiffQuery) (command []string, err error) {
	isRange := strings.Contains(query.Base, "..")
	switch {
	case query.Head != "" && (query.Base == "" || isRange), query.Staged && (query.Head != "" || isRange):
		return nil, fault.New(fault.InvalidArgument,
			"A diff has two sides. Give base alone, base with head, or staged with or without base.")
	case query.Base == "" && !query.Staged:
		return []string{"diff-files", "--ours"}, nil
	case query.Base == "":
		base, err := r.resolve(ctx, "HEAD")
		if fault.Is(err, fault.NotFound) {
			base, err = r.emptyTree(ctx)
		}
		return []string{"diff-index", "--cached", base}, err
	}

	s, err := r.resolveRange(ctx, query.Base)
	switch {
	case err != nil:
	case query.Staged:
		return []string{"diff-index", "--cached", s.from}, nil
	case query.Head != "":
		s.to, err = r.resolve(ctx, query.Head)
	case !isRange:
		return []string{"diff-index", s.from}, nil
	case s.dots == "...":
		s.from, err = r.lookUp(ctx, "merge-base", s.from, s.to)
		if err == nil && s.from == "" {
			err = fault.New(fault.NotFound,
				"The two sides of %q share no history. Compare them with two dots.", query.Base)
		}
	}
	return []string{"diff-tree", "-r", s.from, s.to}, err
}

// Git's modes for what is not a regular file.
const (
	modeAbsent    = "000000"
	modeFolder    = "040000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// A side is a file as it is before or after a change. A null id means the file in the work tree.
type side struct{ path, mode, id string }

// mayBeFolder reports whether the side is a folder or could lead to one, so that deny rules for folders
// apply to it.
func (s side) mayBeFolder() bool {
	return s.mode == modeFolder || s.mode == modeLink || s.mode == modeSubmodule
}

// A change is one file that differs between the two sides of a comparison.
type change struct {
	before, after side
	unmerged      bool
	denied        bool
}

// touches reports whether either side of the change is at path or inside it.
func (c change) touches(path string) bool {
	_, before := tree.Within(tree.Spelling(path), tree.Spelling(c.before.path))
	_, after := tree.Within(tree.Spelling(path), tree.Spelling(c.after.path))
	return before || after
}

// changes runs one of Git's diff commands, and marks each change that has a denied side.
func (r *Repository) changes(ctx context.Context, comparison ...string) ([]change, error) {
	options := []string{
		"--raw",
		"-z",
		"--no-abbrev",
		"--find-renames",
		"--no-ext-diff",
		"--no-textconv",
		shallowSubmodules,
	}
	out, err := r.output(ctx, slices.Concat(comparison[:1], options, comparison[1:], []string{"--"})...)
	return r.parseChanges(out), err
}

// parseChanges parses the output of a diff command that was given --raw and -z.
func (r *Repository) parseChanges(out string) (changes []change) {
	for rest := records(out); len(rest) > 0; {
		fields := strings.Fields(strings.TrimPrefix(shift(&rest), ":"))
		var c change
		c.before.mode = shift(&fields)
		c.after.mode = shift(&fields)
		c.before.id = shift(&fields)
		c.after.id = shift(&fields)
		status := shift(&fields)
		c.before.path = shift(&rest)
		c.after.path = c.before.path
		if strings.HasPrefix(status, "R") {
			c.after.path = shift(&rest)
		}
		c.unmerged = status == "U"
		c.denied = r.denies(c.before) || r.denies(c.after)
		changes = append(changes, c)
	}
	return changes
}

// dropUnmodified removes the files that Git lists only because their timestamps differ from those in the
// index. It hashes them to find out, and keeps any for which that fails.
func (r *Repository) dropUnmodified(ctx context.Context, changes []change) []change {
	var names strings.Builder
	var candidates []change
	for _, c := range changes {
		sameEntry := c.before.path == c.after.path && c.before.mode == c.after.mode
		if !sameEntry || !isNull(c.after.id) || !filepath.IsLocal(c.after.path) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(r.workTree, c.after.path)); err == nil && info.Mode().IsRegular() {
			names.WriteString(quote(c.after.path) + "\n")
			candidates = append(candidates, c)
		}
	}

	if len(candidates) == 0 {
		return changes
	}
	unmodified := map[change]bool{}
	_ = r.stream(ctx, names.String(), []string{"hash-object", "--stdin-paths"}, func(ids *bufio.Reader) error {
		for _, c := range candidates {
			id, err := ids.ReadString('\n')
			if err != nil {
				return err
			}
			unmodified[c] = id == c.before.id+"\n"
		}
		return nil
	})
	return slices.DeleteFunc(changes, func(c change) bool { return unmodified[c] })
}

// denies reports whether the workspace's rules deny a side's path.
func (r *Repository) denies(s side) bool { return r.admit(s.path, s.mayBeFolder()) != nil }
