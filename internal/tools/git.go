package tools

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"

	"remit/internal/git"
	"remit/internal/tree"
)

// inRepository is the arguments that every Git tool has.
type inRepository struct {
	where
	Path string `json:"path" doc:"The repository's folder"`
}

func (in inRepository) folder() inRepository { return in }

// repository is how every Git tool's result begins.
type repository struct {
	Repo bool   `json:"repo"`
	Top  string `json:"top,omitempty"` // what the result's paths start from, if not the root
	Note string `json:"note,omitempty"`
}

func repositoryOf(repo *git.Repository) repository {
	if repo.Top == tree.Root {
		return repository{Repo: true}
	}
	return repository{Repo: true, Top: repo.Top}
}

// onRepository makes a handler that opens the repository first. Where there is
// none, saying so is the whole result.
func onRepository[Args interface{ folder() inRepository }, Result any](
	handle func(context.Context, *Call, *git.Repository, Args) (Result, error),
) func(context.Context, *Call, Args) (json.RawMessage, error) {
	return func(ctx context.Context, call *Call, args Args) (json.RawMessage, error) {
		in := args.folder()
		w, err := call.open(in.where, in.Path, false)
		if err != nil {
			return nil, err
		}
		repo, err := git.Open(ctx, w, in.Path)
		if absent, ok := errors.AsType[git.Absent](err); ok {
			return Encode(repository{Note: absent.Error()})
		} else if err != nil {
			return nil, err
		}
		result, err := handle(ctx, call, repo, args)
		if err != nil {
			return nil, err
		}
		return Encode(result)
	}
}

// continuation says whether a text goes on, and from which byte.
type continuation struct {
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"nextOffset,omitempty"`
}

// textPage returns the result for the page, from offset, of what write produces.
// Writing is stopped once the page is full.
func textPage[Result any](budget, offset int, write func(io.Writer) error, result func(string, continuation) Result) (none Result, err error) {
	page := window{skip: offset, room: budget + utf8.UTFMax}
	if err := write(&page); err != nil && !errors.Is(err, errWindowFull) {
		return none, err
	}
	return fit(budget, len(page.text), func(n int) Result {
		for end := min(n+utf8.UTFMax-1, len(page.text)); n < end && !utf8.RuneStart(page.text[n]); {
			n++
		}
		if n == len(page.text) {
			return result(string(page.text), continuation{})
		}
		return result(string(page.text[:n]), continuation{true, offset + n})
	}), nil
}

var errWindowFull = errors.New("the page is full")

// A window keeps one stretch of what is written to it.
type window struct {
	skip, room int
	text       []byte
}

func (w *window) Write(p []byte) (int, error) {
	skipped := min(w.skip, len(p))
	kept := min(w.room, len(p)-skipped)
	w.text = append(w.text, p[skipped:skipped+kept]...)
	w.skip, w.room = w.skip-skipped, w.room-kept
	if w.room == 0 {
		return skipped + kept, errWindowFull
	}
	return len(p), nil
}

// brief shortens a commit's field, so that no one commit can overfill a page.
func brief(field string) string {
	const most = 1000
	if len(field) <= most {
		return field
	}
	return whole(field[:most]) + "…"
}

// orEmpty returns items, or an empty list in place of nil.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
