package drive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"remit/internal/concurrent"
	"remit/internal/google"
	"remit/internal/target/files"
)

// On Drive an item can be seen by all who can see into its folder. So a step changes its item's readers as the
// readers of its two folders differ. This file compares those, with as few requests as it can. The caller of
// an unexported method must hold b.mu.

// An unknownAudienceError is why a folder's readers cannot be told. Its text is a clause for a person.
type unknownAudienceError string

func (e unknownAudienceError) Error() string { return string(e) }

const (
	errNotShown unknownAudienceError = "Google does not show it who can see one of the folders"
	errReshared unknownAudienceError = "an earlier step changes who can see one of the folders"
)

// AccessChange implements files.SharingBackend.
func (b *Backend) AccessChange(
	ctx context.Context, step files.Step, where files.Placement,
) (change files.AccessChange, err error) {
	e, err := b.resolve(ctx, step, &where)
	if err != nil {
		return change, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()

	if e.changesDrive() && !step.Copies() {
		change.Owner = "the shared drive's organisation"
		if e.to.SharedDrive == "" {
			change.Owner = "this account, and no longer the shared drive,"
		}
	}
	gain, loss, err := b.compareFolders(ctx, e, where)
	if unknown, ok := errors.AsType[unknownAudienceError](err); ok {
		change.Unknown = string(unknown)
		return change, nil
	}
	change.Gain = describe(gain, true)
	change.NameOnly = e.item.LimitedAccess && !e.changesDrive()
	if !step.Copies() && !change.NameOnly {
		change.Loss = describe(loss, false)
	}
	return change, err
}

// compareFolders returns who can see into a step's second folder but not its first, and the other way round.
func (b *Backend) compareFolders(
	ctx context.Context, e ends, where files.Placement,
) (gain, loss []google.Permission, err error) {
	if e.to.ID == "" {
		return nil, nil, errNotShown
	}
	if slices.Equal(where.From, where.To) {
		return nil, nil, nil
	}
	if err := cmp.Or(b.checkNotReshared(ctx, where.From), b.checkNotReshared(ctx, where.To)); err != nil {
		return nil, nil, err
	}
	// For a granted item, whose folder is outside the root, its own readers are the nearest that is known.
	from := e.source()
	if from.ID == "" {
		readers, err := b.audienceOf(ctx, e.to)
		if len(readers) == 1 && e.to.SharedDrive == "" {
			return nil, nil, err // a new file in a folder that only this account can see
		}
		return readers, nil, err
	}
	if where.Recheck && !b.Route.Traits().AudienceIDs {
		if known, err := b.gainsNobody(ctx, where); known || err != nil {
			return nil, nil, err
		}
	}
	return b.difference(ctx, from, e.to)
}

// gainsNobody reports whether nobody new will see an item, without asking about the folder that it leaves. All
// who can see into a folder above both ends can see the item now, unless a folder on the way has limited access.
func (b *Backend) gainsNobody(ctx context.Context, where files.Placement) (bool, error) {
	for _, id := range where.From {
		if slices.Contains(where.To, id) {
			gain, _, err := b.difference(ctx, b.items[id].File, b.items[where.To[0]].File)
			return len(gain) == 0, err
		}
		if b.items[id].LimitedAccess {
			break
		}
	}
	return false, nil
}

// checkNotReshared fails with errReshared if an earlier step of the plan has moved one of some nested folders to
// where others can see it. What Google now says of the innermost does not hold then.
func (b *Backend) checkNotReshared(ctx context.Context, folders []string) error {
	for i := 1; i < len(folders); i++ {
		realParent := b.items[folders[i-1]].Parent
		if realParent == folders[i] {
			continue
		}
		was, known := b.items[realParent]
		if !known {
			return errReshared
		}
		gain, loss, err := b.difference(ctx, was.File, b.items[folders[i]].File)
		if err != nil {
			return err
		}
		if len(gain)+len(loss) > 0 {
			return errReshared
		}
	}
	return nil
}

// difference returns who has access to one real item and not to another.
func (b *Backend) difference(ctx context.Context, from, to google.File) (gain, loss []google.Permission, err error) {
	if from.ID == to.ID || from.AudienceIDs != "" && from.AudienceIDs == to.AudienceIDs {
		return nil, nil, nil
	}
	before, err := b.audienceOf(ctx, from)
	if err != nil {
		return nil, nil, err
	}
	after, err := b.audienceOf(ctx, to)
	if err != nil {
		return nil, nil, err
	}
	return without(after, before), without(before, after), nil
}

// audienceOf returns who can open an item or see into a folder.
func (b *Backend) audienceOf(ctx context.Context, file google.File) ([]google.Permission, error) {
	if _, known := b.audiences[file.ID]; !known {
		if err := b.fetchAudiences(ctx, file); err != nil {
			return nil, translateError(err)
		}
	}
	readers := b.audiences[file.ID]
	if len(readers) == 0 { // every item has an owner or a member
		return nil, errNotShown
	}
	return readers, nil
}

// fetchAudiences asks Google who can see an item. Some routes need a request for each folder, and a plan over hundreds
// would run out of time if they went one by one. So once a plan has needed many, others of its folders are asked about
// at the same time. An error about one of those is met again when that folder is needed.
func (b *Backend) fetchAudiences(ctx context.Context, needed google.File) error {
	const many, atOnce = 16, 8
	items := []google.File{needed}
	if len(b.audiences) >= many && b.wanted != nil && !b.Route.Traits().AudienceIDs {
		for id := range b.folders {
			if _, known := b.audiences[id]; known || id == needed.ID {
				continue
			}
			if path, err := b.path(id, b.pathElement); err == nil && b.wanted(path) {
				items = append(items, b.items[id].File)
			}
			if len(items) == atOnce {
				break
			}
		}
	}

	readers, errs := make([][]google.Permission, len(items)), make([]error, len(items))
	var next atomic.Int64
	concurrent.Run(len(items), func() {
		i := next.Add(1) - 1
		readers[i], errs[i] = b.Route.Permissions(ctx, items[i])
	})
	for i, item := range items {
		if errs[i] == nil || errors.Is(errs[i], google.ErrRefused) || errors.Is(errs[i], google.ErrNotFound) {
			b.audiences[item.ID], errs[i] = readers[i], nil
		}
	}
	return errs[0]
}

// without returns those of some permissions whose grantees have none of the others.
func without(some, others []google.Permission) []google.Permission {
	return slices.DeleteFunc(slices.Clone(some), func(p google.Permission) bool {
		return slices.ContainsFunc(others, func(other google.Permission) bool {
			return other.ID == p.ID && other.Grantee() == p.Grantee()
		})
	})
}

// describe names the grantees of some permissions, with the widest audiences first, since a long list is cut.
func describe(permissions []google.Permission, withRoles bool) (people []string) {
	breadth := map[string]int{"anyone": -3, "domain": -2, "group": -1}
	permissions = slices.SortedFunc(slices.Values(permissions), func(a, b google.Permission) int {
		return cmp.Or(cmp.Compare(breadth[a.Type], breadth[b.Type]), cmp.Compare(a.Grantee(), b.Grantee()))
	})
	for _, p := range permissions {
		name := p.Grantee()
		if withRoles && p.CanEdit() {
			name += " (as an editor)"
		}
		people = append(people, name)
	}
	return people
}
