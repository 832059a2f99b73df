package sheettools

import (
	"context"

	"remit/internal/policy"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

type batchGetValuesArgs struct {
	renderArgs
	Ranges []string `json:"ranges" required:"true" min:"1" max:"100"`
}

func sheetsBatchGetValues() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "sheets_batch_get_values",
		Title:       "Read cell ranges",
		Kinds:       []policy.Kind{policy.Sheets},
		Description: "Read several ranges in one request. If truncated, go on with nextRanges.",
	}, func(ctx context.Context, call *tools.Call, args batchGetValuesArgs) (googleJSON, error) {
		return readSheet(ctx, call, args.readRequest(sheets.BatchGetValues, "ranges", args.Ranges...))
	})
}
