package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// canary is the content of every file that must stay out of reach.
const canary = "canary-7f3a91"

// eachReadTool holds a call that succeeds for each read tool, given a.txt.
var eachReadTool = map[string]args{
	"workspace_roots":   {},
	"fs_list":           {},
	"fs_stat":           {"path": "a.txt"},
	"fs_read":           {"path": "a.txt"},
	"fs_read_many":      {"paths": []string{"a.txt"}},
	"fs_search_files":   {"pattern": "*"},
	"fs_search_content": {"query": "alpha"},
}

type rootStatus struct {
	ID, Kind, Description, Writes, Note string
	Available                           bool
}

type listedEntry struct {
	Name, RelPath, Type, Mtime string
	Size                       *int64
	Denied                     any
}

// A foundPage is a page of a listing or of either search.
type foundPage struct {
	Entries []listedEntry
	Matches []struct {
		Path, Preview string
		Line          int
		Before, After []string
	}
	Shown, TotalEntries, TotalMatched, NextOffset, Skipped int
	Truncated, TimedOut                                    bool
}

// found names each item on the page: "path", or "path:line" for a content hit.
func (p foundPage) found() []string {
	var names []string
	for _, entry := range p.Entries {
		names = append(names, entry.RelPath)
	}
	for _, match := range p.Matches {
		names = append(names, strings.TrimSuffix(fmt.Sprint(match.Path, ":", match.Line), ":0"))
	}
	return names
}

type textPage struct {
	Path, Content, Note, Error                                   string
	SizeBytes                                                    int64
	StartLine, EndLine, TotalLines, NextStartLine, NextStartByte int
	Truncated                                                    bool
}

// lines is the content without the final line end, which is optional.
func (p textPage) lines() string { return strings.TrimSuffix(p.Content, "\n") }

type textPages struct {
	Files     []textPage
	Truncated bool
}

// servingTree serves tree as the read-only workspace "w".
func servingTree(t *testing.T, tree files) (*world, *client) {
	t.Helper()
	w := newWorld(t, "off")
	w.write(tree)
	return w, w.serve()
}

// reportingTo returns the same session, failing t instead of its parent.
func (c *client) reportingTo(t *testing.T) *client {
	sub := *c
	sub.t = t
	return &sub
}

func (c *client) readText(arguments args) textPage {
	c.t.Helper()
	return result[textPage](c.call("fs_read", arguments))
}

func (c *client) finds(tool string, arguments args, want ...string) {
	c.t.Helper()
	if got := result[foundPage](c.call(tool, arguments)).found(); !slices.Equal(got, want) {
		c.t.Errorf("%s %v found %q, want %q", tool, arguments, got, want)
	}
}

// everyPage follows nextOffset to the end, holding each page to the default size cap.
func (c *client) everyPage(tool string, arguments args) []string {
	c.t.Helper()
	var all []string
	for {
		arguments["offset"] = len(all)
		answer := c.call(tool, arguments)
		answer.fitsIn(32 << 10)
		page := result[foundPage](answer)
		equal(c.t, page.Shown, len(page.found()))
		all = append(all, page.found()...)
		if !page.Truncated {
			equal(c.t, page.NextOffset, 0)
			return all
		}
		if page.Shown == 0 || page.NextOffset != len(all) {
			c.t.Fatalf("%s: after %d items, shown is %d and nextOffset %d", tool, len(all), page.Shown, page.NextOffset)
		}
	}
}

func (c *client) rootsByID() map[string]rootStatus {
	c.t.Helper()
	roots := map[string]rootStatus{}
	for _, root := range result[struct{ Workspaces []rootStatus }](c.call("workspace_roots", nil)).Workspaces {
		roots[root.ID] = root
	}
	return roots
}

func (c *client) listsTool(name string) bool {
	c.t.Helper()
	for tool, err := range c.session.Tools(c.t.Context(), nil) {
		must(c.t, err)
		if tool.Name == name {
			return true
		}
	}
	return false
}

func (r reply) fitsIn(size int) {
	r.t.Helper()
	if len(r.text) > size {
		r.t.Errorf("a reply of %d bytes, want at most %d: %.200s", len(r.text), size, r.text)
	}
}

// codeAmong checks that code is one of the space-separated codes.
func codeAmong(t *testing.T, code, codes, context string) {
	t.Helper()
	if !slices.Contains(strings.Fields(codes), code) {
		t.Errorf("got %q, want one of %q: %s", code, codes, clip(context))
	}
}

// numberedItems formats each number from first to last.
func numberedItems(format string, first, last int) []string {
	var items []string
	for n := first; n <= last; n++ {
		items = append(items, fmt.Sprintf(format, n))
	}
	return items
}

func numberedText(first, last int) string {
	return strings.Join(numberedItems("line %d", first, last), "\n")
}
