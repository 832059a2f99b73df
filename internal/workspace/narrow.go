package workspace

import (
	"slices"

	"remit/internal/policy"
)

// writesByFreedom orders the write modes from the strictest to the freest.
var writesByFreedom = []policy.Writes{policy.WritesOff, policy.WritesReview, policy.WritesAuto}

// Narrow returns the part of s that a server's arguments ask for. They can
// only take away: what they name beyond the policy is listed as undeclared. From a server that a bundle
// started they do not take a workspace that has `bundle: true`.
// command spells a command line of Remit's for a person to paste.
func (s Set) Narrow(asked policy.Declaration, command func(args ...string) string) Set {
	served := slices.Clone(s.Served)
	if !asked.Empty() {
		chosen := &Selection{From: s, command: command, forBundle: asked.OpenBrowser}
		for _, kind := range s.Kinds {
			if kind.Select != nil {
				kind.Select(chosen, asked)
			}
		}
		if asked.OpenBrowser {
			chosen.AddMatching(func(w policy.Workspace) bool { return w.Bundle })
		}
		served = chosen.Served
		s.Undeclared = slices.Concat(s.Undeclared, chosen.undeclared)
	}
	if asked.Writes != "" {
		for i := range served {
			served[i].Writes = stricter(served[i].Writes, asked.Writes)
		}
	}
	s.Served = served
	return s
}

func stricter(a, b policy.Writes) policy.Writes {
	if slices.Index(writesByFreedom, b) < slices.Index(writesByFreedom, a) {
		return b
	}
	return a
}

// A Selection collects the workspaces that a server's arguments name, as each Kind's Select finds them.
type Selection struct {
	From   Set                // what would be served without those arguments
	Served []policy.Workspace // those of From.Served that have been added, in order

	command    func(args ...string) string
	forBundle  bool // a bundle started the server, so its user may have no terminal
	undeclared []Undeclared
}

// AddMatching adds each served workspace that matches, unless it is there already. It reports whether
// any matches.
func (s *Selection) AddMatching(matches func(policy.Workspace) bool) bool {
	matching := filter(s.From.Served, matches)
	for _, declared := range matching {
		if !slices.ContainsFunc(s.Served, func(w policy.Workspace) bool { return w.ID == declared.ID }) {
			s.Served = append(s.Served, declared)
		}
	}
	return len(matching) > 0
}

// NoteUndeclared records a workspace that the policy lacks, with the arguments of the command that
// would declare it.
func (s *Selection) NoteUndeclared(id string, kind policy.Kind, args ...string) {
	how := "declare it by running: "
	if s.forBundle && kind == policy.Local {
		how = "add it under Folders on Remit's review page, or by running: "
	}
	note := "It is not in the configuration, so it is not served. A person can " + how + s.command(args...)
	s.undeclared = append(s.undeclared, Undeclared{ID: id, Kind: kind, Note: note})
}
