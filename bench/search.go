package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// matches is the trial of a search tool.
func matches(c *client, tool string, arguments args) trial {
	return func() (time.Duration, int) {
		found, took := call[struct{ Shown int }](c, tool, arguments)
		return took, found.Shown
	}
}

func searching() {
	c := serve(newHome(goSource()))
	defer c.stop()
	for _, query := range []struct {
		pattern           string
		regex, ignoreCase bool
		target            float64
	}{
		{`ParseMediaType`, false, false, 1.25},
		{`deadline exceeded`, false, true, 1.25},
		{`func \(\w+ \*\w+\) Close\w+\(\) error`, true, false, 1.25},
		{`[a-z]{4,}[0-9][a-z]{3}[A-Z]`, true, false, 2.5},
	} {
		name, flags := "Search for `"+query.pattern+"`", []string{"-n", "--hidden", query.pattern, "."}
		if query.ignoreCase {
			name, flags = name+" in any case", append(flags, "-i")
		}
		ours := matches(c, "fs_search_content", args{"query": query.pattern, "regex": query.regex, "caseInsensitive": query.ignoreCase, "limit": 1000})
		compare(name, ours, "ripgrep", lines(goSource(), "rg", flags...), query.target)
	}
	compare("Find the names `mediatype*`", matches(c, "fs_search_files", args{"pattern": "mediatype*"}),
		"fd", lines(goSource(), "fd", "-H", "-g", "mediatype*"), 1.25)
}

func duplicates() {
	root := copyOf(goSource())
	check(os.CopyFS(filepath.Join(root, "cmd-again"), os.DirFS(filepath.Join(root, "cmd"))))
	home := newHome(root)
	// Only the duplicates that are Go files are counted, since Remit leaves out denied files.
	count := func(path string) int {
		if strings.HasSuffix(path, ".go") {
			return 1
		}
		return 0
	}
	compare("Duplicates in `src` and a second `src/cmd`", func() (time.Duration, int) {
		c := serve(home) // which remembers no hashes yet
		defer c.stop()
		report, took := call[struct {
			Groups []struct{ Files []struct{ Path string } }
		}](c, "find_duplicates", args{"recursive": true, "include_ignored": true, "limit": 100000})
		found := 0
		for _, group := range report.Groups {
			for _, file := range group.Files {
				found += count(file.Path)
			}
		}
		return took, found
	}, "fclones", func() (time.Duration, int) {
		out, took := run(root, "fclones", "group", "--hidden", "--no-ignore", "--format", "json", ".")
		var report struct{ Groups []struct{ Files []string } }
		check(json.Unmarshal(out, &report))
		found := 0
		for _, group := range report.Groups {
			for _, path := range group.Files {
				found += count(path)
			}
		}
		return took, found
	}, 1)
}

func scaling() {
	large, small := serve(newHome(numbered(100_000))), serve(newHome(numbered(10_000)))
	defer large.stop()
	defer small.stop()
	for _, search := range []struct {
		name, tool string
		arguments  args
	}{
		{"Search 100,000 files", "fs_search_content", args{"query": "file 7777\\b", "regex": true}},
		{"Find a name among 100,000", "fs_search_files", args{"pattern": "7777.*"}},
	} {
		compare(search.name, matches(large, search.tool, search.arguments), "10,000 files", matches(small, search.tool, search.arguments), 12)
	}
}
