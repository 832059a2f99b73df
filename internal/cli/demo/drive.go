package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/google/auth"
	"remit/internal/google/emulator"
	"remit/internal/target/files/drive"
)

const driveConfig = `version: 1
workspaces:
  drive: {drive: %q, writes: review, ops: [create_folder, rename, move, trash]}
google: {route: rest, endpoint: %q}
`

const drivePlan = `{"ops": [
  {"op": "create_folder", "ref": "#invoices", "name": "Invoices"},
  {"op": "move", "file_id": %q, "new_parent_id": "#invoices"},
  {"op": "move", "path": "invoice-april.txt", "to": "Invoices/"},
  {"op": "trash", "path": "beach (1).jpg"},
  {"op": "rename", "file_id": %q, "new_name": "mine"}]}`

// setUpDrive fills and declares a folder on the emulator, and returns the script for it.
func (d *demo) setUpDrive(ctx context.Context) (script, error) {
	root := d.google.AddFolder("", "Remit Workspace")
	ids := map[string]string{}
	for _, file := range samples {
		ids[file.name] = d.google.AddFile(root, file.name, file.content)
	}
	d.google.Add(emulator.Item{
		Parent:   root,
		Name:     "Minutes",
		MimeType: emulator.Document,
		Exports:  map[string][]byte{"text/markdown": []byte("# Minutes\n\nAgreed to mend the gate.\n")},
	})

	outside := d.google.AddFile("", "diary.txt", "Not in the workspace.\n")
	config := fmt.Appendf(nil, driveConfig, root, d.google.URL)
	err := errors.Join(
		os.WriteFile(d.home.Config.Path(), config, 0o600),
		os.WriteFile(filepath.Join(d.home.Dir, "client_secret.json"), []byte(emulator.ClientFile), 0o600),
		// The person's own credentials would come before the demo's.
		os.Unsetenv("GOOGLE_WORKSPACE_CLI_TOKEN"),
		os.Unsetenv("GOOGLE_WORKSPACE_CLI_CREDENTIALS_FILE"),
		os.Setenv("GOOGLE_WORKSPACE_CLI_CONFIG_DIR", d.home.Dir))

	contents := func() (lines []string, _ error) {
		for path, item := range d.google.Tree(root) {
			if !strings.HasPrefix(path, drive.TrashFolder+"/") {
				lines = append(lines, path+"\t"+item.ID)
			}
		}
		slices.Sort(lines)
		return lines, nil
	}

	reading := []step{
		{
			title: "Google is an emulator on this machine, and nobody is signed in yet",
			run: func() error {
				return d.expectRefusal(ctx, "fs_list", `{}`, fault.AuthRequired)
			},
		},
		{
			title: "You sign in with `remit auth` (here the demo plays the browser)",
			run: func() error {
				return d.signIn(ctx)
			},
		},
		{
			title: "The assistant lists the folder",
			run: func() error {
				return d.expectReply(ctx, "drive_list_folder", `{}`, ids["todo.md"])
			},
		},
		{
			title: "It reads a Google Doc as Markdown",
			run: func() error {
				return d.expectReply(ctx, "fs_read", `{"path": "Minutes"}`, "mend the gate")
			},
		},
		{
			title: "It cannot read a secret, even by id",
			run: func() error {
				return d.expectRefusal(ctx, "drive_read_file", fmt.Sprintf(`{"file_id": %q}`, ids[".env"]),
					fault.AccessDenied)
			},
		},
		{
			title: "Nor a file outside the folder",
			run: func() error {
				return d.expectRefusal(ctx, "drive_read_file", fmt.Sprintf(`{"file_id": %q}`, outside),
					fault.NotGranted)
			},
		},
		{
			title: "It finds identical files, and downloads none",
			run: func() error {
				return d.expectReply(ctx, "find_duplicates", `{}`, "beach.jpg", "beach (1).jpg")
			},
		},
	}

	ops := fmt.Sprintf(drivePlan, ids["invoice-march.txt"], outside)
	changing := d.changeSteps(ctx, ops, "Every item is back, and the empty folder is in `Remit trash`", contents)
	return script{
		steps: slices.Concat(reading, changing),
		lastLine: "The demo's home is now removed. " +
			"To serve a Drive folder of your own, start with: remit add --drive URL",
	}, err
}

func (d *demo) signIn(ctx context.Context) error {
	set, err := d.home.Workspaces()
	if err != nil {
		return err
	}
	visit := func(address string) {
		// The address is the emulator's, which redirects to Remit as Google's would.
		if response, err := http.Get(address); err == nil {
			_ = response.Body.Close()
		}
	}
	granted, err := d.home.Google.For(set.Policy.Google).Account.Login(ctx, false, auth.Browser{Visit: visit})
	d.printf("   Signed in, with %s.\n", strings.Join(granted, ", "))
	return err
}
