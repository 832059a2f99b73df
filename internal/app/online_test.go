package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/target/files"
	"remit/internal/workspace"
)

func TestNoWalkDownloadsAndEachSaysWhatItPassedOver(t *testing.T) {
	t.Setenv("PATH", "") // so that no OCR runs, which is slow
	h := newSyncedHome(t)
	const oneFolder, oneFile = "Did not look in 1 online-only folder", "Did not download 1 online-only file"
	h.expect(t, "fs_search_content", "{'query':'walrus','documents':true}", "walrus one", "!walrus t",
		"{'reason':'online_only','count':6", "{'reason':'online_only_folder','count':1", "Did not apply 1 online-only")
	h.expect(t, "search_text", "{'query':'walrus'}", "walrus one", "'online_only'", oneFolder)
	h.expect(t, "fs_search_files", "{'pattern':'*.txt'}", "away.txt", "!deep.txt", oneFolder)
	h.expect(t, "fs_search_files", "{'pattern':'*.pdf'}", "OneDrive/Old/.tax.pdf.icloud", oneFile)
	h.expect(t, "fs_search_files", "{'sort':'largest'}", "'path':'OneDrive/away.txt','size':10", oneFolder)
	h.expect(t, "find_documents", "{'query':'walrus'}", "'total':1,", "{'reason':'online_only','count':6", oneFolder)
	h.expect(t, "find_documents", "{'query':'away'}", "'path':'OneDrive/away.txt'")
	h.expect(t, "repo_map", "{}", "away.txt", oneFolder)
	h.expect(t, "open_recent", "{}", "away.txt", oneFolder)
	h.expect(t, "snapshot", "{}", "away.txt", oneFolder)
	h.expect(t, "find_duplicates", "{'recursive':true}", "'total_groups':0", "it is online only", oneFolder)
	h.expect(t, "find_duplicates", "{'path':'OneDrive/Photos','strategy':'similar'}", oneFile)
	h.expect(t, "fs_contact_sheet", "{'directory':'OneDrive/Photos'}", "'status':'ok'", oneFile)
	h.expect(t, "propose_organization", "{'path':'OneDrive'}", "away.txt", "not downloaded: 1 online-only", oneFolder)
	h.expect(t, "propose_organization", "{'path':'OneDrive/Old'}", "only a stub of 1 online-only file")
	h.expect(t, "fs_list", "{'path':'OneDrive'}", "'onlineOnly':true")
	h.expect(t, "fs_list", "{'path':'OneDrive/Talks'}", "cannot be told from a Keynote")
	h.expect(t, "fs_read", "{'path':'OneDrive/Talks/talk.key'}", "[access_denied]", "cannot be told from a Keynote")
	h.expect(t, "fs_stat", "{'path':'OneDrive/Photos/photo.png'}", "'onlineOnly':true")
	h.expect(t, "fs_stat", "{'path':'OneDrive/Far'}", "'onlineOnly':true")
	h.expect(t, "fs_stat", "{'path':'OneDrive/here.txt'}", "!onlineOnly")
	h.expectDownloads(t)
}

func TestWhatIsNamedIsDownloaded(t *testing.T) {
	for _, keepsMarks := range []bool{false, true} {
		h := newSyncedHome(t)
		h.cloud.KeepsMarks = keepsMarks
		h.expect(t, "fs_read", "{'path':'OneDrive/away.txt'}", "walrus two")
		h.expectDownloads(t, "away.txt")
		h.expect(t, "fs_list", "{'path':'OneDrive/Far'}", "deep.txt")
		h.expectDownloads(t, "Far")
		h.expect(t, "fs_search_content", "{'path':'OneDrive/Far','query':'walrus'}", "walrus three")
		h.expect(t, "fs_contact_sheet", "{'paths':['OneDrive/Photos/photo.png']}", "'status':'ok'")
		h.expect(t, "fs_read", "{'path':'OneDrive/Old/tax.pdf'}", "[online_only]", "Download Now")
		h.expect(t, "fs_read", "{'path':'OneDrive/Old/.tax.pdf.icloud'}", "[online_only]", "only stands in")
	}
}

