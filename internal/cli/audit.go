package cli

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/text"
)

func auditCommand(term *terminal) *cobra.Command {
	var asJSON jsonOutput[[]store.AuditRow]
	var limit int64
	var export string
	command := asJSON.addTo(&cobra.Command{
		Use:     "audit",
		Short:   "Show the record of calls and actions",
		Example: "  remit audit --limit 100\n  remit audit --export audit.jsonl",
		Args:    cobra.NoArgs,
		RunE: withHome(func(_ *cobra.Command, home *app.App, _ []string) error {
			if export != "" {
				return exportAudit(term, home, export)
			}
			if limit < 0 {
				return fault.New(fault.InvalidArgument, "--limit cannot be negative. Give a number of rows.")
			}
			return showAudit(term, home, asJSON, limit)
		}),
	})

	command.Flags().Int64Var(&limit, "limit", 30, "how many of the last rows to show")
	command.Flags().StringVar(&export, "export", "", "write every row to this file as JSON lines")

	var head string
	var verdictAsJSON jsonOutput[audit.Verdict]
	verify := verdictAsJSON.addTo(&cobra.Command{
		Use:     "verify",
		Short:   "Check the chain of hashes, and print its head",
		Example: "  remit audit verify\n  remit audit verify --head HASH_NOTED_EARLIER",
		Args:    cobra.NoArgs,
		RunE: withHome(func(_ *cobra.Command, home *app.App, _ []string) error {
			return verifyAudit(term, home, verdictAsJSON, head)
		}),
	})
	verify.Flags().StringVar(&head, "head", "", "an earlier head, which must still be in the chain")
	command.AddCommand(verify)
	return command
}

func showAudit(term *terminal, home *app.App, asJSON jsonOutput[[]store.AuditRow], limit int64) error {
	last, _, err := home.Log.Store.AuditHead()
	if err != nil {
		return err
	}
	rows := []store.AuditRow{}
	for row, err := range home.Log.Store.AuditFrom(last - limit + 1) {
		if err != nil {
			return err
		}
		if row.ID <= last {
			rows = append(rows, row)
		}
	}

	if asJSON.wanted() {
		return asJSON.print(term, rows)
	}
	table := term.newTable("ROW\tTIME\tACTOR\tACTION\tWORKSPACE\tOUTCOME\tABOUT")
	for _, row := range rows {
		printAuditRow(table, row)
	}
	return table.Flush()
}

// printAuditRow prints a row, and under it a line for each file whose content was given.
func printAuditRow(table io.Writer, row store.AuditRow) {
	about := cmp.Or(row.ProposalID, row.Target)
	if row.ApprovedBy != "" {
		about += ", approved by " + row.ApprovedBy
	}
	if row.Channel != "" {
		about += " (" + string(row.Channel) + ")"
	}
	action := row.Tool
	if row.Part > 0 {
		action += fmt.Sprintf(" (part %d)", row.Part)
	}

	cells := []string{
		row.TS,
		strings.TrimSpace(row.Actor + " " + row.Principal),
		action,
		row.Workspace,
		strings.TrimSpace(row.Outcome + " " + row.ReasonCode),
		about,
	}

	fmt.Fprint(table, row.ID)
	for _, cell := range cells {
		fmt.Fprint(table, "\t", text.Escape(cell))
	}
	fmt.Fprintln(table)
	for _, name := range row.FileNames() {
		if name != about {
			fmt.Fprintf(table, "%sread %s\n", strings.Repeat("\t", len(cells)), text.Escape(name))
		}
	}
}

func exportAudit(term *terminal, home *app.App, path string) error {
	if !isReplaceable(path) {
		return fault.New(fault.InvalidArgument, "%q exists and is not an earlier export. Choose another file.", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fault.New(fault.InvalidArgument, "The export cannot be written: %v. Choose another file.", err)
	}

	buffered := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffered)
	rows := 0
	for row, err := range home.Log.Store.AuditFrom(0) {
		if err == nil {
			err = encoder.Encode(row)
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
		rows++
	}

	if err := errors.Join(buffered.Flush(), file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(term.stderr, "Wrote %s to %s.\n", text.Count(rows, "row"), text.Escape(path))
	return nil
}

// isReplaceable reports whether writing to path would lose nothing but an earlier export.
func isReplaceable(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var first store.AuditRow
	return json.NewDecoder(io.LimitReader(file, 1<<16)).Decode(&first) == nil && first.CorrelationID != "" &&
		first.Hash != ""
}

func verifyAudit(term *terminal, home *app.App, asJSON jsonOutput[audit.Verdict], head string) error {
	head = strings.ToLower(strings.TrimSpace(head))
	if sum, err := hex.DecodeString(head); head != "" && (err != nil || len(sum) != sha256.Size) {
		return fault.New(fault.InvalidArgument,
			"%q is not a head. Give the 64 hex digits that `remit audit verify` printed.", head)
	}
	verdict, err := home.Log.Verify(head)
	switch {
	case err != nil:
		return err
	case asJSON.wanted():
		err = asJSON.print(term, verdict)
	case verdict.OK:
		term.printf("The chain is sound: %s.\nHead: %s\n", text.Count(int(verdict.Rows), "row"),
			cmp.Or(verdict.Head, "none"))
	default:
		term.printf("The chain is broken: %s.\n", verdict.Problem)
	}

	if !verdict.OK {
		return errReported
	}
	return err
}
