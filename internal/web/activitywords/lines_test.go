package activitywords

import (
	"fmt"
	"strings"
	"testing"

	"remit/internal/audit"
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
		line := writer{}.changeLine(activity.Run{}, change)
		if line.Label != want.label || !strings.Contains(fmt.Sprint(line), want.remark) {
			t.Errorf("%s: got %+v, want %+v", op, line, want)
		}
	}
}

func TestAMessageIsNotCalledAnItemOfGoogles(t *testing.T) {
	if got := (writer{}).name(activity.File{Path: "id:0a1b/4-17.eml"}).Text; got != "Message 0a1b/4-17.eml" {
		t.Errorf("got %q", got)
	}
}

func TestANewWorkspaceIsNotCalledAFolder(t *testing.T) {
	var added activity.Event
	added.Action, added.Outcome, added.Subject = "add", audit.OK, "mail"
	if got := personPhrases(&added)[0].Text; got != "Added a workspace:" {
		t.Errorf("got %q", got)
	}
}
