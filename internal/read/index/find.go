package index

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"remit/internal/document"
	"remit/internal/read/search"
	"remit/internal/store/wordindex"
	"remit/internal/text/words"
	"remit/internal/workspace"
)

// A Query asks for the files that are about some words.
type Query struct {
	Words      words.Query
	Path, Glob string
	// A file was modified at or after ModifiedAfter, and before ModifiedBefore. A zero time is no bound.
	ModifiedAfter, ModifiedBefore time.Time
	Page                          search.Page
	// Progress is told how many of the files that need reading have been read.
	Progress func(done, total int)
}

func (q Query) takesTime(modified time.Time) bool {
	return (q.ModifiedAfter.IsZero() || !modified.Before(q.ModifiedAfter)) &&
		(q.ModifiedBefore.IsZero() || modified.Before(q.ModifiedBefore))
}

// A Result is a file, or a member inside it, that matches.
type Result struct {
	Workspace    *workspace.Workspace
	Path, Member string
	Modified     time.Time
	View         document.View // set if Line is not in the view that is read by default
	Line         int           // 0 if there is no snippet
	// StartByte is where the match lies in the text, if that is far into a very long line.
	StartByte int64
	Snippet   string
}

// Found is one page of results, best first.
type Found struct {
	Results []Result
	Total   int
	Summary
	// LateSnippets counts the results that have no snippet because their text could not be had in time.
	LateSnippets int
	Remote       []RemoteAnswer
}

// A match is a result that has no snippet yet.
type match struct {
	workspace *workspace.Workspace
	file      *file
	piece     *wordindex.Piece
	score     float64
}

// Find ranks the files of some workspaces. Files that changed are indexed first. If ctx has a deadline, Find
// waits only some seconds for that, and indexing goes on after it returns.
func (f *Finder) Find(ctx context.Context, workspaces []*workspace.Workspace, q Query) (found Found, err error) {
	isRemote := func(w *workspace.Workspace) bool { return w.Features().Remote }
	var rankings [][]match
	if local := slices.DeleteFunc(slices.Clone(workspaces), isRemote); len(local) > 0 {
		var ranking []match
		if ranking, found.Summary, err = f.rankLocal(ctx, local, q); err != nil {
			return found, err
		}
		rankings = append(rankings, ranking)
	}
	for _, w := range workspaces {
		if isRemote(w) {
			ranking, answer := rankRemote(ctx, w, q)
			rankings = append(rankings, ranking)
			found.Remote = append(found.Remote, answer)
		}
	}

	all := interleave(rankings)
	found.Total = len(all)
	all = all[min(q.Page.Offset, len(all)):]
	f.addResults(ctx, &found, all[:min(q.Page.Limit, len(all))], q.Words)
	return found, nil
}

// rankLocal returns every match in some local workspaces, best first.
func (f *Finder) rankLocal(ctx context.Context, workspaces []*workspace.Workspace, q Query) ([]match, Summary, error) {
	var surveys []*survey
	for _, w := range workspaces {
		s, err := f.survey(ctx, w, q)
		if err != nil {
			return nil, Summary{}, err
		}
		surveys = append(surveys, s)
	}
	var phrases [][]string
	for _, term := range q.Words.Terms {
		phrases = append(phrases, term.Stems)
	}
	var scores wordindex.Scores
	err := f.catchUp(ctx, surveys, q.Progress, func(view wordindex.View) error {
		const pairWeight = 0.3 // a pair is much rarer than its words, and at full weight would drown them
		scores = wordindex.Scores{}
		return errors.Join(view.Score(ctx, scores, phrases, 1), view.Score(ctx, scores, q.Words.Pairs, pairWeight))
	})
	if err != nil {
		return nil, Summary{}, err
	}

	dropRepeats(surveys)
	matches := make([]match, 0, len(scores))
	for _, s := range surveys {
		for i := range s.files {
			matches = appendMatches(matches, s.workspace, &s.files[i], scores)
		}
	}
	slices.SortFunc(matches, bestFirst)
	return matches, summarize(surveys), nil
}

func bestFirst(a, b match) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(a.file.path, b.file.path), cmp.Compare(a.workspace.ID, b.workspace.ID),
		cmp.Compare(a.piece.Member, b.piece.Member))
}

// appendMatches appends a match for the best piece of a file's own text, and for that of each member.
func appendMatches(matches []match, w *workspace.Workspace, f *file, scores wordindex.Scores) []match {
	if f.entry == nil {
		return matches
	}
	first := len(matches)
	for piece, score := range scores.Matching(f.entry) {
		next := match{workspace: w, file: f, piece: piece, score: score}
		switch last := len(matches) - 1; {
		case last < first || matches[last].piece.Member != piece.Member:
			matches = append(matches, next)
		case score > matches[last].score:
			matches[last] = next
		}
	}
	return matches
}

// dropRepeats leaves a file that lies in several workspaces in the survey of the innermost only.
func dropRepeats(surveys []*survey) {
	slices.SortStableFunc(surveys, func(a, b *survey) int {
		return len(b.workspace.Identity()) - len(a.workspace.Identity())
	})
	for i, inner := range surveys {
		for _, outer := range surveys[i+1:] {
			if inner.workspace.LockName() != outer.workspace.LockName() { // so they do not overlap
				continue
			}
			seen := make(map[fileKey]bool, len(inner.files))
			for _, f := range inner.files {
				seen[f.key()] = true
			}
			outer.files = slices.DeleteFunc(outer.files, func(f file) bool { return seen[f.key()] })
		}
	}
}

// interleave takes the first of each ranking, then the second of each, and so on. A service gives no scores
// that could be compared with the index's.
func interleave(rankings [][]match) (all []match) {
	if len(rankings) == 1 {
		return rankings[0]
	}
	for rank, more := 0, true; more; rank++ {
		more = false
		for _, ranking := range rankings {
			if rank < len(ranking) {
				all = append(all, ranking[rank])
				more = true
			}
		}
	}
	return all
}
