package sheets

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"remit/internal/google/grid"
	"remit/internal/plan"
	"remit/internal/text"
)

// Undo compares three snapshots: before the step, just after it, and now. It puts
// back what the step changed and nobody has changed since.
func (t *target) Undo(ctx context.Context, request plan.UndoRequest) (plan.Draft, error) {
	if len(request.Done) == 0 {
		return plan.Draft{}, nil
	}
	done := request.Done[0] // a plan has one step
	u := undoer{target: t, done: stepOf(done.Step), receipt: readReceipt(done.Receipt)}
	u.change = u.done.Change
	u.reverse.chips.limit = maxFileChips
	if err := t.permit(u.done); err != nil {
		return plan.Draft{}, err
	}
	err := u.draft(ctx)
	return u.Draft, err
}

// An undoer drafts the undo of one step.
type undoer struct {
	*target
	plan.Draft
	done       Step
	receipt    receipt
	change     *grid.Change  // done's, or for an append the change that it turned out to be
	after, now grid.Snapshot // just after the step, and at present
	addedTabs  []int64
	reverse    reversal
	// withoutFileChips restores the same cells as reverse, with links for the chips of Drive files.
	withoutFileChips reversal
}

func (u *undoer) reject(what string, reason plan.Reason, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	u.Rejected = append(u.Rejected, plan.Reject(u.done.Number, "restore "+text.Escape(what), reason, detail))
}

// conflict rejects the undo of something that has changed since the step.
func (u *undoer) conflict(what string) {
	u.reject(what, plan.Changed, "%s has changed since, and undoing this would lose that work.", what)
}

func (u *undoer) draft(ctx context.Context) (err error) {
	switch {
	case u.done.hasNoUndo():
		u.reject(u.change.Where(), plan.InvalidOperation,
			"This step cannot be undone: %s. The spreadsheet's version history may help.", u.done.Irreversible)
		return nil
	case u.change.Redo != nil:
		return u.redo(ctx)
	case u.change.Appends() && u.receipt.Landed == nil:
		u.reject(u.change.Where(), plan.InvalidOperation,
			"Google did not say where the rows went. Take them out in Sheets.")
		return nil
	case u.change.Appends():
		u.change = u.receipt.Landed.asChange(u.change)
	}
	if u.receipt.After != nil && u.change.NewTabs > 0 {
		u.addedTabs = newTabs(u.change.Before, *u.receipt.After)
	}
	if u.now, err = u.snapshotAfter(ctx, u.done.Spreadsheet, u.change, u.addedTabs); err != nil {
		return err
	}

	// With no snapshot of what the step left, only what it entered can be told from later work.
	u.after = u.now
	if u.receipt.After != nil {
		u.after = *u.receipt.After
	} else if u.change.Reshapes() || u.change.Deep || !holdsEdits(u.change.Edits, u.now, grid.Place{}) {
		u.reject(u.change.Where(), plan.Changed,
			"What the step left could not be read at the time, so it cannot be told from later work. "+
				"Undo it in Sheets.")
		return nil
	}
	u.reverseStructure()
	if len(u.Rejected) == 0 {
		u.reverseCells()
		u.addStep()
	}
	return nil
}

// redo undoes an undo that deleted rows, columns or tabs, by making the original request again.
func (u *undoer) redo(ctx context.Context) error {
	step := Step{
		Number:       1,
		Op:           opBatchUpdate,
		Spreadsheet:  u.done.Spreadsheet,
		Change:       u.change.Redo,
		Undoes:       u.done.Number,
		ReviewReason: u.change.RedoReviewReason,
	}
	if step.Change.ChipLoss != "" {
		step.markIrreversible(step.Change.ChipLoss)
	}
	if step.Change.Appends() {
		step.Op = opAppendValues
	}
	changed, err := u.firstChange(ctx, step)
	if changed != "" {
		u.conflict(changed)
	} else {
		u.Steps = []plan.Step{step.Envelope()}
	}
	return err
}

