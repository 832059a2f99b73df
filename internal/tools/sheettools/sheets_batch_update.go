package sheettools

import (
	"context"
	"encoding/json"

	"remit/internal/google"
	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type batchUpdateArgs struct {
	spreadsheetArg
	Requests []json.RawMessage `json:"requests" required:"true" min:"1" max:"10000"`
	writeArgs
}

func sheetsBatchUpdate() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_batch_update",
		Title:       "Change spreadsheet",
		Kinds:       []policy.Kind{policy.Sheets},
		NeedsWrites: true,
		Description: "Send batchUpdate requests, all or none. " +
			"Adding or renaming a tab, inserting, merging, and cell values and formats can be undone; " +
			"anything else, such as deleting, waits for a person.",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args batchUpdateArgs) (result googleJSON, err error) {
		request := args.request(sheets.BatchUpdate, nil)
		request.Body, err = json.Marshal(map[string][]json.RawMessage{"requests": args.Requests})
		if err != nil {
			return nil, err
		}
		request, err = google.Vet(google.SheetsService, request)
		if err != nil {
			return nil, err
		}
		return writeSheet(ctx, call, request, args.writeArgs)
	})
}
