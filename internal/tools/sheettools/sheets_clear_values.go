package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type clearValuesArgs struct {
	spreadsheetArg
	Range string `json:"range" required:"true"`
	writeArgs
}

func sheetsClearValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_clear_values",
		Title:       "Clear cells",
		Kinds:       []policy.Kind{policy.Sheets},
		NeedsWrites: true,
		Description: "Empty a range's cells, and keep their formats.",
		Effect:      tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args clearValuesArgs) (googleJSON, error) {
		return writeSheet(ctx, call, args.request(sheets.ClearValues, map[string]string{"range": args.Range}),
			args.writeArgs)
	})
}
