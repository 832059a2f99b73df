package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"remit/internal/app"
	"remit/internal/fault"
	"remit/internal/target/files"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file finds out what a disk does by trying it with the system's plain calls, and none of Remit's steps.

// A feature is something that a disk may lack. Its text is its name in a report.
type feature string

const (
	caseRenames feature = "renames of case alone"
	links       feature = "links"
	hardLinks   feature = "hard links"
	modes       feature = "modes"
	attributes  feature = "extended attributes"
)

// features says how to try each feature on a new file, and what it means to lack it.
var features = []struct {
	feature
	works   func(path string) bool
	without string
}{
	{feature: caseRenames, works: renamesCase, without: "rename by way of another name"},
	{feature: links, works: makesLinks, without: "a folder that has one cannot be copied here"},
	{feature: hardLinks, works: makesHardLinks, without: "a file's earlier content is always kept as a copy"},
	{feature: modes, works: keepsModes, without: "Remit cannot make a file private or executable by its mode"},
	{feature: attributes, works: keepsMark, without: "tags and the mark on a download are lost on what comes here"},
}

// probeName is the name of the file that each probe is given, in a folder of its own.
const probeName = "caf\u00e9"

// An examiner probes the disk of one scratch folder.
type examiner struct {
	scratch
	backend files.Backend // of the scratch folder, for what Remit takes the disk to be
	mount   volume.Mount
	found   []Finding
}

// examineDisk returns what the scratch folder's disk does, and which features it has.
func examineDisk(ctx context.Context, home *app.App, s scratch) ([]Finding, map[feature]bool) {
	backend, err := home.Keep.OpenBackend(s.path())
	e := examiner{scratch: s, backend: backend}
	if err == nil {
		defer backend.Close()
		e.mount, err = backend.Disk().MountAt(tree.Root)
	}
	if err != nil {
		return []Finding{{Name: "type", Err: couldNotExamine(err)}}, nil
	}

	e.found = []Finding{{Name: "type", Detail: cmp.Or(e.mount.Disk.Type, "unknown")}}
	e.probe("letter case", func(path string) (Finding, error) {
		return tellsApart(path, "CAF\u00e9", e.mount.FoldsCase)
	})
	e.probe("Unicode forms", func(path string) (Finding, error) {
		return tellsApart(path, "cafe\u0301", e.mount.FoldsForm)
	})
	supports := map[feature]bool{}
	for _, f := range features {
		e.probe(string(f.feature), func(path string) (Finding, error) {
			if supports[f.feature] = f.works(path); supports[f.feature] {
				return Finding{Detail: "supported"}, nil
			}
			return Finding{Detail: "not supported, so " + f.without, Lacking: true}, nil
		})
	}
	e.probe("ids", func(path string) (Finding, error) { return e.ids(ctx, path) })
	e.probe("times", timeResolution)
	e.probe("trash", e.trash)
	e.probe("free space", e.freeSpace)
	return e.found, supports
}

// probe makes a file in a new folder, and records under a name what try finds out with it.
func (e *examiner) probe(name string, try func(path string) (Finding, error)) {
	var found Finding
	path := e.path(name, probeName)
	err := errors.Join(os.Mkdir(e.path(name), 0o777), os.WriteFile(path, []byte("probe"), 0o666))
	if err == nil {
		found, err = try(path)
	}
	if err != nil {
		found = Finding{Err: couldNotExamine(err)}
	}
	found.Name = name
	e.found = append(e.found, found)
}

func couldNotExamine(err error) error {
	return fault.New(fault.Internal,
		"It could not be found out: %s. Check the disk, and try again.", fault.Sentence(err))
}

// tellsApart says whether the disk takes another name for a file's own. assumed is whether Remit thinks so.
func tellsApart(path, otherName string, assumed bool) (Finding, error) {
	_, err := os.Lstat(filepath.Join(filepath.Dir(path), otherName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Finding{}, err
	}
	found := Finding{Detail: "names that differ only in this are different items"}
	if err == nil {
		found.Detail = "names that differ only in this are one item"
	}
	if folds := err == nil; folds != assumed {
		found.Detail += ". Remit assumes otherwise, so a plan with two such names may be refused, or fail and roll back"
		found.Lacking = true
	}
	return found, nil
}

func renamesCase(path string) bool {
	const renamed = "CAF\u00e9"
	if os.Rename(path, filepath.Join(filepath.Dir(path), renamed)) != nil {
		return false
	}
	found := contents{}
	return lookInto(found, "", filepath.Dir(path)) == nil && found[renamed].kind == tree.File
}

func makesLinks(path string) bool {
	if os.Symlink(probeName, path+".link") != nil {
		return false
	}
	_, err := os.Readlink(path + ".link")
	return err == nil
}

func makesHardLinks(path string) bool { return os.Link(path, path+".link") == nil }

func keepsModes(path string) bool {
	const mode = 0o640
	if os.Chmod(path, mode) != nil {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Perm() == mode
}

func keepsMark(path string) bool { return markDownloaded(path) == nil && isMarkedDownloaded(path) }

// ids says whether an item's id outlasts a move.
func (e *examiner) ids(ctx context.Context, path string) (Finding, error) {
	cursor := tree.NewCursor(e.backend.Root())
	defer cursor.Release()
	before, err := cursor.Stat(ctx, tree.Join(filepath.Base(filepath.Dir(path)), probeName))
	if err == nil {
		err = os.Rename(path, e.path("moved"))
	}
	if err != nil {
		return Finding{}, err
	}
	after, err := cursor.Stat(ctx, "moved")
	switch {
	case e.mount.UnstableIDs:
		return Finding{Detail: "not lasting on this type of disk, which Remit allows for", Lacking: true}, err
	case after.ID != before.ID:
		return Finding{
			Detail:  "they change with a move. Remit assumes otherwise, so a later step may be refused",
			Lacking: true,
		}, err
	}
	return Finding{Detail: "they outlast a move"}, err
}

// timeResolution gives a file a time that no disk rounds to, and sees what is left of it.
func timeResolution(path string) (Finding, error) {
	set := time.Date(2020, time.January, 2, 3, 4, 5, 123_456_789, time.UTC)
	if err := os.Chtimes(path, set, set); err != nil {
		return Finding{}, err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return Finding{}, err
	}
	return describeResolution(set, info.ModTime()), nil
}

func describeResolution(set, kept time.Time) Finding {
	if kept.Sub(set).Abs() > 2*time.Second {
		return Finding{Detail: "they cannot be set, so a copy does not keep its original's", Lacking: true}
	}
	resolution := time.Nanosecond
	for _, unit := range []time.Duration{100, 1e3, 1e6, 1e7, time.Second, 2 * time.Second} {
		if kept.UnixNano()%int64(unit) == 0 {
			resolution = unit
		}
	}
	return Finding{Detail: fmt.Sprintf("kept to %v", resolution)}
}

// trash says how an item gets from this disk into the undo data.
func (e *examiner) trash(string) (Finding, error) {
	if e.backend.Disk().KeepsByCopy(tree.Root) {
		return Finding{Detail: "by a copy to the disk of Remit's home, which takes time, and needs room there"}, nil
	}
	return Finding{Detail: "by a rename, since Remit's home is on this disk"}, nil
}

func (e *examiner) freeSpace(string) (Finding, error) {
	free, err := e.folder().FreeBytes()
	detail := humanize.IBytes(uint64(free))
	if limit := e.mount.MaxFileBytes; limit > 0 {
		detail += ", and one file can have at most " + humanize.IBytes(uint64(limit))
	}
	return Finding{Detail: detail}, err
}
