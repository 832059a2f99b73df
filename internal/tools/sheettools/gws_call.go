package sheettools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/grid"
	"remit/internal/policy"
	"remit/internal/target/files/drive"
	"remit/internal/target/sheets"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
	"remit/internal/workspace"
)

type gwsArgs struct {
	Service google.Service  `json:"service" required:"true" doc:"sheets or drive"`
	Method  string          `json:"method" required:"true" doc:"Such as spreadsheets.values.batchClear"`
	Params  json.RawMessage `json:"params"`
	Body    json.RawMessage `json:"body"`
	writeArgs
}

func gwsCall() tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "gws_call",
		Title: "Call Google API",
		Kinds: []policy.Kind{policy.Drive, policy.Sheets},
		Description: "Call any Sheets method, or a Drive method that reads one file, " +
			"as Google's REST reference describes it. A write becomes a plan.",
		Effect: tools.Applies,
	}, func(ctx context.Context, call *tools.Call, args gwsArgs) (googleJSON, error) {
		params, err := paramsOf(args.Params)
		if err != nil {
			return nil, err
		}
		// The gws command line spells a method with spaces, and Google's reference puts the service first.
		method := strings.TrimPrefix(strings.Join(strings.Fields(args.Method), "."), string(args.Service)+".")
		request, err := google.Vet(args.Service, google.Invocation{Method: method, Params: params, Body: args.Body})
		switch {
		case err != nil:
			return nil, err
		case !google.Registry[args.Service].OnlyReads(method):
			return writeSheet(ctx, call, request, args.writeArgs)
		case args.Service == google.DriveService:
			return readDrive(ctx, call, request)
		}
		return readSheet(ctx, call, request)
	})
}

// paramsOf converts a JSON object of scalars, or of lists of them, to a request's parameters.
func paramsOf(object json.RawMessage) (url.Values, error) {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(object, &given) // the schema has checked that it is an object, or absent
	params := url.Values{}
	for name, value := range given {
		values := make([]grid.Scalar, 1)
		if json.Unmarshal(value, &values[0]) != nil && json.Unmarshal(value, &values) != nil {
			return nil, fault.New(fault.InvalidArgument,
				"params.%.60s must be a scalar or a list of them. What is nested belongs in body.", name)
		}
		for _, one := range values {
			if one.Given {
				params.Add(name, one.Text)
			}
		}
	}
	return params, nil
}

// readDrive makes a Drive request about one file, which must be within reach of some Drive workspace.
func readDrive(ctx context.Context, call *tools.Call, request google.Invocation) (result googleJSON, err error) {
	path := tools.PathOfID(request.Params.Get(google.Registry[google.DriveService].Resource))
	w, err := workspaceReaching(ctx, call, path)
	if err != nil {
		return nil, err
	}
	answer, err := drive.Invoke(ctx, w, path, request)
	if err != nil {
		return nil, err
	}

	if request.Method != "files.export" {
		err = json.Unmarshal(sheets.Masked(answer), &result)
		return result, err
	}
	chars, _, err := fileview.ReadChars(bytes.NewReader(answer), "", 0, call.Limits().PageBytes)
	if errors.Is(err, text.ErrBinary) || bytes.HasPrefix(answer, []byte("%PDF")) {
		return nil, fault.New(fault.BinaryFile, "That export is not text. Read the file with drive_read_file.")
	}

	return tools.Fit(call.Limits().PageBytes, len(chars), func(n int) googleJSON {
		if n < len(chars) {
			return googleJSON{
				"text":      rawOf(string(chars[:n])),
				"truncated": rawOf(true),
				"note":      rawOf("drive_read_file pages through the whole."),
			}
		}
		return googleJSON{"text": rawOf(string(chars)), "truncated": rawOf(false)}
	}), err
}

// workspaceReaching returns the first Drive workspace in which a path leads to an item.
func workspaceReaching(ctx context.Context, call *tools.Call, path string) (*workspace.Workspace, error) {
	var refusal error
	for _, declared := range call.Workspaces.Served {
		if declared.Kind != policy.Drive {
			continue
		}
		w, err := call.Open(ctx, declared.ID, path, tools.ForReading)
		if err == nil {
			_, err = w.Stat(ctx, path)
		}
		if err == nil || fault.Is(err, fault.AccessDenied) {
			return w, err
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, cmp.Or(refusal, fault.New(fault.OutsideWorkspace,
		"No Drive workspace is served, so no Drive file can be reached. "+
			"A person can declare one with `remit add --drive ID`."))
}