func TestADownloadedFileIsIndexedAgain(t *testing.T) {
	t.Setenv("PATH", "") // so that no OCR runs, which is slow
	h := newSyncedHome(t)
	h.expect(t, "find_documents", "{'query':'two'}", "'total':0,")
	h.expect(t, "fs_read", "{'path':'OneDrive/away.txt'}", "walrus two")
	h.expect(t, "find_documents", "{'query':'two'}", "walrus two")
}

func TestADownloadThatBlocksOrFailsSaysSo(t *testing.T) {
	h := newSyncedHome(t)
	release := make(chan struct{})
	h.cloud.Fetch = func() error {
		<-release
		return errors.New("the network is down")
	}
	for tool, arguments := range map[string]string{
		"fs_read": "{'path':'OneDrive/away.txt'}",
		"fs_list": "{'path':'OneDrive/Far'}",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		reply := h.call(ctx, tool, arguments)
		cancel()
		if !strings.Contains(reply, "[timeout]") || !strings.Contains(reply, "download did not finish") {
			t.Errorf("%s answered %s", tool, reply)
		}
	}
	close(release)
	h.expect(t, "fs_read", "{'path':'OneDrive/away.txt'}", "[online_only]", "the network is down")
}

func TestPlansThatNeedOnlineContentAreRejected(t *testing.T) {
	h := newSyncedHome(t)
	h.write(t, "OneDrive/Repo/.git/gone.txt", "history")
	for operation, why := range map[string]string{
		"'trash','path':'OneDrive/away.txt'":                                 "nothing to keep",
		"'trash','path':'OneDrive/Mixed'":                                    "gone.txt",
		"'trash','path':'OneDrive/Far'":                                      "nothing to keep",
		"'trash','path':'OneDrive/Old'":                                      "nothing to keep",
		"'trash','path':'OneDrive/Repo'":                                     "!gone.txt",
		"'trash','path':'OneDrive/Code','glob':'*.log'":                      ".gitignore",
		"'move','path':'OneDrive/away.txt','to':'Desktop/'":                  "out of its synced folder",
		"'move','path':'OneDrive/Mixed','to':'Desktop/'":                     "out of its synced folder",
		"'move','path':'OneDrive/Far','to':'OneDrive/Mixed/'":                "fs_list",
		"'rename','path':'OneDrive/Old/.tax.pdf.icloud','new_name':'a.pdf'":  "would not know it",
		"'copy','path':'OneDrive/away.txt','to':'OneDrive/b.txt'":            "copying would download",
		"'write','path':'OneDrive/away.txt','content':'x','overwrite':true":  "Download Now",
		"'edit','path':'OneDrive/away.txt','old_text':'two','new_text':'2'":  "Download Now",
		"'edit','path':'OneDrive','glob':'*','old_text':'two','new_text':''": "Download Now",
		"'archive','paths':['OneDrive/Mixed'],'to':'a.zip'":                  "gone.txt",
		"'archive','paths':['OneDrive/Far'],'to':'a.zip'":                    "fs_list",
		"'extract','path':'OneDrive/away.txt','to':'out'":                    "Download Now",
		"'make_pdf','paths':['OneDrive/Photos/photo.png'],'to':'a.pdf'":      "Download Now",
	} {
		h.propose(t, "{'op':"+operation+"}", "'reason_code':'online_only'", "'step_count':0", why)
	}
	h.expectDownloads(t)
}

func TestGlobsPassOverWhatTheyWouldDownload(t *testing.T) {
	h := newSyncedHome(t)
	h.write(t, "OneDrive/Photos/gone.jpg", "a photo")
	h.cloud.Evict("gone.jpg")
	h.propose(t, "{'op':'edit','path':'OneDrive','glob':'**/*.txt','old_text':'walrus','new_text':'seal'}",
		"'step_count':1", "2 wholly or partly online-only items",
		"2 online-only files, such as OneDrive/Mixed/gone.txt")
	h.propose(t, "{'op':'move_matching','path':'OneDrive/Photos','glob':'*.jpg','to':'OneDrive/{taken_year}'}",
		"1 online-only file, such as OneDrive/Photos/gone.jpg")
	h.propose(t, "{'op':'move_matching','path':'OneDrive/Old','glob':'*.pdf','to':'OneDrive'}", ".tax.pdf.icloud")
	h.expect(t, "fs_stat", "{'path':'OneDrive/Photos/gone.jpg'}", "date taken was not read")
	h.expectDownloads(t)
}

