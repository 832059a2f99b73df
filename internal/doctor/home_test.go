package doctor

import (
	"strings"
	"testing"
)

func TestAHomeUnderAppDataIsToldWhereToMove(t *testing.T) {
	for dir, advised := range map[string]bool{
		`C:\Users\Ann\AppData\Local\remit`:                                    true,
		`C:\Users\Ann\AppData\Local\Packages\Claude_1\LocalCache\Local\remit`: true,
		`C:\Users\Ann\.remit`:                                                 false,
	} {
		if got := describeHome(dir); strings.Contains(got, "move this folder") != advised {
			t.Errorf("%s: got %s", dir, got)
		}
	}
}
