package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"remit/internal/app"
	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/text"
)

// maxSpreadsheets is how many of a workspace's spreadsheets are opened. Sheets allows 60 reads a minute.
const maxSpreadsheets = 20

// checkSheets opens the spreadsheets of a workspace.
func checkSheets(ctx context.Context, home *app.App, found *Diagnosis, p *policy.Policy, w policy.Workspace) {
	opened, err := OpenSpreadsheets(ctx, home, p, w)
	found.add(Workspace.of(w.ID), fmt.Sprintf("%s (writes: %s): %s", w.Place(), w.Writes, opened), err)
}

// OpenSpreadsheets asks Google for each spreadsheet that a workspace lists, and says how many it opened. It reads no
// cell. Its error names each one that Google does not show to the account.
func OpenSpreadsheets(ctx context.Context, home *app.App, p *policy.Policy, w policy.Workspace) (string, error) {
	ids := slices.DeleteFunc(slices.Clone(w.Sheets), func(id string) bool { return id == policy.AllSheets })
	if len(ids) == 0 {
		return "it lists no spreadsheet by its id, so none was opened", nil
	}
	route := home.Google.For(p.GoogleAccount(w.Account)).Sheets
	tried := ids[:min(len(ids), maxSpreadsheets)]
	var missing []string
	for _, id := range tried {
		err := openSpreadsheet(ctx, route, id)
		if errors.Is(err, google.ErrNotFound) {
			missing = append(missing, id)
		} else if err != nil {
			failure := fault.From(err)
			return "", fault.New(failure.Code, "The spreadsheet %s did not open. %s", id, failure.Message)
		}
	}
	switch {
	case len(missing) > 0:
		return "", fault.New(fault.NotFound, "Google shows this account no spreadsheet %s. "+
			"Check the id in the configuration, and that it is shared with the account.", strings.Join(missing, " or "))
	case len(tried) < len(ids):
		return fmt.Sprintf("opened the first %d of its %d spreadsheets, and tried no more", len(tried), len(ids)), nil
	}
	return "opened " + text.Count(len(ids), "spreadsheet"), nil
}

func openSpreadsheet(ctx context.Context, route google.Invoker, id string) error {
	ctx, cancel := withLookLimit(ctx)
	defer cancel()
	params := url.Values{"spreadsheetId": {id}, "fields": {"sheets.properties"}}
	_, err := route.Invoke(ctx, google.Invocation{Method: sheets.Get, Params: params})
	return err
}
