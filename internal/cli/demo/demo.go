// Package demo is `remit demo`. It plays an assistant against a real server, in a throwaway home, and checks what it
// shows. It approves nothing itself: package cli gives it the person's commands.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/app"
	"remit/internal/google/emulator"
	"remit/internal/policy"
)

// A Person runs the commands of the demo's person in its home, prints what they print, and says yes to everything.
type Person interface {
	Init(policy.Declaration) error
	Approve(ctx context.Context, id string) error
	Undo(ctx context.Context, id string) error
	ShowAudit() error
}

// Options say which demo to run, and where it prints.
type Options struct {
	OnDrive        bool // its folder is on an emulator of Google
	Stdout, Stderr io.Writer
	Bold           func(string) string
	Version        string
	PersonIn       func(*app.App) Person
}

// Run runs a demo in a temporary folder, and removes that.
func Run(ctx context.Context, options Options) error {
	base, err := os.MkdirTemp("", "remit-demo-")
	if err != nil {
		return err
	}
	return errors.Join(runIn(ctx, base, options), os.RemoveAll(base))
}

// A demo is a throwaway home and folder, with a real server serving them.
type demo struct {
	Options
	home   *app.App // the throwaway one
	person Person

	folder  string           // holds the local workspaces
	google  *emulator.Server // if the folder is on Drive
	session *mcp.ClientSession
}

func (d *demo) printf(format string, args ...any) { fmt.Fprintf(d.Stdout, format, args...) }

// runIn sets up a demo in the folder base, and runs its script.
func runIn(ctx context.Context, base string, options Options) (err error) {
	d := &demo{Options: options, folder: filepath.Join(base, "files")}
	// Neither this process nor its server may leave anything in the person's keyring.
	if err := os.Setenv("REMIT_KEYRING", "off"); err != nil {
		return err
	}
	d.home, err = app.Open(filepath.Join(base, "home"), time.Now)
	if err != nil {
		return err
	}
	defer d.home.Close()

	d.person = d.PersonIn(d.home)
	setUp := d.setUpFolder
	if d.OnDrive {
		d.google, err = emulator.Start()
		if err != nil {
			return err
		}
		defer d.google.Close()
		setUp = d.setUpDrive
	}

	prepared, err := setUp(ctx)
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}

	server := exec.CommandContext(ctx, program, "serve", "--log-level", "error")
	server.Env = append(os.Environ(), "REMIT_HOME="+d.home.Dir, "REMIT_DATABASE_URL=") // never a team's
	server.Stderr = d.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "remit-demo", Version: d.Version}, nil)
	d.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return fmt.Errorf("starting the demo's server: %w", err)
	}
	defer d.session.Close()
	return d.run(prepared)
}

type sample struct{ name, content string }

// samples are the files in the demo's folder.
var samples = []sample{
	{name: "invoice-march.txt", content: "Invoice 1042\nAmount due: 118.00\n"},
	{name: "invoice-april.txt", content: "Invoice 1077\nAmount due: 64.50\n"},
	{name: "beach.jpg", content: "\xff\xd8\xff\xe0\x00 a day at the sea"},
	{name: "beach (1).jpg", content: "\xff\xd8\xff\xe0\x00 a day at the sea"},
	{name: "todo.md", content: "# To do\n- [ ] tidy Downloads\n- [ ] pay the April invoice\n"},
	{name: ".env", content: "API_TOKEN=not-for-the-assistant\n"},
}
