package sheettools

import (
	"context"

	"remit/internal/google/grid"
	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type appendValuesArgs struct {
	inputArgs
	rangeValues
	InsertDataOption *string `json:"insertDataOption" enum:"INSERT_ROWS,OVERWRITE" default:"INSERT_ROWS"`
}

func sheetsAppendValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_append_values",
		Title:       "Add rows",
		Kinds:       []policy.Kind{policy.Sheets},
		NeedsWrites: true,
		Description: "Add rows below the table in a range. Pass idempotency_key, " +
			"so that a repeated call adds them once.",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args appendValuesArgs) (googleJSON, error) {
		request := args.request(grid.AppendMethod, map[string]string{
			"range":            args.Range,
			"valueInputOption": args.ValueInputOption,
		})
		if args.InsertDataOption != nil {
			request.Params.Set("insertDataOption", *args.InsertDataOption)
		}
		return writeBody(ctx, call, request, sheets.ValueRange{Values: args.Values}, args.writeArgs)
	})
}
