package cli

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/feature/organize"
	"remit/internal/hostpath"
	"remit/internal/policy"
	"remit/internal/read/duplicates"
	"remit/internal/read/search"
	"remit/internal/target/files"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// tidyOptions are the flags and the argument of `remit tidy`.
type tidyOptions struct {
	dir          string
	to           string
	instructions string
	duplicates   bool
}

func tidyCommand(term *terminal) *cobra.Command {
	var t tidyOptions
	command := withYesFlag(&cobra.Command{
		Use:   "tidy FOLDER",
		Short: "Sort a folder's loose files into folders, after showing the plan",
		Example: "  remit tidy ~/Downloads\n  remit tidy ~/Downloads --duplicates\n" +
			"  remit tidy ~/Downloads --to ~/Documents",
		Args: cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home *app.App, args []string) error {
			user := newPerson(term, home, command)
			t.dir = args[0]
			if command.Flags().Changed("to") && t.to == "" {
				return fault.New(fault.InvalidArgument, "--to is empty. Give the folder to file into.")
			}
			return user.record("tidy", func(entry *audit.Entry) error {
				return tidy(command.Context(), term, home, user, entry, t)
			})
		}),
	})
	command.Flags().StringVar(&t.instructions, "instructions", "", "how to arrange the files (needs the claude engine)")
	command.Flags().StringVar(&t.to, "to", "", "file them beneath this `FOLDER`, in any declared workspace")
	command.Flags().BoolVar(&t.duplicates, "duplicates", false, "also trash all but the oldest of identical files")
	return command
}

func tidy(ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, t tidyOptions) error {
	if err := user.require("tidy"); err != nil {
		return err
	}
	id, path, err := workspaceFor(ctx, term, home, user, entry, t.dir)
	if err != nil {
		return err
	}

	entry.Workspace = id
	entry.Subject = path
	session, err := home.TrustedSession(entry)
	if err != nil {
		return err
	}
	w, err := session.Workspaces.Open(ctx, id, true)
	if err != nil {
		return err
	}
	defer w.Close()

	query := organize.Query{Path: path, Instructions: t.instructions, Entry: session.Entry}
	if t.to != "" {
		query.To, err = openDestination(ctx, session.Workspaces, t.to)
		if err != nil {
			return err
		}
		defer query.To.Workspace.Close()
	}
	if t.duplicates {
		query.Copies, err = duplicatesIn(ctx, term, home, w, path)
		if err != nil {
			return err
		}
	}

	request, err := home.Organizer.Organize(ctx, w, session.Workspaces.Policy.Organizer, query)
	if err != nil {
		return err
	}
	return offerTidyPlan(ctx, term, home, user, session, w, request)
}

// openDestination opens for writing the workspace that holds dir, which need not exist yet.
func openDestination(ctx context.Context, set workspace.Set, dir string) (*organize.Destination, error) {
	existing, err := policy.ExpandPath(dir)
	if err != nil {
		return nil, err
	}
	missing := ""
	resolved, err := hostpath.Resolve(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		missing = filepath.Join(filepath.Base(existing), missing)
		existing = filepath.Dir(existing)
		resolved, err = hostpath.Resolve(existing)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%q is not a folder that Remit can reach. Check the path.", dir)
	}

	id, path, found := set.Innermost(filepath.Join(resolved, missing))
	if !found {
		return nil, fault.New(fault.InvalidArgument,
			"%q is in no workspace that is there now. Check the path, or declare it with `remit add`.", dir)
	}
	w, err := set.Open(ctx, id, true)
	if err != nil {
		return nil, err
	}
	return &organize.Destination{Workspace: w, Path: path}, nil
}

// offerTidyPlan proposes the organizer's request, and applies it if the person approves.
func offerTidyPlan(
	ctx context.Context,
	term *terminal,
	home *app.App,
	user *person,
	session engine.Session,
	w *workspace.Workspace,
	request files.Request,
) error {
	if len(request.Ops) == 0 {
		for _, note := range request.Notes {
			term.printf("%s\n", text.Escape(note))
		}
		term.printf("There is nothing to tidy.\n")
		return nil
	}

	p, err := files.Propose(ctx, session.Limited(), w, request)
	if err != nil {
		return err
	}
	if engine.Runnable(p) {
		return askAndApply(ctx, user, session, offer{plan: p, question: "Tidy it?"})
	}

	if err := printPlan(term, home, engine.Plan{Proposal: p}, nil, true); err != nil {
		return err
	}
	term.printf("There is nothing to tidy but what was rejected above.\n")
	return session.Reject(ctx, p.ID)
}

// duplicatesIn returns the groups of identical files directly in a folder, oldest first.
func duplicatesIn(
	ctx context.Context, term *terminal, home *app.App, w *workspace.Workspace, path string,
) ([][]string, error) {
	report, err := home.Duplicates.Find(ctx, w, duplicates.Query{Path: path, Strategy: duplicates.Checksum})
	if n := len(report.Unscannable); n > 0 {
		term.printf("%s could not be compared, and will not be trashed.\n", text.Count(n, "file"))
	}
	if n := report.Online.Count(search.OnlineOnly); n > 0 {
		term.printf("To compare %s, first choose %s.\n", text.Count(n, "online-only file"), tree.HowToDownload)
	}
	copies := make([][]string, len(report.Groups))
	for i, group := range report.Groups {
		for _, file := range group.Files {
			copies[i] = append(copies[i], file.Path)
		}
	}
	return copies, err
}

// workspaceFor returns the workspace that holds dir and dir's path in it,
// offering to declare one if there is none.
func workspaceFor(
	ctx context.Context, term *terminal, home *app.App, user *person, entry *audit.Entry, dir string,
) (id, path string, err error) {
	expanded, err := policy.ExpandPath(dir)
	if err != nil {
		return "", "", err
	}
	resolved, err := hostpath.Resolve(expanded)
	if err != nil || dir == "" {
		return "", "", fault.New(fault.InvalidArgument, "%q is not a folder that Remit can reach. Check the path.", dir)
	}

	if home.Config.Exists() {
		set, err := home.Workspaces()
		if err != nil {
			return "", "", err
		}
		if id, path, found := set.Innermost(resolved); found {
			return id, path, nil
		}
	}

	term.printf("%s is in no workspace yet. Declaring it also lets a connected assistant read it.\n",
		text.Escape(expanded))
	declared, err := addWorkspaces(ctx, term, home, user, entry, policy.Declaration{Dirs: []string{expanded}})
	if err != nil {
		return "", "", err
	}
	return declared[0].ID, ".", nil
}
