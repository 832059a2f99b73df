package organize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"remit/internal/document"
	"remit/internal/extract"
	"remit/internal/fault"
	"remit/internal/glob"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

const (
	sampleBytes = 1024
	maxOffered  = 2000 // existing folders that an engine is told of
)

// A gathering is the loose files of one folder: those that may be moved.
type gathering struct {
	path  string // through no link
	files []File
	notes []string
}

func gather(ctx context.Context, w *workspace.Workspace, asked string) (*gathering, error) {
	place, err := w.Stat(asked)
	if err != nil {
		return nil, err
	}
	if place.Info.Kind != tree.Folder {
		return nil, fault.New(fault.InvalidArgument, "%q is not a folder. Give the folder that holds the files.", place.Asked)
	}
	g := &gathering{path: place.Path}
	_, err = workspace.Walk(ctx, w, workspace.Scope{Path: g.path, MaxDepth: 1}, regularFiles, func(files []File) bool {
		g.files = append(g.files, files...)
		return true
	})
	if err != nil {
		return nil, err
	}
	// What ties a file down may be a folder, or be ignored, and so not in the walk.
	entries, err := w.Planning().Live().List(g.path)
	if err != nil {
		return nil, err
	}
	all, tied := len(g.files), tiesAmong(entries)
	if g.files = slices.DeleteFunc(g.files, tied.hold); len(g.files) < all {
		g.notes = append(g.notes, fmt.Sprintf("Left alone: %s (hidden, a system or lock file, still downloading, or a saved page beside its folder).",
			text.Count(all-len(g.files), "file")))
	}
	if slices.ContainsFunc(entries, isRepositoryData) {
		g.notes = append(g.notes, "This folder is a repository, and moving its files may break what refers to them.")
	}
	return g, nil
}

func regularFiles(_ context.Context, items []workspace.Item) (files []File) {
	for _, item := range items {
		if info, err := item.Stat(); err == nil && info.Kind == tree.File {
			files = append(files, fileOf(item.Path, info))
		}
	}
	return files
}

func fileOf(path string, info tree.Info) File {
	file := File{Name: tree.Name(path), Size: info.Size, Modified: info.ModTime}
	if info.Drive != nil {
		file.MimeType = info.Drive.MimeType
	}
	return file
}

// ties is the folded names that something else in the folder depends on.
type ties struct{ always, ifEmpty set }

func tiesAmong(entries []tree.Entry) ties {
	t := ties{set{}, set{}}
	for _, entry := range entries {
		name := glob.Fold(entry.Name)
		switch target, ext := cutExtension(name); {
		case downloadControls[ext]:
			t.always[target] = true
		case unfinished[ext]:
			// Firefox downloads a.zip as a.RANDOM.zip.part.
			stem, _ := cutExtension(target)
			stem, _ = cutExtension(stem)
			first, rest, _ := strings.Cut(target, ".")
			_, rest, _ = strings.Cut(rest, ".")
			t.ifEmpty[target], t.ifEmpty[stem+path.Ext(target)], t.ifEmpty[first+"."+rest] = true, true, true
		case entry.Kind == tree.Folder && isPageAssets(name):
			page := name[:strings.LastIndexAny(name, "_-")]
			t.always[page+".html"], t.always[page+".htm"] = true, true
		}
	}
	return t
}

