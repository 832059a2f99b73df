package git

import (
	"context"
	"fmt"
	"strings"
)

// Status is how the index and the work tree differ from HEAD. A path can be in
// several lists, and a folder with nothing tracked is one entry that ends in "/".
type Status struct {
	Branch        string // empty if HEAD is detached
	Head          string // empty before the first commit
	Upstream      string
	Ahead, Behind int

	Staged, Modified, Deleted, Untracked, Conflicted []string
	Renamed                                          []Rename
}

// A Rename is a file that git finds under a new name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Status compares the work tree and the index with HEAD.
func (r *Repository) Status(ctx context.Context) (s Status, err error) {
	if err := r.checkWorkTreeIsHere(ctx); err != nil {
		return s, err
	}
	if err := r.disableFilters(ctx); err != nil {
		return s, err
	}
	out, err := r.output(ctx, "status", "--porcelain=v2", "-z", "--branch", "--ahead-behind",
		"--untracked-files=normal", "--find-renames", shallowSubmodules)
	return parseStatus(out), err
}

// parseStatus parses the output of git status --porcelain=v2 -z --branch.
func parseStatus(out string) (s Status) {
	for rest := records(out); len(rest) > 0; {
		kind, entry, _ := strings.Cut(shift(&rest), " ")
		switch kind {
		case "#":
			s.addHeader(entry)
		case "1":
			s.addChange(entry, afterFields(entry, 7))
		case "2":
			path := afterFields(entry, 8)
			s.addChange(entry, path)
			from := shift(&rest)
			if strings.Contains(fmt.Sprintf("%.2s", entry), "R") {
				s.Renamed = append(s.Renamed, Rename{From: from, To: path})
			}
		case "u":
			s.Conflicted = append(s.Conflicted, afterFields(entry, 9))
		case "?":
			s.Untracked = append(s.Untracked, entry)
		}
	}
	return s
}

func (s *Status) addHeader(header string) {
	key, value, _ := strings.Cut(header, " ")
	switch {
	case key == "branch.oid" && value != "(initial)":
		s.Head = value
	case key == "branch.head" && value != "(detached)":
		s.Branch = value
	case key == "branch.upstream":
		s.Upstream = value
	case key == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // --ahead-behind makes both numbers
	}
}

// addChange adds a path to the lists that apply. The first two letters of its entry give its state in the
// index and in the work tree.
func (s *Status) addChange(entry, path string) {
	if len(entry) < 2 {
		return
	}
	index := entry[0]
	workTree := entry[1]
	if index != '.' {
		s.Staged = append(s.Staged, path)
	}
	if index == 'D' || workTree == 'D' {
		s.Deleted = append(s.Deleted, path)
	} else if workTree != '.' {
		s.Modified = append(s.Modified, path)
	}
}

// afterFields returns what follows the first n space-separated fields of entry.
func afterFields(entry string, n int) string {
	for range n {
		_, entry, _ = strings.Cut(entry, " ")
	}
	return entry
}
