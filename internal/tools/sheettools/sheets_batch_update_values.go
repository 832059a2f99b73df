package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type batchUpdateValuesArgs struct {
	inputArgs
	Data []struct {
		rangeValues
		MajorDimension string `json:"majorDimension" enum:"ROWS,COLUMNS"`
	} `json:"data" required:"true" min:"1" max:"10000"`
}

func sheetsBatchUpdateValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_batch_update_values",
		Title:       "Write cell ranges",
		Kinds:       []policy.Kind{policy.Sheets},
		NeedsWrites: true,
		Description: "Write values to several ranges as one plan.",
		Effect:      tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args batchUpdateValuesArgs) (googleJSON, error) {
		body := struct {
			Data             []sheets.ValueRange `json:"data"`
			ValueInputOption string              `json:"valueInputOption,omitempty"`
		}{ValueInputOption: args.ValueInputOption}
		for _, block := range args.Data {
			body.Data = append(body.Data, sheets.ValueRange{
				Range:          block.Range,
				MajorDimension: block.MajorDimension,
				Values:         block.Values,
			})
		}
		return writeBody(ctx, call, args.request(sheets.BatchUpdateValues, nil), body, args.writeArgs)
	})
}
