package demo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/target/files"
	"remit/internal/tools/proposalview"
)

// receipts are in the demo's local folder besides samples.
var receipts = []sample{
	{name: "order.eml", content: "From: Bookshop <orders@example.com>\nSubject: Your receipt\n" +
		"Date: Mon, 11 May 2026 09:00:00 +0000\n\nAmount due: 23.90\n"},
	{name: "download.html", content: "<html><body><h1>Rail ticket, 2 June</h1><p>Amount due: 41.20</p></body></html>"},
}

const folderPlan = `{"workspace": "downloads", "ops": [
  {"op": "move", "path": "invoice-march.txt", "to_workspace": "documents", "to": "Receipts/03 Invoice 1042.txt"},
  {"op": "move", "path": "invoice-april.txt", "to_workspace": "documents", "to": "Receipts/04 Invoice 1077.txt"},
  {"op": "move", "path": "order.eml", "to_workspace": "documents", "to": "Receipts/05 Bookshop.eml"},
  {"op": "move", "path": "download.html", "to_workspace": "documents", "to": "Receipts/06 Rail ticket.html"},
  {"op": "write", "to_workspace": "documents", "path": "Receipts/Totals.xlsx", "formulas": true, "values": [
    ["Invoice 1042", 118], ["Invoice 1077", 64.5], ["Bookshop", 23.9], ["Rail ticket", 41.2],
    ["Total", "=SUM(B1:B4)"]]},
  {"op": "trash", "path": "beach (1).jpg"},
  {"op": "edit", "path": "todo.md", "old_text": "[ ] tidy", "new_text": "[x] tidy"},
  {"op": "move", "path": ".env", "to_workspace": "documents", "to": "env.txt"}]}`

// setUpFolder fills and declares two local folders, and returns the script for them.
func (d *demo) setUpFolder(ctx context.Context) (script, error) {
	downloads, documents := filepath.Join(d.folder, "Downloads"), filepath.Join(d.folder, "Documents")
	err := errors.Join(os.MkdirAll(downloads, 0o700), os.Mkdir(documents, 0o700))
	for i, file := range slices.Concat(samples, receipts) {
		path := filepath.Join(downloads, file.name)
		modified := time.Now().AddDate(0, 0, i-30)
		err = errors.Join(err, os.WriteFile(path, []byte(file.content), 0o600), os.Chtimes(path, modified, modified))
	}
	if err == nil {
		err = d.person.Init(policy.Declaration{Dirs: []string{downloads, documents}})
	}

	reading := []step{
		{
			title: "The assistant reads freely inside the folders that you declared",
			run: func() error {
				return d.expectReply(ctx, "fs_search_content", `{"workspace": "downloads", "query": "Amount due"}`,
					"118.00", "64.50", "23.90", "41.20")
			},
		},
		{
			title: "It cannot read a secret",
			run: func() error {
				return d.expectRefusal(ctx, "fs_read", `{"workspace": "downloads", "path": ".env"}`, fault.AccessDenied)
			},
		},
		{
			title: "Nor leave the folder",
			run: func() error {
				return d.expectRefusal(ctx, "fs_read", `{"workspace": "downloads", "path": "../../home/config.yaml"}`,
					fault.OutsideWorkspace)
			},
		},
		{
			title: "It finds identical files in one call",
			run: func() error {
				return d.expectReply(ctx, "find_duplicates", `{"workspace": "downloads"}`, "beach.jpg", "beach (1).jpg")
			},
		},
	}

	changing := d.changeSteps(ctx, folderPlan, "Every name, byte, mode and file time is back", d.contents)
	organizing := step{
		title: "Or one call plans the tidying of the whole folder, for you to approve in the same way",
		run:   func() error { return d.organize(ctx) },
	}
	return script{
		steps:    slices.Concat(reading, changing, []step{organizing}),
		lastLine: "The demo's folders and home are now removed. To serve a folder of your own: remit init FOLDER",
	}, err
}

// organize shows the organizer's plan, which must place the everyday files.
func (d *demo) organize(ctx context.Context) error {
	var p proposalview.Proposal
	if err := d.propose(ctx, "propose_organization", `{"workspace": "downloads"}`, &p); err != nil {
		return err
	}
	var placed []string
	for i, op := range p.Ops {
		d.printf("     %s\n", p.Preview[i])
		if op.Op == string(files.Move) {
			placed = append(placed, op.To)
		}
	}

	want := []string{
		"Documents/todo.md",
		"Images/beach (1).jpg",
		"Images/beach.jpg",
		"Invoices/invoice-april.txt",
		"Invoices/invoice-march.txt",
	}
	if slices.ContainsFunc(want, func(to string) bool { return !slices.Contains(placed, to) }) {
		return fmt.Errorf("the demo expected moves to %q", want)
	}
	return nil
}

// contents describes everything in the folders, a path and its state to a line.
func (d *demo) contents() (lines []string, err error) {
	folder := os.DirFS(d.folder)
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			lines = append(lines, path+"/\t")
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		lines = append(lines, fmt.Sprintf("%s\t%v %v %q", path, info.Mode(), info.ModTime(), content))
		return err
	})
	return lines, err
}
