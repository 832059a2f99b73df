package organize

import (
	"context"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/workspace"
)

// A ClassifyQuery says which files to label.
type ClassifyQuery struct {
	Paths   []string
	Content bool // without it no file is read
	// Entry is told of each local file whose text is judged, since a label may quote it.
	Entry *audit.Entry
}

// Classify labels the files that some paths lead to.
func (o *Organizer) Classify(
	ctx context.Context, w *workspace.Workspace, settings policy.Organizer, query ClassifyQuery,
) ([]Label, error) {
	files := make([]File, len(query.Paths))
	var sampled []string
	for i, path := range query.Paths {
		place, err := w.File(ctx, path)
		if err != nil {
			return nil, err
		}
		files[i] = fileOf(place.Asked, place.Info)
		if !query.Content || place.Info.IsMedia() {
			continue
		}
		file, _, err := w.Download(ctx, path)
		if err == nil {
			files[i].Sample, err = sample(ctx, o.Documents.WithLimits(w.Limits), file)
		}
		// A remote file that its service will not export can still be judged by its name.
		if err != nil && !fault.Is(err, fault.UnsupportedFormat) && !fault.Is(err, fault.LimitExceeded) {
			return nil, err
		}
		if files[i].Sample != "" && !w.Features().Remote {
			sampled = append(sampled, place.Path)
		}
	}
	chosen, err := o.sorter(settings)
	if err != nil {
		return nil, err
	}
	if usesModel(settings) {
		query.Entry.Sent = append(query.Entry.Sent, sampled...)
	} else {
		query.Entry.Files = append(query.Entry.Files, sampled...)
	}
	return chosen.Classify(ctx, files)
}
