package filetools

import (
	"context"
	"fmt"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/read/index"
	"remit/internal/read/search"
	"remit/internal/text"
	"remit/internal/text/words"
	"remit/internal/tools"
	"remit/internal/workspace"
)

// FindDocuments is the name of the tool that the index serves.
const FindDocuments = "find_documents"

type findDocumentsArgs struct {
	Query string `json:"query" required:"true"`
	tools.WorkspaceArg
	Path           string `json:"path"`
	Glob           string `json:"glob"`
	ModifiedAfter  string `json:"modified_after"`
	ModifiedBefore string `json:"modified_before"`
	Limit          int    `json:"limit" default:"10" min:"1" max:"200"`
	Offset         int    `json:"offset" min:"0"`
}

type findDocumentsResult struct {
	Results     []foundDocument    `json:"results"`
	Total       int                `json:"total"`
	Pending     int                `json:"pending"`
	NextOffset  int                `json:"next_offset,omitempty"`
	NotSearched search.NotSearched `json:"not_searched"`
	Note        string             `json:"note,omitempty"`
}

type foundDocument struct {
	Workspace string        `json:"workspace"`
	Path      string        `json:"path"`
	Member    string        `json:"member,omitempty"`
	View      document.View `json:"view,omitempty"`
	Line      int           `json:"line,omitempty"`
	StartByte int64         `json:"startByte,omitempty"`
	Snippet   string        `json:"snippet"`
	Modified  string        `json:"modified"`
}

func findDocuments(documents *extract.Service, finder *index.Finder) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  FindDocuments,
		Title: "Find by topic",
		Description: "Rank files in all workspaces but mail for a topic, by name and text, with scans, .eml and " +
			"attachments. Any word matches, so add synonyms; quote a phrase. Then fs_read at line.",
	}, func(ctx context.Context, call *tools.Call, args findDocumentsArgs) (none findDocumentsResult, err error) {
		workspaces, note, err := openForFinding(ctx, call, args)
		if err != nil {
			return none, err
		}
		query, err := args.query()
		if err != nil {
			return none, err
		}
		query.Progress = func(done, _ int) { call.Progress(done, "files indexed") }
		found, err := finder.Find(ctx, workspaces, query)
		if err == nil && len(workspaces) == 1 && len(found.Remote) == 1 && found.Total == 0 {
			err = found.Remote[0].Err
		}
		if err != nil {
			return none, err
		}

		note = append(note, findingNotes(call, query.Words, found)...)
		if found.NotSearched.Count(search.NeedsOCR) > 0 {
			note.Add(documents.WithLimits(call.Limits()).MissingOCR(ctx))
		}
		explained := tools.ForTeam(note.String(), call.Page)
		results := tools.Map(found.Results, foundDocumentOf)
		page, shown := tools.FitCount(call.Limits().PageBytes, len(results), func(n int) findDocumentsResult {
			return findDocumentsResult{
				Results:     results[:n],
				Total:       found.Total,
				Pending:     found.Pending,
				NextOffset:  tools.PageOf(args.Offset, n, found.Total).NextOffset,
				NotSearched: tools.ShortExamples(found.NotSearched),
				Note:        explained,
			}
		})
		for _, result := range found.Results[:shown] {
			call.RecordFiles(result.Workspace, extract.JoinMember(result.Path, result.Member))
		}
		return page, nil
	})
}

// openForFinding opens the workspace that args names, or else all that have its path, with a note on each
// that cannot be opened.
func openForFinding(
	ctx context.Context, call *tools.Call, args findDocumentsArgs,
) (workspaces []*workspace.Workspace, leftOut tools.Notes, err error) {
	id := args.Workspace
	if id == tools.AllWorkspaces {
		id = ""
	}
	if _, findErr := call.Workspaces.Find("", false); id != "" || findErr == nil { // so there is only one
		w, err := call.Open(ctx, id, args.Path, tools.ForReading)
		if err == nil {
			err = w.CheckWalkable()
		}
		for _, declared := range call.Workspaces.Served {
			if id == "" && call.Workspaces.KindOf(declared).Messages { // its tools do not include this one
				leftOut.AddMailLeftOut(declared.ID)
			}
		}
		return []*workspace.Workspace{w}, leftOut, err
	}
	all, leftOut, err := call.OpenAll(ctx)
	if err != nil || args.Path == "" {
		return all, leftOut, err
	}
	for _, w := range all {
		switch _, err = w.Stat(ctx, args.Path); {
		case err == nil:
			workspaces = append(workspaces, w)
		case !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.OutsideWorkspace):
			leftOut.AddLeftOut(w.ID, err)
		}
	}
	if len(workspaces) == 0 {
		return nil, nil, err
	}
	return workspaces, leftOut, nil
}

func (a findDocumentsArgs) query() (index.Query, error) {
	after, before, err := tools.ParsePeriod("modified_after", a.ModifiedAfter, "modified_before", a.ModifiedBefore)
	return index.Query{
		Words:          words.ParseQuery(a.Query),
		Path:           a.Path,
		Glob:           a.Glob,
		ModifiedAfter:  after,
		ModifiedBefore: before,
		Page:           search.Page{Offset: a.Offset, Limit: a.Limit},
	}, err
}

func foundDocumentOf(result index.Result) foundDocument {
	return foundDocument{
		Workspace: result.Workspace.ID,
		Path:      result.Path,
		Member:    result.Member,
		View:      result.View,
		Line:      result.Line,
		StartByte: result.StartByte,
		Snippet:   result.Snippet,
		Modified:  tools.Timestamp(result.Modified),
	}
}

// findingNotes says what a reply may be missing, and what to do about it.
func findingNotes(call *tools.Call, query words.Query, found index.Found) (note tools.Notes) {
	note.AddIf(len(query.Terms) == 0, "The query has no letters or digits. fs_search_content finds other characters.")
	note.AddIf(query.Cut, "The query is too long, so only its first words were used.")
	note.AddIf(found.Pending > 0, fmt.Sprintf("Indexing has %s to go, such as %.200q, so results may be missing. "+
		"It carries on: repeat the call.", text.Count(found.Pending, "file"), found.FirstPending))
	note.AddIf(found.LateSnippets > 0, "Some snippets were not ready in time. Repeat the call for them.")
	note.AddIf(found.NotSearched.Count(search.Ignored)+found.NotSearched.Count(search.Excluded) > 0,
		"To look in what is ignored or excluded, give it as path.")
	note.AddNotSearched(found.NotSearched.Online())
	for _, answer := range found.Remote {
		w := answer.Workspace
		note.Add(fmt.Sprintf("Workspace %q is not indexed here. %s's own search was asked, which gives no snippets, "+
			"takes a phrase as its words, and may lag behind changes.", w.ID, w.Features().Service))
		note.AddIf(answer.Partial, "It may have more: use fewer or rarer words.")
		note.AddIf(answer.Withheld > 0, "Left out: at least "+text.Count(answer.Withheld, "hit")+
			" below a folder that the service keeps from AI tools. A person can search there.")
		if answer.Err != nil {
			note.Add("That search failed, so its results are missing: " + fault.From(answer.Err).Message)
		} else if found.Total == 0 {
			note.Add(call.VisibilityNote(w))
		}
	}
	return note
}