// hold reports whether a file must stay where it is, unseen by any engine.
func (t ties) hold(file File) bool {
	name := glob.Fold(file.Name)
	_, ext := cutExtension(name)
	return isHidden(name) || strings.HasPrefix(name, "~$") || litter[name] || unfinished[ext] || downloadControls[ext] ||
		t.always[name] || file.Size == 0 && t.ifEmpty[name]
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func (g *gathering) job(ctx context.Context, w *workspace.Workspace, documents extract.Reader, instructions string) (Job, error) {
	folders, err := offered(ctx, w.Planning(), g.path)
	if err == nil {
		err = g.sample(ctx, w, documents)
	}
	return Job{Files: g.files, Folders: folders, Instructions: instructions}, err
}

// sample gives the files their samples. One that cannot be read can still be
// placed by its name. Nothing that is fetched from Drive is kept for a repeat, so
// there it takes half of the time that is left, and does without the rest.
func (g *gathering) sample(ctx context.Context, w *workspace.Workspace, documents extract.Reader) error {
	sampling := ctx
	if deadline, ok := ctx.Deadline(); ok && w.OnDrive() {
		var cancel context.CancelFunc
		sampling, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	byName := make(map[string]*File, len(g.files))
	for i := range g.files {
		byName[g.files[i].Name] = &g.files[i]
	}
	var failure error
	_, err := workspace.Walk(sampling, w, workspace.Scope{Path: g.path, MaxDepth: 1}, func(ctx context.Context, items []workspace.Item) error {
		for _, item := range items {
			file := byName[tree.Name(item.Path)]
			if info, _ := item.Stat(); file == nil || info.IsMedia() || w.OnDrive() && ctx.Err() != nil {
				continue
			}
			if reader, err := item.Open(); err == nil {
				if file.Sample, err = sample(ctx, documents, reader); err != nil {
					return err
				}
			}
		}
		return nil
	}, func(err error) bool {
		failure = err
		return err == nil
	})
	if sampling.Err() != nil && ctx.Err() == nil {
		g.notes = append(g.notes, "There was no time to read every file, so some were placed by name and type alone.")
		return nil
	}
	return cmp.Or(failure, err)
}

// maxSampled is the largest document worth extracting for the sake of its start.
const maxSampled = 32 << 20

// sample returns the start of a file's masked text, or "" if it has none. It
// closes the file, and fails only if time runs out.
func sample(ctx context.Context, documents extract.Reader, file tree.Reader) (string, error) {
	f, err := extract.NewFile(file)
	if err != nil {
		return "", ctx.Err()
	}
	defer f.Close()
	var content io.Reader = f
	if f.Kind != document.Plain {
		if f.Kind != document.PDF && f.Kind != document.Office || f.Info().Size > maxSampled {
			return "", ctx.Err()
		}
		extracted, err := documents.Text(ctx, f)
		if errors.Is(err, extract.ErrUnfinished) {
			return "", fault.New(fault.Timeout, "The documents are still being read. Repeat the call, which carries on from what is done.")
		}
		if err != nil {
			return "", ctx.Err()
		}
		defer extracted.Close()
		content = extracted
	}
	reader, err := text.NewReader(content, "")
	if err != nil {
		return "", ctx.Err()
	}
	head, _ := io.ReadAll(io.LimitReader(reader, sampleBytes)) // what came before a failure will do
	return strings.ToValidUTF8(string(head), ""), ctx.Err()
}

// offered returns the folders that can take files, two levels deep and the
// first level first, relative to top.
func offered(ctx context.Context, rules plan.Tree, top string) ([]string, error) {
	rules.ReadAhead(func(folder string) bool {
		relative, inside := tree.Within(top, folder)
		return inside && strings.Count(relative, "/") < 2
	})
	var found []string
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries, _ := rules.Live().List(queue[0]) // one that cannot be read offers nothing
		slices.SortFunc(entries, tree.ByName)
		for _, entry := range entries {
			if err := ctx.Err(); err != nil || len(found) == maxOffered {
				return found, err
			}
			folder := tree.Join(queue[0], entry.Name)
			if entry.Kind != tree.Folder || isHidden(entry.Name) || rules.Admit(folder, true) != nil ||
				rules.Permit(folder) != nil || rules.Excluded(folder, true) || isSelfContained(rules.Live(), folder) {
				continue
			}
			relative, _ := tree.Within(top, folder)
			if found = append(found, relative); queue[0] == top {
				queue = append(queue, folder)
			}
		}
	}
	return found, nil
}

// isSelfContained reports whether a folder is a project, an application or the
// like, whose contents a program laid out.
func isSelfContained(live tree.Source, folder string) bool {
	name := glob.Fold(tree.Name(folder))
	entries, err := live.List(folder)
	if _, ext := cutExtension(name); err != nil || bundles[ext] || isPageAssets(name) || slices.ContainsFunc(entries, isRepositoryData) {
		return true
	}
	// A stray Makefile that was filed under Code does not make that a project.
	return len(categoriesNamed(name)) == 0 && slices.ContainsFunc(entries, func(entry tree.Entry) bool {
		name := glob.Fold(entry.Name)
		return projectMarks[name] || projectMarks["*"+path.Ext(name)]
	})
}

func isRepositoryData(entry tree.Entry) bool { return repositoryData[entry.Name] }

func isPageAssets(folded string) bool {
	i := strings.LastIndexAny(folded, "_-")
	return i > 0 && pageAssets[folded[i:]]
}
