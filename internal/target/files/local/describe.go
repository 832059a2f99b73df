package local

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// This file describes a slot of the undo data for its manifest, when the slot is filled.

// recordKept adds to the manifest what a step has just put in its slot, if anything.
func (b *backend) recordKept(step files.Step) error {
	if !step.Keeps() {
		return nil
	}
	slot, err := b.slot(step.Keep)
	if err != nil {
		return err
	}
	d := describer{withDigests: true}
	if err := d.describe(slot, ""); err != nil {
		return err
	}
	return b.manifests.add(tree.Parent(step.Keep), slotRecord{
		Slot:   slot.name,
		Op:     step.Op,
		Root:   tree.EscapeBytes(b.rootPath),
		Path:   step.Path,
		KeptAt: time.Now().UTC().Truncate(time.Second),
		Items:  d.finish(),
	})
}

// A describer lists an item and all beneath it. What this user may not open, or what
// is mounted there, is listed by its name alone.
type describer struct {
	withDigests bool
	items       []keptItem
	linked      map[fileKey]*linkedFile
}

// A linkedFile is a file with several names, and which of the items are among them.
type linkedFile struct {
	names int   // how many it has, anywhere
	items []int // indexes into describer.items
}

// describe lists an item and all beneath it. inner is its path from the slot, as in keptItem.Path.
func (d *describer) describe(at dirEntry, inner string) error {
	info, err := at.stat()
	if err != nil {
		return err
	}
	item := keptItem{Path: inner, Kind: info.Kind}
	switch info.Kind {
	case tree.File:
		item.Size = info.Size
		item.Modified = info.ModTime.UnixNano()
		item.Changed = info.Changed.UnixNano()
		d.noteLinks(info)
		if d.withDigests && !info.OnlineOnly {
			item.SHA256, item.Sampled, err = digest(newCursor(at.dir), at.name)
		}
	case tree.Link:
		item.Target, err = at.dir.readlink(at.name)
	default:
	}
	d.items = append(d.items, item)
	if info.Kind == tree.Folder {
		err = d.describeContents(at, inner)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errMounted) {
		return nil
	}
	return err
}

func (d *describer) describeContents(at dirEntry, inner string) error {
	folder, err := at.enterOnSameMount()
	if err != nil {
		return err
	}
	defer folder.Close()
	entries, err := folder.entries(tree.All)
	for _, entry := range entries {
		if err == nil {
			err = d.describe(folder.entry(entry.Name), inner+"/"+entry.Name)
		}
	}
	return err
}

// noteLinks counts the item that is about to be appended as one name of its file.
func (d *describer) noteLinks(info tree.Info) {
	if info.Links < 2 {
		return
	}
	if d.linked == nil {
		d.linked = map[fileKey]*linkedFile{}
	}
	file := d.linked[keyOf(info)]
	if file == nil {
		file = &linkedFile{names: info.Links}
		d.linked[keyOf(info)] = file
	}
	file.items = append(file.items, len(d.items))
}

// finish returns the items, with Shared set on each file that has a name outside them.
func (d *describer) finish() []keptItem {
	for _, file := range d.linked {
		for _, i := range file.items {
			d.items[i].Shared = len(file.items) < file.names
		}
	}
	return d.items
}

// A file that is larger than sampleCount samples is hashed from that many, evenly spaced from
// its start to its end. That keeps trashing a film nearly as quick as renaming it.
const (
	sampleCount = 64
	sampleBytes = 1 << 20
)

// digest returns the SHA-256 of a file's content, or else of its samples.
func digest(src cursor, path string) (whole, sampled string, err error) {
	file, err := src.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	size := file.Info().Size
	if size <= sampleCount*sampleBytes {
		whole, err = tree.Hash(file)
		return whole, "", err
	}
	samples := make([]io.Reader, sampleCount)
	for i := range int64(sampleCount) {
		samples[i] = io.NewSectionReader(file, (size-sampleBytes)*i/(sampleCount-1), sampleBytes)
	}
	sampled, err = tree.Hash(io.MultiReader(samples...))
	return "", sampled, err
}
