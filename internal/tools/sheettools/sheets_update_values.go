package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type updateValuesArgs struct {
	inputArgs
	rangeValues
	MajorDimension string `json:"majorDimension" enum:"ROWS,COLUMNS"`
}

func sheetsUpdateValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_update_values",
		Title:       "Write cells",
		Kinds:       []policy.Kind{policy.Sheets},
		NeedsWrites: true,
		Description: "Write values from a range's first cell. " +
			"Like every Sheets write it is a plan that can be undone: applied at once under writes: " +
			"auto, and otherwise returned for approval.",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args updateValuesArgs) (googleJSON, error) {
		request := args.request(sheets.UpdateValues, map[string]string{
			"range":            args.Range,
			"valueInputOption": args.ValueInputOption,
		})
		return writeBody(ctx, call, request, sheets.ValueRange{
			MajorDimension: args.MajorDimension,
			Values:         args.Values,
		}, args.writeArgs)
	})
}
