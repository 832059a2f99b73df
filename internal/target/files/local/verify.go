package local

import (
	"errors"
	"fmt"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// This file checks a slot of the undo data against its manifest, before it is restored.

// A checkDepth says which kept files a check reads.
type checkDepth bool

const (
	readEverything checkDepth = true
	readTouched    checkDepth = false // only those whose times have changed since they were kept
)

// CheckKept implements files.Disk.
func (b *backend) CheckKept(step files.Step) error { return b.checkKept(step, readTouched) }

// checkKept compares the slot that a step brings back with what was put there.
func (b *backend) checkKept(step files.Step, how checkDepth) error {
	kept := b.slots()
	info, err := kept.Stat(step.From)
	if err != nil {
		return err
	}
	if step.Reverts() {
		sum, err := kept.Hash(step.From)
		if errors.Is(err, tree.ErrWrongKind) || err == nil && sum != step.Hash {
			return damaged("", "has other content")
		}
		return err
	}

	record, found, err := b.manifests.find(step.From)
	if err != nil {
		return err
	}
	if !found {
		return b.checkSize(step, info)
	}
	for _, item := range record.items {
		if err := checkItem(kept, step.From+item.Path, item, how); err != nil {
			return err
		}
	}
	return nil
}

// checkItem fails with files.ErrKeptDamaged unless one kept item is as the manifest recorded it.
func checkItem(kept cursor, path string, was keptItem, how checkDepth) error {
	info, err := kept.Stat(path)
	switch {
	case isAbsent(err):
		if tree.IsJunk(tree.Entry{Name: tree.Name(path), Kind: was.Kind}) {
			return nil
		}
		return damaged(was.Path, "is missing")
	case err != nil:
		return err
	case info.Kind != was.Kind:
		return damaged(was.Path, "is another kind of item")
	case info.Kind == tree.Link:
		target, err := kept.Readlink(path)
		if err == nil && target != was.Target {
			return damaged(was.Path, "leads elsewhere")
		}
		return err
	case info.Kind != tree.File || was.Shared:
		return nil
	case info.Size != was.Size:
		return damaged(was.Path, fmt.Sprintf("has %d bytes, and had %d", info.Size, was.Size))
	}

	untouched := info.ModTime.UnixNano() == was.Modified && info.Changed.UnixNano() == was.Changed
	if was.SHA256+was.Sampled == "" || isICloudStub(tree.Name(path), info) || untouched && how == readTouched {
		return nil
	}
	whole, sampled, err := digest(kept, path)
	if err == nil && (whole != was.SHA256 || sampled != was.Sampled) {
		return damaged(was.Path, "has other content")
	}
	return err
}

// checkSize checks a slot that has no record in a manifest. All that is known of it is the size
// that its step measured.
func (b *backend) checkSize(step files.Step, info tree.Info) error {
	slot, err := b.keep.entry(step.From)
	if err != nil {
		return err
	}
	var d describer
	if err := d.describe(slot, ""); err != nil {
		return err
	}
	var size int64
	for _, item := range d.items {
		size += item.Size + int64(len(tree.UnescapeBytes(item.Target)))
	}
	isPlainFile := info.Kind == tree.File && info.Links < 2
	if isPlainFile && size != step.Contents.Bytes || info.Kind == tree.Folder && size < step.Contents.Bytes {
		return damaged("", fmt.Sprintf("has %d bytes, and had %d", size, step.Contents.Bytes))
	}
	return nil
}

// damaged returns files.ErrKeptDamaged, saying how the item at inner in a slot differs.
func damaged(inner, how string) error {
	if inner == "" {
		return fmt.Errorf("%w: it %s", files.ErrKeptDamaged, how)
	}
	return fmt.Errorf("%w: its %q %s", files.ErrKeptDamaged, inner[1:], how)
}