// reverseStructure reverses what the step did to tabs, rows, columns and merges, all or none.
func (u *undoer) reverseStructure() {
	before, shifts := u.change.Before, u.change.Shifts
	for _, area := range u.after.Areas {
		if _, found := u.now.Tab(area.TabID); !found {
			u.reject(area.String(), plan.Changed, "The tab %q is gone.", area.Tab)
			return
		}
	}
	moved := func(m grid.Merge) grid.Merge {
		return grid.Merge{Tab: m.Tab, Rect: grid.Forward(shifts, m.Tab, m.Rect)}
	}
	for _, merge := range u.after.Merges {
		_, existed := grid.Backward(shifts, merge.Tab, merge.Rect)
		wasMerged := slices.ContainsFunc(before.Merges, func(old grid.Merge) bool { return moved(old) == merge })
		if existed && u.touchedMerge(merge) && !wasMerged {
			u.reverse.unmerge(merge)
		}
	}
	for _, shift := range slices.Backward(shifts) {
		u.reverse.remove(shift)
	}
	u.reverseTabs()
	for _, merge := range before.Merges {
		if !slices.Contains(u.after.Merges, moved(merge)) {
			u.reverse.remerge(merge, before)
		}
	}

	if !u.reverse.destroys {
		return
	}
	if places := u.after.Differences(u.now); len(places) > 0 {
		u.conflict(u.now.Name(places[0]))
	} else if !slices.Equal(u.after.Merges, u.now.Merges) || len(u.addedTabs) != max(u.change.NewTabs, 0) {
		u.conflict("The spreadsheet's layout")
	}
}

// touchedMerge reports whether a merge overlaps cells that the step touched, and not only rows that it inserted.
func (u *undoer) touchedMerge(merge grid.Merge) bool {
	was, _ := grid.Backward(u.change.Shifts, merge.Tab, merge.Rect)
	return slices.ContainsFunc(u.change.Before.Areas, func(area grid.Area) bool {
		return area.TabID == merge.Tab && area.Overlaps(was)
	})
}

// reverseTabs deletes the tabs that the step added, and gives the others their properties back.
func (u *undoer) reverseTabs() {
	properties := func(state grid.Snapshot, id int64) map[string]string {
		tab, _ := state.Tab(id)
		all := map[string]string{"title": string(encode(tab.Title))}
		maps.Copy(all, tab.More)
		return all
	}
	for _, id := range u.addedTabs {
		if tab, _ := u.now.Tab(id); tab.Charts > 0 {
			u.conflict(fmt.Sprintf("The tab %q", tab.Title))
		}
		u.reverse.removeTab(id)
	}
	for _, tab := range u.change.Before.Tabs {
		if _, stayed := u.after.Tab(tab.ID); !stayed || u.change.Method != BatchUpdate {
			continue
		}
		before := properties(u.change.Before, tab.ID)
		after := properties(u.after, tab.ID)
		now := properties(u.now, tab.ID)
		masks := slices.DeleteFunc(differingMasks(before, after), func(mask string) bool {
			return !slices.Contains(restorableTabFields, mask)
		})
		if slices.ContainsFunc(masks, func(mask string) bool { return now[mask] != after[mask] }) {
			u.conflict(fmt.Sprintf("The tab %q", tab.Title))
		}
		u.reverse.restoreTab(tab.ID, before, masks)
	}
}

