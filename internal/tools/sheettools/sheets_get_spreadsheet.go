package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type getSpreadsheetArgs struct {
	spreadsheetArg
	Fields          string   `json:"fields" doc:"A field mask, such as sheets.properties"`
	Ranges          []string `json:"ranges" max:"100"`
	IncludeGridData bool     `json:"includeGridData"`
}

func sheetsGetSpreadsheet() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_get_spreadsheet",
		Title:       "Spreadsheet details",
		Kinds:       []policy.Kind{policy.Sheets},
		Description: "Get a spreadsheet's title and tabs, and with includeGridData its cells and formats.",
	}, func(ctx context.Context, call *tools.Call, args getSpreadsheetArgs) (googleJSON, error) {
		request := args.request(sheets.Get, map[string]string{"fields": args.Fields})
		request.Params["ranges"] = args.Ranges
		if args.IncludeGridData {
			request.Params.Set("includeGridData", "true")
		}
		return readSheet(ctx, call, request)
	})
}
