package web

import (
	"context"
	"maps"
	"slices"
	"time"

	"remit/internal/plan"
	"remit/internal/read/duplicates"
	"remit/internal/read/search"
	filestarget "remit/internal/target/files"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// twinTimeout bounds the search for twins. What it has verified by then is still true.
const twinTimeout = 10 * time.Second

// A twinsResponse names, for each file that a plan trashes, one with the same bytes that the plan keeps.
type twinsResponse struct {
	Twins      map[int]string `json:"twins"`                // escaped paths, by the number of the step that trashes
	Unfinished bool           `json:"unfinished"`           // time ran out, so other files may have twins too
	OnlineOnly int            `json:"onlineOnly,omitempty"` // how many items were left unread, and may hold twins
}

// findTwins compares the files that the plan in the URL trashes with the others in its workspaces, by checksum.
func (s *Server) findTwins(ex *exchange, _ empty) (twinsResponse, error) {
	all, err := s.requestedWorkspaces(ex)
	if err != nil {
		return twinsResponse{}, err
	}
	defer all.close()
	loaded, err := all.session.Load(all.proposal)
	if err != nil {
		return twinsResponse{}, err
	}
	ctx, cancel := context.WithTimeout(ex.Context(), twinTimeout)
	defer cancel()

	steps := loaded.Remaining()
	trashing, sizes := trashedFiles(ctx, all, steps)
	out := twinsResponse{Twins: map[int]string{}, Unfinished: ctx.Err() != nil}
	if len(trashing) == 0 {
		return out, nil
	}
	names := map[string]string{} // what the steps call each workspace, by its present id
	var searched []*workspace.Workspace
	for _, name := range slices.Sorted(maps.Keys(all.opened)) {
		names[all.opened[name].ID] = name
		searched = append(searched, all.opened[name])
	}
	query := duplicates.Query{Path: tree.Root, Recursive: true, Sizes: sizes}
	report, err := s.home.Duplicates.FindAcross(ctx, searched, query)
	out.Unfinished = out.Unfinished || report.TimedOut
	out.OnlineOnly = report.Online.Count(search.OnlineOnly) + report.Online.Count(search.OnlineOnlyFolder)

	lost := plan.Lost(steps)
	qualified := func(file duplicates.File) string { return plan.Qualify(names[file.Workspace], file.Path) }
	stays := func(file duplicates.File) bool { return !lost.Covers(qualified(file)) }
	for _, group := range report.Groups {
		staying := slices.IndexFunc(group.Files, stays)
		for _, file := range group.Files {
			if number, trashed := trashing[qualified(file)]; trashed && staying >= 0 {
				twin := group.Files[staying]
				out.Twins[number] = plan.DescribePath(names[twin.Workspace], twin.Path)
			}
		}
	}
	return out, err
}

// trashedFiles returns the number of the step that trashes each file, by its qualified path, and the sizes of those
// files. It leaves out any that is not there as planned.
func trashedFiles(ctx context.Context, all planWorkspaces, steps []plan.Step) (map[string]int, map[int64]bool) {
	numbers, sizes := map[string]int{}, map[int64]bool{}
	open := func(name string) (*workspace.Workspace, error) { return all.open(ctx, name) }
	var filled tree.PathSet
	for _, step := range steps {
		preview := step.Body.Preview()
		if preview.Effect == plan.Removes && !preview.Folder && !filled.Covers(preview.Source()) && ctx.Err() == nil {
			if file, err := filestarget.OpenSubject(ctx, step, open); err == nil {
				numbers[preview.Source()] = step.Number
				sizes[file.Info().Size] = true
				_ = file.Close() // it was only read
			}
		}
		if preview.Effect != plan.Removes {
			filled.Add(preview.Destination())
		}
	}
	return numbers, sizes
}
