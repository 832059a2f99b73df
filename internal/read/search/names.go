package search

import (
	"context"
	"strings"

	"remit/internal/text/glob"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// Names finds the files whose names match a glob, or hold a plain pattern.
func Names(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, pattern string, page Page,
) (Found[string], error) {
	var found Found[string]
	var err error
	if scope.Select, err = selectFiles(ctx, w, scope, pattern, substringGlob); err != nil {
		return found, err
	}
	scope.PassedOver = found.NotSearched.AddOmitted
	pathsOf := func(_ context.Context, items []workspace.Item) []string {
		paths := make([]string, len(items))
		for i, item := range items {
			paths[i] = item.Path
		}
		return paths
	}
	_, err = workspace.Walk(ctx, w, scope, pathsOf, func(paths []string) bool {
		found.add(page, paths)
		return true
	})
	err = found.finish(err)
	return found, err
}

// substringGlob turns a pattern without wildcards into the glob for names that hold it.
func substringGlob(pattern string) string {
	if strings.ContainsAny(escapedBrackets.Replace(pattern), "*?[{") {
		return pattern
	}
	pattern = "*" + strings.TrimPrefix(glob.Fold(pattern), "./") + "*"
	if strings.HasSuffix(pattern, "/*") {
		return "**/" + pattern + "*/*"
	}
	if strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return pattern
}

var (
	escapeBrackets  = strings.NewReplacer("[", `\[`, "]", `\]`)
	escapeBraces    = strings.NewReplacer("{", `\{`, "}", `\}`)
	escapedBrackets = strings.NewReplacer(`\[`, "", `\{`, "") // removes them
)

// Select compiles a caller's glob for a search of scope. Names such as "Report [final].txt" and
// "app/[id]/page.tsx" are common, so brackets and braces stand for themselves if some file matches
// that way.
func Select(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, pattern string,
) (tree.Selection, error) {
	return selectFiles(ctx, w, scope, pattern, func(pattern string) string { return pattern })
}

// selectFiles is Select for a pattern that toGlob turns into a glob.
func selectFiles(
	ctx context.Context, w *workspace.Workspace, scope workspace.Scope, pattern string, toGlob func(string) string,
) (tree.Selection, error) {
	literal := escapeBrackets.Replace(pattern)
	if !strings.Contains(pattern, ",") { // braces around a list are surely a glob's
		literal = escapeBraces.Replace(literal)
	}
	if literal != pattern && !strings.Contains(pattern, `\`) && !strings.HasPrefix(pattern, "!") {
		var err error
		if scope.Select, err = tree.Select(toGlob(literal)); err == nil && holdsAFile(ctx, w, scope) {
			return scope.Select, nil
		}
	}
	return tree.Select(toGlob(pattern))
}

// holdsAFile reports whether a walk of scope meets any file.
func holdsAFile(ctx context.Context, w *workspace.Workspace, scope workspace.Scope) (met bool) {
	count := func(_ context.Context, items []workspace.Item) int { return len(items) }
	// The search that follows meets the same error, and reports it.
	_, _ = workspace.Walk(ctx, w, scope, count, func(n int) bool {
		met = n > 0
		return !met
	})
	return met
}
