package sheets

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"remit/internal/google/grid"
)

// A baseline is an append's tab just before it is made.
type baseline struct {
	tab   grid.Tab
	cells *grid.Snapshot // nil for a tab that was too large to read for the purpose
	// restored says that it comes from the journal, and so may be much older than the probe.
	restored bool
}

// smallTab is the largest grid, in cells, that is read before rows are inserted in it.
const smallTab = 300_000

// takeBaseline reads an append's tab before the append is made. Its cells tell later whether an
// unanswered append took effect, and keep what it overwrites. changed names the tab if that has gone
// or has been renamed, or if the rows may now cover a chip that the plan did not warn of.
func (t *target) takeBaseline(ctx context.Context, step Step) (changed string, err error) {
	was := step.Change.Before.Tabs[0]
	areas := []grid.Area{wholeTab(was)}
	if step.Change.Params.Get(insertOption) == insertRows && was.Rows*was.Cols > smallTab {
		areas = nil
	}
	now, err := t.snapshot(ctx, step.Spreadsheet, areas, readOptions{withoutLinks: !step.Change.SavesLinks})
	tab, _ := now.Tab(was.ID)
	t.baseline = &baseline{tab: tab}
	if areas != nil {
		t.baseline.cells = &now.Snapshot
	}
	if tab.Title != was.Title {
		changed = fmt.Sprintf("The tab %q", was.Title)
	}
	if err != nil || changed != "" || step.Change.Params.Get(insertOption) == insertRows {
		return changed, err
	}
	inReach := chipsInReach(step.Change, now.Snapshot)
	if loss, _ := chipLoss(now.Snapshot, inReach); loss != "" && loss != step.Change.ChipLoss {
		return fmt.Sprintf("A smart chip below the table in the tab %q", was.Title), nil
	}
	return "", t.readShown(ctx, step.Spreadsheet, now.Snapshot, inReach)
}

func wholeTab(tab grid.Tab) grid.Area {
	return grid.Area{TabID: tab.ID, Range: grid.Range{Tab: tab.Title}}
}

// matchingBlocks returns, in order, the top left corners of all the blocks in a tab that look like an append's rows.
func matchingBlocks(change *grid.Change, tab grid.Snapshot) (corners []grid.Place) {
	first := change.Edits[slices.IndexFunc(change.Edits, func(edit grid.Edit) bool { return edit.Value.Text != "" })]
	for _, cell := range tab.Cells {
		corner := grid.Place{Row: cell.Row - first.Row, Col: cell.Col - first.Col}
		inGrid := corner.Row >= 0 && corner.Col >= 0
		if inGrid && first.Value.MayBecome(cell.Value) && holdsEdits(change.Edits, tab, corner) {
			corners = append(corners, corner)
		}
	}
	return corners
}

// findRows searches an append's tab for its rows. It returns the corners of the matching blocks that
// are certainly new since the baseline, and of all the matching blocks.
func (t *target) findRows(ctx context.Context, step Step) (added, all []grid.Place, err error) {
	change := step.Change
	now, err := t.snapshot(ctx, step.Spreadsheet, []grid.Area{wholeTab(change.Before.Tabs[0])}, readOptions{})
	all = matchingBlocks(change, now.Snapshot)
	tab, found := now.Tab(change.Before.Tabs[0].ID)
	switch {
	case err == nil && !found:
		return nil, nil, errOutcomeUnknown
	case t.baseline == nil: // so none is known to be new
	case t.baseline.cells != nil:
		if old := matchingBlocks(change, *t.baseline.cells); len(all) > len(old) {
			isOld := func(corner grid.Place) bool {
				_, found := slices.BinarySearchFunc(old, corner, grid.Place.Compare)
				return found
			}
			added = slices.DeleteFunc(slices.Clone(all), isOld)
		}
	case tab.Rows >= t.baseline.tab.Rows+heightOf(change):
		// The tab was too large to read, but it has grown by enough rows. So the last block is the new one.
		added = all[max(len(all)-1, 0):]
	}
	return added, all, err
}

func heightOf(change *grid.Change) int { return change.Edits[len(change.Edits)-1].Row + 1 }