// reverseCells restores each cell that the step changed, at the place that it had before.
func (u *undoer) reverseCells() {
	before := u.change.Before
	shifts := u.change.Shifts
	watched := newAreaIndex(u.change.Before.Areas)
	var places []grid.Place
	for _, cell := range before.Cells {
		places = append(places, cell.Place)
	}
	for _, cell := range u.after.Cells {
		was, existed := grid.Backward(shifts, cell.Tab, cell.Rect())
		if existed && watched.holds(was.Corner(cell.Tab)) {
			places = append(places, was.Corner(cell.Tab))
		} else if cell.Value.Kind != grid.Blank {
			// It is deleted with its row or tab, which the preview must show.
			u.reverse.edits = append(u.reverse.edits, grid.Edit{Place: cell.Place, Was: cell.Value})
		}
	}

	hasLinkChips := slices.ContainsFunc(before.Cells, hasLinkChip)
	slices.SortFunc(places, grid.Place.Compare)
	for _, place := range slices.Compact(places) {
		at := grid.Forward(shifts, place.Tab, place.Rect()).Corner(place.Tab)
		was := cellParts(before.At(place))
		left := cellParts(u.after.At(at))
		is := cellParts(u.now.At(at))
		masks := slices.DeleteFunc(differingMasks(was, left), func(mask string) bool { return is[mask] == was[mask] })
		switch {
		case len(masks) == 0:
		case slices.ContainsFunc(masks, func(mask string) bool { return is[mask] != left[mask] }),
			// A number format is part of the value that someone has since entered under it.
			!u.change.Deep && is[valueField] != left[valueField] && is[valueField] != was[valueField]:
			u.conflict(u.now.Name(at))
		default:
			if why := u.reverse.restoreCell(before.At(place), u.now.At(at), masks); why != "" {
				u.reject("the smart chip in "+u.now.Name(at), plan.InvalidOperation,
					"The chip comes back only as text with a link, since %s. Make it a chip again in Sheets.", why)
			}
			if hasLinkChips {
				u.withoutFileChips.restoreCell(before.At(place), u.now.At(at), masks)
			}
		}
	}
}

// cellParts returns the parts of a cell that can be restored separately, by mask. Text runs, chips and
// a link that was saved by itself count as part of the value.
func cellParts(cell grid.Cell) map[string]string {
	all := map[string]string{}
	maps.Copy(all, cell.More)
	all[valueField] = fmt.Sprintf("%s %q %s %s %s",
		cell.Value.Kind, cell.Value.Text, all[runsField], all[chipsField], all[linkField])
	delete(all, linkField)
	delete(all, runsField)
	delete(all, chipsField)
	return all
}

// addStep turns the requests that have been gathered into the undo's one step.
func (u *undoer) addStep() {
	requests := u.reverse.requests()
	if len(requests) == 0 && len(u.Rejected) > 0 {
		return
	}
	back := &grid.Change{
		Method:   BatchUpdate,
		Params:   url.Values{idParam: {u.done.Spreadsheet}},
		Body:     encode(fields{"requests": encode(requests)}),
		Title:    u.change.Title,
		Deep:     u.change.Deep,
		Restores: true,
		Before:   u.now,
		Edits:    u.reverse.edits,
		Effects:  u.reverse.effects(u.now),
		Shifts:   u.reverse.shifts,
		NewTabs:  -len(u.addedTabs),

		SavesLinks: u.change.SavesLinks,
	}
	if len(requests) == 0 {
		back.Method = ""
		back.Effects = []string{"Nothing differs from how it was, so nothing is sent."}
	}
	step := Step{Number: 1, Op: opRestoreCells, Spreadsheet: u.done.Spreadsheet, Change: back, Undoes: u.done.Number}
	if u.reverse.chips.files > 0 {
		u.withoutFileChips.first, u.withoutFileChips.last = u.reverse.first, u.reverse.last
		u.withoutFileChips.hidden = u.reverse.hidden
		back.BodyWithoutFileChips = encode(fields{"requests": encode(u.withoutFileChips.requests())})
		step.Warning = fileChipsWarning
	}
	if back.Reshapes() {
		back.Redo, back.RedoReviewReason = u.done.Change, u.done.ReviewReason
	}
	if len(u.Rejected) > 0 {
		step.Undoes = plan.InPart
	}
	protect(&step)
	u.Steps = []plan.Step{step.Envelope()}
}
