package sheettools

import (
	"context"

	"remit/internal/google"
	"remit/internal/target/sheets"
	"remit/internal/tools"
)

// renderArgs are the arguments of a read of values.
type renderArgs struct {
	spreadsheetArg
	MajorDimension       string `json:"majorDimension" enum:"ROWS,COLUMNS"`
	ValueRenderOption    string `json:"valueRenderOption" enum:"FORMATTED_VALUE,UNFORMATTED_VALUE,FORMULA"`
	DateTimeRenderOption string `json:"dateTimeRenderOption" enum:"SERIAL_NUMBER,FORMATTED_STRING"`
}

// readRequest returns a request for the values of ranges, which the method takes in param.
func (r renderArgs) readRequest(method, param string, ranges ...string) google.Invocation {
	request := r.request(method, map[string]string{
		"majorDimension":       r.MajorDimension,
		"valueRenderOption":    r.ValueRenderOption,
		"dateTimeRenderOption": r.DateTimeRenderOption,
	})
	request.Params[param] = ranges
	return request
}

// readSheet makes a request that only reads, and returns as much of the answer as fits in a page.
func readSheet(ctx context.Context, call *tools.Call, request google.Invocation) (googleJSON, error) {
	reply, err := sheets.Read(ctx, call.LimitedSession, request)
	if err != nil {
		return nil, err
	}
	page, shown := tools.FitCount(call.Limits().PageBytes, reply.Units(), reply.Page)
	return page, reply.Keep(shown)
}
