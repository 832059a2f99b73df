package markdown

import "testing"

func TestTableSpansKeepColumnsAligned(t *testing.T) {
	c := NewBudget(1 << 20)
	grid := c.NewTable()
	m := c.NewBuilder()
	grid.Cell("a", 2, 2)
	grid.Cell("b|\nc", 1, 1)
	grid.Cell(" ", 5, 1)
	grid.EndRow()
	grid.Cell("d", 1, 1)
	grid.EndRow()
	grid.EndRow()
	grid.Skip(1)
	grid.Cell("e", 1, 1)
	grid.EndRow()
	grid.SkipRows(1 << 30)
	grid.Skip(1 << 30)
	m.Table(grid)
	want := "| a | | b\\| c |\n| --- | --- | --- |\n| | | d |\n| | | |\n| | e | |"
	if m.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", m, want)
	}
}

func TestTableOverBudgetIsNotWritten(t *testing.T) {
	c := NewBudget(1 << 20)
	grid := c.NewTable()
	m := c.NewBuilder()
	grid.SkipRows(1 << 30)
	grid.Cell("a", 1, 1)
	m.Table(grid)
	if c.Err() == nil || m.String() != "" {
		t.Errorf("wrote %d bytes, with error %v", len(m.String()), c.Err())
	}
}
