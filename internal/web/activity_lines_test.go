package web

import (
	"fmt"
	"strings"
	"testing"

	"remit/internal/feature/activity"
	"remit/internal/plan"
	filestarget "remit/internal/target/files"
)

func TestAnEmptyFolderIsNotSaidToBeTrashedWithItsFiles(t *testing.T) {
	for op, want := range map[string]struct{ label, remark string }{
		string(filestarget.RemoveFolder): {"Removed", "An empty folder."},
		string(filestarget.Trash):        {"Trashed", "A folder, with all that was in it."},
	} {
		change := activity.Change{Op: op, Effect: plan.Removes, Folder: true, File: activity.File{Path: "Papers"}}
		line := activityWriter{}.changeLine(activity.Run{}, change)
		if line.Label != want.label || !strings.Contains(fmt.Sprint(line), want.remark) {
			t.Errorf("%s: got %+v, want %+v", op, line, want)
		}
	}
}
