package document

import "testing"

func TestNamePages(t *testing.T) {
	if got := NamePages([]int{4}) + "; " + NamePages([]int{0, 1, 2, 6}); got != "page 5; pages 1-3, 7" {
		t.Errorf("got %q", got)
	}
}
