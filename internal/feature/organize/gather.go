package organize

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/text"
	"remit/internal/text/glob"
	"remit/internal/tree"
	"remit/internal/tree/volume"
	"remit/internal/workspace"
)

// looseFiles is the files that lie directly in one folder and may be moved.
type looseFiles struct {
	path   string // through no link
	folder tree.Info
	files  []File
	notes  []string
}

// gather lists the loose files of a folder, and notes what it leaves alone.
func gather(ctx context.Context, w *workspace.Workspace, asked string) (*looseFiles, error) {
	place, err := w.Stat(ctx, asked)
	if err != nil {
		return nil, err
	}
	if place.Info.Kind != tree.Folder {
		return nil, fault.New(fault.InvalidArgument,
			"%q is not a folder. Give the folder that holds the files.", place.Asked)
	}
	loose := &looseFiles{path: place.Path, folder: place.Info}
	scope := workspace.Scope{Path: loose.path, MaxDepth: 1}
	_, err = workspace.Walk(ctx, w, scope, regularFiles, func(files []File) bool {
		loose.files = append(loose.files, files...)
		return true
	})
	if err != nil {
		return nil, err
	}
	// What depends on a file may be a folder, or be ignored, and so not in the walk.
	entries, err := files.TreeOf(w).Entries(ctx, loose.path)
	if err != nil {
		return nil, err
	}
	all := len(loose.files)
	needed := dependenciesAmong(entries)
	loose.files = slices.DeleteFunc(loose.files, needed.mustStay)
	if len(loose.files) < all {
		loose.notes = append(loose.notes, fmt.Sprintf("Left alone: %s (hidden, a system or lock file, "+
			"still downloading, or a saved page beside its folder).",
			text.Count(all-len(loose.files), "file")))
	}
	loose.noteOnline(ctx, w, entries)
	if slices.ContainsFunc(entries, isRepositoryData) {
		loose.notes = append(loose.notes,
			"This folder is a repository, and moving its files may break what refers to them.")
	}
	return loose, nil
}

// noteOnline notes the entries of the folder that can be neither filed nor filed into, for being online only.
func (loose *looseFiles) noteOnline(ctx context.Context, w *workspace.Workspace, entries []tree.Entry) {
	var stubs, folders int
	for _, entry := range entries {
		if entry.Kind == tree.File && volume.ICloudStubFor(entry.Name) != "" {
			stubs++
		}
		if entry.Kind != tree.Folder || w.Features().Remote {
			continue
		}
		if place, err := w.Stat(ctx, "./"+tree.Join(loose.path, entry.Name)); err == nil && place.Info.OnlineOnly {
			folders++
		}
	}
	if stubs > 0 {
		loose.notes = append(loose.notes, fmt.Sprintf("iCloud has left only a stub of %s. To have those filed, "+
			"first choose %s.", text.Count(stubs, "online-only file"), tree.HowToDownload))
	}
	if folders > 0 {
		loose.notes = append(loose.notes, fmt.Sprintf("Did not look in %s for places to file into. "+
			"Listing one downloads the names in it.", text.Count(folders, "online-only folder")))
	}
}

func regularFiles(ctx context.Context, items []workspace.Item) (files []File) {
	for _, item := range items {
		if info, err := item.Stat(ctx); err == nil && info.Kind == tree.File {
			files = append(files, fileOf(item.Path, info))
		}
	}
	return files
}

func fileOf(path string, info tree.Info) File {
	file := File{Name: tree.Name(path), Size: info.Size, Modified: info.ModTime, hidden: info.Hidden}
	if info.Remote != nil {
		file.MimeType = info.Remote.MimeType
	}
	return file
}

// dependencies knows the files that something else in their folder depends on.
type dependencies struct {
	downloads tree.Downloads
	pages     set // the folded names of web pages that were saved with a folder
}

func dependenciesAmong(entries []tree.Entry) dependencies {
	d := dependencies{downloads: tree.FindDownloads(entries), pages: set{}}
	for _, entry := range entries {
		name := glob.Fold(entry.Name)
		if entry.Kind == tree.Folder && isPageAssets(name) {
			page := name[:strings.LastIndexAny(name, "_-")]
			d.pages[page+".html"], d.pages[page+".htm"] = true, true
		}
	}
	return d
}

// mustStay reports whether a file must stay where it is, unseen by any engine.
func (d dependencies) mustStay(file File) bool {
	name := glob.Fold(file.Name)
	isSystemFile := file.hidden || isHidden(name) || strings.HasPrefix(name, "~$") || systemFiles[name]
	return isSystemFile || d.pages[name] || d.downloads.Unfinished(file.Name, file.Size)
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// job adds the files' samples and the destination's folders, which makes all that a sorter needs.
func (loose *looseFiles) job(
	ctx context.Context, w *workspace.Workspace, to Destination, documents extract.Reader, instructions string,
) (Job, error) {
	folders, err := destinationFolders(ctx, files.TreeOf(to.Workspace), to.Path)
	if len(folders) > maxDestinations {
		folders = folders[:maxDestinations]
		loose.notes = append(loose.notes, fmt.Sprintf("Only the first %s already there were offered as places to "+
			"file into. Check where the files go.", text.Count(maxDestinations, "folder")))
	}
	if err == nil {
		err = loose.sample(ctx, w, documents)
	}
	return Job{Files: loose.files, Folders: folders, Instructions: instructions}, err
}

// trash returns the operations that trash all but the first loose file in each group of copies, and
// takes those files out of the ones to be organised.
func (loose *looseFiles) trash(copies [][]string) (ops []files.Operation) {
	remaining := map[string]bool{}
	for _, file := range loose.files {
		remaining[tree.Join(loose.path, file.Name)] = true
	}
	for _, group := range copies {
		group = slices.DeleteFunc(slices.Clone(group), func(path string) bool { return !remaining[path] })
		for _, path := range group[min(1, len(group)):] {
			ops = append(ops, files.Operation{Op: files.Trash, Path: path})
			remaining[path] = false
		}
	}
	loose.files = slices.DeleteFunc(loose.files, func(file File) bool {
		return !remaining[tree.Join(loose.path, file.Name)]
	})
	return ops
}

// limit keeps n files. Those of a known type come first, or the ones that stay
// would fill every later call as well.
func (loose *looseFiles) limit(n int) {
	if n == 0 || len(loose.files) <= n {
		return
	}
	var known, unknown []File
	for _, file := range loose.files {
		if typeOf(file) != nil {
			known = append(known, file)
		} else {
			unknown = append(unknown, file)
		}
	}
	loose.notes = append(loose.notes, fmt.Sprintf(
		"max_files left out %d of %s. Apply this plan, then call again for the rest.",
		len(loose.files)-n, text.Count(len(loose.files), "file")))
	loose.files = append(known, unknown...)[:n]
}
