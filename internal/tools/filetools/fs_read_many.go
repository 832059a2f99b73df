package filetools

import (
	"context"
	"encoding/json"
	"fmt"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
	"remit/internal/workspace"
)

type readManyArgs struct {
	tools.WorkspaceArg
	Paths           []string `json:"paths" required:"true" min:"1" max:"32"`
	MaxBytesPerFile int      `json:"maxBytesPerFile" min:"1"`
	viewArg
}

type readManyResult struct {
	Files     []json.RawMessage `json:"files"` // each a readResult or a readFailure
	Truncated bool              `json:"truncated"`
}

type readFailure struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

func fsReadMany(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_read_many",
		Title:       "Read files",
		Description: "Read the start of up to 32 files, sharing one reply's size. Each fails by itself.",
	}, func(ctx context.Context, call *tools.Call, args readManyArgs) (readManyResult, error) {
		w, err := call.Open(ctx, args.Workspace, tools.SubjectOfMany(args.Paths), tools.ForReading)
		if err != nil {
			return readManyResult{}, err
		}
		_, budget := tools.Budgets(w.Limits, min(args.MaxBytesPerFile, w.Limits.MaxOutputBytes)*len(args.Paths))
		result := readManyResult{Files: make([]json.RawMessage, len(args.Paths))}
		budget -= len(`{"files":[],"truncated":false}`) + len(args.Paths)

		// Each file gets an equal share of what is left. Those that it cuts short
		// are read again at the end, with what the small ones did not need.
		cut := make([]int, len(args.Paths))
		for i := range cut {
			cut[i] = i
		}
		for range 2 {
			waiting := cut
			cut = nil
			for _, i := range waiting {
				budget += len(result.Files[i])
			}
			for n, i := range waiting {
				share := budget / (len(waiting) - n)
				encoded, truncated, err := readOne(ctx, call, documents, w, args, args.Paths[i], share)
				if err != nil {
					return result, err
				}
				result.Files[i] = encoded
				budget -= len(encoded)
				if truncated {
					cut = append(cut, i)
				}
			}
		}
		result.Truncated = len(cut) > 0
		return result, nil
	})
}

// readOne returns the encoded start of one file in budget bytes, or the encoded reason why it cannot
// be read.
func readOne(
	ctx context.Context,
	call *tools.Call,
	documents *extract.Service,
	w *workspace.Workspace,
	args readManyArgs,
	path string,
	budget int,
) (encoded []byte, truncated bool, err error) {
	maxBytes := args.MaxBytesPerFile
	if maxBytes == 0 || maxBytes > budget {
		maxBytes = max(budget, 1)
	}
	var result fileview.Page
	f, err := fileview.Open(ctx, call, documents, w, path)
	if err == nil {
		defer f.Close()
		result, err = f.ReadPage(ctx, budget, args.View, text.Range{StartLine: 1, MaxBytes: maxBytes})
	}
	if err != nil {
		call.RecordWithheld(w, path, fault.From(err).Code)
		encoded, err = tools.Encode(readFailure{
			Path:  fmt.Sprintf("%.300s", path),
			Error: fmt.Sprintf("%.500s", fault.From(err)),
		})
		return encoded, false, err
	}
	fileview.Record(call, f)
	encoded, err = tools.Encode(result)
	return encoded, result.Truncated, err
}
