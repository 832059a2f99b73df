package hosted

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/google"
)

// A method is one of the REST API's, as far as tools can stand in for it.
type method struct {
	// takes has the parameters and body fields that it honours, each with the only
	// values that it may have, or none for any.
	takes map[string][]string
	run   func(context.Context, google.Invocation) ([]byte, error)
}

// methods implements the rest of google.Invoker.
type methods map[string]method

func (all methods) Check(call google.Invocation) error {
	m, covered := all[call.Method]
	if !covered {
		return fault.New(fault.InvalidArgument, "On the route mcp, no tool of Google's covers %s. These are covered: %s.", call.Method, strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	}
	given := map[string][]string{}
	var body map[string]json.RawMessage
	_ = json.Unmarshal(call.Body, &body) // it has been checked, or is absent
	for name, value := range body {
		given[name] = []string{strings.Trim(string(value[:min(len(value), 40)]), `"`)}
	}
	maps.Copy(given, call.Params)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		only, honoured := m.takes[name]
		if len(given[name]) > 0 && (!honoured || only != nil && !slices.Contains(only, given[name][0])) {
			return fault.New(fault.InvalidArgument, "On the route mcp, Google's tools cannot honour %s. Leave it out.", name)
		}
	}
	return nil
}

func (all methods) Invoke(ctx context.Context, call google.Invocation) ([]byte, error) {
	if err := all.Check(call); err != nil {
		return nil, fault.Mark(err, google.ErrRefused)
	}
	return all[call.Method].run(ctx, call)
}

// driveMethods is those that read one file.
func (d *Drive) driveMethods() methods {
	passing := func(tool string) method {
		return method{map[string][]string{"fileId": nil}, func(ctx context.Context, call google.Invocation) ([]byte, error) {
			return d.call(ctx, google.Call{}, tool, arguments{"fileId": call.Params.Get("fileId")})
		}}
	}
	return methods{
		"permissions.list": passing("get_file_permissions"),
		"revisions.list":   passing("list_file_revisions"),
		"files.export": {map[string][]string{"fileId": nil, "mimeType": nil}, func(ctx context.Context, call google.Invocation) ([]byte, error) {
			return d.Export(ctx, google.File{ID: call.Params.Get("fileId")}, call.Params.Get("mimeType"))
		}},
		"files.get": {map[string][]string{"fileId": nil, "supportsAllDrives": {"true"}}, func(ctx context.Context, call google.Invocation) ([]byte, error) {
			file, err := d.Get(ctx, call.Params.Get("fileId"))
			if err != nil {
				return nil, err
			}
			return json.Marshal(map[string]string{"kind": "drive#file", "id": file.ID, "name": file.Name, "mimeType": file.MimeType})
		}},
	}
}