// probeAppend tells whether an append was made. Without a baseline, rows that look like its own may
// have been there before.
func (t *target) probeAppend(ctx context.Context, step Step) (bool, error) {
	added, all, err := t.findRows(ctx, step)
	if err != nil || len(all) == 0 {
		return false, err
	}
	// Since an old baseline, someone may have removed earlier rows that looked like the append's, and so hidden it.
	if len(added) == 0 && t.hasBaselineCells() && (!t.baseline.restored || t.isAtBaseline(step, all)) {
		return false, nil
	}
	return ranOrUnknown(len(added) > 0)
}

// isAtBaseline reports whether the blocks that look like an append's rows are just where they were before it.
func (t *target) isAtBaseline(step Step, corners []grid.Place) bool {
	return slices.Equal(corners, matchingBlocks(step.Change, *t.baseline.cells))
}

func (t *target) hasBaselineCells() bool { return t.baseline != nil && t.baseline.cells != nil }

// appendedRows is where an append's rows went. It is stored in the step's receipt.
type appendedRows struct {
	grid.Rect
	Inserted bool        `json:"inserted,omitempty"`
	Covered  []grid.Cell `json:"covered,omitempty"` // what they were written over
}

// locateAppend returns where Google says that an append went, or else where its rows are found. It
// returns nil if that, or what they were written over, cannot be known.
func (t *target) locateAppend(ctx context.Context, step Step) *appendedRows {
	var answer struct{ Updates struct{ UpdatedRange string } }
	_ = json.Unmarshal(t.answer, &answer) // with no answer, the rows are searched for
	reported, err := grid.Parse(answer.Updates.UpdatedRange)
	rows := &appendedRows{Rect: reported.Rect, Inserted: step.Change.Params.Get(insertOption) == insertRows}
	if err != nil || rows.Bottom == 0 || rows.Right == 0 {
		added, all, err := t.findRows(ctx, step)
		if len(added) == 0 && len(all) == 1 {
			added = all
		}
		if err != nil || len(added) == 0 {
			return nil
		}
		rows.Rect = grid.Rect{Top: added[0].Row, Left: added[0].Col, Bottom: added[0].Row + heightOf(step.Change)}
		for _, edit := range step.Change.Edits {
			rows.Right = max(rows.Right, rows.Left+edit.Col+1)
		}
	}
	if rows.Inserted {
		return rows
	}
	if !t.hasBaselineCells() {
		return nil // what they may have covered is not known
	}
	isOutside := func(cell grid.Cell) bool { return !rows.Holds(cell.Row, cell.Col) }
	rows.Covered = slices.DeleteFunc(slices.Clone(t.baseline.cells.Cells), isOutside)
	return rows
}

// wereInserted reports whether the rows were inserted although the request did not ask for that. A
// route that has no such option may do so.
func (rows *appendedRows) wereInserted(before *baseline, after grid.Snapshot) bool {
	if rows.Inserted {
		return false
	}
	tab, _ := after.Tab(before.tab.ID)
	return tab.Rows == before.tab.Rows+rows.Bottom-rows.Top
}

// asChange returns the change that an append has turned out to be.
func (rows *appendedRows) asChange(appended *grid.Change) *grid.Change {
	tab := appended.Before.Tabs[0]
	change := &grid.Change{
		Title:      appended.Title,
		Before:     grid.Snapshot{Tabs: []grid.Tab{tab}},
		SavesLinks: appended.SavesLinks,
	}
	for _, edit := range appended.Edits {
		edit.Row, edit.Col = edit.Row+rows.Top, edit.Col+rows.Left
		change.Edits = append(change.Edits, edit)
	}
	if rows.Inserted {
		change.Deep = true
		change.Shifts = []grid.Shift{{Tab: tab.ID, At: rows.Top, Count: rows.Bottom - rows.Top}}
	} else {
		change.Before.Areas = []grid.Area{{TabID: tab.ID, Range: grid.Range{Tab: tab.Title, Rect: rows.Rect}}}
		change.Before.Cells = rows.Covered
	}
	return change
}
