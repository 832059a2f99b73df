package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"remit/internal/home"
	"remit/internal/policy"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Watch a folder being read, tidied and restored, in a throwaway home", Example: "  remit demo", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			base, err := os.MkdirTemp("", "remit-demo-")
			if err != nil {
				return err
			}
			return errors.Join(a.demo(command.Context(), base), os.RemoveAll(base))
		},
	}
}

// A stage is a throwaway home and folder, with a real server serving them.
type stage struct {
	*app    // its home is the throwaway one
	ctx     context.Context
	folder  string
	session *mcp.ClientSession
}

func (a *app) demo(ctx context.Context, base string) (err error) {
	// The demo answers for the person, which it can do only in a home of its own.
	s := stage{app: &app{stdout: a.stdout, stderr: a.stderr, yes: true}, ctx: ctx, folder: filepath.Join(base, "Downloads")}
	// Neither this process nor its server may leave anything in the person's keyring.
	if err := os.Setenv("REMIT_KEYRING", "off"); err != nil {
		return err
	}
	if err := writeSamples(s.folder); err != nil {
		return err
	}
	if s.home, err = home.Open(filepath.Join(base, "home"), time.Now); err != nil {
		return err
	}
	defer s.home.Close()
	if _, err := s.initialise(policy.Declaration{Dirs: []string{s.folder}}); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server := exec.CommandContext(ctx, program, "serve", "--log-level", "error")
	server.Env, server.Stderr = append(os.Environ(), "REMIT_HOME="+s.home.Dir), a.stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "remit-demo", Version: version()}, nil)
	if s.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil); err != nil {
		return fmt.Errorf("starting the demo's server: %w", err)
	}
	defer s.session.Close()
	return s.play()
}

func writeSamples(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for i, sample := range [][2]string{
		{"invoice-march.txt", "Invoice 1042\nAmount due: 118.00\n"},
		{"invoice-april.txt", "Invoice 1077\nAmount due: 64.50\n"},
		{"beach.jpg", "\xff\xd8\xff\xe0\x00 a day at the sea"},
		{"beach (1).jpg", "\xff\xd8\xff\xe0\x00 a day at the sea"},
		{"todo.md", "# To do\n- [ ] tidy Downloads\n- [ ] pay the April invoice\n"},
		{".env", "API_TOKEN=not-for-the-assistant\n"},
	} {
		path, modified := filepath.Join(folder, sample[0]), time.Now().AddDate(0, 0, i-30)
		if err := errors.Join(os.WriteFile(path, []byte(sample[1]), 0o600), os.Chtimes(path, modified, modified)); err != nil {
			return err
		}
	}
	return nil
}
