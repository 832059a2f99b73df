package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type getValuesArgs struct {
	renderArgs
	Range string `json:"range" required:"true" doc:"Tab, A1:C9 or Tab!A1:C9"`
}

func sheetsGetValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_get_values",
		Title:       "Read cells",
		Kinds:       []policy.Kind{policy.Sheets},
		Description: "Read a range's values. If truncated, go on with nextRange.",
	}, func(ctx context.Context, call *tools.Call, args getValuesArgs) (googleJSON, error) {
		return readSheet(ctx, call, args.readRequest(sheets.GetValues, "range", args.Range))
	})
}