func TestAMoveWithinASyncedTreeDownloadsNothing(t *testing.T) {
	h := newSyncedHome(t)
	h.propose(t, "{'op':'rename','path':'OneDrive/away.txt','new_name':'away.pdf'}", "'step_count':1")
	h.propose(t, "{'op':'move','path':'OneDrive/Mixed','to':'OneDrive/Old/'}", "'step_count':1", "!other devices")
	id := h.propose(t, "{'op':'move','path':'OneDrive/away.txt','to':'OneDrive/Old/'}", "!other devices")

	set, err := h.Workspaces()
	must(t, err)
	w, err := set.Open(t.Context(), "w", false)
	must(t, err)
	defer w.Close()
	step := plan.Step{Body: &files.Step{Op: files.Move, Path: "OneDrive/away.txt", To: "OneDrive/Old/away.txt"}}
	_, err = files.OpenSubject(t.Context(), step, func(string) (*workspace.Workspace, error) { return w, nil })
	if !fault.Is(err, fault.OnlineOnly) {
		t.Errorf("the review page's thumbnail: got %v", err)
	}

	h.apply(t, id, "'applied':true")
	var undo struct{ ID string }
	must(t, json.Unmarshal([]byte(h.expect(t, "propose_undo", "{'proposal_id':'"+id+"'}")), &undo))
	h.apply(t, undo.ID, "'applied':true")
	h.expect(t, "fs_stat", "{'path':'OneDrive/away.txt'}", "'onlineOnly':true")
	h.expectDownloads(t)
}

func TestAChangeInASyncedTreeWarnsAndIsCheckedAgain(t *testing.T) {
	h := newSyncedHome(t)
	h.propose(t, "{'op':'trash','path':'Desktop/note.md'}", "!other devices")
	h.propose(t, "{'op':'move','path':'OneDrive/here.txt','to':'Desktop/'}", "leaves the folder that OneDrive syncs")
	h.propose(t, "{'op':'write','path':'OneDrive/here.txt','content':'x','overwrite':true}", "change on your other")
	id := h.propose(t, "{'op':'trash','path':'OneDrive/here.txt'}", "go from your other devices too")

	h.cloud.Evict("here.txt")
	h.apply(t, id, "online only", "!'applied':true")
	_, err := os.Stat(filepath.Join(h.root, "OneDrive", "here.txt"))
	must(t, err)
	h.expectDownloads(t)
}

func TestGitIsNotRunWhereItWouldDownload(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	h := newSyncedHome(t)
	must(t, exec.CommandContext(t.Context(), "git", "init", "-q", filepath.Join(h.root, "OneDrive", "Mixed")).Run())
	h.expect(t, "git_status", "{'path':'OneDrive/Mixed'}", "[online_only]", "work tree")
	h.expect(t, "git_branches", "{'path':'OneDrive/Mixed'}", "!online_only")
	h.cloud.Evict("objects")
	h.expect(t, "git_log", "{'path':'OneDrive/Mixed'}", "[online_only]", "history")
	h.expect(t, "snapshot", "{'rel_path':'OneDrive/Mixed'}", "Git is left out", "online only")
	h.expectDownloads(t)
}

func TestTheProbeForRepositoriesDownloadsNothing(t *testing.T) {
	h := newSyncedHome(t)
	h.cloud.Evict("Desktop")
	set, err := h.Workspaces()
	must(t, err)
	w, err := set.Open(t.Context(), "w", false)
	must(t, err)
	defer w.Close()
	if w.MayHoldRepository(t.Context()) {
		t.Error("found a repository where there is none")
	}
	h.expectDownloads(t)
}
