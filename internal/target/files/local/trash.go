package local

import (
	"remit/internal/target/files"
	"remit/internal/tree"
)

// trash moves a step's item into its slot. If that is on another disk, the item is copied, and is
// removed only once the copy is whole and durable.
func (b *backend) trash(step files.Step, at dirEntry) error {
	if step.RemovesEmptyFolder() {
		entries, err := b.destination.List(step.Path)
		if err != nil {
			return err
		}
		if !tree.Empty(entries) {
			return files.ErrChanged
		}
		b.destination.Release()
	}
	if err := b.checkNoPlaceholder(step.Path, at); err != nil {
		return err
	}
	slot, err := b.slot(step.Keep)
	if err != nil {
		return err
	}
	if err := rename(at, slot); !crossesVolumes(err) {
		return err
	}

	copier := b.hardLinks.copier(b.keep.root, step.Keep)
	if err := copier.copyInto(at, partialOf(slot), slot); err != nil {
		return err
	}
	staged := staging(step, at)
	if err := rename(at, staged); err != nil {
		return err
	}
	return removeAll(staged)
}

// restore moves an item out of its slot. If that is on another disk, the item is copied.
func (b *backend) restore(step files.Step, at dirEntry) error {
	slot, err := b.slot(step.From)
	if err != nil {
		return err
	}
	if err := rename(slot, at); !crossesVolumes(err) {
		return err
	}

	copier := b.hardLinks.copier(b.source.root, step.Path)
	if err := copier.copyInto(slot, staging(step, at), at); err != nil {
		return err
	}
	return b.emptySlot(step.From, at)
}

// emptySlot destroys what is in the slot called name, if name is not empty. It first makes sure
// that the item which came from there is durably back at at.
func (b *backend) emptySlot(name string, at dirEntry) error {
	if name == "" {
		return nil
	}
	if err := at.dir.sync(); err != nil {
		return err
	}
	slot, err := b.slot(name)
	if err != nil {
		return err
	}
	if err := removeAll(partialOf(slot)); err != nil {
		return err
	}
	if err := rename(slot, partialOf(slot)); err != nil {
		return err
	}
	return removeAll(partialOf(slot))
}

// partialOf returns the entry in which a copy into slot grows until it is whole.
func partialOf(slot dirEntry) dirEntry { return slot.sibling(slot.name + partialSuffix) }

const partialSuffix = ".part"
