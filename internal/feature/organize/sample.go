package organize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/tree"
	"remit/internal/workspace"
)

const (
	sampleBytes = 1024
	maxSampled  = 32 << 20 // the largest document worth extracting for the sake of its start
)

// sample gives the files their samples. One that cannot be read can still be placed by its name.
// Nothing that is fetched from a remote workspace is kept for a repeat, so there sampling takes at
// most half of the time that is left, and the other files go without.
func (loose *looseFiles) sample(ctx context.Context, w *workspace.Workspace, documents extract.Reader) error {
	sampling := ctx
	if deadline, ok := ctx.Deadline(); ok && w.Features().Remote {
		var cancel context.CancelFunc
		sampling, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	byName := make(map[string]*File, len(loose.files))
	for i := range loose.files {
		byName[loose.files[i].Name] = &loose.files[i]
	}
	var online atomic.Int64
	sampleBatch := func(ctx context.Context, items []workspace.Item) error {
		for _, item := range items {
			file := byName[tree.Name(item.Path)]
			info, _ := item.Stat(ctx)
			if file == nil || info.IsMedia() || w.Features().Remote && ctx.Err() != nil {
				continue
			}
			reader, err := item.Open(ctx)
			if errors.Is(err, tree.ErrOnlineOnly) {
				online.Add(1)
			}
			if err != nil {
				continue
			}
			if file.Sample, err = sample(ctx, documents, reader); err != nil {
				return err
			}
		}
		return nil
	}

	var failure error
	scope := workspace.Scope{Path: loose.path, MaxDepth: 1}
	_, err := workspace.Walk(sampling, w, scope, sampleBatch, func(err error) bool {
		failure = err
		return err == nil
	})
	if n := int(online.Load()); n > 0 {
		loose.notes = append(loose.notes, fmt.Sprintf(
			"Judged by name and type alone, and not downloaded: %s. To have the text count, first choose %s.",
			text.Count(n, "online-only file"), tree.HowToDownload))
	}
	if sampling.Err() != nil && ctx.Err() == nil {
		loose.notes = append(loose.notes,
			"There was no time to read every file, so some were placed by name and type alone.")
		return nil
	}
	return cmp.Or(failure, err)
}

// sample returns the start of a file's masked text, or "" if it has none. It
// closes the file, and fails only if time runs out.
func sample(ctx context.Context, documents extract.Reader, file tree.Reader) (string, error) {
	f, err := extract.NewFile(file, "")
	if err != nil {
		return "", ctx.Err()
	}
	defer f.Close()
	var content io.Reader = f
	if f.Kind != document.Plain {
		if f.Kind == document.Zip || f.Kind.IsPicture() || f.Info().Size > maxSampled {
			return "", ctx.Err()
		}
		extracted, err := documents.WithoutOCR().Text(ctx, f, document.Options{})
		if errors.Is(err, extract.ErrUnfinished) {
			return "", fault.New(fault.Timeout,
				"The documents are still being read. Repeat the call, which carries on from what is done.")
		}
		if err != nil {
			return "", ctx.Err()
		}
		defer extracted.Close()
		content = extracted
	}
	reader, err := text.NewReader(content, "")
	if err != nil {
		return "", ctx.Err()
	}
	head, _ := io.ReadAll(io.LimitReader(reader, sampleBytes)) // what came before a failure will do
	return strings.ToValidUTF8(string(head), ""), ctx.Err()
}
