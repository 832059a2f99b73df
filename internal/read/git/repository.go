// Package git reads a repository in a workspace by running the system's git. It
// changes nothing, fetches nothing and starts no program that a configuration
// names. Git is only asked for names, ids and whole objects, so that the deny
// rules and the masking of keys apply before any patch exists.
//
// Paths in queries and results are relative to the top of the work tree.
package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"remit/internal/fault"
	"remit/internal/hostpath"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A Repository serves one call, and is not safe for concurrent use.
type Repository struct {
	Top   string        // of the work tree, from the workspace's root
	Spent time.Duration // while git ran

	w                *workspace.Workspace
	workTree, gitDir string   // on the host
	filterOverrides  []string // settings that turn off the programs that the configuration names
}

// Absent is the error for a folder with no repository that may be read. It says why.
type Absent string

func (a Absent) Error() string { return string(a) }

const (
	errNone Absent = "This folder is in no Git repository whose top is inside the workspace. " +
		"Give the path of one, or ask the operator to declare the repository's own folder."
	errForeign Absent = "This folder's .git leads to a repository that does not point back to it, " +
		"so it is not read. If a worktree was moved, `git worktree repair` mends that."
	errBorrows Absent = "This repository takes history from another folder, by alternates or links, " +
		"so it is not read. A clone made without --shared or --reference can be."
)

// Open finds the repository that holds a folder. Git is never left to search,
// because it would climb out of the workspace.
func Open(ctx context.Context, w *workspace.Workspace, folder string) (*Repository, error) {
	place, err := w.Stat(ctx, folder)
	if err != nil {
		return nil, err
	}
	if place.Info.Kind != tree.Folder {
		return nil, fault.New(fault.InvalidArgument,
			"%q is not a folder. Give the repository's folder, and name files in paths or spec.", place.Asked)
	}
	if w.Features().Remote {
		return nil, errNone
	}
	for top := place.Path; ; top = tree.Parent(top) {
		r := &Repository{Top: top, w: w, workTree: w.HostPath(top)}
		r.gitDir = filepath.Join(r.workTree, ".git")
		if info, err := os.Lstat(r.gitDir); err == nil {
			if err := r.checkIsHere(ctx, tree.Join(top, ".git"), "history"); err != nil {
				return nil, err
			}
			return r, r.resolveGitDir(ctx, info.IsDir())
		}
		if top == tree.Root {
			return nil, errNone
		}
	}
}

// resolveGitDir finds the Git directory, and checks that its history is this work tree's. embedded is
// set if .git is itself a folder, and not a file or link that points to one.
func (r *Repository) resolveGitDir(ctx context.Context, embedded bool) error {
	dotGit := r.gitDir
	if !embedded {
		r.gitDir = readPointer(dotGit, "gitdir: ")
	}
	if r.gitDir == "" || !exists(filepath.Join(r.gitDir, "HEAD")) {
		return errNone
	}
	common := r.gitDir
	if pointer := filepath.Join(r.gitDir, "commondir"); exists(pointer) {
		// A linked worktree. Only whoever can write to the main repository can list one there.
		common = readPointer(pointer, "")
		back := readPointer(filepath.Join(r.gitDir, "gitdir"), "")
		isListed := common != "" && same(filepath.Dir(r.gitDir), filepath.Join(common, "worktrees"))
		pointsBack := back != "" && same(filepath.Dir(back), r.workTree)
		if !isListed || !pointsBack {
			return errForeign
		}
	} else if !embedded {
		// A submodule, whose Git directory names its work tree in its configuration.
		back, err := r.lookUp(ctx, "config", "--file", filepath.Join(r.gitDir, "config"), "core.worktree")
		if err != nil {
			return err
		}
		if back == "" || !same(resolveFrom(r.gitDir, back), r.workTree) {
			return errForeign
		}
	}
	if borrows(common) || common != r.gitDir && borrows(r.gitDir) {
		return errBorrows
	}
	return nil
}

// borrows reports whether a Git directory has objects, refs or an index that lie
// elsewhere, where other rules may hold.
func borrows(gitDir string) bool {
	parts := []string{"objects", "objects/pack", "refs", "refs/heads", "refs/tags", "packed-refs", "reftable", "index"}
	for _, name := range parts {
		if _, err := os.Readlink(filepath.Join(gitDir, name)); err == nil {
			return true
		}
	}
	alternates, err := os.Stat(filepath.Join(gitDir, "objects", "info", "alternates"))
	return err == nil && alternates.Size() > 0
}

// readPointer returns the place that one of Git's pointer files names, or "".
func readPointer(pointer, prefix string) string {
	const maxPointer = 8 << 10
	info, err := os.Stat(pointer)
	if err == nil && info.IsDir() {
		return resolveFrom("", pointer) // a link in place of the file
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxPointer {
		return ""
	}
	content, err := os.ReadFile(pointer)
	target, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if err != nil || !ok {
		return ""
	}
	return resolveFrom(filepath.Dir(pointer), target)
}

// resolveFrom resolves target from a folder as the system would, or returns "".
func resolveFrom(folder, target string) string {
	if !filepath.IsAbs(target) {
		target = folder + string(filepath.Separator) + target // Join would take ".." before links
	}
	resolved, _ := hostpath.Resolve(target)
	return resolved
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Workspace returns the workspace that the repository lies in.
func (r *Repository) Workspace() *workspace.Workspace { return r.w }

// admit judges a path of any commit by the rules for its place in the workspace.
func (r *Repository) admit(name string, folder bool) error {
	return r.w.AdmitByName(path.Join(r.Top, name), folder)
}

// clean checks a caller's path, which need not exist, and returns it relative to the top of the work tree.
func (r *Repository) clean(given string) (string, error) {
	if len(given) > maxArgument || strings.ContainsRune(given, 0) {
		return "", fault.New(fault.InvalidArgument,
			"%.100q is too long or holds a NUL. Give a path as git_status shows it.", given)
	}
	name := filepath.Clean(given)
	if inside, err := filepath.Rel(r.workTree, name); err == nil {
		name = inside
	}
	if !filepath.IsLocal(name) {
		return "", fault.New(fault.OutsideWorkspace, "%q is outside the repository. Give a path from its top.", given)
	}
	return filepath.ToSlash(name), nil
}

func (r *Repository) cleanAll(given []string) (names []string, err error) {
	names = make([]string, len(given))
	for i := range given {
		if names[i], err = r.clean(given[i]); err != nil {
			return nil, err
		}
	}
	return names, nil
}
