package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
)

func (a *app) pruneCommand() *cobra.Command {
	var olderThan string
	command := a.yesFlag(&cobra.Command{
		Use: "prune", Short: "Destroy old undo data: trashed files and earlier versions",
		Example: "  remit prune --older-than 90d", Args: cobra.NoArgs,
		RunE: a.inHome(func(command *cobra.Command, _ []string) error {
			return a.record("prune", func(entry *audit.Entry) error { return a.prune(command.Context(), entry, olderThan) })
		}),
	})
	command.Flags().StringVar(&olderThan, "older-than", "30d", "spare what was applied or undone more recently")
	return command
}

func (a *app) prune(ctx context.Context, entry *audit.Entry, olderThan string) error {
	if err := a.needPerson("prune"); err != nil {
		return err
	}
	age, err := parseAge(olderThan)
	if err != nil {
		return err
	}
	usage, err := a.home.Keep.Usage()
	if err != nil {
		return err
	}
	changes, cutoff := a.records(entry), a.home.Log.Now().Add(-age)
	old, err := changes.Prunable(slices.Sorted(maps.Keys(usage)), cutoff)
	if err != nil {
		return err
	}
	if len(old) == 0 {
		a.printf("No undo data is older than %s, other than that of unfinished plans.\n", olderThan)
		return nil
	}
	slices.SortFunc(old, func(a, b store.Proposal) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	var files int
	var bytes uint64
	var ids []string
	for _, p := range old {
		kept := usage[p.ID]
		files, bytes, ids = files+kept.Files, bytes+uint64(kept.Bytes), append(ids, p.ID)
		a.printf("%s  %s  %s  %s, %s\n", p.ID, local(p.UpdatedAt), text.Escape(p.Workspace), text.Count(kept.Files, "file"), humanize.IBytes(uint64(kept.Bytes)))
	}
	entry.Target = strings.Join(ids, ", ")
	total := text.Count(files, "file") + " (" + humanize.IBytes(bytes) + ")"
	a.printf("What these plans trashed or replaced could then not be brought back.\n")
	if err := a.confirm("Destroy " + total + " for good?"); err != nil {
		return err
	}
	if err := changes.Prune(ctx, old, cutoff, a.home.Keep.Destroy); err != nil {
		return err
	}
	a.printf("Destroyed %s.\n", total)
	return nil
}

// parseAge reads a Go duration, or a whole number of days.
func parseAge(s string) (time.Duration, error) {
	age, err := time.ParseDuration(s)
	if days, ok := strings.CutSuffix(s, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		age = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fault.New(fault.InvalidArgument, "%q is not an age. Write one such as 30d or 12h.", s)
	}
	return age, nil
}
