package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/text/glob"
	"remit/internal/tree"
)

// eachMatch calls add for each file that an operation's glob and age select, in order. A file for which add
// fails is rejected by itself, and the others stand.
func (d *drafter) eachMatch(ctx context.Context, op resolvedOperation, add func(step *Step) error) error {
	matches, err := d.match(ctx, op)
	if err != nil {
		return err
	}
	var step Step // one for all the files, since it is large and add keeps only a copy
	for _, file := range matches {
		step = Step{Op: op.Op, Workspace: d.name, Path: file}
		if err := d.recordRejection(op.index, step.summary, add(&step)); err != nil {
			return err
		}
	}
	return nil
}

// expandTrash trashes the item at the operation's path, or with a glob or an age each file that those select.
func (d *drafter) expandTrash(ctx context.Context, op resolvedOperation) error {
	if op.Glob == "" && op.OlderThan == "" {
		return d.add(ctx, op.step)
	}
	return d.eachMatch(ctx, op, func(step *Step) error { return d.add(ctx, *step) })
}

// match returns the sorted paths of the files that op selects in the folder at its path.
func (d *drafter) match(ctx context.Context, op resolvedOperation) ([]string, error) {
	start, pattern := op.place, cmp.Or(op.Glob, "*")
	if start.Missing > 0 {
		return nil, reject(plan.UnknownFile,
			"There is no folder %q by this step. List its parent and propose again.", start.Asked)
	}
	selection, err := tree.Select(pattern)
	if err != nil {
		return nil, reject(plan.InvalidOperation, "%q is not a valid glob. Check its brackets and braces.", op.Glob)
	}
	m := matcher{
		drafter:   d,
		op:        op.Operation,
		selection: selection,
		start:     glob.Fold(start.Path),
		recursive: op.isRecursive(),
	}
	if op.OlderThan != "" {
		age, err := op.age()
		if err != nil {
			return nil, err
		}
		m.cutoff = d.now.Add(-age)
	}

	var ignores tree.Ignores
	if start.Info.Kind == tree.File && op.Glob == "" {
		err = m.take(ctx, start.Path, tree.Downloads{})
	} else if ignores, err = m.ignoresAbove(ctx, start.Path); err == nil {
		err = m.walkNamed(ctx, start.Path, ignores)
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(m.files)
	return m.files, m.report(op, pattern)
}

// couldBeMonths matches an age in minutes that a person would read as months.
var couldBeMonths = lazyRegexp(`^\s*1?\d\s*m\s*$`)

// age returns the operation's OlderThan.
func (o Operation) age() (time.Duration, error) {
	if couldBeMonths().MatchString(o.OlderThan) {
		return 0, reject(plan.InvalidOperation, "%q could mean minutes or months. Write min or mo.", o.OlderThan)
	}
	age, err := text.ParseAge(o.OlderThan)
	if err != nil {
		return 0, reject(plan.InvalidOperation, "%s", fault.From(err).Message)
	}
	return age, nil
}

// isRecursive reports whether the operation's glob reaches into subfolders.
func (o Operation) isRecursive() bool {
	return o.Recursive || strings.Contains(strings.TrimPrefix(o.Glob, "./"), "/")
}

// report notes what the walk passed over, and rejects an operation that selects nothing.
func (m *matcher) report(op resolvedOperation, pattern string) error {
	if len(m.packages) > 0 {
		m.addNote("%s changes nothing inside %s, such as %s, since each is one item to its program.",
			nameOperation(op.index), text.Count(len(m.packages), "package"), text.Escape(m.packages[0]))
	}
	m.noteOnline(op, "wholly or partly online-only item", m.online)
	if m.unfinished > 0 {
		m.addNote("%s leaves %s.", nameOperation(op.index), text.Count(m.unfinished, "unfinished download"))
	}
	if len(m.files) > 0 && len(m.ignored) > 0 {
		m.addNote("%s passed over %s that .gitignore ignores, such as %s. include_ignored takes them in.",
			nameOperation(op.index), text.Count(len(m.ignored), "item"), text.Escape(m.ignored[0]))
	}
	if len(m.files) > 0 && m.unentered > 0 && op.Op == Edit {
		m.addNote("%s did not look in %s. recursive takes them in.",
			nameOperation(op.index), text.Count(m.unentered, "subfolder"))
	}
	switch {
	case len(m.files) > 0 || m.isRoutine: // a routine's rule may match only in a later run
		return nil
	case len(m.online) > 0:
		return reject(plan.OnlineOnly, "Nothing on this computer matches %q, but %q is wholly or partly "+
			"online only. Have the person choose %s.", pattern, m.online[0], tree.HowToDownload)
	case m.newer > 0:
		return reject(plan.NoMatch, "Of %s in %q matching %q, none was last modified over %s ago.",
			text.Count(m.newer, "file"), op.place.Asked, pattern, op.OlderThan)
	}
	return reject(plan.NoMatch,
		"No file in %q matches %q. Subfolders need recursive, and what .gitignore ignores needs include_ignored.",
		op.place.Asked, pattern)
}

// A matcher walks the simulated tree for the files that a glob matches. Like any other walk, it
// passes over what is denied, excluded or ignored.
type matcher struct {
	*drafter
	op        Operation
	selection tree.Selection
	start     string // the folder that the glob is relative to, by glob.Fold
	recursive bool
	cutoff    time.Time // a file must have been modified before this, unless it is zero

	files      []string // the matches, among them the packages that are moved whole
	packages   []string // the packages that did not match, and were not looked into
	ignored    []string // the matches, and the folders that may hold some, that .gitignore ignores
	online     []string // what could not be matched, or looked into, without a download
	unentered  int      // how many subfolders were not looked into, since the walk is not recursive
	newer      int      // how many more match but for their age
	unfinished int      // how many more match, but are downloads that a routine leaves
}

// take adds a file that the glob matches, unless it is too new or a routine must leave it.
func (m *matcher) take(ctx context.Context, path string, downloads tree.Downloads) error {
	if m.cutoff.IsZero() && !m.isRoutine {
		m.files = append(m.files, path)
		return nil
	}
	info, err := m.sim.Stat(ctx, path)
	isOld := true
	if err == nil && !m.cutoff.IsZero() {
		isOld, err = m.isOld(ctx, path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // it has just gone
	case errors.Is(err, tree.ErrOnlineOnly): // a package, whose age depends on what is in it
		m.online = append(m.online, path)
	case err != nil:
		return err
	case m.isRoutine && downloads.Unfinished(tree.Name(path), info.Size):
		m.unfinished++
	case !isOld:
		m.newer++
	default:
		m.files = append(m.files, path)
	}
	return nil
}

// isOld reports whether an item, and all that is in it if it is a package, was last modified before the cutoff.
// One that an earlier step writes has no time yet, and is new.
func (m *matcher) isOld(ctx context.Context, path string) (bool, error) {
	info, err := m.sim.Stat(ctx, path)
	old := err == nil && !info.ModTime.IsZero() && info.ModTime.Before(m.cutoff)
	if !old || info.Kind != tree.Folder {
		return old, err
	}
	entries, err := m.sim.List(ctx, path)
	for _, entry := range entries {
		if old, err := m.isOld(ctx, tree.Join(path, entry.Name)); !old {
			return false, err
		}
	}
	return err == nil, err
}

// enter lists a folder, and adds the rules of its ignore files to those from above. It fails if one of those is
// online only, since the operation could then change what that ignores.
func (m *matcher) enter(ctx context.Context, folder string, ignores tree.Ignores) ([]tree.Entry, tree.Ignores, error) {
	entries, err := m.sim.List(ctx, folder)
	if err != nil || m.op.IncludeIgnored {
		return entries, ignores, err
	}
	ignores = ignores.Below(folder, entries, func(name string) (tree.Reader, error) {
		file, openErr := m.sim.Open(ctx, tree.Join(folder, name))
		if errors.Is(openErr, tree.ErrOnlineOnly) {
			err = openErr
		}
		return file, openErr
	})
	return entries, ignores, err
}

// ignoresAbove returns the rules that the ignore files above a folder set for it.
func (m *matcher) ignoresAbove(ctx context.Context, folder string) (tree.Ignores, error) {
	if folder == tree.Root {
		return tree.Ignores{}, nil
	}
	ignores, err := m.ignoresAbove(ctx, tree.Parent(folder))
	if err == nil {
		_, ignores, err = m.enter(ctx, tree.Parent(folder), ignores)
	}
	return ignores.Toward(folder), err
}

// walkNamed is walk for the folder that the operation names, which is listed even if it is online only.
func (m *matcher) walkNamed(ctx context.Context, folder string, ignores tree.Ignores) error {
	start, err := m.sim.find(ctx, folder)
	if err == nil {
		err = start.listNamed(ctx)
	}
	if err != nil {
		return err
	}
	return m.walk(ctx, folder, ignores)
}

func (m *matcher) walk(ctx context.Context, folder string, ignores tree.Ignores) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, ignores, err := m.enter(ctx, folder, ignores)
	if err != nil {
		return err
	}
	var downloads tree.Downloads
	if m.isRoutine {
		downloads = tree.FindDownloads(entries)
	}
	for _, entry := range entries {
		path := tree.Join(folder, entry.Name)
		isFolder := entry.Kind == tree.Folder
		isPackage := isFolder && tree.IsPackage(entry.Name)
		matches := (entry.Kind == tree.File || isPackage) && m.selection.Takes(m.start, glob.Fold(path))
		wanted := matches || isFolder && m.recursive

		switch {
		case entry.Kind == tree.File && m.passesOverStub(ctx, path, matches):
		case !wanted && !isFolder, m.tree.Admit(ctx, path, isFolder) != nil, m.tree.Excluded(path, isFolder):
		case !wanted:
			m.unentered++
		case ignores.Match(path, isFolder):
			m.ignored = append(m.ignored, path)
		case matches:
			if err := m.take(ctx, path, downloads); err != nil {
				return err
			}
		case m.isRoutine && downloads.Unfinished(entry.Name, 1):
			m.unfinished++
		case isPackage:
			m.packages = append(m.packages, path)
		default:
			switch err := m.walk(ctx, path, ignores); {
			case errors.Is(err, tree.ErrOnlineOnly):
				m.online = append(m.online, path)
			case asRejection(err) != nil:
				m.addNote("%s could not be read, so nothing in it is changed.", text.Escape(path))
			case err != nil:
				return err
			}
		}
	}
	return nil
}
